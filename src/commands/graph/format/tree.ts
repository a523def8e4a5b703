import picocolors from 'picocolors';
import { groupBy } from '../../../core/object-set';
import { printable, type Colors } from '../../../core/report/terminal';
import type { ClusterGraph, LayerNode, RepositoryGraph } from '../result';
import { describeCluster, describeSize } from './wording';

function remarksOn({ edges, blocked, unread }: LayerNode, colors: Colors): string[] {
  return [
    ...edges.flatMap(({ on, reasons }) => {
      const lead = `waits for ${printable(on)}: `;
      const [first = '', ...others] = reasons.map((reason) => colors.dim(printable(reason)));
      return [colors.cyan(lead) + first, ...others.map((reason) => ' '.repeat(lead.length) + reason)];
    }),
    ...(blocked === undefined ? [] : [colors.red(`blocked: ${printable(blocked)}`)]),
    ...(unread === undefined ? [] : [colors.yellow(`not read: ${printable(unread)}`)]),
  ];
}

function* treeLines(graph: ClusterGraph, colors: Colors): Iterable<string> {
  yield `${colors.bold(`cluster ${printable(graph.cluster)}`)}: ${describeCluster(graph)}`;
  const children = groupBy(graph.layers, ({ parent }) => parent);
  const below = (parent: string | undefined, indent: string) =>
    (children.get(parent) ?? []).toReversed().map((layer, index) => ({ layer, indent, isLast: index === 0 }));

  const stack = below(undefined, '');
  for (let item = stack.pop(); item; item = stack.pop()) {
    const { layer, indent, isLast } = item;
    const name = colors.bold(printable(layer.name));
    const mark = layer.blocked ? ` ${colors.bold(colors.red('[blocked]'))}` : '';
    yield `${indent}${isLast ? '└─' : '├─'} ${name}${mark} ${colors.dim(`(${describeSize(layer)})`)}`;

    const inner = `${indent}${isLast ? ' ' : '│'}  `;
    for (const remark of remarksOn(layer, colors)) yield `${inner}${children.has(layer.name) ? '│' : ' '} ${remark}`;
    for (const child of below(layer.name, inner)) stack.push(child);
  }
}

/** Each layer below the one that applies it. */
export function formatTree({ clusters }: RepositoryGraph, color: boolean): string {
  const colors = picocolors.createColors(color);
  return clusters.map((graph) => `${[...treeLines(graph, colors)].join('\n')}\n`).join('\n');
}
