import { parseDuration } from '../duration';

export const SECOND = 1_000_000_000n;

/** Milliseconds since 1970 at the start of a day such as `2006-01-02`, if there is such a day. */
export function parseDate(text: string): number | undefined {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  // Date.parse moves 30 February into March.
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text) ? time : undefined;
}

/** An instant, with the offset from UTC that it was written in. */
export interface Instant {
  readonly nanoseconds: bigint;
  readonly offsetMinutes: number;
}

/** Reads RFC 3339 as Go's `time.Parse` does. */
export function parseTimestamp(text: string): Instant | undefined {
  const match = /^(.{10})T(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([+-])(\d\d):(\d\d))$/.exec(text);
  if (!match) return undefined;
  const [, date = '', hours, minutes, seconds, fraction = '', sign, zoneHours = 0, zoneMinutes = 0] = match;
  const day = parseDate(date);
  if (day === undefined || Number(hours) > 23 || Number(zoneHours) > 24 || Number(zoneMinutes) > 60) return undefined;
  const offsetMinutes = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const whole = day / 1000 + Number(hours) * 3600 + (Number(minutes) - offsetMinutes) * 60 + Number(seconds);
  return { nanoseconds: BigInt(whole) * SECOND + BigInt(fraction.slice(0, 9).padEnd(9, '0')), offsetMinutes };
}

/** The `date-time` format, which is checked by a looser pattern than the one it is later read with. */
export function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return parseDate(date) !== undefined && /^([01]\d|2[0-3])(:[0-5]\d){2}([^\n]\d+)?(z|[+-]\d\d:\d\d)$/u.test(time);
}

/** The nanoseconds in a Go duration. */
export function parseGoDuration(text: string): bigint | undefined {
  if (parseDuration(text) === undefined) return undefined;
  // Term by term, since a double cannot hold a year to the nanosecond.
  let total = 0n;
  for (const [term] of text.matchAll(/[\d.]+[^\d.]+/g)) {
    const milliseconds = parseDuration(term) ?? 0;
    total += BigInt(Math.trunc(milliseconds)) * 1_000_000n + BigInt(Math.floor((milliseconds % 1) * 1e6 + 1e-3));
  }
  return text.startsWith('-') ? -total : total;
}

const UNITS: readonly (readonly [RegExp, bigint])[] = [
  [/^(ns$|nano)/, 1n],
  [/^([u\u00b5]s$|micro)/, 1000n],
  [/^(ms$|milli)/, 1_000_000n],
  [/^(s$|sec)/, SECOND],
  [/^(m$|min)/, 60n * SECOND],
  [/^(hr?$|hour)/, 3600n * SECOND],
  [/^(d$|day)/, 86_400n * SECOND],
  [/^(wk?$|week)/, 604_800n * SECOND],
];

/** The nanoseconds in the `duration` format: Go's syntax, or else any text in which a number has a known unit. */
export function parseLooseDuration(text: string): bigint | undefined {
  const strict = parseGoDuration(text);
  if (strict !== undefined) return strict;
  let total: bigint | undefined;
  for (const [, count = '', unit = ''] of text.matchAll(/(?<!\d)(\d+)[\t\n\f\r ]*([A-Za-z\u00b5]+)/g)) {
    if (Number(count) >= 2 ** 63) return undefined;
    const size = UNITS.find(([name]) => name.test(unit.toLowerCase()))?.[1];
    if (size !== undefined) total = BigInt.asIntN(64, (total ?? 0n) + BigInt(count) * size);
  }
  return total;
}
