import { compare, contains, equals } from '../compare';
import { fail, spend } from '../errors';
import { duration, int, isBox, isList, kindOf, optional, uint, type Value } from '../values';
import { overload, type Overload } from './overload';

type List = readonly Value[];

function extreme(list: List, side: 1 | -1): Value {
  if (list.length === 0) fail(`${side > 0 ? 'max' : 'min'}() was given an empty list`);
  return list.reduce((best, item) => (compare(item, best) === side ? item : best));
}

function add(a: Value, b: Value): Value {
  if (typeof a === 'bigint' && typeof b === 'bigint') return int(a + b);
  if (typeof a === 'number' && typeof b === 'number') return a + b;
  if (isBox(a, 'uint') && isBox(b, 'uint')) return uint(a.value + b.value);
  if (isBox(a, 'duration') && isBox(b, 'duration')) return duration(a.value + b.value);
  return fail(`sum() cannot add ${kindOf(a)} and ${kindOf(b)}`);
}

function slice(list: List, start: bigint, end: bigint): List {
  return start < 0n || start > end || end > list.length
    ? fail('an index is out of range')
    : list.slice(Number(start), Number(end));
}

function flatten(list: List, depth = 1n): List {
  if (depth < 0n) fail('flatten() was given a negative depth');
  spend(list.length);
  return depth === 0n ? list : list.flatMap((item) => (isList(item) ? flatten(item, depth - 1n) : [item]));
}

function range(count: bigint): List {
  const length = Math.max(0, Number(count));
  spend(length);
  return Array.from({ length }, (_, index) => BigInt(index));
}

function present(list: List): List {
  const values = list.map((item) => (isBox(item, 'optional') ? item.value : fail('an item is not an optional')));
  return values.filter((value) => value !== undefined);
}

const containsAll = (list: List, items: List): boolean => items.every((item) => contains(list, item));

/** Kubernetes' list library, and CEL's extensions for lists and sets. */
export const lists: Overload[] = [
  overload('size', ['list'], (list) => BigInt(list.length)),
  overload('isSorted', ['list'], (list) => list.every((item, i) => i === 0 || compare(list[i - 1] ?? null, item) <= 0)),
  overload('sum', ['list'], (list) => (list.length === 0 ? 0n : list.reduce(add))),
  overload('min', ['list'], (list) => extreme(list, -1)),
  overload('max', ['list'], (list) => extreme(list, 1)),
  overload('indexOf', ['list', 'any'], (list, value) => BigInt(list.findIndex((item) => equals(item, value)))),
  overload('lastIndexOf', ['list', 'any'], (list, value) => BigInt(list.findLastIndex((item) => equals(item, value)))),
  overload('first', ['list'], (list) => optional(list[0])),
  overload('last', ['list'], (list) => optional(list.at(-1))),
  overload('optional.unwrap', ['list'], present),
  overload('unwrapOpt', ['list'], present),
  overload('slice', ['list', 'int', 'int'], slice),
  overload('flatten', ['list'], flatten),
  overload('flatten', ['list', 'int'], flatten),
  overload('sort', ['list'], (list) => list.toSorted(compare)),
  overload('reverse', ['list'], (list) => list.toReversed()),
  overload('distinct', ['list'], (list) =>
    list.filter((item, i) => list.findIndex((x, j) => j === i || equals(x, item)) === i),
  ),
  overload('lists.range', ['int'], range),
  overload('sets.contains', ['list', 'list'], containsAll),
  overload('sets.equivalent', ['list', 'list'], (a, b) => containsAll(a, b) && containsAll(b, a)),
  overload('sets.intersects', ['list', 'list'], (a, b) => a.some((item) => contains(b, item))),
];
