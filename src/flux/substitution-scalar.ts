import { isObject, valueAt, type JsonValue } from '../core/json';
import { quoted } from '../core/yaml/quote';
import { resolvePlain } from '../core/yaml/scalars';
import { SubstitutionSyntaxError } from './substitution-parse';
import { substitute } from './substitution';

/** Where a string stands, which decides what its text can turn into. */
export type Position = 'key' | 'value' | 'item';

// What Go's YAML writer goes by when it picks a style.
const ONLY_DOUBLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| \n/;
const NOT_PLAIN = /^[ #,[\]{}&*!|>'"%@`]|^[-?:] |^(?:---|\.\.\.)|: | #|[: ]$/;
const HARMLESS = /^\w[\w./=+@-]*(?::[\w./=+@-]+)*$/;

export function isWrittenPlain(text: string): boolean {
  return !text.includes('\n') && !ONLY_DOUBLE.test(text) && !NOT_PLAIN.test(text);
}

/**
 * Flux writes an object out as YAML, substitutes in that text, and parses it again. So the quotes of the file play no
 * part, and a variable's value is read as YAML. This gives the result for one string, or nothing if it does not parse.
 */
export function substituteScalar(
  text: string,
  position: Position,
  valueOf: (name: string) => string,
): JsonValue | undefined {
  let result: string;
  try {
    result = substitute(asGoWrites(text), valueOf);
  } catch (error) {
    if (error instanceof SubstitutionSyntaxError) return undefined;
    throw error;
  }
  if (HARMLESS.test(result) && position !== 'key') return resolvePlain(result, 'kubectl');

  const { parseYaml } = require('../core/yaml/read') as typeof import('../core/yaml/read');
  const line = position === 'key' ? `${result}: 0` : position === 'item' ? `- ${result}` : `k: ${result}`;
  const value = valueAt(parseYaml(`k:\n  ${line}\n`, '').documents[0]?.value, 'k');
  if (position !== 'key') return valueAt(value, position === 'item' ? 0 : 'k');
  return isObject(value) ? Object.keys(value)[0] : undefined;
}

function asGoWrites(text: string): string {
  if (isWrittenPlain(text)) return text;
  if (ONLY_DOUBLE.test(text) || (text.includes('\n') && text.endsWith(' '))) {
    return quoted(text).replace(
      /[^\0-\uffff]/gu,
      (char) => `\\U${char.codePointAt(0)?.toString(16).toUpperCase().padStart(8, '0')}`,
    );
  }
  if (!text.includes('\n')) return `'${text.replaceAll("'", "''")}'`;
  const chomping = text.endsWith('\n\n') ? '+' : text.endsWith('\n') ? '' : '-';
  const lines = `\n${text.replace(/\n$/, '')}`.replace(/\n(?=[^\n])/g, '\n    ');
  return `|${/^[ \n]/.test(text) ? '2' : ''}${chomping}${lines}`;
}
