import type { RepositoryGraph } from '../result';
import { formatDot } from './dot';
import { formatMermaid } from './mermaid';
import { formatSvg } from './svg';
import { formatTree } from './tree';

export const GRAPH_FORMATS = ['tree', 'mermaid', 'dot', 'svg'] as const;
export type GraphFormat = (typeof GRAPH_FORMATS)[number];

export interface GraphFormatOptions {
  /** @default 'tree' */
  readonly format?: GraphFormat;
  /**
   * Colours the tree.
   * @default false
   */
  readonly color?: boolean;
}

/** A graph as the command prints it. */
export async function formatGraph(graph: RepositoryGraph, options: GraphFormatOptions = {}): Promise<string> {
  switch (options.format ?? 'tree') {
    case 'tree':
      return formatTree(graph, options.color ?? false);
    case 'mermaid':
      return formatMermaid(graph);
    case 'dot':
      return formatDot(graph);
    case 'svg':
      return formatSvg(graph);
  }
}
