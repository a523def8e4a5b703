import { printable } from '../../../core/report/terminal';
import type { ClusterGraph, LayerNode, RepositoryGraph } from '../result';
import { describeCluster, describeSize, firstChildren, firstOf, missingLayers } from './wording';

/** Mermaid finds formulas, line breaks and icons after it has decoded entities: only an invisible character stops it. */
const LATE_SYNTAX = /\$(?=\$)|\\(?=n)|:(?=fa-)/g;

/** A label in which neither Mermaid, its Markdown nor HTML finds any syntax. */
function label(...lines: readonly string[]): string {
  const escape = (line: string) =>
    line.replace(/[^\p{L}\p{N} ,./()-]|^-|(?<=www|^\d+)[.)]/giu, (character) => `#${character.codePointAt(0)};`);
  return `"${lines.map((text) => escape(printable(text).replace(LATE_SYNTAX, '$&\u2060'))).join('<br>')}"`;
}

function nodeLabel(layer: LayerNode): string {
  return label(layer.name, describeSize(layer), ...(layer.blocked ? [`blocked - ${layer.blocked}`] : []));
}

function clusterLines(graph: ClusterGraph, index: number): string[] {
  const missing = missingLayers(graph);
  const ids = new Map([...graph.layers.map(({ name }) => name), ...missing].map((name, n) => [name, `c${index}n${n}`]));
  const styleOf = ({ blocked, unread }: LayerNode) =>
    blocked ? ':::blocked' : unread === undefined ? '' : ':::unread';
  const lines = [
    'direction LR',
    ...graph.layers.map((layer) => `${ids.get(layer.name)}[${nodeLabel(layer)}]${styleOf(layer)}`),
    ...missing.map((name) => `${ids.get(name)}[${label(name, 'not found')}]:::unread`),
    ...[...firstChildren(graph)].map(({ name, parent = '' }) => `${ids.get(parent)} -.-> ${ids.get(name)}`),
    ...graph.layers.flatMap(({ name, edges }) =>
      edges.map(({ on, reasons }) => `${ids.get(on)} -->|${label(firstOf(reasons))}| ${ids.get(name)}`),
    ),
  ];
  const title = label(`cluster ${graph.cluster} (${describeCluster(graph)})`);
  return [`  subgraph c${index}[${title}]`, ...lines.map((line) => `    ${line}`), '  end'];
}

export function formatMermaid({ clusters }: RepositoryGraph): string {
  return [
    'flowchart LR',
    ...clusters.flatMap(clusterLines),
    '  classDef blocked fill:#ffe3e3,stroke:#c92a2a,stroke-width:2px,color:#000',
    '  classDef unread stroke-dasharray:4 3',
    '',
  ].join('\n');
}
