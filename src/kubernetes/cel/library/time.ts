import { parseGoDuration, parseTimestamp, SECOND, type Instant } from '../../formats/time';
import { fail } from '../errors';
import { Box, duration } from '../values';
import { overload, type Overload } from './overload';

/** The first second of the year 1 and the last of 9999. */
const [EARLIEST, LATEST] = [-62_135_596_800n, 253_402_300_799n];
const DAY = 86_400_000;

const fractionOf = ({ nanoseconds }: Instant): bigint => ((nanoseconds % SECOND) + SECOND) % SECOND;

export const wholeSeconds = (instant: Instant): bigint => (instant.nanoseconds - fractionOf(instant)) / SECOND;

function timestamp(instant: Instant): Box {
  const seconds = wholeSeconds(instant);
  return seconds >= EARLIEST && seconds <= LATEST ? new Box('timestamp', instant) : fail('a time is out of range');
}

const later = (instant: Instant, by: bigint): Box => timestamp({ ...instant, nanoseconds: instant.nanoseconds + by });

/** A date whose UTC fields show the instant's time of day at that offset. */
function clockOf(instant: Instant, offsetMinutes: number): Date {
  return new Date(
    Number(wholeSeconds(instant)) * 1000 + Number(fractionOf(instant) / 1_000_000n) + offsetMinutes * 60_000,
  );
}

const decimals = (nanoseconds: bigint): string => `.${String(nanoseconds).padStart(9, '0')}`.replace(/\.?0*$/, '');

export function formatSeconds(nanoseconds: bigint): string {
  const seconds = Number(nanoseconds / SECOND) + Number(nanoseconds % SECOND) / 1e9;
  return `${seconds.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20 })}s`;
}

export function formatTimestamp(instant: Instant): string {
  const offset = instant.offsetMinutes;
  const zone =
    offset === 0 ? 'Z' : (offset < 0 ? '-' : '+') + new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return clockOf(instant, offset).toISOString().slice(0, 19) + decimals(fractionOf(instant)) + zone;
}

/** The offset in minutes of a zone such as `Europe/Paris` or `-08:00`. */
function offsetIn(zone: string, instant: Instant): number {
  const [, sign, hours = 0, minutes = 0] =
    /^([+-]?)(\d+):(\d+)$/.exec(zone.includes(':') ? zone : namedOffset(zone, instant)) ?? [];
  if (sign === undefined) fail('a time zone is not valid');
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function namedOffset(zone: string, instant: Instant): string {
  try {
    const format = new Intl.DateTimeFormat('en', { timeZone: zone || 'UTC', timeZoneName: 'longOffset' });
    return /GMT([+-]\d+:\d+)/.exec(format.format(clockOf(instant, 0)))?.[1] ?? '0:0';
  } catch {
    return fail('a time zone is not known');
  }
}

const FIELDS: Readonly<Record<string, (clock: Date) => number>> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDate: (clock) => clock.getUTCDate(),
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY,
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};

const UNITS = { getHours: 3600n * SECOND, getMinutes: 60n * SECOND, getSeconds: SECOND, getMilliseconds: 1_000_000n };

export const time: Overload[] = [
  overload('duration', ['duration'], duration),
  overload('duration', ['string'], (text) =>
    duration(parseGoDuration(text) ?? fail('a value is not a duration such as 1h30m')),
  ),
  overload('timestamp', ['timestamp'], timestamp),
  overload('timestamp', ['string'], (text) =>
    timestamp(parseTimestamp(text) ?? fail('a value is not an RFC 3339 time')),
  ),
  overload('timestamp', ['int'], (seconds) => timestamp({ nanoseconds: seconds * SECOND, offsetMinutes: 0 })),
  overload('+', ['duration', 'duration'], (a, b) => duration(a + b)),
  overload('-', ['duration', 'duration'], (a, b) => duration(a - b)),
  overload('+', ['timestamp', 'duration'], later),
  overload('+', ['duration', 'timestamp'], (by, instant) => later(instant, by)),
  overload('-', ['timestamp', 'duration'], (instant, by) => later(instant, -by)),
  overload('-', ['timestamp', 'timestamp'], (a, b) => duration(a.nanoseconds - b.nanoseconds)),
  ...Object.entries(UNITS).map(([name, unit]) => overload(name, ['duration'], (nanoseconds) => nanoseconds / unit)),
  ...Object.entries(FIELDS).flatMap(([name, read]) => {
    const field = (instant: Instant, offset: number): bigint => {
      const value = read(clockOf(instant, offset));
      return Number.isNaN(value) ? fail('a time zone is not valid') : BigInt(value);
    };
    return [
      overload(name, ['timestamp'], (instant) => field(instant, 0)),
      overload(name, ['timestamp', 'string'], (instant, zone) => field(instant, offsetIn(zone, instant))),
    ];
  }),
];
