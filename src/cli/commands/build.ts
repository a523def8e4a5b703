import { Command } from 'commander';
import type { BuildOptions, BuiltObject } from '../../commands/build/types';
import { build } from '../../commands/index';
import { hasErrors } from '../../core/finding';
import { formatChecked } from '../../core/report/not-checked';
import { printable, wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { rootOption, sourceOption } from '../options';

function headingOf({ cluster, layer, release, file }: BuiltObject): string {
  const chart = release ? `, release ${release.namespace}/${release.name}: ${file}` : '';
  return printable(`# cluster ${cluster}, layer ${layer}${chart}`).replace(/\s/g, ' ');
}

async function run(entries: string[], options: BuildOptions): Promise<void> {
  const { emitDocument } = require('../../core/yaml/emit') as typeof import('../../core/yaml/emit');
  const result = await build({ ...options, entries });
  process.stdout.write(result.objects.map((each) => `---\n${headingOf(each)}\n${emitDocument(each.body)}`).join(''));
  process.stderr.write(formatChecked(result, { color: wantsColor(process.stderr) }));
  if (hasErrors(result.findings)) process.exitCode = 1;
}

export function buildCommand(): Command {
  const command = new Command('build')
    .description("Print a Flux repository's objects as Flux applies them.")
    .argument('[entry...]', 'the folder that Flux syncs, for each cluster (default: each clusters/*)')
    .addOption(rootOption())
    .option('--layer <name>', 'only this Flux Kustomization')
    .option('--charts', 'add what the HelmReleases install')
    .option('--show-secrets', 'do not mask the values of Secrets')
    .addOption(sourceOption())
    .option('--network', 'fetch remote bases, other sources, and charts that are not locked')
    .action(run);
  return withExamples(command, {
    'fluxcdk build clusters/production': 'All that Flux applies to one cluster',
    'fluxcdk build clusters/production --layer apps --charts': 'One layer, with what its charts install',
    "fluxcdk build --charts | grep 'image:'": 'The images of every cluster',
  });
}
