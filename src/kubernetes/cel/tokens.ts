export interface Token {
  readonly kind: 'string' | 'number' | 'word' | 'symbol' | 'end';
  readonly text: string;
  readonly at: number;
}

export function syntaxError(problem: string, source: string, at: number): SyntaxError {
  const lines = source.slice(0, at).split('\n');
  const line = source.trimEnd().includes('\n') ? `line ${lines.length}, ` : '';
  return new SyntaxError(`${problem} at ${line}column ${(lines.at(-1)?.length ?? 0) + 1}`);
}

const QUOTED = ['"', "'"].map((q) => String.raw`${q}{3}(?:\\[^]|[^\\])*?${q}{3}|${q}(?:\\.|[^\\${q}\r\n])*${q}`);
const RAW = ['"', "'"].map((q) => String.raw`${q}{3}[^]*?${q}{3}|${q}[^${q}\r\n]*${q}`);
const TOKEN = new RegExp(
  [
    String.raw`[\t\n\f\r ]+|//[^\n]*`,
    `([bB]?(?:[rR](?:${RAW.join('|')})|${QUOTED.join('|')}))`,
    String.raw`(0x[\da-fA-F]+[uU]?|\d*\.\d+(?:[eE][+-]?\d+)?|\d+(?:[eE][+-]?\d+|[uU])?)`,
    '([a-zA-Z_]\\w*|`[\\w./ -]+`)',
    String.raw`([=!<>]=|&&|\|\||[-+*/%!<>?:.,()[\]{}])`,
  ].join('|'),
  'y',
);
const KINDS = ['string', 'number', 'word', 'symbol'] as const;

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(source);
    if (!match) {
      const character = source.charAt(at);
      throw syntaxError(/["']/.test(character) ? 'unclosed string' : `unexpected "${character}"`, source, at);
    }
    const kind = KINDS.find((_, i) => match[i + 1] !== undefined);
    if (kind) tokens.push({ kind, text: match[0], at });
  }
  return tokens;
}

const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ESCAPE = /(\\(?:[abfnrtv"'\\?`]|[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})?)/;

/** The text or bytes of a string token. */
export function stringValue({ text, at }: Token, source: string): string | Uint8Array {
  const [opening = '', bytes, raw, quotes = ''] = /^(b)?(r)?("""|'''|"|')/i.exec(text) ?? [];
  const body = text.slice(opening.length, -quotes.length).replace(/\r\n?/g, '\n');
  const pieces = (raw ? [body] : body.split(ESCAPE)).map((piece, i): string | number => {
    if (i % 2 === 0) return piece;
    const letter = piece.charAt(1);
    if (piece.length === 2) return ESCAPES[letter] ?? letter;
    const code = /\d/.test(letter) ? parseInt(piece.slice(1), 8) : parseInt(piece.slice(2), 16);
    const isCharacter = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    if (!isCharacter || (bytes && /u/i.test(letter))) throw syntaxError('invalid escape in the string', source, at);
    return code;
  });
  if (bytes) return Buffer.concat(pieces.map((x) => (typeof x === 'string' ? Buffer.from(x) : Buffer.of(x))));
  return pieces.map((x) => (typeof x === 'string' ? x : String.fromCodePoint(x))).join('');
}
