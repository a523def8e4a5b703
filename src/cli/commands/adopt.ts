import { Command } from 'commander';
import { adopt, convertManifests } from '../../commands/index';
import { UsageError } from '../../core/errors';
import { hasErrors } from '../../core/finding';
import { formatFindings } from '../../core/report/findings';
import { wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { crdsOption, rootOption } from '../options';
import type { AdoptOptions } from '../../commands/adopt/types';

type AdoptFlags = Partial<Pick<AdoptOptions, 'root' | 'output' | 'crds' | 'upgrade' | 'fluxcdk'>>;

export function adoptCommand(): Command {
  const command = new Command('adopt')
    .description('Write a Flux repository as a TypeScript project, and prove that no cluster changes.')
    .argument(
      '[entry...]',
      'the folder that Flux syncs, for each cluster (default: each clusters/*); without --output, manifests or -',
    )
    .addOption(rootOption())
    .option('--output <dir>', 'a new or empty folder for the project')
    .addOption(crdsOption())
    .option('--upgrade', "rewrite Flux's old API versions to the newest")
    .option('--fluxcdk <spec>', 'what package.json says for fluxcdk (default: where this copy came from)')
    .action(async (entries: string[], { output, ...options }: AdoptFlags) => {
      const { formatAdoption, formatUpgrades } =
        require('../../commands/adopt/report') as typeof import('../../commands/adopt/report');
      if (output !== undefined) {
        const onProgress = (stage: string): void => void process.stderr.write(`${stage}…\n`);
        const result = await adopt({ ...options, entries, output, onProgress });
        process.stdout.write(formatAdoption(result, { color: wantsColor(process.stdout) }));
        if (!result.proven) process.exitCode = 1;
        return;
      }
      if (options.root !== undefined || (entries.length === 0 && process.stdin.isTTY))
        throw new UsageError(
          'Adopting a repository needs --output <dir>. Without it, give manifests or - to get constructs to paste.',
        );
      const { code, findings, upgrades } = await convertManifests(entries.length > 0 ? entries : ['-'], options);
      process.stdout.write(code);
      process.stderr.write(
        formatUpgrades(upgrades) + formatFindings(findings, { format: 'text', color: wantsColor(process.stderr) }),
      );
      if (hasErrors(findings)) process.exitCode = 1;
    });
  return withExamples(command, {
    'fluxcdk adopt --output ../fleet-ts': 'Adopt each cluster of the repository that you are in',
    'fluxcdk adopt kubernetes/flux --root ../home-ops --output project --upgrade':
      'Adopt one entry, with the newest API versions',
    'kustomize build apps/shop | fluxcdk adopt -': 'Print constructs to paste',
  });
}
