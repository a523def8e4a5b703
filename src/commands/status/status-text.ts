import { formatId, formatKind } from '../../core/identity';
import { count, printable, type Colors } from '../../core/report/terminal';
import type { Condition } from '../../flux/readiness';
import type { ObjectStatus, RootCause, StatusResult } from './status-result';

/** Flux's own conditions, which the Ready condition sums up. Any other type gets a line. */
const SUMMED_UP = new Set(
  `Ready Reconciling Stalled Healthy ArtifactInStorage ArtifactOutdated SourceVerified FetchFailed BuildFailed
   StorageOperationFailed IncludeUnavailable Released TestSuccess Remediated`.split(/\s+/),
);
const BLOCKED_SHOWN = 5;
const WIDEST_NAME = 100;
const LONGEST_VALUE = 200;

/** As kubectl gives an age, in its largest unit: `45s`, `12m`, `5h`, `30d`. */
function ageOf(created: string | undefined, now: number): string {
  const seconds = Math.max(0, (now - Date.parse(created ?? '')) / 1000);
  if (Number.isNaN(seconds)) return '-';
  const [unit, size] = Object.entries({ d: 86_400, h: 3600, m: 60 }).find(([, s]) => seconds >= 2 * s) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

const shorten = (revision: string): string => revision.replace(/(sha\d+:[0-9a-f]{8})[0-9a-f]+$/, '$1');
const linesOf = (text: string): string[] => text.trimEnd().split(/\r?\n/).map(printable);
const explain = ({ reason, message }: Pick<Condition, 'reason' | 'message'>): string =>
  [reason, message].filter(Boolean).join(': ');

function causeLines({ object, message, blocks }: RootCause, colors: Colors): string[] {
  const more = blocks.length - BLOCKED_SHOWN;
  return [
    `${colors.red('Root cause:')} ${colors.bold(printable(formatId(object)))}`,
    ...linesOf(message).map((line) => `  ${line}`),
    ...blocks.slice(0, BLOCKED_SHOWN).map((id) => `  blocks ${printable(formatId(id))}`),
    ...(more > 0 ? [`  and ${more} more`] : []),
    '',
  ];
}

function detailsOf(entry: ObjectStatus): string[] {
  const others = entry.conditions.filter(({ type }) => !SUMMED_UP.has(type));
  return [
    ...(entry.state === 'ready' ? [] : [explain(entry)]),
    ...others.map((condition) => `${condition.type}=${condition.status} ${explain(condition)}`),
    ...entry.unknownFields.map(({ field, value }) => {
      const text = JSON.stringify(value);
      return `${field}: ${text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text}`;
    }),
  ].flatMap(linesOf);
}

function treeLines(objects: readonly ObjectStatus[], colors: Colors, now: number): string[] {
  const lastChildren = new Map(objects.map((entry) => [entry.parent && formatId(entry.parent), entry]));
  const indents = new Map<string, string>();
  const rows = objects.map((entry) => {
    const [key, parent] = [formatId(entry.object), entry.parent && formatId(entry.parent)];
    const [branch, below] = !parent ? ['', ''] : lastChildren.get(parent) === entry ? ['└─ ', '   '] : ['├─ ', '│  '];
    const indent = indents.get(parent ?? '') ?? '';
    indents.set(key, indent + below);
    const margin = indent + below + (lastChildren.has(key) ? '│  ' : '   ');
    // The reason of a ready object is news only when it is not the usual one.
    const reason =
      entry.state === 'ready' && entry.reason && !entry.reason.endsWith('Succeeded') ? ` (${entry.reason})` : '';
    const state = printable(`${entry.state}${reason}${entry.suspended ? ', suspended' : ''}`);
    const cells = [
      indent + branch + printable(key),
      state,
      printable(shorten(entry.revision ?? '-')),
      ageOf(entry.created, now),
    ];
    const paint = { ready: colors.green, progressing: colors.yellow, failing: colors.red, stalled: colors.red }[
      entry.state
    ];
    return { cells, paint, details: detailsOf(entry).map((line) => margin + colors.dim(line)) };
  });

  const table = [{ cells: ['OBJECT', 'STATE', 'REVISION', 'AGE'], paint: String, details: [] }, ...rows];
  const widths = [0, 1, 2].map((column) => table.reduce((most, { cells }) => Math.max(most, cells[column]!.length), 0));
  return table.flatMap(({ cells, paint, details }) => {
    const padded = cells.map((cell, column) => cell.padEnd(Math.min(widths[column] ?? 0, WIDEST_NAME)));
    return [padded.with(1, paint(padded[1]!)).join('  '), ...details];
  });
}

function summaryOf({ objects, kinds, hidden, context }: StatusResult): string {
  const where = `in context ${printable(context.name)}`;
  if (kinds.length === 0)
    return hidden.length > 0 ? `Nothing can be read ${where}.` : `Flux is not installed ${where}.`;
  if (objects.length === 0) return `No Flux objects ${where}.`;
  return `${objects.filter(({ state }) => state === 'ready').length} of ${count(objects.length, 'object')} ready ${where}.`;
}

export function formatStatus(result: StatusResult, colors: Colors, now = Date.now()): string {
  const { rootCauses, objects, hidden } = result;
  const lines = [
    ...rootCauses.flatMap((cause) => causeLines(cause, colors)),
    ...(objects.length > 0 ? [...treeLines(objects, colors, now), ''] : []),
    ...hidden.map((kind) => `${colors.yellow('Hidden by RBAC:')} ${printable(formatKind(kind))}`),
    ...(hidden.some(({ message }) => message.includes('cluster scope'))
      ? ['A role for one namespace needs --namespace.']
      : []),
    summaryOf(result),
  ];
  return `${lines.join('\n')}\n`;
}
