// YAML as sigs.k8s.io/yaml prints it. A template is filled in as text, so each quote and line break counts.
// https://github.com/yaml/go-yaml/blob/v2.4.4/emitterc.go
import { normalTimestamp, resolvePlain } from '../../../core/yaml/scalars';
import { inexact } from './faults';
import { print, type Value } from './values';

const WIDTH = 80;
/** What Go escapes, or takes for a line break. Of these only tabs are handled here. */
const UNUSUAL = /[^\t\n\x20-\x7e\xa1-\u2027\u202a-\ud7ff\ue000-\ufefe]/;
const NOT_PLAIN = /^[ #,[\]{}&*!|>'"%@`]|^[-?](?: |$)|^(?:---|\.\.\.)|:(?: |$)| #| $/;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;

export function toYaml(value: Value): string {
  const text = node(value, 0, 0, 2);
  return text.endsWith('\n') ? text : `${text}\n`;
}

const isBlock = (value: Value): boolean =>
  Array.isArray(value) ? value.length > 0 : value instanceof Map && value.size > 0;

/** It starts at `column`. A collection's further lines start at `indent`, and a scalar's at `inner`. */
function node(value: Value, column: number, indent: number, inner: number): string {
  if (typeof value === 'string') return scalar(value, column, inner);
  if (typeof value !== 'object') return print(value);
  if (value === null) return 'null';
  if (!isBlock(value)) return Array.isArray(value) ? '[]' : '{}';
  const deeper = indent + 2;
  const entries = Array.isArray(value)
    ? value.map((item) => `- ${node(item, deeper, deeper, deeper)}`)
    : [...value.keys()].sort(compareKeys).map((key) => {
        const item = value.get(key)!;
        if (key.includes('\n') || Buffer.byteLength(key) > 128) inexact('a very long key');
        const label = `${scalar(key, -Infinity, 0)}:`;
        if (!isBlock(item)) return `${label} ${node(item, indent + label.length + 1, deeper, deeper)}`;
        const at = Array.isArray(item) ? indent : deeper;
        return `${label}\n${' '.repeat(at)}${node(item, at, at, at)}`;
      });
  return entries.reduce((text, entry) => `${text}${text.endsWith('\n') ? '' : '\n'}${' '.repeat(indent)}${entry}`);
}

function scalar(text: string, column: number, indent: number): string {
  if (UNUSUAL.test(text)) inexact('a control character or an emoji');
  const margin = ' '.repeat(indent);
  if (text.includes('\n') && !/\t| \n| $/.test(text)) {
    if (text.endsWith('\n\n') || text === '\n') inexact('text that ends in a blank line');
    const header = `|${/^[ \n]/.test(text) ? '2' : ''}${text.endsWith('\n') ? '' : '-'}`;
    return `${header}\n${text.replace(/^(?=.)/gm, margin)}`;
  }
  const isText = resolvePlain(text, 'kubectl') === text && !normalTimestamp(text) && !BASE_60.test(text);
  if (!isText || /[\t\n]/.test(text)) return fold(JSON.stringify(text), column, margin, '"');
  return NOT_PLAIN.test(text)
    ? fold(`'${text.replaceAll("'", "''")}'`, column, margin, "'")
    : fold(text, column, margin);
}

/** Past the width, the next single space ends the line. In double quotes the first of several does too. */
function fold(text: string, column: number, margin: string, quote?: string): string {
  let lineStart = -column;
  return text.replace(/ +/g, (spaces, at: number) => {
    const isAtEdge = quote !== undefined && (at === 1 || at === text.length - 2);
    if (at - lineStart <= WIDTH || isAtEdge || (spaces.length > 1 && quote !== '"')) return spaces;
    const escape = spaces.length > 1 ? '\\' : '';
    lineStart = at + 1 - margin.length - escape.length;
    return `\n${margin}${escape}${spaces.slice(1)}`;
  });
}

/** Letters come after all else, and digits count as a number. */
function compareKeys(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return a.length - b.length;
  const [x, y] = [a, b].map((key) => /\p{L}/u.test(key[at]!));
  const byCode = a.charCodeAt(at) - b.charCodeAt(at);
  if (x || y) return x && y ? byCode : x ? 1 : -1;
  const lead = (a[at] === '0' || b[at] === '0') && /[1-9]\d*$/.test(a.slice(0, at)) ? '1' : '';
  const [m = '', n = ''] = [a, b].map((key) => /^\d*/.exec(key.slice(at))![0]);
  return Number(lead + m) - Number(lead + n) || m.length - n.length || byCode;
}
