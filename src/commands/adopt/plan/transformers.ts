import { isObject, listAt, objectAt, stringAt, valueAt, type JsonObject, type JsonValue } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { nameOf } from '../../../repository/files';
import type { Settings } from '../../../repository/build-settings';
import type { BuildInputs } from '../../../repository/inputs';
import { isInline } from '../../../repository/kustomization-file';
import { resolveEntry } from '../../../repository/paths';
import { tryRe2 } from '../../../kubernetes/regex';
import { emitDocument } from '../../../core/yaml/emit';
import { parseYaml } from '../../../core/yaml/read';
import { Unconvertible } from './model';

export interface Remainder {
  readonly kept: readonly Manifest[];
  readonly converted: readonly Manifest[];
  /** Whether a remote base lies below, which any setting may act on. */
  readonly hasRemote: boolean;
  /** Takes the files that the settings name. */
  readonly files: Map<string, Uint8Array>;
}

/** Each acts on one object at a time, so it does the same to a part of a build as to all of it. */
const SEPARABLE = ['namespace', 'namePrefix', 'nameSuffix', 'labels', 'commonLabels', 'commonAnnotations', 'images'];
/** Through these a remote base and the local objects may act on each other. */
const ENTANGLING = [
  'namePrefix',
  'nameSuffix',
  'components',
  'replacements',
  'vars',
  'transformers',
  'configurations',
  'crds',
  'openapi',
];

const isSet = (value: JsonValue | undefined): value is JsonValue =>
  value !== undefined && value !== null && value !== '' && !(Array.isArray(value) && value.length === 0);

/** The settings of one kustomization file that the objects which stay YAML still need. */
export function transformersOf(settings: Settings, inputs: BuildInputs, remainder: Remainder): JsonObject {
  const { body, folder } = settings;
  if (remainder.hasRemote) refuseEntangled(settings, remainder);
  const result: JsonObject = {};
  for (const field of SEPARABLE) if (isSet(body[field])) result[field] = body[field];
  const replicas = listAt(body, 'replicas').filter((entry) =>
    remainder.kept.some(({ id }) => id.name === stringAt(entry, 'name')),
  );
  if (replicas.length > 0) result.replicas = replicas;

  const merges = listAt(body, 'patchesStrategicMerge').map((entry): JsonValue =>
    typeof entry === 'string' && !isInline(entry) ? { path: entry } : { patch: entry },
  );
  const patches = [...merges, ...listAt(body, 'patches'), ...listAt(body, 'patchesJson6902')].flatMap((entry) => {
    const path = stringAt(entry, 'path');
    const file = path === undefined ? undefined : inputs.opened.get(resolveEntry(folder, path) ?? '');
    const documents = parseYaml(file?.text() ?? stringAt(entry, 'patch') ?? '', '').documents.map(({ value }) => value);
    const target = objectAt(entry, 'target');
    const needed = documents.filter((document) =>
      target ? maySelect(target, remainder) : namesOneOf(document, [...remainder.kept, ...inputs.standIns]),
    );
    if (needed.length === 0 || !isObject(entry)) return [];
    if (needed.length < documents.length)
      return needed.map((document): JsonValue => ({ patch: emitDocument(document) }));
    if (!file) return [entry];
    let name = nameOf(file.repositoryPath);
    while (remainder.files.has(name) && remainder.files.get(name) !== file.content) name = `_${name}`;
    remainder.files.set(name, file.content);
    return [{ ...entry, path: name }];
  });
  return patches.length > 0 ? { ...result, patches } : result;
}

function refuseEntangled({ body }: Settings, { converted }: Remainder): void {
  // kustomize moves a binding's subject along with the account that it names, if both are in one build.
  const isBound = isSet(body.namespace) && converted.some(({ id }) => id.kind.endsWith('RoleBinding'));
  const isMerged = ['configMapGenerator', 'secretGenerator'].some((field) =>
    listAt(body, field).some((each) => valueAt(each, 'behavior')),
  );
  const field = ENTANGLING.find((each) => isSet(body[each])) ?? (isBound ? 'namespace' : isMerged && 'generators');
  if (field) throw new Unconvertible(`It has a remote base, which \`${field}\` may tie to its other objects.`);
}

function namesOneOf(patch: JsonValue, objects: readonly Manifest[]): boolean {
  const name = stringAt(patch, 'metadata', 'name') ?? '';
  return objects.some(({ id }) => id.kind === stringAt(patch, 'kind') && id.name === name);
}

function maySelect(target: JsonObject, { kept, converted, hasRemote }: Remainder): boolean {
  const matches = (field: string, text: string): boolean => {
    const pattern = stringAt(target, field);
    const compiled = pattern === undefined ? undefined : tryRe2(`^(?:${pattern})$`);
    return !compiled || !('test' in compiled) || compiled.test(text);
  };
  const selects = ({ id }: Manifest): boolean =>
    matches('group', id.group) && matches('kind', id.kind) && matches('name', id.name);
  const isOneObject = ['kind', 'name'].every((field) => /^[\w.-]+$/.test(stringAt(target, field) ?? ''));
  if (kept.some(selects)) return true;
  // Flux's own files may be empty until `flux bootstrap` fills them, so what selects nothing is kept too.
  return !converted.some(selects) || (hasRemote && !isOneObject);
}
