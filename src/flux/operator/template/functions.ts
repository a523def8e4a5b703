// Go's own functions, and those of https://github.com/go-task/slim-sprig/tree/v3.0.0 that templates commonly use.
import { createHash } from 'node:crypto';
import { fail, inexact } from './faults';
import { toYaml } from './to-yaml';
import { compareBytes, isInteger, isTrue, print, sortedEntries, type Value } from './values';

type GoMap = Map<string, Value>;

const TYPES = {
  s: ['text', (value: Value) => typeof value === 'string'],
  i: ['an int, such as `int` gives', (value: Value) => Number.isInteger(value)],
  b: ['true or false', (value: Value) => typeof value === 'boolean'],
  m: ['a map', (value: Value) => value instanceof Map || (value === null && inexact('null for a map'))],
  l: ['a list', (value: Value) => Array.isArray(value) || inexact('a list function on something else')],
  a: ['anything', () => true],
} as const;

/** A letter of `TYPES` for each parameter. `*` lets any number of arguments follow. */
type Definition = readonly [parameters: string, run: (...args: never[]) => Value];

const ascii = (text: string): string => (/^[\x20-\x7e\t\n]*$/.test(text) ? text : inexact('text that is not ASCII'));
const present = (values: Value[]): string[] => values.filter((value) => value !== null).map(print);
const small = (count: number): number => (count >= 0 && count <= 10_000 ? count : inexact('such a count'));
const indent = (width: number, text: string): string => text.replace(/^|(?<=\n)/g, ' '.repeat(small(width)));
const key = (value: Value): string => (typeof value === 'string' ? value : inexact('a key that is not text'));

function quote(text: string): string {
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} \t\r\n]*$/u.test(text) ? JSON.stringify(text) : inexact('a control character');
}

function toInt(value: Value): bigint {
  if (isInteger(value) || typeof value === 'boolean') return BigInt(value);
  if (typeof value === 'number') return BigInt(Math.trunc(value));
  if (value === null || value === '') return 0n;
  return typeof value === 'string' && /^-?(?:0|[1-9]\d{0,14})$/.test(value)
    ? BigInt(value)
    : inexact('a number from such a value');
}

const int64 = (value: bigint): bigint => BigInt.asIntN(64, value);
const kindOf = (value: Value): string => (isInteger(value) ? 'integer' : typeof value);

function equals(a: Value, b: Value): boolean {
  if (a === null || b === null) return a === b;
  return typeof a === 'boolean' && typeof b === 'boolean' ? a === b : order(a, b) === 0;
}

function order(a: Value, b: Value): number {
  if (typeof a === 'object' || typeof b === 'object') inexact('a comparison of lists or maps');
  if (kindOf(a) !== kindOf(b)) fail('compares values of two types');
  if (typeof a === 'boolean') fail('orders true and false');
  if (typeof a === 'string') return compareBytes(a, b as string);
  return a < (b as number) ? -1 : Number(a > (b as number));
}

function index(item: Value, step: Value): Value {
  if (item instanceof Map) return item.get(key(step)) ?? null;
  if (item === null) fail('indexes a missing value');
  if (!Array.isArray(item) || !isInteger(step)) inexact('such an index');
  return step >= 0 && step < item.length ? item[Number(step)]! : fail('reads past the end of a list');
}

function printf(format: string, ...args: Value[]): string {
  const text = format.replace(/%([^]?)/g, (_, verb: string) => {
    if (verb === '%') return verb;
    const value = args.shift();
    if (verb === 'v' && value !== undefined) return print(value);
    if (verb === 'd' && isInteger(value)) return print(value);
    if (typeof value !== 'string' || (verb !== 's' && verb !== 'q')) inexact('such a printf');
    return verb === 's' ? value : quote(value);
  });
  return args.length === 0 ? text : inexact('such a printf');
}

function toJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(toJson).join()}]`;
  if (value instanceof Map)
    return `{${sortedEntries(value)
      .map((pair) => pair.map(toJson).join(':'))
      .join()}}`;
  if (typeof value !== 'string') return value === null ? 'null' : print(value);
  return quote(value).replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
}

function dig(...args: Value[]): Value {
  if (args.length < 3) fail('has too few arguments');
  let value = args.at(-1)!;
  for (const step of args.slice(0, -2)) {
    if (!(value instanceof Map)) fail('looks into something that is not a map');
    if (!value.has(key(step))) return args.at(-2)!;
    value = value.get(key(step))!;
  }
  return value;
}

// Make in https://github.com/gosimple/slug/blob/v1.15.0/slug.go, cut after a word to 63 characters.
function slugify(text: string): string {
  const words = ascii(text).toLowerCase().replace(/["']/g, '').replaceAll('&', 'and').replaceAll('@', 'at');
  const slug = words.replace(/\W+/g, '-').replace(/^[-_]+|[-_]+$/g, '');
  const dash = slug.lastIndexOf('-', 63);
  return slug.length <= 63 ? slug : slug.slice(0, dash < 0 ? 63 : dash);
}

/** These hand text on without looking into it, so they work on a placeholder as on its value. */
const CARRIERS: Readonly<Record<string, Definition>> = {
  quote: ['*', (...values: Value[]) => present(values).map(quote).join(' ')],
  squote: [
    '*',
    (...values: Value[]) =>
      present(values)
        .map((text) => `'${text}'`)
        .join(' '),
  ],
  toString: ['a', print] as const,
  toJson: ['a', toJson],
  toYaml: ['a', toYaml],
  mustToYaml: ['a', toYaml],
  printf: ['s*', printf],
  indent: ['is', indent],
  nindent: ['is', (width: number, text: string) => `\n${indent(width, text)}`],
  join: ['sl', (separator: string, list: Value[]) => present(list).join(separator)],
  list: ['*', (...items: Value[]) => items],
  dict: [
    '*',
    (...pairs: Value[]) =>
      new Map(pairs.flatMap((name, at) => (at % 2 ? [] : [[key(name), at + 1 < pairs.length ? pairs[at + 1]! : '']]))),
  ],
  set: ['msa', (map: GoMap, name: string, value: Value) => map.set(name, value)],
};

const OTHERS: Readonly<Record<string, Definition>> = {
  not: ['a', (value: Value) => !isTrue(value)],
  eq: ['aa*', (first: Value, ...others: Value[]) => others.some((other) => equals(first, other))],
  ne: ['aa', (a: Value, b: Value) => !equals(a, b)],
  lt: ['aa', (a: Value, b: Value) => order(a, b) < 0],
  le: ['aa', (a: Value, b: Value) => order(a, b) <= 0],
  gt: ['aa', (a: Value, b: Value) => order(a, b) > 0],
  ge: ['aa', (a: Value, b: Value) => order(a, b) >= 0],
  index: ['aa*', (item: Value, ...steps: Value[]) => steps.reduce(index, item)],
  len: [
    'a',
    (value: Value) => {
      if (typeof value === 'string') return Buffer.byteLength(value);
      return value instanceof Map
        ? value.size
        : Array.isArray(value)
          ? value.length
          : fail('gets no list, map or text');
    },
  ],
  default: ['a*', (fallback: Value, value: Value = null) => (isTrue(value) ? value : fallback)],
  empty: ['a', (value: Value) => !isTrue(value)],
  coalesce: ['*', (...values: Value[]) => values.find(isTrue) ?? null],
  ternary: ['aab', (yes: Value, no: Value, test: boolean) => (test ? yes : no)],
  fail: ['s', () => fail('is called')],
  get: ['ms', (map: GoMap, name: string) => (map.has(name) ? map.get(name)! : '')],
  hasKey: ['ms', (map: GoMap, name: string) => map.has(name)],
  dig: ['*', dig],
  has: ['al', (item: Value, list: Value[]) => list.includes(item && typeof item === 'object' ? key(item) : item)],
  first: ['l', (list: Value[]) => list[0] ?? null],
  last: ['l', (list: Value[]) => list.at(-1) ?? null],
  until: ['i', (count: number) => [...Array(small(count)).keys()]],
  int: [
    'a',
    (value: Value) =>
      Number.isSafeInteger(Number(toInt(value))) ? Number(toInt(value)) : inexact('a very large number'),
  ],
  int64: ['a', toInt],
  add: ['*', (...values: Value[]) => int64(values.map(toInt).reduce((a, b) => a + b, 0n))],
  sub: ['aa', (a: Value, b: Value) => int64(toInt(a) - toInt(b))],
  mul: ['a*', (...values: Value[]) => int64(values.map(toInt).reduce((a, b) => a * b))],
  lower: ['s', (text: string) => ascii(text).toLowerCase()],
  upper: ['s', (text: string) => ascii(text).toUpperCase()],
  trim: ['s', (text: string) => ascii(text).trim()],
  trunc: ['is', (count: number, text: string) => (count < 0 ? ascii(text).slice(count) : ascii(text).slice(0, count))],
  trimPrefix: ['ss', (part: string, text: string) => (text.startsWith(part) ? text.slice(part.length) : text)],
  trimSuffix: [
    'ss',
    (part: string, text: string) => (part && text.endsWith(part) ? text.slice(0, -part.length) : text),
  ],
  contains: ['ss', (part: string, text: string) => text.includes(part)],
  hasPrefix: ['ss', (part: string, text: string) => text.startsWith(part)],
  hasSuffix: ['ss', (part: string, text: string) => text.endsWith(part)],
  replace: ['sss', (old: string, next: string, text: string) => (old ? text : ascii(text)).replaceAll(old, () => next)],
  splitList: ['ss', (separator: string, text: string) => (separator ? text : ascii(text)).split(separator)],
  b64enc: ['s', (text: string) => Buffer.from(text).toString('base64')],
  sha256sum: ['s', (text: string) => createHash('sha256').update(text).digest('hex')],
  slugify: ['s', slugify],
};

const FUNCTIONS = new Map(Object.entries({ ...CARRIERS, ...OTHERS }));

export const isFunction = (name: string): boolean => FUNCTIONS.has(name);
/** Whether it makes text of the text that is its last argument. */
export const reshapesText = (name: string): boolean =>
  /^(?:lower|upper|trim\w*|trunc|replace|b64enc|sha256sum|slugify)$/.test(name);
export const looksIntoText = (name: string): boolean => !Object.hasOwn(CARRIERS, name);

/** A failure's message goes on from the function's name. */
export function call(name: string, args: readonly Value[]): Value {
  const [parameters, run] = FUNCTIONS.get(name)!;
  const fixed = parameters.replace('*', '').split('') as (keyof typeof TYPES)[];
  if (args.length < fixed.length || (args.length > fixed.length && !parameters.endsWith('*')))
    fail(`gets ${args.length} arguments, and takes ${fixed.length}`);
  for (const [at, type] of fixed.entries()) {
    const [wanted, fits] = TYPES[type];
    if (!fits(args[at]!)) fail(`needs ${wanted} as argument ${at + 1}`);
  }
  return run(...(args as never[]));
}
