import { structuredPatch } from 'diff';
import { CRD, formatId, isKind } from '../../../core/identity';
import type { JsonValue } from '../../../core/json';
import { count, printable } from '../../../core/report/terminal';
import { emitDocument } from '../../../core/yaml/emit';
import type { FieldChange, ObjectChange } from '../../../analysis/changes/result';

/** One printable line of a diff. `!` marks an object that changed. */
export interface Line {
  readonly sign: '+' | '-' | '!' | ' ';
  readonly depth: number;
  readonly text: string;
}

const SIGNS = { added: '+', removed: '-', changed: '!' } as const;
const CONTEXT_LINES = 2;
/** Beyond this many edits the shortest diff takes long to find, and reads no better than the two texts. */
const MAX_EDITS = 2000;
const MAX_INLINE = 100;
/** An upgrade of Flux changes thousands of lines of schemas, which would bury the rest. */
const MAX_CRD_LINES = 12;

const lineOf = (sign: Line['sign'], depth: number, text: string): Line => ({ sign, depth, text: printable(text) });
const isText = (value: JsonValue | undefined): value is string => typeof value === 'string' && value.includes('\n');

function linesOf(value: JsonValue | undefined): string[] {
  if (value === undefined) return [];
  return (isText(value) ? value : emitDocument(value)).replace(/\n$/, '').split('\n');
}

function textDiff(before: string, after: string): Line[] | undefined {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITS };
  const patch = structuredPatch('', '', before, after, undefined, undefined, options);
  const keepsEnding = before.endsWith('\n') === after.endsWith('\n');
  return patch?.hunks.flatMap(({ newStart, lines }) => [
    ...(newStart > 1 ? [lineOf(' ', 2, `@@ line ${newStart}`)] : []),
    ...lines.flatMap((line) => {
      if (line.startsWith('\\')) return keepsEnding ? [] : [lineOf(' ', 2, '(no newline at the end)')];
      return [lineOf(line[0] as Line['sign'], 2, line.slice(1))];
    }),
  ]);
}

const labelOf = ({ field, item }: FieldChange): string => (item === undefined ? field : `${field} (${item})`);

function fieldLines(changed: FieldChange): Line[] {
  const { change, before, after, masked } = changed;
  const label = labelOf(changed);
  if (masked)
    return [
      lineOf(change === 'added' || change === 'removed' ? SIGNS[change] : ' ', 1, `${label}: ${change} (masked)`),
    ];
  if (change === 'reordered') return [lineOf(' ', 1, `${label}: reordered to ${(after as string[]).join(', ')}`)];

  const heading = lineOf(' ', 1, `${label}:`);
  if (typeof before === 'string' && typeof after === 'string' && (isText(before) || isText(after))) {
    const lines = textDiff(before, after);
    if (lines) return [heading, ...lines];
  }
  const [old, next] = [linesOf(before), linesOf(after)];
  const isScalar = (value?: JsonValue) => !isText(value) && (typeof value !== 'object' || value === null);
  const inline = [...old, ...next].join(' -> ');
  if (isScalar(before) && isScalar(after) && (change !== 'changed' || inline.length <= MAX_INLINE)) {
    return [lineOf(change === 'changed' ? ' ' : SIGNS[change], 1, `${label}: ${inline}`)];
  }
  return [heading, ...old.map((text) => lineOf('-', 2, text)), ...next.map((text) => lineOf('+', 2, text))];
}

/** An object's heading, followed by what changed in it. */
export function changeLines({ change, object, movedFrom, note, fields }: ObjectChange): [Line, ...Line[]] {
  const remarks = [movedFrom !== undefined && `moved from layer ${movedFrom}`, note].filter(Boolean).join('; ');
  const heading = lineOf(SIGNS[change], 0, remarks ? `${formatId(object)} (${remarks})` : formatId(object));
  const lines = fields.flatMap(fieldLines);
  if (!isKind(object, CRD) || lines.length <= MAX_CRD_LINES) return [heading, ...lines];
  const labels = fields.slice(0, MAX_CRD_LINES).map((field) => lineOf(' ', 1, `${labelOf(field)}: ${field.change}`));
  const rest = fields.length > labels.length ? `and ${count(fields.length - labels.length, 'more field')} ` : '';
  return [heading, ...labels, lineOf(' ', 1, `${rest}(the json format has the values)`)];
}

export function lineText({ sign, depth, text }: Line): string {
  return `${sign} ${'  '.repeat(depth)}${text}`;
}
