/**
 * Whose reading to follow. kubectl, Helm and post-build substitution share one YAML library. kustomize, which reads
 * the files of a Flux repository, has a newer one: there `yes` is text, and a date is rewritten.
 */
export type Dialect = 'kubectl' | 'kustomize';

export type Scalar = null | boolean | number | bigint | string;

const words = (list: string, value: Scalar): [string, Scalar][] => list.split(' ').map((word) => [word, value]);

const WORDS = new Map([
  ...words(' ~ null Null NULL', null),
  ...words('true True TRUE', true),
  ...words('false False FALSE', false),
  ...words('.nan .NaN .NAN', NaN),
  ...words('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...words('-.inf -.Inf -.INF', -Infinity),
]);
const OLD_WORDS = new Map([
  ...WORDS,
  ...words('y Y yes Yes YES on On ON', true),
  ...words('n N no No NO off Off OFF', false),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+](?:[01]\d|2[0-4]):[0-5]\d)?)?$/;
const INT64_END = 2n ** 63n;

/** The value that Go gives to an unquoted scalar. */
export function resolvePlain(text: string, dialect: Dialect): Scalar {
  const word = text.length <= 5 ? (dialect === 'kubectl' ? OLD_WORDS : WORDS).get(text) : undefined;
  if (word !== undefined) return word;
  const first = text.charAt(0);
  if (first > '9' || first < '+') return text;
  if (first === '.') return (FRACTION.test(text) ? floatOf(text.replaceAll('_', '')) : undefined) ?? text;
  const digits = text.replaceAll('_', '');
  const number = integerOf(digits, dialect) ?? (FLOAT.test(digits) ? floatOf(digits) : undefined);
  return number ?? (dialect === 'kustomize' ? normalTimestamp(text) : undefined) ?? text;
}

function integerOf(digits: string, dialect: Dialect): number | bigint | undefined {
  // Go also lets the sign follow these prefixes.
  const signed = digits.replace(dialect === 'kubectl' ? /^(0b)([-+])/ : /^(0[bo])([-+])/, '$2$1');
  const [, sign, magnitude] = INTEGER.exec(signed) ?? [];
  if (magnitude === undefined || magnitude.length > 1000) return undefined;
  const value = BigInt(magnitude.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  if (value < -INT64_END || value >= (sign === '' ? 2n * INT64_END : INT64_END)) return undefined;
  return Number.isSafeInteger(Number(value)) || value >= INT64_END ? Number(value) : value;
}

function floatOf(digits: string): number | bigint | undefined {
  const value = Number(digits) + 0;
  if (!Number.isFinite(value)) return undefined;
  // On its way through JSON a whole float becomes an integer.
  const isLarge = Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 2 ** 63;
  return isLarge ? BigInt(String(value)) : value;
}

/** A date or a time in RFC 3339's form, if Go takes the text for one. */
export function normalTimestamp(text: string): string | undefined {
  const [, year, month = '', day = '', separator, hour = '0', minute = '0', second = '0', fraction = '', zone] =
    TIMESTAMP.exec(text) ?? [];
  if (year === undefined || /t/i.test(separator ?? '') !== (zone !== undefined)) return undefined;
  const pad = (parts: string[]): string[] => parts.map((part) => part.padStart(2, '0'));
  const moment = `${year}-${pad([month, day]).join('-')}T${pad([hour, minute, second]).join(':')}`;
  const date = new Date(`${moment}Z`);
  if (Number.isNaN(date.getTime()) || !date.toISOString().startsWith(moment)) return undefined;
  const nanoseconds = fraction.slice(0, 9).replace(/0+$/, '');
  return `${moment}${nanoseconds && `.${nanoseconds}`}${zone === undefined || zone.endsWith('00:00') ? 'Z' : zone}`;
}
