import type { JsonValue } from '../../core/json';
import type { Schema } from '../../core/kind';
import { isBase64 } from '../formats';
import { parseQuantity } from '../formats/quantity';
import { parseTimestamp } from '../formats/time';

/** A type of a built-in kind that Go decodes by rules which its schema does not state. */
export interface GoType {
  /** What a valid value is, to follow "must be". */
  readonly expected: string;
  accepts(value: JsonValue): boolean;
  hint?(value: JsonValue): string | undefined;
}

const isInt32 = (value: JsonValue): boolean =>
  (typeof value === 'number' || typeof value === 'bigint') && Number(value) === (Number(value) | 0);

const INT32: GoType = { expected: 'an integer of at most 32 bits', accepts: isInt32, hint: unquoteHint };

const INT_OR_STRING: GoType = {
  expected: 'a string or an integer of at most 32 bits',
  accepts: (value) => typeof value === 'string' || isInt32(value),
};

const QUANTITY: GoType = {
  expected: 'a quantity such as 500m, 2 or 128Mi',
  accepts: (value) =>
    // Kubernetes trims the JSON text, in which tabs and line breaks are still escapes.
    typeof value === 'string'
      ? !/[\t-\r]/.test(value) && parseQuantity(value.trim()) !== undefined
      : typeof value === 'number' || typeof value === 'bigint',
  hint(value) {
    const match = typeof value === 'string' ? /^(\d+(?:\.\d+)?) ?([kmgtp])(i?)(b?)$/i.exec(value) : null;
    if (!match) return undefined;
    const [, amount, letter = '', binary, bytes] = match;
    if (letter === 'm' && !binary && !bytes) return `Write ${amount}m.`;
    const [power, decimal] = [
      `${amount}${letter.toUpperCase()}i`,
      `${amount}${letter.toUpperCase().replace('K', 'k')}`,
    ];
    return binary ? `Write ${power}.` : `Write ${power} (powers of 1024) or ${decimal} (powers of 1000).`;
  },
};

const TIME: GoType = {
  expected: 'a time such as 2025-01-31T12:00:00Z',
  accepts: (value) => typeof value === 'string' && parseTimestamp(value) !== undefined,
};

const MICRO_TIME: GoType = {
  expected: 'a time with microseconds, such as 2025-01-31T12:00:00.000000Z',
  accepts: (value) => typeof value === 'string' && /[.,]\d{6}\D/.test(value) && TIME.accepts(value),
};

const BYTES: GoType = {
  expected: 'base64',
  accepts(value) {
    if (Array.isArray(value)) return value.every((x) => x === null || (typeof x === 'number' && x === (x & 255)));
    const text = typeof value === 'string' ? value.replace(/[\r\n]/g, '') : undefined;
    return text === '' || (text !== undefined && isBase64(text));
  },
};

export const ANYTHING: GoType = { expected: 'any value', accepts: () => true };

const BY_COMPONENT = new Map([
  ['io.k8s.apimachinery.pkg.api.resource.Quantity', QUANTITY],
  ['io.k8s.apimachinery.pkg.util.intstr.IntOrString', INT_OR_STRING],
  ['io.k8s.apimachinery.pkg.apis.meta.v1.Time', TIME],
  ['io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime', MICRO_TIME],
  ['io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1', ANYTHING],
  ['io.k8s.apimachinery.pkg.runtime.RawExtension', ANYTHING],
]);

export function goTypeOf({ component = '', format }: Schema): GoType | undefined {
  return BY_COMPONENT.get(component) ?? (format === 'int32' ? INT32 : format === 'byte' ? BYTES : undefined);
}

/** For a number or a boolean that was written as a string. */
export function unquoteHint(value: JsonValue): string | undefined {
  return typeof value === 'string' && /^(-?\d+(\.\d+)?|true|false)$/.test(value)
    ? 'Write it without quotes.'
    : undefined;
}
