import { parseDuration } from '../duration';
import { once } from '../../core/stored-kind';
import { didYouMean } from '../suggest';
import type { Check, TextRule } from './checks';

const MACROS = ['@yearly', '@annually', '@monthly', '@weekly', '@daily', '@midnight', '@hourly'];

const COLUMNS = [
  { label: 'minute', first: 0, last: 59, names: [] },
  { label: 'hour', first: 0, last: 23, names: [] },
  { label: 'day of the month', first: 1, last: 31, names: [] },
  { label: 'month', first: 1, last: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { label: 'day of the week', first: 0, last: 6, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

function isRange(range: string, { first, last, names }: (typeof COLUMNS)[number]): boolean {
  const [span = '', step = '1', ...extra] = range.split('/');
  if (extra.length > 0 || !/^\+?\d+$/.test(step) || Number(step) === 0) return false;
  const ends = span.split('-');
  if (ends[0] === '*' || ends[0] === '?') return true;
  const [low = NaN, high = low] = ends.map((end) => {
    const named = names.findIndex((name) => name === end.toLowerCase());
    return named >= 0 ? first + named : /^\+?\d+$/.test(end) ? Number(end) : NaN;
  });
  return ends.length <= 2 && first <= low && low <= high && high <= last;
}

/** A CronJob's schedule. */
export const cronSchedule: TextRule = (text) => {
  if (text.includes('TZ')) return 'must not hold a time zone, which belongs in spec.timeZone';
  if (text.startsWith('@')) {
    const isValid = MACROS.includes(text) || (text.startsWith('@every ') && parseDuration(text.slice(7)) !== undefined);
    return isValid ? undefined : `must be five fields, "@every <duration>" or one of ${MACROS.join(', ')}`;
  }
  const cells = text.trim().split(/\s+/);
  if (cells.length !== COLUMNS.length) return `must have five fields, not ${cells.length}`;
  const wrong = COLUMNS.find((column, i) => cells[i]?.split(',').some((range) => range && !isRange(range, column)));
  return wrong && `must have a valid ${wrong.label}, from ${wrong.first} to ${wrong.last}`;
};

const zones = once(() => new Set([...Intl.supportedValuesOf('timeZone'), 'UTC', 'Etc/UTC']));

function isKnownZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

/** Node's list of zones may be older than the server's, so an unknown one is refused only if it looks misspelt. */
export const timeZone: Check = (field) => {
  const name = field.text;
  if (name === undefined) return;
  const isWellFormed = /^[\w.+-]+(\/[\w.+-]+)*$/.test(name) && name.toLowerCase() !== 'local';
  if (isWellFormed && zones().has(name)) return;
  const hint = isWellFormed && isKnownZone(name) ? undefined : didYouMean(name, zones());
  if (!isWellFormed || hint) field.invalid('must name a time zone, such as "Europe/Oslo"', hint);
};
