import { formatId } from '../../core/identity';
import { groupBy } from '../../core/object-set';
import { count, printable, type Colors } from '../../core/report/terminal';
import type { ApplyProgress, ApplyResult, Change, ChangeAction } from './apply-result';

const ACTIONS: readonly ChangeAction[] = ['created', 'configured', 'unchanged', 'unchecked', 'failed', 'skipped'];
const WIDTH = Math.max(...ACTIONS.map((action) => action.length));

/** Text from the server, safe for a terminal but with its line breaks. */
export function printableLines(text: string, indent = ''): string {
  return text
    .split('\n')
    .map((line) => indent + printable(line))
    .join('\n');
}

export function formatChange({ object, action, message }: Change, colors: Colors): string {
  const { green, yellow, red, dim } = colors;
  const paint = { created: green, configured: green, unchanged: dim, unchecked: yellow, failed: red, skipped: dim }[
    action
  ];
  const line = `${paint(action.padEnd(WIDTH))}  ${printable(formatId(object))}\n`;
  return message ? `${line}${printableLines(message, ' '.repeat(WIDTH + 2))}\n` : line;
}

export function formatProgress(
  progress: Exclude<ApplyProgress, { type: 'change' | 'findings' }>,
  dryRun: boolean,
): string {
  switch (progress.type) {
    case 'context':
      return printable(
        `${dryRun ? 'Dry run in' : 'Applying to'} context ${progress.context.name} (${progress.context.server})`,
      );
    case 'stage':
      return `Stage ${progress.name}: ${count(progress.objects, 'object')}`;
    case 'waiting':
      return `Waiting: ${printable(progress.message)}`;
  }
}

/** `3 created, 1 failed.` */
export function formatSummary({ changes, dryRun }: ApplyResult): string {
  const byAction = groupBy(changes, ({ action }) => action);
  const counts = ACTIONS.flatMap((action) => (byAction.has(action) ? `${byAction.get(action)!.length} ${action}` : []));
  return `${counts.join(', ')}${dryRun ? ' (dry run: nothing was changed)' : ''}.`;
}
