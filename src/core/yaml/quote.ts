/** Characters that YAML allows only as escapes, or that some reader takes for a line break. */
const SPECIAL = String.raw`\0-\x08\x0b-\x1f\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff\p{Surrogate}`;
const NEEDS_ESCAPE = new RegExp(`[${SPECIAL}]`, 'gu');
const NOT_PLAIN = new RegExp(
  String.raw`[${SPECIAL}\t\n]|^[\s?:,[\]{}#&*!|>'"%@\x60]|^-(?: |$)|^(?:---|\.\.\.)|: | #|[\s:]$`,
  'u',
);
const NOT_BLOCK = new RegExp(String.raw`[${SPECIAL}]|^\s|[ \t](?:\n|$)|\n\n$`, 'u');
const SIMPLE = /^[A-Za-z/][\w./-]*$/;
const WORD = /^(?:|~|=|<<|null|true|false|y|n|yes|no|on|off|[-+]?\.(?:inf|nan))$/i;
// Wider than any one reader's numbers, times and dates, so that all of them see text. Underscores are taken out first.
const NUMBER = /^[-+]?(?:0x[\da-f]*|0[bo][-+]?\d*|[\d:]*(?:\.\d*)?(?:e[-+]?\d+)?)$|^\d{4}-\d\d?-\d\d?(?:$|[t ])/i;

/** A string on one line: bare where every YAML reader takes it for that same string, else in double quotes. */
export function inlineString(text: string): string {
  if (SIMPLE.test(text)) return text.length <= 5 && WORD.test(text) ? `"${text}"` : text;
  const isPlain = !NOT_PLAIN.test(text) && !WORD.test(text) && !NUMBER.test(text.replaceAll('_', ''));
  return isPlain ? text : quoted(text);
}

export function quoted(text: string): string {
  return JSON.stringify(text).replace(NEEDS_ESCAPE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text of several lines as a `|` block, unless a reader or an editor could change its white space there. */
export function blockString(text: string, indent: string): string | undefined {
  if (!text.includes('\n') || NOT_BLOCK.test(text)) return undefined;
  const endsLine = text.endsWith('\n');
  const lines = (endsLine ? text.slice(0, -1) : text).replace(/\n(?!\n)/g, `\n${indent}`);
  return `${endsLine ? '|' : '|-'}\n${indent}${lines}`;
}
