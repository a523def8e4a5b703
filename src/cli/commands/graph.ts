import { Command } from 'commander';
import { GRAPH_FORMATS, formatGraph, type GraphFormat } from '../../commands/graph/format';
import { wantsColor } from '../../core/report/terminal';
import { withExamples } from '../examples';
import { formatOption, rootOption } from '../options';

interface Flags {
  readonly root?: string;
  readonly format: GraphFormat;
  readonly network?: boolean;
}

async function run(entries: string[], { root, format, network }: Flags): Promise<void> {
  const { graph } = require('../../commands/graph/graph') as typeof import('../../commands/graph/graph');
  const result = await graph({ root, entries, network });
  process.stdout.write(await formatGraph(result, { format, color: wantsColor(process.stdout) }));
}

export function graphCommand(): Command {
  const command = new Command('graph')
    .description("Draw each cluster's layers, and why each waits for another.")
    .argument('[entry...]', 'the path that Flux syncs for a cluster (default: each folder in clusters/)')
    .addOption(rootOption())
    .addOption(formatOption(GRAPH_FORMATS))
    .option('--network', 'let kustomize fetch remote bases')
    .action(run);
  return withExamples(command, {
    'fluxcdk graph': 'Every cluster, as a tree',
    'fluxcdk graph clusters/production --format svg > layers.svg': 'One cluster, as a picture',
    'fluxcdk graph --format mermaid': 'A diagram to paste into Markdown',
  });
}
