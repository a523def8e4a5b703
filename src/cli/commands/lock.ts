import { Command } from 'commander';
import { lock } from '../../commands/index';
import type { LockOptions } from '../../commands/lock/types';
import type { LockChange } from '../../repository/charts/lock-result';
import { printable } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { rootOption, sourceOption } from '../options';

export function lineOf({ change, chart, user, before, after }: LockChange): string {
  const versions = [...new Set([before, after])].filter(Boolean).join(' → ');
  return `${change.padEnd(7)}  ${[chart, versions].join(' ').trim()}  (${user})`;
}

async function run(entries: string[], options: LockOptions): Promise<void> {
  const { wasCurrent, changes, missing, leftOut } = await lock({ ...options, entries });
  const print = (stream: NodeJS.WriteStream, line: string): boolean => stream.write(`${printable(line)}\n`);
  for (const { subject, message } of leftOut) print(process.stderr, `Not locked: ${subject}. ${message}`);
  if (options.check ? wasCurrent : changes.length === 0) {
    print(process.stdout, 'The lock is up to date.');
    return;
  }
  for (const change of changes) print(process.stdout, lineOf(change));
  for (const { subject, message } of missing) print(process.stdout, `missing  ${subject}. ${message}`);
  if (options.check) {
    print(process.stdout, 'The lock is out of date. Run `fluxcdk lock`, and commit the result.');
    process.exitCode = 1;
  }
}

export function lockCommand(): Command {
  const command = new Command('lock')
    .description('Fetch each Helm chart, and write its exact version and digest to fluxcdk.lock.')
    .argument('[entry...]', "the folder that Flux syncs, for each cluster (default: the app's, or each clusters/*)")
    .option('--check', 'write and fetch nothing; exit with 1 if the lock is out of date')
    .addOption(rootOption())
    .addOption(sourceOption())
    .option('--network', 'also fetch remote bases and other sources; with --check, the charts too')
    .action(run);
  return withExamples(command, {
    'fluxcdk lock': 'Lock new charts, keep the versions that still fit, and fill the cache',
    'fluxcdk lock clusters/staging': 'One cluster, leaving the others as they are',
    'fluxcdk lock --check': 'In CI: fail if a chart is not locked',
  });
}
