import { isRetention } from '../flux/retention';
import { isExemption } from '../flux/substitution-exempt';
import { isObject, listAt, objectAt, setKey, stringAt, valueAt } from '../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../core/json';

/** The Go type of a field: text, a map of texts, a list, a struct, or something that is passed on as it is. */
type Shape = 'text' | 'texts' | 'other' | readonly [Shape] | Struct;
interface Struct {
  readonly [field: string]: Shape;
}

const all = (shape: Shape, fields: string): Struct => Object.fromEntries(fields.split(' ').map((f) => [f, shape]));

const TARGET = all('text', 'group version kind name namespace labelSelector annotationSelector');
const PATCH: Struct = { path: 'text', patch: 'text', target: TARGET, options: 'other' };
const IMAGE = all('text', 'name newName newTag tagSuffix digest');
const OPTIONS = { ...all('texts', 'labels annotations'), ...all('other', 'disableNameSuffixHash immutable') };
const GENERATOR: Struct = {
  ...all('text', 'name namespace behavior type env'),
  ...all(['text'], 'literals files envs'),
  options: OPTIONS,
};
const REPLACEMENT: Struct = { path: 'text', ...all('other', 'source sourceValue targets') };

export const KUSTOMIZATION_SHAPE: Struct = {
  ...all('text', 'apiVersion kind namePrefix nameSuffix namespace'),
  ...all('texts', 'commonLabels commonAnnotations openapi'),
  ...all(['text'], 'resources bases components crds configurations generators transformers validators'),
  ...all(['text'], 'patchesStrategicMerge buildMetadata'),
  ...all([PATCH], 'patches patchesJson6902'),
  ...all([IMAGE], 'images imageTags'),
  ...all([GENERATOR], 'configMapGenerator secretGenerator'),
  ...all('other', 'metadata replicas vars sortOptions helmGlobals helmCharts helmChartInflationGenerator'),
  labels: [{ pairs: 'texts', ...all('other', 'includeSelectors includeTemplates fields') }],
  generatorOptions: OPTIONS,
  replacements: [REPLACEMENT],
};

/** The fields in which the configuration of a built-in transformer or generator names files. */
export const PLUGIN_SHAPE: Struct = {
  ...all('text', 'path targetFilePath env'),
  ...all(['text'], 'paths files envs'),
  replacements: [REPLACEMENT],
};

/** The fields that name one file each. */
export const FILE_FIELDS = [
  ...['crds.*', 'configurations.*', 'openapi.path', 'patches.*.path', 'patchesJson6902.*.path', 'replacements.*.path'],
  ...['configMapGenerator', 'secretGenerator'].flatMap((name) => [
    `${name}.*.env`,
    `${name}.*.envs.*`,
    `${name}.*.files.*`,
  ]),
].map((field) => field.split('.'));
export const PLUGIN_FILE_FIELDS = ['path', 'targetFilePath', 'replacements.*.path', 'env', 'envs.*', 'files.*'].map(
  (field) => field.split('.'),
);

/** Whether an entry that may be a path is a document instead. */
export function isInline(entry: string): boolean {
  return /\n|^\s*\{/.test(entry);
}

const fold = (key: string): string => key.toUpperCase().toLowerCase();

/**
 * Reads a value as Go reads it into its type, where the case of a key does not count. Flux reads the file in a
 * Kustomization's own folder more leniently than kustomize reads the others: given `onDropped`, unknown keys are
 * dropped and numbers become text.
 */
export function decode(
  value: JsonValue,
  shape: Shape,
  onDropped?: (field: FieldPath, known: readonly string[]) => void,
  field: FieldPath = [],
): JsonValue {
  if (shape === 'other' || value === null) return value;
  if (typeof value !== 'object') return shape === 'text' && onDropped ? String(value) : value;
  if (Array.isArray(value)) {
    return Array.isArray(shape) ? value.map((item, i) => decode(item, shape[0], onDropped, [...field, i])) : value;
  }
  if (shape === 'text' || Array.isArray(shape)) return value;

  const result: JsonObject = {};
  const known = shape === 'texts' ? [] : Object.keys(shape);
  for (const [key, item] of Object.entries(value)) {
    const name = known.includes(key) ? key : known.find((candidate) => fold(candidate) === fold(key));
    const inner = shape === 'texts' ? 'text' : name && (shape as Struct)[name];
    if (inner) setKey(result, name ?? key, decode(item, inner, onDropped, [...field, key]));
    else if (onDropped) onDropped([...field, key], known);
    else setKey(result, key, item);
  }
  return result;
}

/** Whether a kustomization file does nothing but list resources. */
export function isPlainList(body: JsonObject): boolean {
  const { apiVersion = 'kustomize.config.k8s.io/v1beta1', kind = 'Kustomization', resources, ...rest } = body;
  return (
    apiVersion === 'kustomize.config.k8s.io/v1beta1' &&
    kind === 'Kustomization' &&
    Array.isArray(resources) &&
    resources.every((resource) => typeof resource === 'string') &&
    Object.keys(rest).every((key) => key === 'metadata')
  );
}

/** The fields of a Flux Kustomization's spec that ask for what only kustomize can do. */
export function fieldsForKustomize(spec: JsonValue | undefined): string[] {
  const fields = ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'images', 'components', 'buildMetadata'];
  return fields.filter((field) => listAt(spec, field).some((entry) => !isExemption(entry) && !isRetention(entry)));
}

export const RENAMING_FIELDS = { targetNamespace: 'namespace', namePrefix: 'namePrefix', nameSuffix: 'nameSuffix' };

/** The controller edits the folder's own file, so a target namespace replaces that file's and does not add to it. */
export function withFluxSettings(body: JsonObject, spec: JsonValue | undefined, mergesImages = false): JsonObject {
  const result = { ...body };
  const append = (field: string, items: readonly JsonValue[]): void => {
    if (items.length > 0) result[field] = [...listAt(result, field), ...items];
  };
  const patchOf = (entry: JsonValue): JsonValue => {
    const patch = valueAt(entry, 'patch');
    const target = valueAt(entry, 'target');
    const text = typeof patch === 'string' ? patch : JSON.stringify(patch ?? null, withoutBigInts);
    return { patch: text, ...(isObject(target) && { target: decode(target, TARGET, () => {}) }) };
  };

  for (const [from, to] of Object.entries(RENAMING_FIELDS)) {
    const value = stringAt(spec, from);
    if (value !== undefined) result[to] = value;
  }
  for (const field of ['patches', 'patchesJson6902']) {
    append(field, listAt(spec, field).map(patchOf));
  }
  if (listAt(spec, 'buildMetadata').length > 0) result.buildMetadata = [...listAt(spec, 'buildMetadata')];
  for (const written of listAt(spec, 'images')) {
    const image = decode(written, IMAGE, () => {});
    const images = listAt(result, 'images');
    const index = images.findIndex((other) => valueAt(other, 'name') === valueAt(image, 'name'));
    result.images =
      index < 0 ? [...images, image] : images.with(index, mergesImages ? mergedImage(images[index], image) : image);
  }
  return result;
}

// A tag and a digest go as a pair: setting one clears the other.
// https://github.com/fluxcd/pkg/blob/kustomize/v1.35.4/kustomize/kustomize_generator.go
function mergedImage(own: JsonValue | undefined, given: JsonValue): JsonValue {
  const [newName, newTag = '', digest = ''] = ['newName', 'newTag', 'digest'].map((key) => stringAt(given, key));
  return { ...objectAt(own), ...(newName && { newName }), ...((newTag || digest) && { newTag, digest }) };
}

function withoutBigInts(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? Number(value) : value;
}
