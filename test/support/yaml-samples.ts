import fc from 'fast-check';
import type { JsonValue } from '../../src/core/json';

export const SEED = 20_240_229;

/** How many samples to draw: twenty times as many in a full run. */
export function samples(count: number): number {
  return process.env.FLUXCDK_FULL ? count * 20 : count;
}

export function draw<Value>(arbitrary: fc.Arbitrary<Value>, count: number): Value[] {
  return fc.sample(arbitrary, { seed: SEED, numRuns: samples(count) });
}

/** Text made of these pieces. */
export function textOf(pieces: readonly string[], maxLength: number, minLength = 0): fc.Arbitrary<string> {
  return fc.array(fc.constantFrom(...pieces), { minLength, maxLength, size: 'max' }).map((parts) => parts.join(''));
}

/** Strings that some YAML reader takes for something else unless they are quoted or escaped. */
export const AWKWARD_STRINGS = [
  ...'yes off 0644 0o17 0X1F 1e3 1_000 12:30:45 2024-1-1 = y ~ null .5 -.inf .NaN 0b-1 +1 1. 08 --- ...'.split(' '),
  ...['', ' ', '- a', 'a: b', 'a #b', 'a:', '\tone\ntwo\n', '\u2028', 'a\u2029b', ' a\nb', '\na', 'a\n\n', 'a\r\nb'],
  ...['2001-12-14 21:59:43.10', 'a\n---\nb\n', '\ufeffa', '\0', '😀', '\xa0', 'constructor', '__proto__'],
];

export const numberLike = textOf(
  [...'0011789_.+-eExXob:'.split(''), '0x', '0o', '0b', 'f', '9223372036854775807'],
  5,
  1,
);

const awkwardText = fc.oneof(
  fc.constantFrom(...AWKWARD_STRINGS),
  numberLike,
  textOf([...'ab  \n\n\t\r:-#?,[]{}&*!|>\'"%@`\\<é\x1b\u2028'.split(''), '---', '😀'], 8),
  textOf(['line', 'a long run of words that needs folding ', '\n', '\n', '  ', '\t', '# c', '- ', 'k: v'], 10),
  fc.string({ unit: 'binary', maxLength: 6 }),
);

/** Any value of a manifest. */
export const awkwardValue = fc.letrec<{ value: JsonValue }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: awkwardText, weight: 4 },
    fc.constantFrom(null, true, false, 1e21, 1e-7, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n),
    fc.maxSafeInteger(),
    fc.double({ min: -1e15, max: 1e15, noNaN: true }).map((value) => value + 0),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(awkwardText, tie('value')), { maxLength: 3 }).map((entries) => Object.fromEntries(entries)),
  ),
})).value;

const WELL_FORMED = [
  'a:\n  - b: 1\n    c: [d, {e: f}]\n  - "g h"\ni: \'j\'\n',
  'a: |\n  one\n   two\n\nb: >-\n  three\n  four\n\n  five\nc: |+2\n    six\n\n',
  'a: &x\n  b: 1 # c\nd:\n  <<: *x\n  e: !!str 2\nf:\n- *x\n- - g\n',
  'a: [\n  "b\\n\\\n  c",\n  d e,\n]\nf: one\n  two\n? g\n: h\n',
];
const PIECES = [...'  \n\n\t:-#?,[]{}|>\'"\\a1'.split(''), ': ', '- ', '\n  ', ' #', '&x ', '*x', '!t ', '\u2028'];

/** Documents with a few slips of the finger each. About a third are still valid. */
export const damagedYaml = fc
  .tuple(
    fc.constantFrom(...WELL_FORMED),
    fc.array(fc.tuple(fc.nat(1000), fc.nat(2), fc.constantFrom('', ...PIECES)), { minLength: 1, maxLength: 3 }),
  )
  .map(([document, edits]) =>
    edits.reduce((text, [place, cut, piece]) => {
      const at = place % text.length;
      return text.slice(0, at) + piece + text.slice(at + cut);
    }, document),
  );
