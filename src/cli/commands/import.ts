import { Command, Option } from 'commander';
import type { ImportOptions, ImportedModule } from '../../commands/import/import';
import { withExamples } from '../examples';
import { withSpinner } from '../spinner';
import { importSources } from '../../commands/index';
import { hasErrors } from '../../core/finding';
import { formatFindings } from '../../core/report/findings';
import { count, printable, wantsColor } from '../../core/report/terminal';
import { displayPath } from '../../core/system/paths';

export function importCommand(): Command {
  const command = new Command('import')
    .description('Generate typed constructs from CRDs, a cluster or a Helm chart.')
    .argument('[source...]', 'file, folder, URL, -, flux, cluster or helm:<chart> (default: fluxcdk.imports)')
    .option('-o, --output <dir>', 'folder for the modules (default: fluxcdk.importDirectory, else imports)')
    .addOption(
      new Option('--only <names>', 'groups or kinds to take, with commas; may be repeated').argParser(
        (names: string, earlier: readonly string[] | undefined) => [
          ...(earlier ?? []),
          ...names.split(',').map((name) => name.trim()),
        ],
      ),
    )
    .option('--check', 'write nothing; exit with 1 if a module is out of date')
    .option('--portable', 'leave out the sources `flux` and `cluster`, which depend on the machine')
    .option('--no-descriptions', 'leave descriptions out of the doc comments')
    .option('--no-save', 'do not add the sources to cdk8s.yaml')
    .option('--kubeconfig <file>', 'kubeconfig for the source `cluster`')
    .option('--context <name>', 'context for the source `cluster`')
    .action(runImport);
  return withExamples(command, {
    'fluxcdk import crds/': 'Import every CRD below a folder, and add it to cdk8s.yaml',
    'fluxcdk import': 'Import again all that cdk8s.yaml lists',
    'fluxcdk import crds/ --only cert-manager.io,ServiceMonitor': 'Take one group and one kind, now and later',
    'fluxcdk import --check': 'In CI: fail if the modules are out of date',
    'fluxcdk import flux': 'Use the schemas of the Flux version on PATH',
    'fluxcdk import cluster --context staging': "Import a cluster's CRDs and built-in kinds",
    'fluxcdk import helm:oci://quay.io/jetstack/charts/cert-manager@v1.19.1': "Type a chart's values and CRDs",
  });
}

async function runImport(sources: string[], options: ImportOptions): Promise<void> {
  const { modules, findings, saved, skipped } = await withSpinner('Importing', () => importSources(sources, options));
  if (findings.length > 0) {
    process.stderr.write(formatFindings(findings, { format: 'text', color: wantsColor(process.stderr) }));
  }
  if (options.check) {
    const stale = modules.filter(({ changed }) => changed);
    for (const { file } of stale) process.stdout.write(`out of date  ${printable(displayPath(file))}\n`);
    for (const source of skipped)
      process.stderr.write(`Not checked: the source \`${source}\`, which is not at hand.\n`);
    const fails = stale.length > 0 || hasErrors(findings);
    const verdict = fails
      ? 'Run `fluxcdk import`, and commit the result.'
      : `${count(modules.length, 'module is', 'modules are')} up to date.`;
    process.stdout.write(`${verdict}\n`);
    if (fails) process.exitCode = 1;
    return;
  }
  const contents = ({ chart, kinds }: ImportedModule): string => {
    if (chart) return `chart ${chart}`;
    return kinds.length > 8 ? count(kinds.length, 'kind') : kinds.join(', ');
  };
  for (const module of modules) {
    const line = `${displayPath(module.file)}: ${contents(module)}${module.changed ? '' : ' (unchanged)'}`;
    process.stdout.write(`${printable(line)}\n`);
  }
  for (const entry of saved) process.stderr.write(`Added ${printable(entry)} to fluxcdk.imports in cdk8s.yaml.\n`);
}
