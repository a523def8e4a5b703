import { compileRe2 } from '../regex';
import { isEmail } from './email';
import { parseCidr, parseIp } from './ip';
import { isDateTime, parseDate, parseLooseDuration } from './time';
import { parseRequestUri } from './url';

/** A `format` of strings. */
export interface Format {
  /** What a valid value is, to follow "must be". */
  readonly expected: string;
  accepts(text: string): boolean;
}

const matching = (expected: string, pattern: RegExp): Format => ({ expected, accepts: (text) => pattern.test(text) });

function uuid(version = ''): Format {
  const third = version ? `${version}[\\da-f]{3}` : '[\\da-f]{4}';
  const fourth = version >= '4' ? '[89ab][\\da-f]{3}' : '[\\da-f]{4}';
  const pattern = new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${third}-?${fourth}-?[\\da-f]{12}$`, 'i');
  return matching(version ? `a version ${version} UUID` : 'a UUID', pattern);
}

export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);
}

function isHostname(text: string): boolean {
  if (Buffer.byteLength(text) > 255 || text.split('.').some((label) => Buffer.byteLength(label) > 63)) return false;
  const letter = String.raw`0-9\p{S}\p{L}`;
  // A name without dots may only have a hyphen as its second character.
  const single = `[${letter}]-?[${letter}]*`;
  return compileRe2(String.raw`^(${single}|([${letter}]([${letter}-]*[${letter}])?\.)+\p{L}{2,})$`).test(text);
}

function isMac(text: string): boolean {
  const isGrouped = /^[\da-f]{2}([:-])([\da-f]{2}\1)+[\da-f]{2}$|^([\da-f]{4}\.)+[\da-f]{4}$/i;
  return text.length < 60 && isGrouped.test(text) && [12, 16, 40].includes(text.replace(/[:.-]/g, '').length);
}

function checksum(digits: string, weigh: (digit: number, index: number) => number): number {
  return digits.split('').reduce((sum, digit, index) => sum + weigh(digit === 'X' ? 10 : Number(digit), index), 0);
}

const isbnDigits = (text: string): string => text.replace(/[\t\n\f\r -]/g, '');

function isIsbn10(text: string): boolean {
  const digits = isbnDigits(text);
  return /^\d{9}[\dX]$/.test(digits) && checksum(digits, (digit, i) => digit * (i + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = isbnDigits(text);
  return /^\d{13}$/.test(digits) && checksum(digits, (digit, i) => digit * (i % 2 ? 3 : 1)) % 10 === 0;
}

function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D/g, '');
  const issued =
    /^(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|(3(0[0-5]|[68]\d)|2131|1800|35\d{3})\d{11})$/;
  const luhn = (digit: number, i: number): number =>
    (digits.length - i) % 2 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  return issued.test(digits) && checksum(digits, luhn) % 10 === 0;
}

const CHANNEL = String.raw`[\t\n\f\r ]*([1-9]?\d|1\d\d|2[0-4]\d|25[0-5])[\t\n\f\r ]*`;

const FORMATS = new Map<string, Format>(
  Object.entries({
    bsonobjectid: matching('24 hexadecimal digits', /^[\da-f]{24}$/i),
    byte: { expected: 'base64', accepts: isBase64 },
    cidr: { expected: 'a CIDR such as 10.0.0.0/8', accepts: (text) => !!parseCidr(text, { sloppy: true }) },
    creditcard: { expected: 'a credit card number', accepts: isCreditCard },
    date: { expected: 'a date such as 2025-01-31', accepts: (text) => parseDate(text) !== undefined },
    datetime: { expected: 'a time such as 2025-01-31T12:00:00Z', accepts: isDateTime },
    duration: { expected: 'a duration such as 1h30m', accepts: (text) => parseLooseDuration(text) !== undefined },
    email: { expected: 'an email address', accepts: isEmail },
    hexcolor: matching('a colour such as #ff8800', /^#?([\da-f]{3}){1,2}$/i),
    hostname: { expected: 'a host name', accepts: isHostname },
    ipv4: { expected: 'an IPv4 address', accepts: (text) => text.includes('.') && !!parseIp(text, { sloppy: true }) },
    ipv6: { expected: 'an IPv6 address', accepts: (text) => parseIp(text)?.bits === 128 },
    isbn: { expected: 'an ISBN', accepts: (text) => isIsbn10(text) || isIsbn13(text) },
    isbn10: { expected: 'an ISBN of 10 digits', accepts: isIsbn10 },
    isbn13: { expected: 'an ISBN of 13 digits', accepts: isIsbn13 },
    mac: { expected: 'a MAC address', accepts: isMac },
    password: { expected: 'a string', accepts: () => true },
    rgbcolor: matching('a colour such as rgb(255,136,0)', new RegExp(`^rgb\\(${CHANNEL},${CHANNEL},${CHANNEL}\\)$`)),
    ssn: matching('a social security number', /^\d{3}[- ]\d\d[- ]\d{4}$/),
    uri: { expected: 'an absolute URL or path', accepts: (text) => !!parseRequestUri(text) },
    uuid: uuid(),
    uuid3: uuid('3'),
    uuid4: uuid('4'),
    uuid5: uuid('5'),
  } satisfies Record<string, Format>),
);

/** The format of that name, if the API server checks it in a custom resource. It ignores all others, `int32` too. */
export function formatNamed(name: string): Format | undefined {
  return FORMATS.get(name.replaceAll('-', ''));
}
