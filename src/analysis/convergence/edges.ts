import { isResourceSet } from '../../flux/kinds';
import { referencesOf } from '../../flux/references';
import { layerName, type LayerEdge } from '../../core/fleet';
import { compareText } from '../../core/identity';
import { listAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import type { ResolvedNeed } from './events';
import type { Layer } from '../facts/provider-index';
import type { Timeline } from './timeline';
import { describeNeed } from '../facts/wording';

/** For each layer, the layers in its `dependsOn` and what it needs from each. */
export function explainEdges(timeline: Timeline): Map<string, LayerEdge[]> {
  const resolvedNeeds = groupBy(timeline.resolvedNeeds, (resolved) => resolved.layer);
  return new Map(
    timeline.index.layers.map((layer) => {
      const { name, edges, kustomization } = layer;
      const all = edges ?? edgesOf(timeline, kustomization, resolvedNeeds.get(layer) ?? []);
      return [
        name,
        all.map(({ on, reasons }) => ({ on, reasons: reasons.length > 0 ? reasons : ['it is declared in dependsOn'] })),
      ];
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
  if (isResourceSet(kustomization)) return edgesOfSet(timeline, resolvedNeeds);
  const dependencies = referencesOf(kustomization).filter(({ field }) => field[1] === 'dependsOn');
  const reasons = new Map(dependencies.map(({ target }) => [layerName(target), new Set<string>()]));
  for (const { need, providers, layer: own } of resolvedNeeds) {
    if (need.unordered) continue;
    if (need.purpose === 'healthChecks' || (need.purpose === 'dependsOn' && need.object.key === kustomization.key))
      continue;
    for (const provider of providers) {
      // Depending on a layer also serves for the layers that it creates.
      let layer: Layer | undefined = (need.purpose === 'order' && timeline.layerOf(provider)) || provider.layer;
      while (layer && layer !== own && !reasons.has(layer.name)) layer = layer.parent;
      if (layer) reasons.get(layer.name)?.add(describeNeed(need, provider));
    }
  }
  return [...reasons].map(([on, why]) => ({ on, reasons: [...why].sort(compareText) }));
}

/** A ResourceSet can depend on any object, and so on the layer that the object is, or is in. */
function edgesOfSet(timeline: Timeline, resolvedNeeds: readonly ResolvedNeed[]): LayerEdge[] {
  const waits = resolvedNeeds
    .filter(({ need, layer }) => need.purpose === 'dependsOn' && need.object.key === layer.kustomization.key)
    .flatMap(({ need, providers }) => providers.map((provider) => ({ need, provider })));
  return [...groupBy(waits, ({ provider }) => (timeline.layerOf(provider) ?? provider.layer).name)].map(
    ([on, own]) => ({
      on,
      reasons: own.map(({ need, provider }) => describeNeed(need, provider)).sort(compareText),
    }),
  );
}
