import { jsonEquals, listAt, objectAt, valueAt, type JsonObject, type JsonValue } from '../../core/json';
import { entryOf, managerOf } from './managers';

/** All of a live object that an apply of `wanted` can change. */
function reachOf(live: JsonObject, wanted: JsonObject): JsonValue {
  const { metadata, status: _, ...content } = live;
  const owned = listAt(metadata, 'managedFields')[entryOf(managerOf(live), live)];
  const wantedOf = (map: string): JsonValue =>
    Object.keys(objectAt(wanted, 'metadata', map) ?? {}).map((key) => valueAt(metadata, map, key) ?? null);
  return [
    content,
    valueAt(metadata, 'generation') ?? null,
    valueAt(owned, 'fieldsV1') ?? null,
    wantedOf('labels'),
    wantedOf('annotations'),
    valueAt(wanted, 'metadata', 'ownerReferences') ? listAt(metadata, 'ownerReferences').slice() : null,
  ];
}

/**
 * Whether an apply changed an object. The resource version cannot tell: controllers move it when they write a status
 * or a finalizer, and a dry run never does.
 */
export function hasChanged(before: JsonObject, after: JsonObject, wanted: JsonObject): boolean {
  return !jsonEquals(reachOf(before, wanted), reachOf(after, wanted));
}
