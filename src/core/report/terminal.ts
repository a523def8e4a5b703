import picocolors from 'picocolors';
import { hideCredentials } from '../credentials';

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Colour only on a terminal, unless `FORCE_COLOR` asks for it. `NO_COLOR` always wins. */
export function wantsColor(stream: { readonly isTTY?: boolean }): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== '0' && FORCE_COLOR !== 'false';
  return stream.isTTY === true && TERM !== 'dumb';
}

export function colorsFor(stream: { readonly isTTY?: boolean }): Colors {
  return picocolors.createColors(wantsColor(stream));
}

/** Control characters, line separators, and the marks that reverse the direction of text. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** One line that a terminal shows as it is: whatever could steer the terminal is spelt out, newlines too. URLs lose their credentials. */
export function printable(text: string): string {
  return hideCredentials(text).replace(
    UNPRINTABLE,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** `1 error`, `2 errors`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}
