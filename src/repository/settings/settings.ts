import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../../core/errors';
import { formatField, isObject, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import { formatLocation } from '../../core/origin';
import type { ReferenceTable } from '../../core/reference-field';
import { didYouMean } from '../../kubernetes/suggest';
import { displayPath, findUp, isFolder } from '../../core/system/paths';
import { readFileText } from '../../core/system/read';
import { parseYaml, type YamlDocument } from '../../core/yaml/read';
import { STATE_FILE } from '../state-file';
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
  /** @internal For a source, the groups and kinds that are taken from it. */
  readonly importOnly?: ReadonlyMap<string, readonly string[]>;
  readonly importDirectory: string;
  /** Where the committed tree lies, if not in `folder`. */
  readonly root?: string;
  /** Catalogues of JSON schemas: folders and URLs. */
  readonly schemas: string[];
  readonly rules: RuleLevels;
  /** For a chart's name, the APIs that it installs. */
  readonly charts: Readonly<Record<string, readonly string[]>>;
  /** For a source's URL or `Kind/namespace/name`, the folder that stands for it. */
  readonly sources: Readonly<Record<string, string>>;
  /** @internal */
  readonly references: ReferenceTable;
}

const KEYS = ['root', 'imports', 'importDirectory', 'rules', 'charts', 'references', 'sources', 'schemas'];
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
  const [app, root] = [fields.text(['app']), fields.text(['fluxcdk', 'root'])];
  const imports = fields.list(['fluxcdk', 'imports'], (field) => fields.source(field));
  const importOnly = new Map(imports.filter(([, only]) => only.length > 0));
  return {
    folder: folder ?? path.resolve(start),
    ...(file && { file }),
    ...(app && { app }),
    output: fields.text(['output']) ?? 'dist',
    ...(root && { root }),
    imports: imports.map(([source]) => source),
    ...(importOnly.size > 0 && { importOnly }),
    importDirectory: fields.text(['fluxcdk', 'importDirectory']) ?? 'imports',
    schemas: fields.oneOrMore(['fluxcdk', 'schemas']),
    rules: fields.record(['fluxcdk', 'rules'], (field) => fields.level(field)),
    charts: fields.record(['fluxcdk', 'charts'], (field) => fields.texts(field)),
    sources: fields.record(['fluxcdk', 'sources'], (field) => fields.text(field) ?? fields.fail(field, 'is empty.')),
    references: readReferences(fields),
  };
}

/** The absolute path of the folder that holds the committed tree. */
export function treeRootOf({ folder, file, root }: Settings): string {
  if (root === undefined) return folder;
  const tree = path.resolve(folder, root);
  // To make it would hide a checkout that is missing, and with it all that git knows of the tree.
  const refuse = (problem: string) => new FluxcdkError(`${displayPath(file!)}: fluxcdk.root is ${root}, ${problem}`);
  if (!isFolder(tree)) throw refuse('which is not a folder. Clone or make it first.');
  const hasTree = (place: string): boolean => fs.existsSync(path.join(place, STATE_FILE));
  if (hasTree(tree) || !hasTree(folder)) return tree;
  throw refuse(
    `but the tree is still beside ${SETTINGS_FILE}. A new one would lose the image tags that Flux committed.\n` +
      `Move ${STATE_FILE} and the folders that it lists there.`,
  );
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

  list<Item>(field: FieldPath, read: (field: FieldPath) => Item): Item[] {
    const value = valueAt(this.document?.value, ...field) ?? [];
    if (!Array.isArray(value)) this.fail(field, 'must be a list.');
    return value.map((_, index) => read([...field, index]));
  }

  texts(field: FieldPath): string[] {
    return this.list(field, (item) => this.filled(item));
  }

  oneOrMore(field: FieldPath): string[] {
    return typeof valueAt(this.document?.value, ...field) === 'string' ? [this.filled(field)] : this.texts(field);
  }

  /** An entry of `imports`: a source, or a map of that and what to take from it. */
  source(field: FieldPath): [source: string, only: string[]] {
    if (!isObject(valueAt(this.document?.value, ...field))) return [this.filled(field), []];
    const stray = this.keys(field).find((key) => key !== 'source' && key !== 'only');
    if (stray !== undefined) this.fail([...field, stray], 'is not a setting.', 'There are: source, only.');
    return [this.filled([...field, 'source']), this.texts([...field, 'only'])];
  }

  private filled(field: FieldPath): string {
    return this.text(field) ?? this.fail(field, 'is empty.');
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
