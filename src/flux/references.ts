import { parseApiVersion, type GroupKind, type ObjectId } from '../core/identity';
import { isObject, stringAt, valueAt, type FieldPath, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import { referenceFields, type ReferenceField } from './reference-fields';

/** One place where a Flux object names another object. */
export interface Reference {
  readonly field: FieldPath;
  /** With Flux's defaults for the kind and the namespace filled in. */
  readonly target: ObjectId;
  readonly reference: ReferenceField;
  /** It says `optional: true`, so Flux goes on without the target. */
  readonly optional: boolean;
}

/** The references that an object makes. Malformed ones are left out, for validation to report. */
export function referencesOf(manifest: Manifest): Reference[] {
  const found: Reference[] = [];
  for (const reference of referenceFields(manifest.id)) collect(found, manifest, reference, manifest.body, 0, -1);
  return found;
}

/** Follows a reference's path from `depth` on. A path runs through one list at most, in which `item` is the place. */
function collect(
  found: Reference[],
  manifest: Manifest,
  reference: ReferenceField,
  start: JsonValue,
  depth: number,
  item: number,
): void {
  const { path } = reference;
  let value: JsonValue | undefined = start;
  for (; depth < path.length && path[depth] !== '*'; depth++) {
    value = isObject(value) ? value[path[depth] as string] : undefined;
    if (value === undefined) return;
  }
  if (depth < path.length) {
    const items = Array.isArray(value) ? value : [];
    for (let i = 0; i < items.length; i++) collect(found, manifest, reference, items[i] as JsonValue, depth + 1, i);
    return;
  }
  const target = targetOf(manifest, reference, value);
  if (!target) return;
  const field = item < 0 ? path : path.map((step) => (step === '*' ? item : step));
  found.push({ field, target, reference, optional: valueAt(value, 'optional') === true });
}

function targetOf(manifest: Manifest, reference: ReferenceField, value: JsonValue): ObjectId | undefined {
  const name = reference.shape === 'string' ? stringAt(value) : stringAt(value, 'name');
  const groupKind = name === undefined ? undefined : kindOf(reference, value);
  if (name === undefined || !groupKind) return undefined;
  const namespace = namespaceOf(manifest, reference, value);
  const { group, kind } = groupKind;
  return namespace === undefined ? { group, kind, name } : { group, kind, namespace, name };
}

function kindOf({ shape, targets }: ReferenceField, value: JsonValue): GroupKind | undefined {
  if (shape === 'string' || shape === 'name') return targets[0];
  const kind = stringAt(value, 'kind');
  if (kind === undefined) return targets.length === 1 ? targets[0] : undefined;
  if (targets.length > 0) return targets.find((target) => target.kind === kind);
  // ReferenceToObjMetadataSet in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/inventory/inventory.go
  return { group: parseApiVersion(stringAt(value, 'apiVersion') ?? 'apps/v1').group, kind };
}

function namespaceOf(
  { id, body }: Manifest,
  { namespace: scope }: ReferenceField,
  value: JsonValue,
): string | undefined {
  if (scope === 'none') return undefined;
  if (scope === 'own') return id.namespace;
  if (scope === 'source') return stringAt(body, 'spec', 'chart', 'spec', 'sourceRef', 'namespace') ?? id.namespace;
  return stringAt(value, 'namespace') ?? (scope === 'explicit' ? undefined : id.namespace);
}
