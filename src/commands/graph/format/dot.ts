import { groupBy } from '../../../core/object-set';
import type { ClusterGraph, RepositoryGraph } from '../result';
import { FAINT, INK, cardGrid, font, layerCard, missingCard } from './cards';
import { condensedFrames, plainFrames } from './condense';
import { describeCluster, missingLayers } from './wording';

/** Graphviz knows its widths, and it is the widest of the usual fonts: the text fits whichever a viewer has. */
export const FONT = 'Verdana';

/** An edge weight above the 128 with which Graphviz squeezes a cluster, so that arrows stay straight. */
const STRAIGHT = 150;

/** A layer that this many wait for gets a colour, by which it is found again. */
const HUB_EDGES = 3;
const HUB_COLORS = ['#1864ab', '#2b8a3e', '#862e9c', '#b35c00', '#0b7285', '#5f3dc4', '#7a6a00', '#7b4b2a'];
const CONDENSED =
  'Only the main arrows are drawn, and one to a frame holds for all in it. Each layer lists all that it waits for.';

function hubColors({ layers }: ClusterGraph): Map<string, string | undefined> {
  const allEdges = layers.flatMap(({ edges }) => edges);
  const users = groupBy(allEdges, ({ on }) => on);
  const hubs = [...users].filter(([, edges]) => edges.length >= HUB_EDGES).sort((a, b) => b[1].length - a[1].length);
  return new Map(hubs.map(([name], rank) => [name, HUB_COLORS[rank]]));
}

function clusterLines(graph: ClusterGraph, index: number, isCondensed: boolean): string[] {
  const frames = isCondensed ? condensedFrames(graph) : plainFrames(graph);
  const missing = missingLayers(graph);
  const ids = new Map([...graph.layers.map(({ name }) => name), ...missing].map((name, n) => [name, `c${index}n${n}`]));
  const colors = hubColors(graph);
  const colorOf = (name: string) => colors.get(name) ?? INK;

  const title = [
    font(`cluster ${graph.cluster}`, INK, 20, true),
    font(describeCluster(graph), FAINT, 13),
    ...(isCondensed ? [font(CONDENSED, FAINT, 13)] : []),
  ];
  const lines = [
    `label=<${title.map((line) => `${line}<br align="left"/>`).join('')}>`,
    ...missing.map((name) => `${ids.get(name)} [label=<${missingCard(name)}>]`),
    ...frames.flatMap(({ layers, after, appliedBy }) => {
      const id = ids.get(layers[0].name);
      const inlet = layers.length > 1 ? id : `${id}:in`;
      const arrowFrom = (on: string, row: number) =>
        isCondensed ? `${ids.get(on)}:e -> ${id}:w` : `${ids.get(on)}:out:e -> ${id}:e${row}:w`;
      return [
        `${id} [label=<${layers.length > 1 ? cardGrid(layers, colorOf) : layerCard(layers[0], colorOf)}>]`,
        ...(appliedBy === undefined
          ? []
          : [`${ids.get(appliedBy)}:out:e -> ${inlet}:w [style=dashed, color="#868e96"]`]),
        ...after.map((on, row) => `${arrowFrom(on, row)} [color="${colorOf(on)}", weight=${STRAIGHT}]`),
      ];
    }),
  ];
  return [`  subgraph cluster_${index} {`, ...lines.map((line) => `    ${line}`), '  }'];
}

/** @param mostLayers A cluster with more layers than this is condensed. */
export function formatDot({ clusters }: RepositoryGraph, mostLayers = Infinity): string {
  return [
    'digraph layers {',
    `  graph [rankdir=LR, nodesep=0.2, ranksep=0.6, labeljust=l, fontname=${FONT}, color="#ced4da", pad=0.2]`,
    `  node [shape=plain, fontname=${FONT}]`,
    '  edge [penwidth=1.5]',
    // Graphviz stacks clusters from the bottom up.
    ...clusters
      .toReversed()
      .flatMap((cluster, index) => clusterLines(cluster, index, cluster.layers.length > mostLayers)),
    '}',
    '',
  ].join('\n');
}
