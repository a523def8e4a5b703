import { Command } from 'commander';
import { formatFindings, type FindingFormat } from '../../core/report/findings';
import { count, wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { crdsOption, formatOption, schemasOption } from '../options';
import type { ValidateOptions } from '../../commands/validate/validate';
import { hasErrors } from '../../core/finding';

type Flags = ValidateOptions & { readonly format: FindingFormat; readonly network?: true };

export function validateCommand(): Command {
  const command = new Command('validate')
    .description('Check each object as the API server would, with no cluster.')
    .argument('<path...>', 'YAML or JSON files, folders of them, or - for standard input')
    .addOption(crdsOption())
    .addOption(schemasOption())
    .option('--network', 'let --schemas be a URL')
    .addOption(formatOption())
    .action(async (paths: string[], { format, network, ...options }: Flags) => {
      const { validate, validateOnline } =
        require('../../commands/validate/validate') as typeof import('../../commands/validate/validate');
      const { findings, objects, files, skipped } = network
        ? await validateOnline(paths, options)
        : validate(paths, options);
      process.stdout.write(formatFindings(findings, { format, color: wantsColor(process.stdout) }));
      if (hasErrors(findings)) process.exitCode = 1;
      if (format === 'json') return;
      const inputs = count(skipped.length, 'patch or other input', 'patches and other inputs');
      const rest = skipped.length === 0 ? '' : ` Left out ${inputs} of kustomize; \`fluxcdk lint\` builds them.`;
      process.stderr.write(`Checked ${count(objects, 'object')} in ${count(files.length, 'file')}.${rest}\n`);
    });
  return withExamples(command, {
    'fluxcdk validate apps/': 'Check every manifest below a folder',
    'fluxcdk validate issuers.yaml --crds crds/cert-manager.yaml': 'Check custom resources against their CRDs',
    'kustomize build overlays/production | fluxcdk validate -': 'Check what another tool prints',
    'fluxcdk validate apps/ --format github': 'Annotate a pull request',
  });
}
