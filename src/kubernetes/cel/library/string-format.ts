import { compareText } from '../../../core/identity';
import { fail, spend, Undecided } from '../errors';
import { CelMap, isBox, isList, kindOf, type Value } from '../values';
import { textOf } from './conversions';

const RADIXES: Readonly<Record<string, number>> = { d: 10, b: 2, o: 8, x: 16, X: 16 };

/** CEL's `format()`. */
export function formatString(template: string, args: readonly Value[]): string {
  let used = 0;
  return template.replace(/%(?:\.(\d+))?([^]?)/g, (_, precision: string | undefined, verb: string) => {
    if (verb === '%') return '%';
    const value = args[used++];
    if (value === undefined) return fail('format() has too few values');
    return (
      formatClause(value, verb, Number(precision ?? 6)) ?? fail(`format() cannot write ${kindOf(value)} with %${verb}`)
    );
  });
}

function formatClause(value: Value, verb: string, precision: number): string | undefined {
  if (verb === 's') return plain(value);
  if (verb === 'e') throw new Undecided('it writes a number with %e');
  if (verb === 'f') {
    const digits = { minimumFractionDigits: precision, maximumFractionDigits: precision };
    return typeof value === 'number' ? value.toLocaleString('en-US', digits) : undefined;
  }
  const radix = RADIXES[verb];
  const whole = isBox(value, 'uint') ? value.value : verb === 'b' && typeof value === 'boolean' ? BigInt(value) : value;
  const isText = radix === 16 && (typeof value === 'string' || value instanceof Uint8Array);
  const text =
    radix && typeof whole === 'bigint'
      ? whole.toString(radix)
      : isText
        ? Buffer.from(value).toString('hex')
        : undefined;
  return verb === 'X' ? text?.toUpperCase() : text;
}

function plain(value: Value): string {
  spend(1);
  if (isList(value)) return `[${value.map(quoted).join(', ')}]`;
  if (value instanceof CelMap) {
    const entries = value.keys().map((key) => [quoted(key), quoted(value.get(key) ?? null)] as const);
    entries.sort(([a], [b]) => compareText(a, b));
    return `{${entries.map((entry) => entry.join(':')).join(', ')}}`;
  }
  return value === null ? 'null' : (textOf(value) ?? fail(`format() cannot write ${kindOf(value)}`));
}

/** Inside a list or a map, a value is written as CEL would spell it. */
function quoted(value: Value): string {
  const kind = kindOf(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value.toFixed(6) : `"${plain(value)}"`;
  if (kind === 'string' || kind === 'bytes') return (kind === 'bytes' ? 'b' : '') + goQuote(plain(value));
  return kind === 'duration' || kind === 'timestamp' ? `${kind}("${plain(value)}")` : plain(value);
}

/** As Go's `%q` writes it, with escapes for all that cannot be printed. */
function goQuote(text: string): string {
  const escaped = text.replace(/["\\]|(?! )[\p{C}\p{Z}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (code >= 7 && code <= 13) return `\\${'abtnvfr'.charAt(code - 7)}`;
    if (character === '"' || character === '\\') return `\\${character}`;
    const [letter, width] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return `\\${letter}${code.toString(16).padStart(width, '0')}`;
  });
  return `"${escaped}"`;
}
