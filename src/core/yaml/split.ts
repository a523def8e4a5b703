import { countError, syntaxError } from './fault';
import { MAX_DOCUMENTS, MAX_DOCUMENT_LENGTH } from './limits';
import { countBreaks } from './lines';

/** The text of one document. */
export interface Chunk {
  readonly text: string;
  /** The line of the file on which it starts. */
  readonly line: number;
  readonly json: boolean;
}

/** Cuts a file into documents before parsing, as Go's readers do: an anchor or a fault stays in its own document. */
export function splitDocuments(text: string): Chunk[] {
  const jsonStarts = /^\s*\{\s*["}]/.test(text) ? jsonValueStarts(text) : undefined;
  const starts = jsonStarts ?? yamlStarts(text);
  let line = 1;
  return starts.map((start, index) => {
    const chunk = { text: text.slice(start, starts[index + 1]), line, json: jsonStarts !== undefined };
    line += countBreaks(chunk.text, 0, chunk.text.length);
    return chunk;
  });
}

function yamlStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n---'); at >= 0; at = text.indexOf('\n---', at + 1)) addStart(starts, at + 1);
  return starts;
}

function addStart(starts: number[], offset: number): void {
  if (starts.push(offset) > MAX_DOCUMENTS) throw countError(0, 'file', MAX_DOCUMENTS, 'documents');
}

export function checkSeparator({ text, line }: Chunk): void {
  if (!/^---(?![ \t]*(?:[#\n]|$))/.test(text) || (line === 1 && /^---\s/.test(text))) return;
  throw syntaxError(0, 'A line that starts with `---` ends the document, and only a comment may follow on it.');
}

/** Where each object of a JSON stream starts, if the text is one. */
function jsonValueStarts(text: string): number[] | undefined {
  const starts: number[] = [];
  let depth = 0;
  for (let at = 0, inString = false; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === '\\' ? 1 : 0;
    else if (char === '}') depth--;
    else if (char === '{' && depth++ === 0) addStart(starts, starts.length === 0 ? 0 : at);
  }
  // What is too large to read is refused later, and need not be checked.
  if (text.length > MAX_DOCUMENT_LENGTH && starts.length === 1) return starts;
  try {
    for (const [index, start] of starts.entries()) JSON.parse(text.slice(start, starts[index + 1]));
    return starts;
  } catch {
    return undefined;
  }
}
