import { compare } from './compare';
import { EvaluationError, fail, spend } from './errors';
import type { Call, Expression } from './parse';
import { asBool, BuiltMap, CelMap, isBox, isList, kindOf, optional, type Value } from './values';

/** An expression as a function of its variables, which stand in the order of the scope that it was compiled in. */
export type Compiled = (variables: Value[]) => Value;
export type Compiler = (expression: Expression, scope: readonly string[]) => Compiled;

/**
 * `||` over several operands if `decisive` is true, and `&&` if it is false. A decisive operand wins over an error in
 * any other, in whatever order they come.
 */
export function decide(decisive: boolean, count: number, operand: (index: number) => Value): boolean {
  let problem: unknown;
  for (let index = 0; index < count; index++) {
    spend(1);
    try {
      if (asBool(operand(index)) === decisive) return decisive;
    } catch (error) {
      spend(100);
      // An operand that we cannot evaluate might have been the decisive one, so it outweighs a true error.
      if (problem === undefined || (problem instanceof EvaluationError && !(error instanceof EvaluationError)))
        problem = error;
    }
  }
  if (problem !== undefined) throw problem;
  return !decisive;
}

/** One run of a macro over a list or a map. */
interface Loop {
  /** The list's items, or the map's keys. */
  readonly items: readonly Value[];
  /** The list's indexes, or the map's keys. */
  key(index: number): Value;
  /** The macro's last argument, for one item. */
  readonly body: (index: number) => Value;
  /** The indexes that the macro's filter, if it has one, lets through. */
  chosen(): number[];
}

const matching = (loop: Loop): Value[] => loop.items.filter((_, index) => asBool(loop.body(index)));
const all = (loop: Loop): Value => decide(false, loop.items.length, loop.body);
const exists = (loop: Loop): Value => decide(true, loop.items.length, loop.body);
const existsOne = (loop: Loop): Value => matching(loop).length === 1;
const toList = (loop: Loop): Value => loop.chosen().map(loop.body);

function toMap(loop: Loop): Value {
  const map = new BuiltMap();
  for (const index of loop.chosen()) map.set(loop.key(index), loop.body(index));
  return map;
}

function mergeEntries(loop: Loop): Value {
  const map = new BuiltMap();
  for (const entries of loop.chosen().map(loop.body)) {
    if (!(entries instanceof CelMap)) return fail('transformMapEntry() needs a map for each item');
    for (const key of entries.keys()) {
      if (map.has(key)) fail('transformMapEntry() made the same key twice');
      map.set(key, entries.get(key) ?? null);
    }
  }
  return map;
}

function sortBy(loop: Loop): Value {
  const keyed = loop.items.map((item, index) => ({ item, key: loop.body(index) }));
  return keyed.sort((a, b) => compare(a.key, b.key)).map(({ item }) => item);
}

/** By name and number of arguments: how many of these are variables, and what is made of the loop. */
const MACROS = new Map<string, readonly [1 | 2, (loop: Loop) => Value]>([
  ['all/2', [1, all]],
  ['all/3', [2, all]],
  ['exists/2', [1, exists]],
  ['exists/3', [2, exists]],
  ['exists_one/2', [1, existsOne]],
  ['exists_one/3', [2, existsOne]],
  ['existsOne/2', [1, existsOne]],
  ['existsOne/3', [2, existsOne]],
  ['filter/2', [1, matching]],
  ['map/2', [1, toList]],
  ['map/3', [1, toList]],
  ['sortBy/2', [1, sortBy]],
  ['transformList/3', [2, toList]],
  ['transformList/4', [2, toList]],
  ['transformMap/3', [2, toMap]],
  ['transformMap/4', [2, toMap]],
  ['transformMapEntry/3', [2, mergeEntries]],
  ['transformMapEntry/4', [2, mergeEntries]],
  ['optMap/2', [1, (loop) => optional(loop.items.length > 0 ? loop.body(0) : undefined)]],
  ['optFlatMap/2', [1, (loop) => (loop.items.length > 0 ? loop.body(0) : optional(undefined))]],
]);

function itemsOf(range: Value): readonly Value[] {
  if (isList(range)) return range;
  if (range instanceof CelMap) return range.keys();
  if (isBox(range, 'optional')) return range.value === undefined ? [] : [range.value];
  return fail(`a value of type ${kindOf(range)} has no items`);
}

/** Compiles a call that binds variables, if it is one. */
export function compileComprehension(call: Call, scope: readonly string[], compile: Compiler): Compiled | undefined {
  const macro = MACROS.get(`${call.name}/${call.args.length}`);
  if (!macro || !call.target) return undefined;
  const [count, finish] = macro;
  const names = call.args.slice(0, count).flatMap((arg) => (arg.type === 'name' ? [arg.name] : []));
  const [body, filter] = call.args
    .slice(count)
    .map((arg) => compile(arg, [...scope, ...names]))
    .reverse();
  if (names.length < count || !body) return undefined;
  const target = compile(call.target, scope);
  const slot = scope.length;

  return (variables) => {
    const range = target(variables);
    const items = itemsOf(range);
    spend(items.length);
    const key = (index: number): Value => (range instanceof CelMap ? (items[index] ?? null) : BigInt(index));
    const at = (index: number, expression: Compiled): Value => {
      const item = items[index] ?? null;
      variables[slot] = count === 1 ? item : key(index);
      if (count === 2) variables[slot + 1] = range instanceof CelMap ? (range.get(item) ?? null) : item;
      return expression(variables);
    };
    const chosen = (): number[] => [...items.keys()].filter((index) => !filter || asBool(at(index, filter)));
    return finish({ items, key, chosen, body: (index) => at(index, body) });
  };
}
