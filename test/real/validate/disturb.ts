import { isObject, valueAt, withValue, type FieldPath, type JsonObject, type JsonValue } from '../../../src/core/json';
import type { Schema } from '../../../src/core/kind';
import type { Dice } from '../../support/schema-values';
import { leastValue, schemaAt, type Sample } from './built-in-server';

const TEXTS = [
  ...['', ' ', 'a', 'a-', 'a.b', 'A', 'My_App', 'a b', 'a:b', '1a', 'é', 'a=b', '*', '.', '..', 'None', 'Always'],
  ...[15, 16, 52, 53, 63, 64, 253, 254].map((length) => 'a'.repeat(length)),
  ...['a/b', 'a/b/c', 'Example.org/a', '/a', '../a', '/a/../b', '/a//b', '*.a.b', 'a.*.b', 'a.b.'],
  ...['0', '80', '-1', '0%', '10%', '150%', '1Gi', '1GB', '0.5', '1e3', '2000m'],
  ...['192.0.2.1', '192.0.2.256', '192.0.2.0/24', '2001:db8::1', '@daily', '*/5 * * * *', '60 * * * *', '* * * * * *'],
];
const NUMBERS = [-1, 0, 1, 2, 80, 101, 511, 644, 65535, 65536, 2 ** 31 - 1, 2 ** 31];
const OTHER_TYPES = ['text', 7, 1.5, true, [], {}, ['a'], { a: 'b' }];

function* pathsIn(value: JsonValue, path: FieldPath = []): Iterable<FieldPath> {
  yield path;
  if (typeof value !== 'object' || value === null) return;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (path.length > 0 || (step !== 'apiVersion' && step !== 'kind')) yield* pathsIn(child, [...path, step]);
  }
}

function otherValue(schema: Schema, current: JsonValue, dice: Dice): JsonValue {
  if (schema.enum && dice.chance(0.6)) return dice.pick(schema.enum);
  if (typeof current === 'boolean') return dice.chance(0.5);
  if (typeof current === 'object') return current;
  const isText = schema.type === undefined ? dice.chance(0.5) : typeof current === 'string';
  return isText ? dice.pick(TEXTS) : dice.pick(NUMBERS);
}

function changedMap(map: JsonObject, schema: Schema, dice: Dice): JsonObject {
  const keys = Object.keys(map).filter((key) => key !== 'apiVersion' && key !== 'kind');
  // The namespace is part of the address that the object is sent to. With its feature gate off, the server drops a
  // whole volume that has an image, faults and all.
  const absent = Object.keys(schema.properties ?? {}).filter(
    (key) => !(key in map) && key !== 'namespace' && key !== 'image',
  );
  if (absent.length > 0 && dice.chance(0.8)) {
    const key = dice.pick(absent);
    const least = leastValue(schemaAt(schema, [key]));
    return { ...map, [key]: dice.chance(0.5) ? least : otherValue(schemaAt(schema, [key]), least, dice) };
  }
  if (keys.length === 0) return { ...map, extra: 'a' };
  const key = dice.pick(keys);
  const { [key]: moved, ...rest } = map;
  return { ...rest, [schema.properties ? `${key}s` : dice.pick(TEXTS)]: moved! };
}

function without(body: JsonObject, path: FieldPath): JsonObject {
  const [parent, last] = [valueAt(body, ...path.slice(0, -1)), path.at(-1)];
  const rest = Array.isArray(parent)
    ? parent.filter((_, index) => index !== last)
    : Object.fromEntries(Object.entries(parent as JsonObject).filter(([key]) => key !== last));
  return withValue(body, path.slice(0, -1), rest);
}

/** One change at one place: a value replaced, removed, nulled or mistyped; a field added or misspelt; an item doubled. */
export function disturb({ body, version }: Sample, dice: Dice): { body: JsonObject; path: FieldPath } {
  const path = dice.pick([...pathsIn(body)]);
  const [value, schema] = [valueAt(body, ...path)!, schemaAt(version.schema(), path)];
  const set = (next: JsonValue) => ({ body: withValue(body, path, next), path });
  const choice = path.length === 0 ? 9 : dice.below(10);
  if (choice < 2) return { body: without(body, path), path };
  if (choice === 2) return set(dice.chance(0.3) ? null : dice.pick<JsonValue>(OTHER_TYPES));
  if (isObject(value)) return set(changedMap(value, schema, dice));
  if (Array.isArray(value)) return set(dice.chance(0.3) ? [] : [...value, dice.pick(value)]);
  return set(otherValue(schema, value, dice));
}

/** The number of places at which an object can be disturbed. */
export const sizeOf = ({ body }: Sample): number => [...pathsIn(body)].length;
