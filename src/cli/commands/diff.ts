import { Command, Option } from 'commander';
import { DIFF_FORMATS, formatDiff, type DiffFormat } from '../../commands/diff/format';
import { breaksLayer, isDestructive } from '../../analysis/changes/gate';
import { wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { formatOption, rootOption } from '../options';

interface Flags {
  readonly root?: string;
  readonly base: string;
  readonly failOn?: 'destructive';
  readonly format: DiffFormat;
  readonly network?: boolean;
}

async function run(entries: string[], { root, base, failOn, format, network }: Flags): Promise<void> {
  const { diff } = require('../../commands/diff/diff') as typeof import('../../commands/diff/diff');
  const result = await diff({ root, entries, base, network });
  process.stdout.write(formatDiff(result, { format, color: wantsColor(process.stdout) }));

  const isRefused = result.clusters.some(({ destructive }) => destructive.some(({ severity }) => severity));
  const failure = breaksLayer(result)
    ? 'A layer no longer builds, so its changes are not known. fluxcdk lint says why.'
    : (failOn ?? isRefused) &&
      isDestructive(result) &&
      'The change is destructive, or has a layer that could not be compared.';
  if (!failure) return;
  process.stderr.write(`error: ${failure}\n`);
  process.exitCode = 1;
}

export function diffCommand(): Command {
  const command = new Command('diff')
    .description('Show what the working tree changes in each cluster, and what Flux will delete or recreate.')
    .argument('[entry...]', 'the path that Flux syncs for a cluster (default: each folder in clusters/)')
    .addOption(rootOption())
    .option('--base <ref>', 'the git branch, tag or commit to compare with', 'HEAD')
    .addOption(new Option('--fail-on <what>', 'exit with 1 on such a change').choices(['destructive']))
    .addOption(formatOption(DIFF_FORMATS))
    .option('--network', 'let kustomize fetch remote bases')
    .action(run);
  return withExamples(command, {
    'fluxcdk diff': 'What is not committed yet',
    'fluxcdk diff clusters/production --base origin/main --fail-on destructive': 'Gate a pull request',
    'fluxcdk diff --base origin/main --format markdown > comment.md': 'Write a comment for it',
  });
}
