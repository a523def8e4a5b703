import { referencesOf } from '../../flux/references';
import { layerName, type ClusterModel, type LayerModel } from '../../core/fleet';
import { memoize } from '../../core/memoize';
import { groupBy } from '../../core/object-set';
import { waitsForAll } from './kinds';
import type { Layer } from './provider-index';

function withParents(layer: Layer): Layer[] {
  return layer.parent ? [layer, ...withParents(layer.parent)] : [layer];
}

/** Whether `neverWaitsFor` stands between two layers. It holds for the layers inside either, too. */
export function neverWaits(layer: Layer, other: Layer): boolean {
  const shunned = withParents(layer).flatMap(({ kustomization }) => kustomization.neverWaitsFor ?? []);
  return shunned.some((id) => withParents(other).some(({ name }) => name === layerName(id)));
}

/** The names in a layer's `dependsOn`. */
export function dependenciesOf({ kustomization }: LayerModel): string[] {
  return referencesOf(kustomization).flatMap(({ field, target }) =>
    field[1] === 'dependsOn' ? layerName(target) : [],
  );
}

/** For a layer's name: the layers that have to be ready before it applies anything, each with the one that leads to it. */
export function holdersIn({ layers }: ClusterModel): (layer: string) => ReadonlyMap<string, string> {
  const byName = new Map(layers.map((layer) => [layer.name, layer]));
  const children = groupBy(layers, ({ parent }) => parent);
  const dependencies = memoize((name) => (byName.has(name) ? dependenciesOf(byName.get(name)!) : []));
  return (start) => {
    const holders = new Map(dependencies(start).map((name) => [name, start]));
    for (const name of holders.keys()) {
      const layer = byName.get(name);
      const inner = layer && waitsForAll(layer.kustomization) ? (children.get(name) ?? []) : [];
      for (const next of [...dependencies(name), ...inner.map((child) => child.name)])
        if (!holders.has(next) && next !== start) holders.set(next, name);
    }
    return holders;
  };
}

/** The layers that apply nothing while one of these is not ready. */
export function waitersOn(names: readonly string[], { layers }: ClusterModel): string[] {
  const byName = new Map(layers.map((layer) => [layer.name, layer]));
  const waits = layers.flatMap((layer) => dependenciesOf(layer).map((on) => ({ on, name: layer.name })));
  const dependents = groupBy(waits, ({ on }) => on);
  const [unready, waiters] = [new Set(names), new Set<string>()];
  for (const on of unready) {
    const parent = byName.get(byName.get(on)?.parent ?? '');
    if (parent && waitsForAll(parent.kustomization)) unready.add(parent.name);
    for (const { name } of dependents.get(on) ?? []) {
      unready.add(name);
      waiters.add(name);
    }
  }
  return [...waiters].sort();
}
