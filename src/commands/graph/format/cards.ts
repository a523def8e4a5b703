import { printable } from '../../../core/report/terminal';
import type { LayerNode } from '../result';
import { describeSize, firstOf, wrap } from './wording';

export const INK = '#212529';
export const FAINT = '#5c636a';
const RED = '#c92a2a';
const WIDTH = 54;

/** Text in one of Graphviz's HTML-like labels, where it also expands backslash escapes. */
export function font(text: string, color: string, size: number, bold = false): string {
  const content = printable(text || ' ')
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replaceAll('\\', '\\\\')
    .replace(/[&<>"[\]]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<font color="${color}" point-size="${size}">${bold ? `<b>${content}</b>` : content}</font>`;
}

function note(heading: string, color: string, text: string, port = ''): string {
  // A picture has no room for API groups. The tree has them.
  const brief = printable(text).replace(/\b([A-Z]\w*)\.[a-z][a-z\d.-]*(?= )/g, '$1');
  const title = font(heading, color, 11, true);
  const lines = brief.startsWith('it is declared')
    ? [title + font('  declared', FAINT, 10)]
    : [title, ...wrap(brief, WIDTH).map((line) => font(line, FAINT, 10))];
  return `<tr><td colspan="2" align="left" balign="left" valign="top"${port && ` port="${port}"`}>${lines.join('<br/>')}</td></tr>`;
}

function card(name: string, remark: string, color: string, rows: readonly string[], style = ''): string {
  const fill = color === RED ? '#ffe3e3' : color === INK ? '#e9ecef' : color;
  const [strong, weak] = fill === color ? ['white', 'white'] : [color, FAINT];
  const title = `<td align="left" bgcolor="${fill}" port="in">${font(name, strong, 13, true)}</td><td align="right" bgcolor="${fill}" port="out">${font(remark, weak, 10)}</td>`;
  const frame = `color="${color === INK ? '#868e96' : color}" border="${color === RED ? 3 : 1}"${style && ` style="${style}"`}`;
  return `<table ${frame} bgcolor="white" cellborder="0" cellspacing="0" cellpadding="4"><tr>${title}</tr>${rows.join('')}</table>`;
}

/** A layer. Each dependency has a row with its reason, so that no label floats among the arrows. */
export function layerCard(layer: LayerNode, colorOf: (name: string) => string): string {
  const { name, edges, blocked, unread } = layer;
  const rows = [
    ...edges.map(({ on, reasons }, index) => note(`after ${on}`, colorOf(on), firstOf(reasons), `e${index}`)),
    ...(blocked === undefined ? [] : [note('blocked', RED, blocked)]),
  ];
  return card(name, describeSize(layer), blocked ? RED : colorOf(name), rows, unread === undefined ? '' : 'dashed');
}

export function missingCard(name: string): string {
  return card(name, 'not found', RED, [], 'dashed');
}

/** Cards side by side, in a frame that is rather high than wide: its width pushes all later columns out. */
export function cardGrid(layers: readonly LayerNode[], colorOf: (name: string) => string): string {
  const heightOf = ({ edges, blocked }: LayerNode) => 1 + 2 * (edges.length + (blocked ? 1 : 0));
  const columns = Math.ceil(Math.sqrt(layers.reduce((sum, layer) => sum + heightOf(layer), 0) / 26));
  // Cards in a row are stretched to one height, so like goes with like.
  const cells = layers
    .toSorted((a, b) => heightOf(b) - heightOf(a))
    .map((layer) => `<td>${layerCard(layer, colorOf)}</td>`);
  const rows: string[] = [];
  for (let start = 0; start < cells.length; start += columns)
    rows.push(`<tr>${cells.slice(start, start + columns).join('')}</tr>`);
  return `<table color="#adb5bd" bgcolor="#f8f9fa" style="rounded" cellborder="0" cellspacing="8" cellpadding="0">${rows.join('')}</table>`;
}
