import { count } from '../../../core/report/terminal';
import type { ClusterGraph, LayerNode } from '../result';

export function describeCluster({ layers }: ClusterGraph): string {
  const blocked = layers.filter((layer) => layer.blocked).length;
  return blocked > 0 ? `${count(layers.length, 'layer')}, ${blocked} blocked` : count(layers.length, 'layer');
}

export function describeSize({ objects, unread }: LayerNode): string {
  if (unread === undefined) return count(objects, 'object');
  return objects === 0 ? 'not read' : `${count(objects, 'object')}, more not read`;
}

/** The first of several reasons, and how many are left out. */
export function firstOf([first = '', ...others]: readonly string[]): string {
  return others.length > 0 ? `${first} (and ${others.length} more)` : first;
}

/** Breaks text between words into lines of about `width` characters. */
export function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'gu')) ?? [];
}

/** The names that a `dependsOn` gives and no layer has. */
export function missingLayers({ layers }: ClusterGraph): string[] {
  const names = new Set(layers.map(({ name }) => name));
  return [...new Set(layers.flatMap(({ edges }) => edges.map(({ on }) => on)))].filter((name) => !names.has(name));
}

/** The layers that need a line from their parent. The others hang on a sibling, which says as much. */
export function firstChildren({ layers }: ClusterGraph): Set<LayerNode> {
  const seen = new Map<string, LayerNode>();
  const first = new Set<LayerNode>();
  for (const layer of layers) {
    const isImplied = layer.edges.some(({ on }) => on === layer.parent || seen.get(on)?.parent === layer.parent);
    if (layer.parent !== undefined && !isImplied) first.add(layer);
    seen.set(layer.name, layer);
  }
  return first;
}
