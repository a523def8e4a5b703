import { compareText } from '../../../core/identity';
import { groupBy } from '../../../core/object-set';
import type { ClusterGraph, LayerNode } from '../result';
import { firstChildren } from './wording';

/** Layers that are drawn in one frame, with the arrows that lead to it. */
export interface Frame {
  readonly layers: readonly [LayerNode, ...LayerNode[]];
  /** The layers that they wait for. */
  readonly after: readonly string[];
  /** The layer that applies them, unless an arrow from a sibling says as much. */
  readonly appliedBy?: string;
}

/** A frame for each layer, and an arrow for each edge. */
export function plainFrames(graph: ClusterGraph): Frame[] {
  const first = firstChildren(graph);
  return graph.layers.map((layer) => ({
    layers: [layer],
    after: layer.edges.map(({ on }) => on),
    appliedBy: first.has(layer) ? layer.parent : undefined,
  }));
}

/** Drops each arrow that a path of others implies. Layers come in order, so one pass will do; a cycle stays closed. */
function withoutShortcuts(frames: readonly Frame[]): Frame[] {
  const bits = new Map<string, bigint>();
  const ancestors = new Map<string, bigint>();
  return frames.map((frame, index) => {
    const [{ name }] = frame.layers;
    const indirect = frame.after.reduce((all, on) => all | (ancestors.get(on) ?? 0n), 0n);
    const direct = frame.after.reduce((all, on) => all | (bits.get(on) ?? 0n), 0n);
    ancestors.set(name, direct | indirect);
    bits.set(name, 1n << BigInt(index));
    return { ...frame, after: frame.after.filter((on) => (indirect & (bits.get(on) ?? 0n)) === 0n) };
  });
}

/**
 * Few arrows for many layers. Those that nothing waits for keep one, from the last layer that they wait for, and share
 * a frame with all that have the same.
 */
export function condensedFrames(graph: ClusterGraph): Frame[] {
  const needed = new Set(graph.layers.flatMap(({ parent, edges }) => [parent, ...edges.map(({ on }) => on)]));
  const depths = new Map<string | undefined, number>();
  // A layer that is missing counts as the last: it never comes.
  const depthOf = (name: string | undefined) => depths.get(name) ?? Infinity;
  const frames = withoutShortcuts(plainFrames(graph)).map((frame) => {
    const [{ name, parent }] = frame.layers;
    const last = frame.after.toSorted((a, b) => depthOf(b) - depthOf(a) || compareText(a, b)).slice(0, 1);
    depths.set(name, 1 + Math.max(depths.get(parent) ?? 0, ...last.map(depthOf)));
    return needed.has(name) ? frame : { ...frame, after: last };
  });
  const keyOf = ({ layers: [{ name, parent }], after }: Frame) =>
    JSON.stringify(needed.has(name) ? name : [parent, after]);
  return [...groupBy(frames, keyOf).values()].map(([first, ...others]) => ({
    ...first,
    layers: [first.layers[0], ...others.map(({ layers }) => layers[0])],
  }));
}
