import { isObject, type JsonValue } from '../../../core/json';
import { inexact } from './faults';

/** A value of Go's. A `bigint` is an `int64`, a whole `number` is an `int`, and any other is a `float64`. */
export type Value = null | boolean | number | bigint | string | Value[] | Map<string, Value>;

/** Kubernetes decodes a whole number as an `int64`. */
export function fromJson(value: JsonValue): Value {
  if (Array.isArray(value)) return value.map(fromJson);
  if (isObject(value)) return new Map(Object.entries(value).map(([key, item]) => [key, fromJson(item)]));
  if (typeof value !== 'number' || !Number.isInteger(value)) return value;
  return Number.isSafeInteger(value) ? BigInt(value) : inexact('a very large number');
}

export const isInteger = (value: Value | undefined): value is number | bigint =>
  typeof value === 'bigint' || Number.isInteger(value);

export function isTrue(value: Value): boolean {
  return Array.isArray(value) ? value.length > 0 : value instanceof Map ? value.size > 0 : Boolean(value);
}

export const compareBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export function sortedEntries(map: ReadonlyMap<string, Value>): [string, Value][] {
  return [...map].sort(([a], [b]) => compareBytes(a, b));
}

/** As `%v` prints it. */
export function print(value: Value): string {
  if (value === null) return '<nil>';
  if (Array.isArray(value)) return `[${value.map(print).join(' ')}]`;
  if (value instanceof Map) {
    const pairs = sortedEntries(value).map(([key, item]) => `${key}:${print(item)}`);
    return `map[${pairs.join(' ')}]`;
  }
  // Beyond these, Go writes an exponent in some places and not in others.
  const isOrdinary =
    typeof value !== 'number' || isInteger(value) || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
  return isOrdinary ? String(value) : inexact('a very large or small fraction');
}
