import type { JsonValue } from '../../core/json';
import type { IpAddress, IpPrefix } from '../formats/ip';
import type { Quantity } from '../formats/quantity';
import type { Instant } from '../formats/time';
import type { GoUrl } from '../formats/url';
import { fail } from './errors';

export interface Semver {
  readonly numbers: readonly bigint[];
  readonly prerelease: readonly string[];
}

/** The CEL types that JavaScript has no type of its own for, and what each holds. */
export interface Boxed {
  uint: bigint;
  /** In nanoseconds. */
  duration: bigint;
  timestamp: Instant;
  optional: Value | undefined;
  type: string;
  url: GoUrl;
  ip: IpAddress;
  cidr: IpPrefix;
  quantity: Quantity;
  semver: Semver;
  /** Says what is wrong with a text. */
  format: (text: string) => string | undefined;
  /** A value that its schema gives no type. It can only be compared. */
  untyped: JsonValue;
}

/** Every CEL type, by the value that a function is given for it. */
export interface Unboxed extends Boxed {
  null: null;
  bool: boolean;
  int: bigint;
  double: number;
  string: string;
  bytes: Uint8Array;
  list: readonly Value[];
  map: CelMap;
}

export type Kind = keyof Unboxed;

/** The names by which an expression refers to types. */
export const TYPE_NAMES: Readonly<Record<Kind, string>> = {
  null: 'null_type',
  bool: 'bool',
  int: 'int',
  uint: 'uint',
  double: 'double',
  string: 'string',
  bytes: 'bytes',
  list: 'list',
  map: 'map',
  type: 'type',
  optional: 'optional_type',
  duration: 'google.protobuf.Duration',
  timestamp: 'google.protobuf.Timestamp',
  ip: 'net.IP',
  cidr: 'net.CIDR',
  url: 'kubernetes.URL',
  quantity: 'kubernetes.Quantity',
  semver: 'kubernetes.Semver',
  format: 'kubernetes.NamedFormat',
  untyped: 'dyn',
};

export type Value = null | boolean | bigint | number | string | Uint8Array | readonly Value[] | CelMap | Box;

export class Box<K extends keyof Boxed = keyof Boxed> {
  constructor(
    readonly kind: K,
    readonly value: Boxed[K],
  ) {}
}

export function isBox<K extends keyof Boxed>(value: Value, kind: K): value is Box<K> {
  return value instanceof Box && value.kind === kind;
}

export const isList = (value: Value): value is readonly Value[] => Array.isArray(value);

export function optional(value: Value | undefined): Box<'optional'> {
  return new Box('optional', value);
}

/** A map, or an object with fields. */
export abstract class CelMap {
  abstract get(key: Value): Value | undefined;
  abstract keys(): readonly Value[];

  get size(): number {
    return this.keys().length;
  }

  has(key: Value): boolean {
    return this.get(key) !== undefined;
  }

  /** False for a field that is only there because the schema keeps unknown ones. */
  declares(_key: Value): boolean {
    return true;
  }
}

/** A map that an expression builds. */
export class BuiltMap extends CelMap {
  private readonly entries = new Map<unknown, readonly [Value, Value]>();

  set(key: Value, value: Value): void {
    this.entries.set(identityOf(key), [key, value]);
  }

  get(key: Value): Value | undefined {
    return this.entries.get(identityOf(key))?.[1];
  }

  keys(): Value[] {
    return Array.from(this.entries.values(), ([key]) => key);
  }
}

/** Equal numbers are the same key, whatever their types. */
function identityOf(key: Value): unknown {
  return isBox(key, 'uint') ? key.value : typeof key === 'number' && Number.isInteger(key) ? BigInt(key) : key;
}

export function kindOf(value: Value): Kind {
  switch (typeof value) {
    case 'string':
      return 'string';
    case 'bigint':
      return 'int';
    case 'boolean':
      return 'bool';
    case 'number':
      return 'double';
    default:
      if (value instanceof Box) return value.kind;
      return value === null ? 'null' : isList(value) ? 'list' : value instanceof CelMap ? 'map' : 'bytes';
  }
}

export function asBool(value: Value): boolean {
  return typeof value === 'boolean' ? value : fail(`expected true or false, not a value of type ${kindOf(value)}`);
}

export function int(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail('integer overflow');
}

export function uint(value: bigint): Box {
  return new Box('uint', BigInt.asUintN(64, value) === value ? value : fail('unsigned integer overflow'));
}

export function duration(nanoseconds: bigint): Box {
  return new Box('duration', int(nanoseconds));
}
