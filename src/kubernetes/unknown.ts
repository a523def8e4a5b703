import { setKey, valueAt, type FieldPath, type JsonObject, type JsonValue } from '../core/json';

/** Stands in the walk's copy of an object for a value that cannot be known offline. No check may pass or fail on it. */
export const UNKNOWN = Symbol('unknown') as unknown as JsonValue;

/** A copy with `UNKNOWN` at each of these paths that holds a value. */
export function maskUnknown(body: JsonObject, paths: readonly FieldPath[]): JsonObject {
  if (paths.length === 0) return body;
  const masked = { ...body };
  // Each map and list is copied once, however many of its values are unknown.
  const copies = new Set<JsonValue | undefined>();
  for (const path of paths) {
    if (valueAt(masked, ...path) === undefined) continue;
    let parent = masked;
    for (const [depth, step] of path.entries()) {
      if (Array.isArray(parent) && typeof step !== 'number') break;
      let child = depth === path.length - 1 ? UNKNOWN : valueAt(parent, step);
      if (child !== UNKNOWN && !copies.has(child))
        child = Array.isArray(child) ? [...child] : { ...(child as JsonObject) };
      copies.add(child);
      setKey(parent, String(step), child ?? null);
      parent = child as JsonObject;
    }
  }
  return masked;
}

export function holdsUnknown(value: JsonValue | undefined): boolean {
  return value === UNKNOWN || (typeof value === 'object' && value !== null && Object.values(value).some(holdsUnknown));
}
