import { hasErrors, type Finding } from '../finding';
import { fileFinding } from '../rule';
import type { JsonValue } from '../json';
import type { Origin } from '../origin';
import { hasConflictMarkers } from '../system/conflict-markers';
import { Builder } from './build';
import { decodeText } from './decode';
import { Unreadable, blamingSpaces, type Fault } from './fault';
import { lineFinder } from './lines';
import type { Dialect } from './scalars';
import { DocumentSource } from './source';
import { checkSeparator, splitDocuments, type Chunk } from './split';
import { parseTree } from './syntax/parser';
import { asTemplateFault } from './template';
import { yamlSyntax, yamlTag } from './rules';

export interface ReadOptions {
  /** @default 'kubectl' */
  readonly dialect?: Dialect;
}

export interface YamlDocument {
  readonly value: JsonValue;
  readonly origin: Origin;
  readonly source: DocumentSource;
}

export interface YamlFile {
  /** Those that are neither empty nor unreadable. */
  readonly documents: YamlDocument[];
  readonly findings: Finding[];
}

/** Reads YAML or JSON as Go does. Bad input gives findings, and the file's other documents are still read. */
export function parseYaml(
  input: string | Uint8Array,
  file: string,
  { dialect = 'kubectl' }: ReadOptions = {},
): YamlFile {
  const chunks = attempt(() => {
    const text = decodeText(input);
    // kubectl ends the last line, which shows in a `|` block there.
    return splitDocuments(dialect === 'kubectl' && !text.endsWith('\n') ? `${text}\n` : text);
  });
  if (chunks instanceof Unreadable)
    return { documents: [], findings: [findingOf(chunks.fault, file, chunks.fault.line ?? 1)] };

  const result: YamlFile = { documents: [], findings: [] };
  const builder = new Builder(dialect);
  let isTemplate = false;
  let skipped: Chunk[] = [];
  const read = (chunk: Chunk): { value: JsonValue; faults: Fault[] } => {
    const built = attempt(() => {
      checkSeparator(chunk);
      return builder.document(parseTree(chunk.text, { dialect, json: chunk.json }).root);
    });
    return built instanceof Unreadable ? { value: null, faults: [built.fault] } : built;
  };
  for (const chunk of chunks) {
    const { value, faults } = read(chunk);
    const lineAt = lineFinder(chunk.text, chunk.line);
    if (value !== null) {
      const source = new DocumentSource(file, chunk, dialect, skipped);
      skipped = [];
      result.documents.push({ value, origin: source.origin(), source });
    } else if (faults[0]) {
      const template = asTemplateFault(faults[0], chunk.text, (masked) => read({ ...chunk, text: masked }).faults[0]);
      if (template && isTemplate) continue;
      if (template) [faults[0], isTemplate] = [template, true];
      else faults[0] = blamingSpaces(faults[0], chunk.text);
    } else skipped.push(chunk);
    for (const fault of faults) result.findings.push(findingOf(fault, file, lineAt(fault.offset)));
  }
  const marked = hasErrors(result.findings) && chunks.find(({ text }) => hasConflictMarkers(text));
  return marked ? conflictIn(marked, file) : result;
}

/** No document of the file can be trusted, since one between the markers belongs to one side only. */
function conflictIn({ text, line }: Chunk, file: string): YamlFile {
  const fault: Fault = {
    rule: yamlSyntax,
    offset: text.search(/^[<>]{7}/m),
    message: 'The file has merge conflict markers.',
    hint: 'Finish the merge. In a generated file, `fluxcdk synth` does that.',
  };
  return { documents: [], findings: [findingOf(fault, file, lineFinder(text, line)(fault.offset))] };
}

function attempt<Value>(read: () => Value): Value | Unreadable {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

function findingOf({ rule, message, hint }: Fault, file: string, line: number): Finding {
  return fileFinding(rule, message, { severity: rule === yamlTag ? 'warning' : 'error', hint, file, line });
}
