import { Command, Option } from 'commander';
import type { DiffOptions } from '../../commands/diff/diff';
import { DIFF_FORMATS, formatDiff, type DiffFormat } from '../../commands/diff/format';
import { breaksLayer, isDestructive } from '../../analysis/changes/gate';
import { wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { formatOption, rootOption, sourceOption } from '../options';
import { printWarnings } from '../warnings';
import { diff } from '../../commands/index';

interface Flags extends DiffOptions {
  readonly failOn?: 'destructive';
  readonly format: DiffFormat;
}

async function run(entries: string[], { failOn, format, ...options }: Flags): Promise<void> {
  const result = await diff({ ...options, entries });
  printWarnings(result.unusedSources);
  process.stdout.write(formatDiff(result, { format, color: wantsColor(process.stdout) }));

  const isRefused = result.clusters.some(({ destructive }) => destructive.some(({ severity }) => severity));
  const failure = breaksLayer(result)
    ? 'A layer no longer builds, so its changes are not known. fluxcdk lint says why.'
    : (failOn ?? isRefused) &&
      isDestructive(result) &&
      (result.clusters.some(({ destructive }) => destructive.length > 0)
        ? 'The change is destructive.'
        : 'What was not compared may hide a destructive change, also where a layer was broken before. Mend that, or name only the other entries.');
  if (!failure) return;
  process.stderr.write(`error: ${failure}\n`);
  process.exitCode = 1;
}

export function diffCommand(): Command {
  const command = new Command('diff')
    .description('Show what the working tree changes in each cluster, and what Flux will delete or recreate.')
    .argument('[entry...]', 'the path that Flux syncs for a cluster (default: each folder in clusters/)')
    .addOption(rootOption())
    .option('--base <ref>', 'the git branch, tag or commit to compare with; main... is where HEAD left main', 'HEAD')
    .addOption(new Option('--fail-on <what>', 'exit with 1 on such a change').choices(['destructive']))
    .addOption(formatOption(DIFF_FORMATS))
    .addOption(sourceOption())
    .option('--network', 'fetch other sources and remote bases')
    .action(run);
  return withExamples(command, {
    'fluxcdk diff': 'What is not committed yet',
    'fluxcdk diff clusters/production --base origin/main... --fail-on destructive': 'Gate a pull request',
    'fluxcdk diff --base origin/main... --format markdown > comment.md': 'Write a comment for it',
  });
}
