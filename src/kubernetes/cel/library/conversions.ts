import { formatIp } from '../../formats/ip';
import { fail, Undecided } from '../errors';
import { Box, int, kindOf, TYPE_NAMES, uint, type Value } from '../values';
import { overload, type Overload } from './overload';
import { formatSeconds, formatTimestamp, wholeSeconds } from './time';

const cannot = (type: string): never => fail(`a value cannot be converted to ${type}`);

/** As Go's `%g` writes it. */
function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  const scientific = value.toExponential();
  const exponent = Number(scientific.slice(scientific.indexOf('e') + 1));
  if (exponent < -4 || exponent >= 6) return scientific.replace(/e([+-])(\d)$/, 'e$10$2');
  return Object.is(value, -0) ? '-0' : String(value);
}

function parseDouble(text: string): number {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  if (/^[+-]?0x.*p/i.test(text)) throw new Undecided('it reads a hexadecimal float');
  const digits = text.replace(/(?<=\d)_(?=\d)/g, '');
  const value = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(value) ? value : cannot('double');
}

function parseBool(text: string): boolean {
  return /^(1|t|T|true|True|TRUE)$/.test(text) || (/^(0|f|F|false|False|FALSE)$/.test(text) ? false : cannot('bool'));
}

function decode(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString();
  return Buffer.from(text).equals(bytes) ? text : cannot('string');
}

/** What `string()` makes of a value, if it takes its type. */
export function textOf(value: Value): string | undefined {
  const match = toString.find(({ parameters }) => parameters[0] === kindOf(value));
  return match?.apply(value instanceof Box ? value.value : value) as string | undefined;
}

const toString: Overload[] = [
  ...(['string', 'int', 'uint', 'bool', 'type'] as const).map((kind) => overload('string', [kind], String)),
  overload('string', ['double'], formatDouble),
  overload('string', ['bytes'], decode),
  overload('string', ['duration'], formatSeconds),
  overload('string', ['timestamp'], formatTimestamp),
  overload('string', ['ip'], formatIp),
  overload('string', ['cidr'], (cidr) => `${formatIp(cidr)}/${cidr.length}`),
];

export const conversions: Overload[] = [
  ...toString,
  overload('dyn', ['any'], (value) => value),
  overload('type', ['any'], (value) => new Box('type', TYPE_NAMES[kindOf(value)])),
  overload('bool', ['bool'], (value) => value),
  overload('bool', ['string'], parseBool),
  overload('bytes', ['bytes'], (bytes) => bytes),
  overload('bytes', ['string'], (text) => Buffer.from(text)),
  overload('double', ['string'], parseDouble),
  ...(['int', 'uint', 'double'] as const).map((kind) => overload('double', [kind], Number)),
  ...(['int', 'uint'] as const).flatMap((kind) => [overload('int', [kind], int), overload('uint', [kind], uint)]),
  overload('int', ['double'], (value) => (Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : cannot('int'))),
  overload('int', ['string'], (text) => (/^[+-]?\d+$/.test(text) ? int(BigInt(text)) : cannot('int'))),
  overload('int', ['duration'], (nanoseconds) => nanoseconds),
  overload('int', ['timestamp'], wholeSeconds),
  overload('uint', ['double'], (value) =>
    value >= 0 && value < 2 ** 64 ? uint(BigInt(Math.trunc(value))) : cannot('uint'),
  ),
  overload('uint', ['string'], (text) => (/^\d+$/.test(text) ? uint(BigInt(text)) : cannot('uint'))),
];
