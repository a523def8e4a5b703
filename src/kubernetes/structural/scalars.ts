import { joinWords } from '../../core/text';
import { suggestDuration } from '../duration';
import { isObject, jsonEquals, type JsonValue } from '../../core/json';
import { tryRe2, type Re2 } from '../regex';
import { didYouMean } from '../suggest';
import { unquoteHint } from './go-types';
import type { SchemaNode } from './node';
import { show, type Report } from './report';

const MAX_LISTED = 20;
const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  'int-or-string': 'an integer or a string',
};

/** Whether Go reads this number as an int64 rather than as a float. */
function isInt64(value: JsonValue): boolean {
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value;
  return Number.isInteger(value) && Math.abs(value as number) < 2 ** 63;
}

/** The server takes a float for whole if it is a hair above a positive integer. */
function isNearlyWhole(value: number): boolean {
  const whole = Math.trunc(value);
  return Math.abs(value) < 2 ** 53 && (value === whole || (whole > 0 && (value - whole) / (value + whole) < 1e-9));
}

function isInteger(value: JsonValue, node: SchemaNode): boolean {
  return isInt64(value) || (node.mode !== 'built-in' && typeof value === 'number' && isNearlyWhole(value));
}

export function hasType(value: JsonValue, node: SchemaNode): boolean {
  switch (node.type) {
    case 'string':
      // The server lets a list through wherever it knows the format.
      return typeof value === 'string' || (node.format !== undefined && Array.isArray(value));
    case 'object':
      return isObject(value);
    case 'array':
      return Array.isArray(value);
    case 'boolean':
      return typeof value === 'boolean';
    case 'integer':
      return isInteger(value, node);
    case 'number':
      return typeof value === 'number' || typeof value === 'bigint';
    case 'int-or-string':
      return typeof value === 'string' || isInteger(value, node);
    default:
      return node.format === undefined || typeof value === 'string' || Array.isArray(value);
  }
}

export function reportType(value: JsonValue, node: SchemaNode, report: Report): void {
  report.blocking++;
  const isWhole = typeof value === 'bigint' || Number.isInteger(value);
  const expected = isWhole && node.type.startsWith('int') ? 'an integer of at most 64 bits' : TYPE_NAMES[node.type];
  report.mustBe(expected ?? 'a string', value, typeHint(value, node));
}

function typeHint(value: JsonValue, node: SchemaNode): string | undefined {
  if (value === null) return undefined;
  if (node.type === 'array') return hasType(value, node.items) ? 'Make it a list of one item.' : undefined;
  if (typeof value === 'object' || node.type === 'object') return undefined;
  if (node.type !== 'string' && node.type !== 'int-or-string') return unquoteHint(value);
  const pattern = node.pattern === '' ? undefined : tryRe2(node.pattern);
  const needsUnit = pattern && !(pattern instanceof SyntaxError) && isDurationPattern(pattern);
  if (needsUnit && typeof value === 'number') return `Give it a unit, as in ${value}s or ${value}m.`;
  return typeof value === 'boolean'
    ? 'Put it in quotes: YAML also reads yes, no, on and off as booleans.'
    : 'Put it in quotes.';
}

/** The server converts the value to the type of each allowed one before it compares them. */
function isAllowedAs(value: JsonValue, allowed: JsonValue): boolean {
  if (typeof value !== 'number' && typeof value !== 'bigint') return value !== null && jsonEquals(value, allowed);
  if (typeof allowed === 'string') return allowed.length === 1 && allowed.charCodeAt(0) === value;
  if (typeof allowed === 'bigint') return allowed === value;
  return allowed === (Number.isInteger(allowed) ? Math.trunc(Number(value)) : Number(value));
}

export function checkEnum(value: JsonValue, allowed: readonly JsonValue[], node: SchemaNode, report: Report): void {
  if (typeof value === 'string' ? allowed.includes(value) : allowed.some((x) => isAllowedAs(value, x))) return;
  // To Go an empty string is an unset one.
  if (report.isDropped || (node.mode === 'built-in' && (value === '' || value === null))) return;
  report.blocking++;
  const choices = allowed.filter((x) => x !== null);
  const listed = choices.slice(0, MAX_LISTED).map(show);
  if (choices.length > MAX_LISTED) listed.push(`one of ${choices.length - MAX_LISTED} more`);
  const words = choices.filter((x) => typeof x === 'string');
  const hint = typeof value === 'string' ? didYouMean(value, words) : undefined;
  report.mustBe(joinWords(listed, 'or') || 'left out', value, hint);
}

export function checkSize(
  size: number,
  { min, max }: { min: number; max: number },
  unit: string,
  report: Report,
): void {
  if (size >= min && size <= max) return;
  if (size > max) report.blocking++;
  const [word, limit] = size > max ? ['most', max] : ['least', min];
  const actual = report.isSecret ? '' : `, not ${size}`;
  report.invalid(`must have at ${word} ${limit} ${unit}${limit === 1 ? '' : 's'}${actual}`);
}

export function checkString(text: string, node: SchemaNode, report: Report): void {
  const before = report.violations.length;
  const { length } = node.bounds;
  // The server counts code points, of which there are at least half as many as code units.
  if (text.length > length.max || text.length < 2 * length.min)
    checkSize(Array.from(text).length, length, 'character', report);
  if (node.pattern !== '' && report.violations.length === before) checkPattern(text, node.pattern, report);
  if (node.format && !node.format.accepts(text)) {
    report.blocking++;
    if (report.violations.length === before) report.mustBe(node.format.expected, text);
  }
}

function isDurationPattern(pattern: Re2): boolean {
  return pattern.test('30s') && pattern.test('5m') && !pattern.test('5x') && !pattern.test('5');
}

/**
 * Nearly every Flux object has one of these, and loading RE2 is a twentieth of a small synth. JavaScript matches them in
 * linear time, and accepts nothing that Go does not.
 */
const EVERYDAY_PATTERNS = new Map(
  [
    '^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$',
    '^([0-9]+(\\.[0-9]+)?(ms|s|m))+$',
    '^(http|https|ssh)://.*$',
    '^(http|https|oci)://.*$',
    '^oci://.*$',
  ].map((source) => [source, new RegExp(source)]),
);

function checkPattern(text: string, source: string, report: Report): void {
  if (text.length < 1000 && EVERYDAY_PATTERNS.get(source)?.test(text)) return;
  const pattern = tryRe2(source);
  if (pattern instanceof SyntaxError) {
    report.add(
      'unchecked-rule',
      [],
      `${report.name()} was not checked: its pattern is not valid (${pattern.message}).`,
    );
  } else if (pattern.test(text)) {
    return;
  } else if (isDurationPattern(pattern)) {
    const meant = suggestDuration(text);
    const hint = meant !== undefined && pattern.test(meant) ? `Write ${meant}.` : `It must match ${source}`;
    report.mustBe('a duration such as 30s or 5m', text, hint);
  } else {
    report.invalid(`must match ${source}${report.isSecret ? '' : `, and ${show(text)} does not`}`);
  }
}

export function checkNumber(value: number | bigint, node: SchemaNode, report: Report): void {
  // For an integer, the server cuts the fraction off each limit.
  const isWhole = isInt64(value);
  const limit = (bound: number): number => (isWhole ? Math.trunc(bound) : bound);
  const [min, max] = [limit(node.bounds.value.min), limit(node.bounds.value.max)];
  const { exclusiveMinimum, exclusiveMaximum } = node.schema;
  if (exclusiveMinimum ? value <= min : value < min) {
    report.mustBe(`${exclusiveMinimum ? 'more than' : 'at least'} ${min}`, value);
  } else if (exclusiveMaximum ? value >= max : value > max) {
    report.mustBe(`${exclusiveMaximum ? 'less than' : 'at most'} ${max}`, value);
  }
  if (!Number.isFinite(node.multipleOf)) return;
  const factor = limit(node.multipleOf);
  if (factor <= 0) {
    report.invalid(
      `is refused: the API server cannot check ${isWhole ? 'a whole number' : 'it'} against multipleOf ${node.multipleOf}`,
    );
    return;
  }
  const quotient = factor < 1 ? (1 / factor) * Number(value) : Number(value) / factor;
  const isMultiple = isWhole ? BigInt(value) % BigInt(factor) === 0n : isNearlyWhole(quotient);
  if (!isMultiple) report.mustBe(`a multiple of ${factor}`, value);
}
