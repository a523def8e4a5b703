import { Command } from 'commander';
import type { FindingFormat } from '../../core/report/findings';
import { count } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { crdsOption, formatOption, printFindings } from '../options';

export function validateCommand(): Command {
  const command = new Command('validate')
    .description('Check each object as the API server would, with no cluster and no network.')
    .argument('<path...>', 'YAML or JSON files, folders of them, or - for standard input')
    .addOption(crdsOption())
    .addOption(formatOption())
    .action((paths: string[], { crds, format }: { crds: string[]; format: FindingFormat }) => {
      const { validate } =
        require('../../commands/validate/validate') as typeof import('../../commands/validate/validate');
      const { findings, objects, files, skipped } = validate(paths, { crds });
      printFindings(findings, format);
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
