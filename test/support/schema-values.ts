import fc from 'fast-check';
import type { JsonValue } from '../../src/core/json';
import type { Schema } from '../../src/core/kind';

/** Choices that a seed decides. */
export class Dice {
  constructor(private state: number) {}

  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** The text with one character added, removed, doubled or replaced. */
  misspell(text: string): string {
    const characters = Array.from(text);
    const at = this.below(characters.length + 1);
    const other = this.pick(Array.from('0019aAfzZ.-_:/@%+*=, \n[]#?é😀'));
    characters.splice(at, this.below(2), this.pick([other, other, '', characters[at] ?? '']));
    return characters.join('');
  }
}

/** Valid values of each format. */
export const FORMAT_SAMPLES: Record<string, string[]> = {
  bsonobjectid: ['507f1f77bcf86cd799439011'],
  byte: ['aGVsbG8=', 'YQ==', 'YWJj', '+/+/'],
  cidr: ['10.0.0.0/8', '192.168.1.7/32', '2001:db8::/32', '::ffff:1.2.3.4/100', 'fe80::1/128'],
  creditcard: ['4111111111111111', '5500 0000 0000 0004', '3400-0000-0000-009'],
  date: ['2024-02-29', '1999-12-31', '0001-01-01'],
  'date-time': ['2024-02-29T12:30:45Z', '1969-12-31T23:59:59.123456789+05:30', '2025-07-01T00:00:00.5-08:00'],
  duration: ['1h30m', '45s', '0', '1.5h', '-250ms', '2d', '5 minutes', '1w 3us'],
  email: [
    'a.b@example.com',
    'Some One <one@example.com>',
    '"a b"@example.com (note)',
    'g: a@example.com;',
    'a@[10.0.0.1]',
  ],
  hexcolor: ['#ff8800', 'FFF'],
  hostname: ['example.com', 'localhost', 'a-b.example.org', 'x-ray', 'bücher.example'],
  ipv4: ['10.0.0.1', '127.0.0.1', '169.254.1.1', '224.0.0.9', '0.0.0.0', '255.255.255.255'],
  ipv6: [
    '::',
    '::1',
    '2001:db8::8:0:0:1',
    'fe80::1',
    'ff02::2',
    '::ffff:1.2.3.4',
    '1:0:0:4:0:0:0:8',
    '1:2:3:4:5:6:7:8',
  ],
  isbn: ['0321751043', '978-0321751041'],
  isbn10: ['0321751043', '0-8044-2957-X'],
  isbn13: ['978-0321751041'],
  mac: ['00:00:5e:00:53:01', '00-00-5E-00-53-01', '0000.5e00.5301', '02:00:5e:10:00:00:00:01'],
  password: ['anything'],
  rgbcolor: ['rgb(255,136,0)', 'rgb( 1, 20 ,199)'],
  ssn: ['000-12-3456', '000 12 3456'],
  uri: [
    'https://user:pw@example.com:8443/a%20b/c?x=1&x=2&y=a+b#top',
    '/path',
    'urn:a:b',
    'http://[::1]:80/é',
    'oci://a/b',
  ],
  uuid: ['123e4567-e89b-12d3-a456-426614174000', '123E4567E89B12D3A456426614174000'],
  uuid3: ['123e4567-e89b-32d3-a456-426614174000'],
  uuid4: ['123e4567-e89b-42d3-a456-426614174000'],
  uuid5: ['123e4567-e89b-52d3-9456-426614174000'],
};

const WORDS = [
  'a',
  'b',
  'web',
  'app-1',
  'example.com',
  '*.example.com',
  '/',
  '/api',
  '5m',
  '30s',
  '1h',
  '10',
  '50%',
  '1Gi',
];
const ODD_TEXT = [
  '',
  ' ',
  'A',
  '*',
  '-a',
  'a b',
  'a\nb',
  'é😀',
  '0s',
  '2d',
  '-1s',
  '1',
  'true',
  '..',
  '//',
  'a'.repeat(64),
];
const NUMBERS = [0, 1, 1, 2, 3, 10, 80, 100, 443, 8080];
const ODD_NUMBERS = [-1, 0, 0.5, 1.5, -2.5, 101, 65535, 65536, 2 ** 31, -(2 ** 31) - 1, 2 ** 32, 2 ** 53, 1e19, 1e30];
const JUNK: JsonValue[] = [
  null,
  true,
  false,
  7,
  2.5,
  'text',
  '7',
  [],
  {},
  ['a'],
  [null],
  [{}],
  { a: 'b' },
  { a: { b: 1 } },
];

const matchingSamples = new Map<string, string[]>();

/** Texts that should match a pattern, found without the code under test. */
function samplesOf(pattern: string): string[] {
  if (!matchingSamples.has(pattern)) {
    let samples = WORDS;
    try {
      const native = new RegExp(pattern.replaceAll('(?i)', ''));
      const plain = WORDS.filter((word) => native.test(word));
      samples = plain.length > 0 ? plain : samples;
      const drawn = fc.sample(fc.stringMatching(native, { size: 'xsmall' }), { seed: 1, numRuns: 8 });
      samples = [...plain, ...plain, ...drawn.filter((text) => !/\p{Surrogate}/u.test(text))];
    } catch {
      // Syntax that only RE2 has: the plain words will do.
    }
    matchingSamples.set(pattern, samples);
  }
  return matchingSamples.get(pattern)!;
}

/** A scalar that is likely to fit the schema. `literals` are the strings that rules around it mention. */
export function scalarFor(schema: Schema, dice: Dice, literals: readonly string[]): JsonValue {
  if (schema.enum?.length) return dice.pick(schema.enum);
  const type = schema['x-kubernetes-int-or-string'] ? dice.pick(['integer', 'string']) : schema.type;
  if (type === 'boolean') return dice.chance(0.5);
  if (type === 'integer' || type === 'number') {
    const value = dice.pick(NUMBERS) + (type === 'number' && dice.chance(0.3) ? 0.5 : 0);
    return Math.min(Math.max(value, schema.minimum ?? -Infinity), schema.maximum ?? Infinity);
  }
  if (type !== 'string') return dice.pick(JUNK);
  const formatted = FORMAT_SAMPLES[schema.format ?? ''];
  if (formatted) return dice.pick(formatted);
  if (literals.length > 0 && dice.chance(0.3)) return dice.pick(literals);
  if (schema.pattern) return dice.pick(samplesOf(schema.pattern));
  return dice
    .pick(WORDS)
    .padEnd(schema.minLength ?? 0, 'a')
    .slice(0, schema.maxLength);
}

/** Another value for a field: one near a limit, a near miss, or one of any other type. */
export function disturbed(value: JsonValue, schema: Schema, dice: Dice, literals: readonly string[]): JsonValue {
  if (dice.chance(0.25)) return dice.pick(JUNK);
  const near = (...limits: (number | undefined)[]) =>
    limits.flatMap((limit) => (limit === undefined ? [] : [limit - 1, limit, limit + 1]));
  const sizes = (...limits: (number | undefined)[]) => near(...limits).filter((size) => size >= 0 && size < 5000);
  if (typeof value === 'number') {
    const edges = near(schema.minimum, schema.maximum);
    const number = dice.pick(edges.length > 0 && dice.chance(0.6) ? edges : ODD_NUMBERS);
    // As the readers give them: beyond 2^53 an integer is a bigint.
    return Math.abs(number) >= 2 ** 53 && Math.abs(number) <= 2 ** 63
      ? BigInt(number) + BigInt(dice.below(3) - 1)
      : number;
  }
  if (typeof value === 'string') {
    const lengths = sizes(schema.minLength, schema.maxLength);
    if (lengths.length > 0 && dice.chance(0.3)) return dice.pick(['a', 'a', '😀']).repeat(dice.pick(lengths));
    return dice.chance(0.4) ? dice.misspell(value) : dice.pick([...ODD_TEXT, ...WORDS, ...literals]);
  }
  if (Array.isArray(value)) {
    const length = dice.pick([0, value.length + 1, ...sizes(schema.minItems, schema.maxItems).filter((n) => n < 100)]);
    return Array.from({ length }, (_, index) => structuredClone(value[index % value.length] ?? null));
  }
  if (value === null || typeof value !== 'object') return !value;
  const key = dice.pick([...Object.keys(value), 'extra']);
  const { [key]: moved = 'x', ...rest } = value;
  return dice.pick([rest, rest, { ...rest, [key]: null }, { ...rest, [dice.misspell(key)]: moved }, {}]);
}
