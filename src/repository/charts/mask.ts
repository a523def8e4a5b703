import { isObject, jsonEquals, valueAt, type FieldPath, type JsonObject, type JsonValue } from '../../core/json';
import { PLACEHOLDER, UNKNOWN, mapScalars, type ReleaseValues } from './values';

/** Two sets of values that differ wherever the real ones are not known, and the way back from what they render. */
export interface StandIns {
  readonly values: readonly [JsonObject, JsonObject];
  readonly restore: (text: string) => string;
  /** The two sets are the same, so whatever differs in their renders is random. */
  readonly areEqual: boolean;
}

/** A plain word passes through any template. Number 0 stands for `UNKNOWN`. */
export const standIn = (index: number, isSecond: boolean): string => `unknown${index}${isSecond ? 'zb' : 'za'}`;

/** Where the chart's default is a number or a boolean, so is the stand-in. */
export function standInsFor({ values, unknown }: ReleaseValues, defaults: () => JsonObject): StandIns {
  const fields = new Set(unknown.map((field) => JSON.stringify(field)));
  const placeholders = [UNKNOWN];
  const variant = (isSecond: boolean): JsonObject =>
    mapScalars(values, (scalar, field) => {
      if (!fields.has(JSON.stringify(field))) return scalar;
      const text = scalar as string;
      const fallback = text.match(PLACEHOLDER)?.[0] === text ? valueAt(defaults(), ...field) : undefined;
      if (typeof fallback === 'number') return fallback + Number(isSecond);
      if (typeof fallback === 'boolean') return fallback !== isSecond;
      return text.replace(PLACEHOLDER, (placeholder) => {
        if (!placeholders.includes(placeholder)) placeholders.push(placeholder);
        return standIn(placeholders.indexOf(placeholder), isSecond);
      });
    }) as JsonObject;
  return {
    values: unknown.length === 0 ? [values, values] : [variant(false), variant(true)],
    areEqual: unknown.length === 0,
    restore: (text) => text.replace(/unknown(\d+)z[ab]/g, (all, index: string) => placeholders[Number(index)] ?? all),
  };
}

/** A name keeps the parts that stay the same, so that its object can still be told from the others. */
function maskName(first: string, second: string): string {
  const others = second.split('-');
  const parts = first.split('-').map((part, index) => (part === others[index] ? part : UNKNOWN));
  return parts.join('-');
}

/** An object without what differs in its second render. What is left is the same in every run. */
export function mask(
  first: JsonObject,
  second: JsonObject,
  { restore, areEqual }: StandIns,
): { body: JsonObject; unknown: FieldPath[] } {
  const unknown: FieldPath[] = [];
  const restored = (value: JsonValue): JsonValue =>
    mapScalars(value, (scalar) => (typeof scalar === 'string' ? restore(scalar) : scalar));

  function visit(a: JsonValue, b: JsonValue | undefined, field: FieldPath): JsonValue {
    if (jsonEquals(a, b)) return a;
    if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
      return a.map((item, index) => visit(item, b[index], [...field, index]));
    }
    if (isObject(a) && isObject(b)) {
      const isShared = (key: string): boolean => Object.hasOwn(a, key) && Object.hasOwn(b, key);
      if (areEqual && field.length > 0 && ![...Object.keys(a), ...Object.keys(b)].every(isShared)) {
        unknown.push(field);
        const steady = Object.keys(a).filter(isShared);
        return Object.fromEntries(steady.map((key) => [key, visit(a[key]!, b[key], [...field, key])]));
      }
      const others = new Map(Object.entries(b).map(([key, value]) => [restore(key), value]));
      const entries = Object.entries(a).map(([written, value]) => {
        const key = restore(written);
        if (key !== written) unknown.push([...field, key]);
        return [key, visit(value, others.get(key), [...field, key])] as const;
      });
      const body = Object.fromEntries(entries);
      for (const key of others.keys()) if (!Object.hasOwn(body, key)) unknown.push([...field, key]);
      return body;
    }
    unknown.push(field);
    if (areEqual && Array.isArray(a) && b !== undefined) return [];
    if (typeof a === 'object' || b === undefined) return restored(a);
    if (typeof a !== 'string' || typeof b !== 'string') return UNKNOWN;
    if (restore(a) === restore(b)) return restore(a);
    return field.at(-1) === 'name' ? maskName(restore(a), restore(b)) : UNKNOWN;
  }
  return { body: visit(first, second, []) as JsonObject, unknown };
}
