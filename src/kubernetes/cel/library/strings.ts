import { tryRe2, type Re2 } from '../../regex';
import { fail, spend } from '../errors';
import type { Value } from '../values';
import { overload, type Overload } from './overload';
import { formatString } from './string-format';

/** CEL counts code points, not the code units of JavaScript. */
const lengthOf = (text: string): number => (/[\ud800-\udbff]/.test(text) ? Array.from(text).length : text.length);

function substring(text: string, start: bigint, end = BigInt(lengthOf(text))): string {
  if (start < 0n || start > end || end > lengthOf(text)) fail('an index is out of range');
  return Array.from(text).slice(Number(start), Number(end)).join('');
}

function search(direction: 'indexOf' | 'lastIndexOf', text: string, part: string, from: bigint): bigint {
  if (part === '') return from;
  if (from < 0n) fail('an index is out of range');
  if (from >= lengthOf(text)) return -1n;
  const at = text[direction](part, substring(text, 0n, from).length);
  return BigInt(at < 0 ? at : lengthOf(text.slice(0, at)));
}

function lastIndexOf(text: string, part: string): bigint {
  const at = text.lastIndexOf(part);
  return BigInt(at < 0 ? at : lengthOf(text.slice(0, at)));
}

/** Joins the pieces from `limit - 1` on into one. A negative limit is none. */
function limited(pieces: string[], separator: string, limit: bigint): string[] {
  if (limit < 0n || limit >= pieces.length) return pieces;
  return limit === 0n ? [] : [...pieces.slice(0, Number(limit) - 1), pieces.slice(Number(limit) - 1).join(separator)];
}

function split(text: string, separator: string, limit = -1n): string[] {
  return limited(separator === '' ? Array.from(text) : text.split(separator), separator, limit);
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const pieces = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  return join(limited(pieces, old, limit < 0n ? limit : limit + 1n), replacement);
}

function join(list: readonly Value[], separator = ''): string {
  const texts = list.map((item) => (typeof item === 'string' ? item : fail('join() needs a list of strings')));
  spend(texts.reduce((size, text) => size + text.length + separator.length, 0) / 16);
  return texts.join(separator);
}

/** Go's idea of white space, which has U+0085 and lacks U+FEFF. */
function trim(text: string): string {
  const start = text.search(/\P{White_Space}/u);
  let end = text.length;
  while (start >= 0 && /\p{White_Space}/u.test(text.charAt(end - 1))) end--;
  return start < 0 ? '' : text.slice(start, end);
}

function quote(text: string): string {
  const escape = (character: string): string => `\\${'abtnvfr'[character.charCodeAt(0) - 7] ?? character}`;
  // oxlint-disable-next-line no-control-regex
  return `"${text.replace(/[\x07-\r"\\]/g, escape)}"`;
}

function pattern(source: string): Re2 {
  spend(source.length);
  const compiled = tryRe2(source);
  return compiled instanceof SyntaxError ? fail('a regular expression is not valid') : compiled;
}

/** CEL's string functions, its strings extension, and Kubernetes' regular expressions. */
export const strings: Overload[] = [
  overload('size', ['string'], (text) => BigInt(lengthOf(text))),
  overload('contains', ['string', 'string'], (text, part) => text.includes(part)),
  overload('startsWith', ['string', 'string'], (text, part) => text.startsWith(part)),
  overload('endsWith', ['string', 'string'], (text, part) => text.endsWith(part)),
  overload('charAt', ['string', 'int'], (text, at) => Array.from(substring(text, at))[0] ?? ''),
  overload('indexOf', ['string', 'string'], (text, part) => search('indexOf', text, part, 0n)),
  overload('indexOf', ['string', 'string', 'int'], (text, part, from) => search('indexOf', text, part, from)),
  overload('lastIndexOf', ['string', 'string'], lastIndexOf),
  overload('lastIndexOf', ['string', 'string', 'int'], (text, part, from) => search('lastIndexOf', text, part, from)),
  overload('lowerAscii', ['string'], (text) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
  overload('upperAscii', ['string'], (text) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
  overload('replace', ['string', 'string', 'string'], replace),
  overload('replace', ['string', 'string', 'string', 'int'], replace),
  overload('split', ['string', 'string'], split),
  overload('split', ['string', 'string', 'int'], split),
  overload('substring', ['string', 'int'], substring),
  overload('substring', ['string', 'int', 'int'], substring),
  overload('trim', ['string'], trim),
  overload('join', ['list'], join),
  overload('join', ['list', 'string'], join),
  overload('format', ['string', 'list'], formatString),
  overload('strings.quote', ['string'], quote),
  overload('matches', ['string', 'string'], (text, source) => pattern(source).test(text)),
  overload('find', ['string', 'string'], (text, source) => pattern(source).findAll(text, 1)[0] ?? ''),
  overload('findAll', ['string', 'string'], (text, source) => pattern(source).findAll(text)),
  overload('findAll', ['string', 'string', 'int'], (text, source, limit) =>
    pattern(source).findAll(text, Number(limit)),
  ),
];
