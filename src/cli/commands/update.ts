import { Command } from 'commander';
import { formatDiff, promote, update } from '../../commands/index';
import type { MoveOptions, MoveResult, UpdateOptions } from '../../commands/update/types';
import { hasErrors } from '../../core/finding';
import { formatFindings } from '../../core/report/findings';
import { printable, wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { lineOf } from './lock';

const DRY_RUN = 'write nothing; print what would change';

function print({ changes, findings, diff, leftOut }: MoveResult, { dryRun }: MoveOptions): void {
  const { stdout, stderr } = process;
  for (const { subject, message } of leftOut) stderr.write(`${printable(`Left out: ${subject}. ${message}`)}\n`);
  for (const change of changes) stdout.write(`${printable(lineOf(change))}\n`);
  if (findings.length > 0) stderr.write(formatFindings(findings, { color: wantsColor(stderr) }));
  if (diff) stdout.write(`\n${formatDiff(diff, { color: wantsColor(stdout) })}`);
  if (hasErrors(findings)) {
    stderr.write('With these versions there are errors, so nothing was changed.\n');
    process.exitCode = 1;
  } else if (changes.length === 0) stdout.write('No version moves.\n');
  else if (dryRun) stdout.write('This was a dry run: nothing was changed.\n');
}

export function updateCommand(): Command {
  const command = new Command('update')
    .description('Move locked charts within their ranges, import and synthesize again, and print the diff.')
    .argument('[chart...]', 'a chart or a release, to the latest in its range, or as name@version (default: all)')
    .option('--cluster <name>', 'only this cluster')
    .option('--dry-run', DRY_RUN)
    .action(async (charts: string[], options: UpdateOptions) => print(await update({ ...options, charts }), options));
  return withExamples(command, {
    'fluxcdk update --dry-run': 'See what is new',
    'fluxcdk update podinfo --cluster staging': 'Try the latest on staging first',
    'fluxcdk update podinfo@6.9.1 --cluster production': 'Go back to a version',
  });
}

export function promoteCommand(): Command {
  const command = new Command('promote')
    .description('Give one cluster the chart versions of another, import and synthesize again, and print the diff.')
    .argument('<from>', 'the cluster whose versions are taken')
    .argument('<to>', 'the cluster that gets them')
    .argument('[name...]', 'a chart or a release (default: all that both have)')
    .option('--dry-run', DRY_RUN)
    .action(async (from: string, to: string, charts: string[], options: MoveOptions) =>
      print(await promote({ ...options, from, to, charts }), options),
    );
  return withExamples(command, {
    'fluxcdk promote staging production': 'Every chart',
    'fluxcdk promote staging production podinfo --dry-run': 'See what one chart would change',
  });
}
