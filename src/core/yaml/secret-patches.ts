import { SECRET } from '../identity';
import { isObject, listAt, stepsOfPointer, stringAt, valueAt } from '../json';
import type { FieldPath, JsonObject, JsonValue } from '../json';
import { memoize } from '../memoize';
import { parseYaml } from './read';

/** Reads a patch that is given as text. A parent often gives the same one to each of its layers. */
export const parsePatch = memoize((text) => parseYaml(text, ''), 200);

const DATA_FIELDS = ['data', 'stringData'];

/** Whether a patch's target names the kind Secret. kustomize takes the kind for a regular expression. */
export function targetsSecret(target: JsonValue | undefined): boolean {
  const kind = stringAt(target, 'kind') ?? '';
  if (/^\w*$/.test(kind)) return kind === SECRET.kind;
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    return RE2JS.matches(kind, SECRET.kind);
  } catch {
    return false;
  }
}

/** What a JSON patch's operation sets, in the shape of a merge patch. */
function asMerge(operation: JsonValue): JsonValue {
  const steps = stepsOfPointer(stringAt(operation, 'path'));
  return steps.reduceRight<JsonValue>((value, step) => ({ [step]: value }), valueAt(operation, 'value') ?? null);
}

/** Says whether a target without a kind selects a Secret. */
export type Selects = (target: JsonValue | undefined) => boolean;

/** The parts of Secrets that one patch sets: a strategic merge or a JSON patch, as text or as a value. */
export function secretsInPatch(patch: JsonValue, target: JsonValue | undefined, selects: Selects): JsonObject[] {
  const values = typeof patch === 'string' ? parsePatch(patch).documents.map(({ value }) => value) : [patch];
  const merges = values.flatMap((value) => (Array.isArray(value) ? value.map(asMerge) : [value])).filter(isObject);
  return merges.flatMap((merge) => {
    const isSecret =
      stringAt(target, 'kind') === undefined
        ? merge.kind === SECRET.kind || merge.stringData !== undefined || (target !== undefined && selects(target))
        : targetsSecret(target);
    if (isSecret && DATA_FIELDS.some((field) => merge[field])) return [merge];
    // A patch may give another Kustomization or a release its patches.
    return patchedSecrets(merge, selects).map(({ secret }) => secret);
  });
}

/** The parts of Secrets in the patches anywhere within a value, each with the field of its patch. */
export function patchedSecrets(
  value: JsonValue | undefined,
  selects: Selects,
  field: FieldPath = [],
): { field: FieldPath; secret: JsonObject }[] {
  if (typeof value !== 'object' || value === null) return [];
  const at = (place: FieldPath, patch: JsonValue, target?: JsonValue) =>
    secretsInPatch(patch, target, selects).map((secret) => ({ field: [...field, ...place], secret }));
  return Object.entries(value).flatMap(([key, item]) => {
    if (key === 'patch') return at([key], item, valueAt(value, 'target'));
    if (key === 'patchesStrategicMerge') return listAt(item).flatMap((patch, index) => at([key, index], patch));
    return patchedSecrets(item, selects, [...field, Array.isArray(value) ? Number(key) : key]);
  });
}
