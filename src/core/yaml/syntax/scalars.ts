import { syntaxError, tabError } from '../fault';
import { COLON, HASH, SPACE, TAB, endsWord, isBlank, isBreak, type Cursor } from './cursor';

const FLOW_INDICATORS = new Set(Array.from(',?[]{}', (char) => char.charCodeAt(0)));
const ESCAPES = new Map(
  Object.entries({
    ...{ 0: '\0', a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r', e: '\x1b' },
    ...{ N: '\x85', _: '\xa0', L: '\u2028', P: '\u2029', '\t': '\t', ' ': ' ', '"': '"', "'": "'", '\\': '\\' },
  }),
);
const CODE_ESCAPE = /x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;

/** One line break between words is a space; of several, the first is dropped. */
function fold(breaks: string): string {
  return breaks === '\n' ? ' ' : breaks.startsWith('\n') ? breaks.slice(1) : breaks;
}

/** Moves past white space, and gives the line breaks in it. A tab may not indent a line by less than `indent`. */
function takeSpace(cursor: Cursor, indent: number): string {
  let breaks = '';
  for (let code = cursor.code(); isBlank(code) || isBreak(code); code = cursor.code()) {
    if (code === TAB && breaks !== '' && cursor.column < indent) throw tabError(cursor.at);
    if (isBlank(code)) cursor.at++;
    else breaks += cursor.takeBreak();
  }
  return breaks;
}

/** An unquoted scalar, which goes on over lines that are indented by at least `indent`. */
export function scanPlain(cursor: Cursor, indent: number, inFlow: boolean): string {
  let value = '';
  let joint = '';
  let from = cursor.at;
  let end = from;
  while (cursor.code() !== HASH && !cursor.atDocumentMarker()) {
    const wordStart = cursor.at;
    for (let code = cursor.code(); !endsWord(code); code = cursor.code()) {
      if ((code === COLON && endsWord(cursor.code(1))) || (inFlow && FLOW_INDICATORS.has(code))) break;
      cursor.at++;
    }
    if (cursor.at === wordStart) break;
    if (joint !== '') {
      value += cursor.text.slice(from, end) + fold(joint);
      from = wordStart;
    }
    end = cursor.at;
    joint = takeSpace(cursor, indent);
    if (!inFlow && cursor.column < indent) break;
  }
  return value + cursor.text.slice(from, end);
}

export function scanQuoted(cursor: Cursor, json: boolean): string {
  const start = cursor.at;
  const quote = cursor.text.charAt(cursor.at++);
  const isDouble = quote === '"';
  const run = json ? /[^"\\]*/y : isDouble ? /[^"\\\n\x85\u2028\u2029]*/y : /[^'\n\x85\u2028\u2029]*/y;
  for (let value = ''; ;) {
    const text = cursor.take(run) ?? '';
    if (cursor.code() === 0) throw syntaxError(start, 'The quote that opens here is never closed.');
    if (isBreak(cursor.code())) {
      let end = text.length;
      while (end > 0 && isBlank(text.charCodeAt(end - 1))) end--;
      value += text.slice(0, end) + fold(takeSpace(cursor, 0));
    } else if (cursor.text[cursor.at++] === '\\') value += text + scanEscape(cursor, json);
    else if (!isDouble && cursor.take(/'/y)) value += `${text}'`;
    else return value + text;
    if (cursor.atDocumentMarker()) throw syntaxError(start, 'The quote that opens here is never closed.');
  }
}

function scanEscape(cursor: Cursor, json: boolean): string {
  if (isBreak(cursor.code())) return takeSpace(cursor, 0).slice(1);
  const digits = cursor.take(CODE_ESCAPE)?.slice(1);
  const code = digits === undefined ? Infinity : parseInt(digits, 16);
  // Only JSON has `\/`, and pairs of surrogates.
  if (code <= 0x10ffff && (json || code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(code);
  const char = digits === undefined ? cursor.text.charAt(cursor.at++) : '';
  const escaped = json && char === '/' ? char : ESCAPES.get(char);
  if (escaped !== undefined) return escaped;
  const hint = 'Write a backslash as `\\\\`, or use single quotes.';
  throw syntaxError(cursor.at - 1, 'A backslash in double quotes starts an escape that YAML does not have.', hint);
}

/** A `|` or `>` scalar, inside a map or list that is indented by `outer`. */
export function scanBlock(cursor: Cursor, outer: number, takeComment: () => void): string {
  const header = cursor.take(/[|>](?:[-+][1-9]?|[1-9][-+]?)?[ \t]*/y) ?? '';
  takeComment();
  if (isBreak(cursor.code())) cursor.takeBreak();
  else if (cursor.code() !== 0) {
    const hint = 'Start the text on the next line, or put the whole value in quotes.';
    throw syntaxError(cursor.at, 'Text follows `|` or `>` on the same line.', hint);
  }

  const stated = /\d/.exec(header)?.[0];
  let indent = stated === undefined ? Infinity : Math.max(outer, 0) + Number(stated);
  let widest = 0;
  const takeEmptyLines = (): string => {
    for (let breaks = ''; ; breaks += cursor.takeBreak()) {
      while (cursor.column < indent && cursor.code() === SPACE) cursor.at++;
      widest = Math.max(widest, cursor.column);
      if (cursor.column < indent && cursor.code() === TAB) throw tabError(cursor.at);
      if (!isBreak(cursor.code())) return breaks;
    }
  };
  let emptyLines = takeEmptyLines();
  if (stated === undefined) indent = Math.max(widest, outer + 1, 1);

  let value = '';
  let lineBreak = '';
  let wasIndented = false;
  while (cursor.column === indent && cursor.code() !== 0) {
    const isIndented = isBlank(cursor.code());
    const folds = header.startsWith('>') && lineBreak === '\n' && !wasIndented && !isIndented;
    value += (folds ? emptyLines || ' ' : lineBreak + emptyLines) + cursor.takeRestOfLine();
    wasIndented = isIndented;
    lineBreak = cursor.code() === 0 ? '' : cursor.takeBreak();
    emptyLines = takeEmptyLines();
  }
  return value + (header.includes('-') ? '' : lineBreak) + (header.includes('+') ? emptyLines : '');
}
