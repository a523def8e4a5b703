import { Command } from 'commander';
import { GRAPH_FORMATS, formatGraph, type GraphFormat } from '../../commands/graph/format';
import type { GraphOptions } from '../../commands/graph/graph';
import { wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { formatOption, rootOption, sourceOption } from '../options';
import { printWarnings } from '../warnings';
import { graph } from '../../commands/index';

async function run(entries: string[], { format, ...options }: GraphOptions & { format: GraphFormat }): Promise<void> {
  const result = await graph({ ...options, entries });
  printWarnings(result.unusedSources);
  process.stdout.write(await formatGraph(result, { format, color: wantsColor(process.stdout) }));
}

export function graphCommand(): Command {
  const command = new Command('graph')
    .description("Draw each cluster's layers, and why each waits for another.")
    .argument('[entry...]', 'the path that Flux syncs for a cluster (default: each folder in clusters/)')
    .addOption(rootOption())
    .addOption(formatOption(GRAPH_FORMATS))
    .addOption(sourceOption())
    .option('--network', 'fetch other sources and remote bases')
    .action(run);
  return withExamples(command, {
    'fluxcdk graph': 'Every cluster, as a tree',
    'fluxcdk graph clusters/production --format svg > layers.svg': 'One cluster, as a picture',
    'fluxcdk graph --format mermaid': 'A diagram to paste into Markdown',
  });
}
