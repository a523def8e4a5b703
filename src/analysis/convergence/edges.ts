import { referencesOf } from '../../flux/references';
import { layerName, type ClusterModel, type LayerEdge } from '../../core/fleet';
import { compareText } from '../../core/identity';
import { listAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import type { Catalog } from '../../kubernetes/catalog';
import type { ResolvedNeed } from './events';
import type { Layer } from '../facts/provider-index';
import { simulate } from './simulate';
import type { Timeline } from './timeline';
import { describeNeed } from '../facts/wording';

/** The reason for an edge that serves no need which manifests show. */
export const DECLARED = 'it is declared in dependsOn';

/** For each layer, the layers in its `dependsOn` and what it needs from each. */
export function explainEdges(cluster: ClusterModel, catalog: Catalog): Map<string, LayerEdge[]> {
  const { timeline } = simulate(cluster, catalog);
  const resolvedNeeds = groupBy(timeline.resolvedNeeds, (resolved) => resolved.layer);
  return new Map(
    timeline.index.layers.map((layer) => {
      const { name, edges, kustomization } = layer;
      return [name, [...(edges ?? edgesOf(timeline, kustomization, resolvedNeeds.get(layer) ?? []))]];
    }),
  );
}

/** The `dependsOn` entries of a Kustomization, each with those of its layer's needs that it serves. */
export function edgesOf(
  timeline: Timeline,
  kustomization: Manifest,
  resolvedNeeds: readonly ResolvedNeed[],
): LayerEdge[] {
  if (listAt(kustomization.body, 'spec', 'dependsOn').length === 0) return [];
  const dependencies = referencesOf(kustomization).filter(({ field }) => field[1] === 'dependsOn');
  const reasons = new Map(dependencies.map(({ target }) => [layerName(target), new Set<string>()]));
  for (const { need, providers, layer: own } of resolvedNeeds) {
    if (need.purpose === 'healthChecks' || (need.purpose === 'dependsOn' && need.object.key === kustomization.key))
      continue;
    for (const provider of providers) {
      // Depending on a layer also serves for the layers that it creates.
      let layer: Layer | undefined = (need.purpose === 'order' && timeline.layerOf(provider)) || provider.layer;
      while (layer && layer !== own && !reasons.has(layer.name)) layer = layer.parent;
      if (layer) reasons.get(layer.name)?.add(describeNeed(need, provider));
    }
  }
  return [...reasons].map(([on, why]) => ({ on, reasons: why.size === 0 ? [DECLARED] : [...why].sort(compareText) }));
}
