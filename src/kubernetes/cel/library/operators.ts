import { compare, contains, equals, unordered } from '../compare';
import { fail } from '../errors';
import { CelMap, duration, int, isList, optional, uint, Box, type Value } from '../values';
import { overload, type Overload } from './overload';

const divisor = (value: bigint): bigint => (value === 0n ? fail('division by zero') : value);

const ON_INTEGERS: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / divisor(b),
  // Go fails where the quotient overflows, though the remainder would not.
  '%': (a, b) => a - b * (b === -1n ? int(-a) : a / divisor(b)),
};

/** Adding to a set gives the union, and adding to a list-map replaces the items that have the same keys. */
function concatenate(a: readonly Value[], b: readonly Value[]): Value {
  const keys = unordered.get(a);
  if (!keys) return a.concat(b);
  const identity = (item: Value): Value =>
    keys !== true && item instanceof CelMap ? keys.map((key) => item.get(key) ?? null) : item;
  const merged = [...a];
  for (const item of b) {
    const at = (keys === true ? merged : a).findIndex((other) => equals(identity(other), identity(item)));
    merged[at < 0 ? merged.length : at] = item;
  }
  unordered.set(merged, keys);
  return merged;
}

function isZero(value: Value): boolean {
  if (value instanceof Box) return value.value === 0n;
  if (value instanceof CelMap) return value.size === 0;
  return isList(value) || value instanceof Uint8Array ? value.length === 0 : !value && !Number.isNaN(value);
}

/** Arithmetic, comparison, membership and optionals. */
export const operators: Overload[] = [
  ...Object.entries(ON_INTEGERS).flatMap(([name, apply]) => [
    overload(name, ['int', 'int'], (a, b) => int(apply(a, b))),
    overload(name, ['uint', 'uint'], (a, b) => uint(apply(a, b))),
  ]),
  overload('+', ['double', 'double'], (a, b) => a + b),
  overload('-', ['double', 'double'], (a, b) => a - b),
  overload('*', ['double', 'double'], (a, b) => a * b),
  overload('/', ['double', 'double'], (a, b) => a / b),
  overload('+', ['string', 'string'], (a, b) => a + b),
  overload('+', ['bytes', 'bytes'], (a, b) => Buffer.concat([a, b])),
  overload('+', ['list', 'list'], concatenate),
  overload('negate', ['int'], (a) => int(-a)),
  overload('negate', ['double'], (a) => -a),
  overload('negate', ['duration'], (a) => duration(-a)),

  overload('<', ['any', 'any'], (a, b) => compare(a, b) < 0),
  overload('<=', ['any', 'any'], (a, b) => compare(a, b) <= 0),
  overload('>', ['any', 'any'], (a, b) => compare(a, b) > 0),
  overload('>=', ['any', 'any'], (a, b) => compare(a, b) >= 0),
  overload('in', ['any', 'list'], (item, list) => contains(list, item)),
  overload('in', ['any', 'map'], (key, map) => map.has(key)),
  overload('size', ['map'], (map) => BigInt(map.size)),
  overload('size', ['bytes'], (bytes) => BigInt(bytes.length)),

  overload('optional.of', ['any'], optional),
  overload('optional.none', [], () => optional(undefined)),
  overload('optional.ofNonZeroValue', ['any'], (value) => optional(isZero(value) ? undefined : value)),
  overload('hasValue', ['optional'], (value) => value !== undefined),
  overload('value', ['optional'], (value) => (value === undefined ? fail('an optional has no value') : value)),
];
