import { Command } from 'commander';
import { hasErrors } from '../../core/finding';
import type { FindingFormat } from '../../core/report/findings';
import { wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { crdsOption, formatOption, rootOption, schemasOption, sourceOption } from '../options';
import { lint } from '../../commands/index';
import type { LintOptions } from '../../commands/lint/types';

export function lintCommand(): Command {
  const command = new Command('lint')
    .description('Check a whole Flux repository: every object, and whether a fresh cluster converges.')
    .argument('[entry...]', 'the folder that Flux syncs, for each cluster (default: each clusters/*)')
    .addOption(rootOption())
    .addOption(crdsOption())
    .addOption(schemasOption())
    .option('--base <ref>', 'report only the findings that this branch, tag or commit does not have')
    .option('--all', 'print every warning, place and unchecked part, however long that gets')
    .addOption(sourceOption())
    .option('--network', 'fetch other sources, remote bases and catalogues')
    .addOption(formatOption())
    .action(
      async (entries: string[], { format, all, ...options }: LintOptions & { format: FindingFormat; all?: true }) => {
        const { formatLint, summarize } =
          require('../../commands/lint/report') as typeof import('../../commands/lint/report');
        const result = await lint({ entries, ...options });
        process.stdout.write(formatLint(result, { format, detail: all && 'all', color: wantsColor(process.stdout) }));
        if (format !== 'json') process.stderr.write(`${summarize(result)}\n`);
        if (hasErrors(result.findings)) process.exitCode = 1;
      },
    );
  return withExamples(command, {
    'fluxcdk lint': 'Check each cluster of the repository that you are in',
    'fluxcdk lint kubernetes/flux/cluster --root ../home-ops': 'Check one entry of another repository',
    'fluxcdk lint --crds crds/': 'Also check the custom resources whose CRDs come from charts',
    'fluxcdk lint --schemas ../CRDs-catalog': 'Or check them against a catalogue, which gives warnings',
    'fluxcdk lint --base main...': 'Show only what your change adds',
    'fluxcdk lint --format github': 'Annotate a pull request',
  });
}
