import * as path from 'node:path';
import { FluxcdkError } from '../../core/errors';
import { formatField, isObject, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import { formatLocation } from '../../core/origin';
import type { ReferenceTable } from '../../core/reference-field';
import { didYouMean } from '../../kubernetes/suggest';
import { displayPath, findUp } from '../../core/system/paths';
import { readFileText } from '../../core/system/read';
import { parseYaml, type YamlDocument } from '../../core/yaml/read';
import type { RuleLevel, RuleLevels } from './levels';
import { readReferences } from './references';

export const SETTINGS_FILE = 'cdk8s.yaml';

/** What `cdk8s.yaml` says. Its paths are as written: relative to `folder`. */
export interface Settings {
  /** The folder of `cdk8s.yaml`, or the one where the search for it began. */
  readonly folder: string;
  readonly file?: string;
  /** The command that runs the app. */
  readonly app?: string;
  /** cdk8s's output folder. */
  readonly output: string;
  /** The sources that `fluxcdk import` reads when it is given none. */
  readonly imports: string[];
  readonly importDirectory: string;
  readonly rules: RuleLevels;
  /** For a chart's name, the APIs that it installs. */
  readonly charts: Readonly<Record<string, readonly string[]>>;
  /** @internal */
  readonly references: ReferenceTable;
}

const KEYS = ['imports', 'importDirectory', 'rules', 'charts', 'references'];
const LEVELS: readonly RuleLevel[] = ['off', 'warning', 'error'];

/** Reads the nearest `cdk8s.yaml`, from `start` upwards. Without one, everything has its default. */
export function loadSettings(start: string = process.cwd()): Settings {
  const folder = findUp(start, SETTINGS_FILE);
  const file = folder && path.join(folder, SETTINGS_FILE);
  const fields = new Fields(file === undefined ? undefined : readDocument(file));

  for (const key of fields.keys([])) {
    const hint = didYouMean(key, ['fluxcdk']);
    if (hint && valueAt(fields.map([]), 'fluxcdk') === undefined) fields.fail([key], 'is not a setting.', hint);
  }
  for (const key of fields.keys(['fluxcdk'])) {
    if (KEYS.includes(key)) continue;
    fields.fail(['fluxcdk', key], 'is not a setting.', didYouMean(key, KEYS) ?? `There are: ${KEYS.join(', ')}.`);
  }
  const app = fields.text(['app']);
  return {
    folder: folder ?? path.resolve(start),
    ...(file && { file }),
    ...(app && { app }),
    output: fields.text(['output']) ?? 'dist',
    imports: fields.texts(['fluxcdk', 'imports']),
    importDirectory: fields.text(['fluxcdk', 'importDirectory']) ?? 'imports',
    rules: fields.record(['fluxcdk', 'rules'], (field) => fields.level(field)),
    charts: fields.record(['fluxcdk', 'charts'], (field) => fields.texts(field)),
    references: readReferences(fields),
  };
}

function readDocument(file: string): YamlDocument | undefined {
  const name = displayPath(file);
  // In this dialect an unquoted `off` is text.
  const { documents, findings } = parseYaml(readFileText(file), name, { dialect: 'kustomize' });
  const [fault] = findings;
  if (fault) throw new FluxcdkError(`${name}:${fault.line}: ${fault.message} ${fault.hint ?? ''}`.trim());
  if (documents.length > 1)
    throw new FluxcdkError(`${name} must be one YAML document, but it has ${documents.length}.`);
  return documents[0];
}

/** Typed access to the file's fields. One that is absent or empty counts as unset. */
class Fields {
  constructor(private readonly document: YamlDocument | undefined) {}

  map(field: FieldPath): JsonObject {
    const value = valueAt(this.document?.value, ...field) ?? {};
    return isObject(value) ? value : this.fail(field, 'must be a map.');
  }

  keys(field: FieldPath): string[] {
    return Object.keys(this.map(field));
  }

  record<Value>(field: FieldPath, read: (field: FieldPath) => Value): Record<string, Value> {
    return Object.fromEntries(this.keys(field).map((key) => [key, read([...field, key])]));
  }

  text(field: FieldPath): string | undefined {
    const value = valueAt(this.document?.value, ...field) ?? '';
    return typeof value === 'string' ? value || undefined : this.fail(field, 'must be text.');
  }

  texts(field: FieldPath): string[] {
    const value = valueAt(this.document?.value, ...field) ?? [];
    if (!Array.isArray(value)) this.fail(field, 'must be a list.');
    return value.map((_, index) => this.text([...field, index]) ?? this.fail([...field, index], 'is empty.'));
  }

  level(field: FieldPath): RuleLevel {
    const value = valueAt(this.document?.value, ...field);
    const level = LEVELS.find((candidate) => candidate === value);
    if (level) return level;
    const hint = typeof value === 'string' ? didYouMean(value === 'warn' ? 'Warning' : value, LEVELS) : undefined;
    return this.fail(field, 'must be off, warning or error.', hint);
  }

  fail(field: FieldPath, problem: string, hint = ''): never {
    const location = this.document?.origin.locate(field) ?? { file: SETTINGS_FILE };
    const subject = field.length === 0 ? 'The file' : formatField(field);
    throw new FluxcdkError(`${formatLocation(location)}: ${subject} ${problem} ${hint}`.trim());
  }
}
