/** A value in a manifest. Integers beyond 2^53 are `bigint`s, so that they stay exact. */
export type JsonValue = null | boolean | number | bigint | string | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

/** The way to a field: map keys and list indexes. */
export type FieldPath = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function Plain(): void {}
Plain.prototype = Object.prototype;

/**
 * The same as `{}`, for filling key by key. V8 remembers only so many first keys of `{}`, and a large construct tree uses
 * them up. From then on each such object would have a shape of its own, which slows all that reads it.
 */
export function emptyObject(): JsonObject {
  return new (Plain as unknown as new () => JsonObject)();
}

/** Sets a key as data, even `__proto__`, which plain assignment would swallow. */
export function setKey(object: JsonObject, key: string, value: JsonValue): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The value at a path, if there is one. Manifests may be malformed, so nothing on the way is assumed. */
export function valueAt(root: JsonValue | undefined, ...path: FieldPath): JsonValue | undefined {
  return follow(root, path);
}

function follow(root: JsonValue | undefined, path: FieldPath): JsonValue | undefined {
  let value = root;
  for (let depth = 0; depth < path.length; depth++) {
    const step = path[depth]!;
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return undefined;
    if (step === 'length' && Array.isArray(value)) return undefined;
    value = (value as JsonObject)[step];
  }
  return value;
}

/** The text at a path. Kubernetes treats an empty string as unset, and so does this. */
export function stringAt(root: JsonValue | undefined, ...path: FieldPath): string | undefined {
  const value = follow(root, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function objectAt(root: JsonValue | undefined, ...path: FieldPath): JsonObject | undefined {
  const value = follow(root, path);
  return isObject(value) ? value : undefined;
}

export function listAt(root: JsonValue | undefined, ...path: FieldPath): readonly JsonValue[] {
  const value = follow(root, path);
  return Array.isArray(value) ? value : [];
}

/** A copy with one value replaced, sharing all that is off the path. Missing maps are made on the way. */
export function withValue(root: JsonObject, path: FieldPath, value: JsonValue): JsonObject {
  const replace = (current: JsonValue | undefined, depth: number): JsonValue => {
    const step = path[depth];
    if (step === undefined) return value;
    const next = replace(valueAt(current, step), depth + 1);
    if (Array.isArray(current) && typeof step === 'number') return current.with(step, next);
    return { ...(isObject(current) ? current : {}), [step]: next };
  };
  return replace(root, 0) as JsonObject;
}

/** Deep equality, in which the order of a map's keys does not count. */
export function jsonEquals(a: JsonValue | undefined, b: JsonValue | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((x, i) => jsonEquals(x, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => jsonEquals(a[key], valueAt(b, key)));
}

/** `spec.ports[0].name`, with awkward keys quoted: `metadata.labels["example.org/zone"]`. */
export function formatField(path: FieldPath): string {
  let text = '';
  for (const step of path) {
    if (typeof step === 'number') text += `[${step}]`;
    else if (/^[\w$-]+$/.test(step)) text += text === '' ? step : `.${step}`;
    else text += `[${JSON.stringify(step)}]`;
  }
  return text;
}

export const isWithin = (field: FieldPath, outer: FieldPath): boolean => outer.every((step, i) => step === field[i]);

/** The steps of a JSON pointer. */
export function stepsOfPointer(pointer = ''): string[] {
  const { unescapePathComponent } = require('fast-json-patch') as typeof import('fast-json-patch');
  return pointer.split('/').slice(1).map(unescapePathComponent);
}

/** A string, or the key of a map, and where it is. */
export interface Text {
  readonly field: FieldPath;
  readonly text: string;
}

/** The strings and keys in a value that pass a test. What lies below such a key is not searched. */
export function textsIn(value: JsonValue, test: (text: string) => boolean, field: FieldPath = []): Text[] {
  if (typeof value !== 'object' || value === null) return [];
  return (Array.isArray(value) ? [...value.entries()] : Object.entries(value)).flatMap(([step, child]) => {
    const text = [step, child].find((each) => typeof each === 'string' && test(each));
    if (typeof text === 'string') return { field: [...field, step], text };
    return typeof child === 'object' ? textsIn(child, test, [...field, step]) : [];
  });
}

/** A copy without one key of a map, sharing all that is off the path. */
export function withoutValue(root: JsonObject, path: FieldPath): JsonObject {
  const [around, key] = [path.slice(0, -1), String(path.at(-1))];
  const map = objectAt(root, ...around);
  if (!map || !Object.hasOwn(map, key)) return root;
  return withValue(root, around, Object.fromEntries(Object.entries(map).filter(([other]) => other !== key)));
}

/** The value of a JSON text, if it is one. */
export function parseJson(text: string, reviver?: (key: string, value: unknown) => unknown): JsonValue | undefined {
  try {
    return JSON.parse(text, reviver) as JsonValue;
  } catch {
    return undefined;
  }
}

/** Indented JSON that ends in a newline. */
export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** The text of a scalar. A map or a list has none. */
export function scalarText(value: JsonValue | undefined): string {
  return typeof value === 'object' && value !== null ? '' : String(value);
}

/** The fields that a pattern stands for, in which `*` is each item of a list. */
export function fieldsMatching(value: JsonValue, pattern: readonly string[]): FieldPath[] {
  let fields: FieldPath[] = [[]];
  for (const step of pattern) {
    fields = fields.flatMap((field): FieldPath[] =>
      step === '*' ? listAt(value, ...field).map((_, index) => [...field, index]) : [[...field, step]],
    );
  }
  return fields;
}
