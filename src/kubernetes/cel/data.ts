import { isObject, valueAt, type JsonObject, type JsonValue } from '../../core/json';
import { parseDate, parseLooseDuration, parseTimestamp } from '../formats/time';
import type { SchemaNode } from '../structural/node';
import { holdsUnknown, UNKNOWN } from '../unknown';
import { unordered } from './compare';
import { fail, spend, UnknownValue } from './errors';
import { RESERVED } from './parse';
import { Box, CelMap, duration, type Value } from './values';

const ESCAPED: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

/** The field that a name in a rule stands for: `max__dash__age` is `max-age`, and `__namespace__` is `namespace`. */
function unescapeName(name: string): string {
  if (!name.includes('__')) return name;
  if (/^__\w+__$/.test(name) && RESERVED.has(name.slice(2, -2))) return name.slice(2, -2);
  return name.replace(/__(underscores|dot|dash|slash)__/g, (_, word: string) => ESCAPED[word] ?? word);
}

/** A value of an object as a rule sees it, which its schema decides: a `number` is a double even when it is whole. */
export function toValue(value: JsonValue, node: SchemaNode | undefined): Value {
  if (value === UNKNOWN) throw new UnknownValue();
  if (value === null) return null;
  if (node?.type === '' && node.schema['x-kubernetes-preserve-unknown-fields']) {
    if (holdsUnknown(value)) throw new UnknownValue();
    return new Box('untyped', value);
  }
  if (typeof value === 'string') return node?.format ? fromFormat(value, node.schema.format) : value;
  if (typeof value === 'boolean') return value;
  if (isObject(value)) return new DataMap(value, node);
  if (!Array.isArray(value)) {
    if (node?.type === 'number') return Number(value);
    if (typeof value === 'bigint' || Number.isInteger(value)) return BigInt(value);
    return node?.type ? fail('a number is not whole') : value;
  }
  if (node?.type === 'string') fail('a list stands where a string should');
  spend(value.length);
  const list = value.map((item) => toValue(item, node?.items));
  if (node?.uniqueBy) unordered.set(list, node.uniqueBy);
  return list;
}

function fromFormat(text: string, format: string | undefined): Value {
  const unreadable = (): never => fail(`a value cannot be read as a ${format}`);
  switch (format) {
    case 'duration':
      return duration(parseLooseDuration(text) ?? unreadable());
    case 'date':
      return new Box('timestamp', {
        nanoseconds: BigInt(parseDate(text) ?? unreadable()) * 1_000_000n,
        offsetMinutes: 0,
      });
    case 'date-time':
      return new Box('timestamp', parseTimestamp(text) ?? unreadable());
    case 'byte':
      // The server checks the standard alphabet, and then decodes for a rule with the one for URLs.
      return /[+/]/.test(text) ? fail('a rule cannot read base64 that holds "+" or "/"') : Buffer.from(text, 'base64');
    default:
      return text;
  }
}

/** An object or a map in the data. Its values are converted when a rule asks for them. */
class DataMap extends CelMap {
  private lists: Map<string, Value> | undefined;

  constructor(
    private readonly object: JsonObject,
    private readonly node: SchemaNode | undefined,
  ) {
    super();
  }

  get(key: Value): Value | undefined {
    if (typeof key !== 'string') return fail('a key must be a string');
    const isStruct = this.node?.isStruct === true;
    const name = isStruct ? unescapeName(key) : key;
    const value = valueAt(this.object, name);
    if (value === undefined || (value === null && isStruct)) return undefined;
    const child = this.node?.child(name);
    if (!Array.isArray(value)) return toValue(value, child);
    // A rule may reach the same list once for each item of another.
    const list = this.lists?.get(name) ?? toValue(value, child);
    (this.lists ??= new Map()).set(name, list);
    return list;
  }

  override has(key: Value): boolean {
    const value = typeof key === 'string' ? valueAt(this.object, this.node?.isStruct ? unescapeName(key) : key) : null;
    // A list or a map is there even if something inside it is not known.
    return (typeof value === 'object' && value !== null) || super.has(key);
  }

  override declares(key: Value): boolean {
    return typeof key === 'string' && this.node?.child(key) !== undefined;
  }

  keys(): string[] {
    return Object.keys(this.object);
  }
}
