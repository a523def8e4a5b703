import { compareText } from '../../core/identity';
import { jsonEquals } from '../../core/json';
import { fail, spend } from './errors';
import { Box, CelMap, isBox, isList, kindOf, type Semver, type Value } from './values';

/** The lists whose order does not count: `true` for a set, and the key fields of a list-map. */
export const unordered = new WeakMap<readonly Value[], true | readonly string[]>();

const sign = (a: bigint | number, b: bigint | number): number => (a < b ? -1 : a > b ? 1 : 0);

function numberIn(value: Value): bigint | number | undefined {
  return typeof value === 'bigint' || typeof value === 'number'
    ? value
    : isBox(value, 'uint')
      ? value.value
      : undefined;
}

/** The order of two values, if they have one. */
function order(a: Value, b: Value): number | undefined {
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x !== undefined && y !== undefined) {
    if (typeof x === 'bigint' && typeof y === 'bigint') return sign(x, y);
    return Number.isNaN(x) || Number.isNaN(y) ? undefined : sign(Number(x), Number(y));
  }
  // Go compares the bytes, which UTF-16 would put in another order.
  if (typeof a === 'string' && typeof b === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if (isBox(a, 'duration') && isBox(b, 'duration')) return sign(a.value, b.value);
  if (isBox(a, 'timestamp') && isBox(b, 'timestamp')) return sign(a.value.nanoseconds, b.value.nanoseconds);
  if (isBox(a, 'quantity') && isBox(b, 'quantity')) return sign(a.value.nanos, b.value.nanos);
  if (isBox(a, 'semver') && isBox(b, 'semver')) return compareVersions(a.value, b.value);
  return undefined;
}

/** -1, 0 or 1. */
export function compare(a: Value, b: Value): number {
  return order(a, b) ?? fail(`values of type ${kindOf(a)} and ${kindOf(b)} cannot be compared`);
}

function compareVersions(a: Semver, b: Semver): number {
  const byNumbers = a.numbers.map((part, i) => sign(part, b.numbers[i] ?? 0n)).find((result) => result !== 0);
  if (byNumbers) return byNumbers;
  if (a.prerelease.length === 0 || b.prerelease.length === 0) return sign(b.prerelease.length, a.prerelease.length);
  const at = a.prerelease.findIndex((part, i) => part !== b.prerelease[i]);
  const [x, y] = [a.prerelease[at], b.prerelease[at]];
  if (x === undefined || y === undefined) return sign(a.prerelease.length, b.prerelease.length);
  const [xIsNumber, yIsNumber] = [/^\d+$/.test(x), /^\d+$/.test(y)];
  return xIsNumber && yIsNumber
    ? sign(BigInt(x), BigInt(y))
    : Number(yIsNumber) - Number(xIsNumber) || compareText(x, y);
}

export function equals(a: Value, b: Value): boolean {
  spend(1);
  if (typeof a === 'string' || typeof a === 'boolean' || a === null) return a === b;
  if (isList(a)) {
    if (!isList(b) || a.length !== b.length) return false;
    return unordered.has(a) ? b.every((item) => contains(a, item)) : a.every((item, i) => equals(item, b[i] ?? null));
  }
  if (a instanceof CelMap) {
    if (!(b instanceof CelMap) || a.size !== b.size) return false;
    // The server compares an undeclared field only if both have it.
    return a.keys().every((key) => (!a.declares(key) && !b.has(key)) || bothOrNeither(a.get(key), b.get(key)));
  }
  if (isBox(a, 'optional')) return isBox(b, 'optional') && bothOrNeither(a.value, b.value);
  // An int meets a duration only as the sum of an empty list.
  if (a === 0n && isBox(b, 'duration')) return b.value === 0n;
  if (b === 0n && isBox(a, 'duration')) return a.value === 0n;
  const result = order(a, b);
  if (result !== undefined) return result === 0;
  // What is left holds plain data.
  return a instanceof Box && b instanceof Box && a.kind === b.kind && jsonEquals(a.value as never, b.value as never);
}

function bothOrNeither(a: Value | undefined, b: Value | undefined): boolean {
  return a === undefined || b === undefined ? a === b : equals(a, b);
}

export function contains(list: readonly Value[], value: Value): boolean {
  return list.some((item) => equals(item, value));
}
