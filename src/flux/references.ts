import { parseApiVersion, type GroupKind, type ObjectId } from '../core/identity';
import { isObject, stringAt, valueAt, type FieldPath, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import { isFluxGroup } from './api-versions';
import { referenceFields, type ReferenceField } from './reference-fields';

/** One place where an object names another. */
export interface Reference {
  readonly field: FieldPath;
  /** With the defaults for the kind and the namespace filled in. */
  readonly target: ObjectId;
  readonly reference: ReferenceField;
  /** It says `optional: true`, so Flux goes on without the target. */
  readonly optional: boolean;
}

/** The references of one of Flux's own objects. Any other has none. */
export function referencesOf(manifest: Manifest): Reference[] {
  return isFluxGroup(manifest.id.group) ? referencesIn(manifest, referenceFields(manifest.id)) : [];
}

/** The references that an object makes in these fields. Malformed ones are left out, for validation to report. */
export function referencesIn(manifest: Manifest, fields: readonly ReferenceField[]): Reference[] {
  const found: Reference[] = [];
  for (const reference of fields) collect(found, manifest, reference, manifest.body, 0, reference.path);
  return found;
}

/** Follows a reference's path from `depth` on. `field` is that path, with the places in the lists passed so far. */
function collect(
  found: Reference[],
  manifest: Manifest,
  reference: ReferenceField,
  start: JsonValue,
  depth: number,
  field: FieldPath,
): void {
  const { path } = reference;
  let value: JsonValue | undefined = start;
  for (; depth < path.length && path[depth] !== '*'; depth++) {
    value = isObject(value) ? value[path[depth] as string] : undefined;
    if (value === undefined) return;
  }
  if (depth < path.length) {
    const items = Array.isArray(value) ? value : [];
    for (let i = 0; i < items.length; i++)
      collect(found, manifest, reference, items[i] as JsonValue, depth + 1, field.with(depth, i));
    return;
  }
  const target = targetOf(manifest, reference, value);
  if (target && !reference.unless?.(manifest.body, value))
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

function kindOf({ shape, targets, open, missing }: ReferenceField, value: JsonValue): GroupKind | undefined {
  const [first] = targets;
  if (shape === 'string' || shape === 'name') return first;
  const kind = stringAt(value, 'kind') ?? (missing || targets.length === 1 ? first?.kind : undefined);
  if (kind === undefined) return undefined;
  if (first && !open) return targets.find((target) => target.kind === kind);
  const apiVersion = stringAt(value, 'apiVersion');
  const group = shape === 'grouped' ? valueAt(value, 'group') : apiVersion && parseApiVersion(apiVersion).group;
  // To cert-manager an empty group is its own, and to Gateway API the core group.
  const isGiven =
    typeof group === 'string' && (group !== '' || shape !== 'grouped' || targets.some((each) => each.group === ''));
  // ReferenceToObjMetadataSet in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/inventory/inventory.go
  return { group: isGiven ? group : (first?.group ?? 'apps'), kind };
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
