import { HELM_RELEASE } from '../flux/kinds';
import { stagesOf } from '../flux/stages';
import { FluxcdkError } from '../core/errors';
import type { ClusterModel } from '../core/fleet';
import { isKind } from '../core/identity';
import type { Manifest } from '../core/manifest';
import { Run, precedenceOf, type Event } from '../analysis/convergence/events';
import { ProviderIndex, type Layer } from '../analysis/facts/provider-index';
import { Timeline } from '../analysis/convergence/timeline';
import { prepare } from '../analysis/analyze';
import { places, scopes } from './subject';

/** An object or a whole layer. */
export interface Step {
  readonly label: string;
  readonly cluster?: ClusterModel;
  readonly layer?: string;
  readonly object?: Manifest;
  readonly stream?: readonly Manifest[];
}

export function stepOf(value: unknown): Step {
  const placed = places.get(value as object);
  if (placed) {
    const { key, layer } = placed.object;
    return { ...placed, layer, label: placed.cluster ? `${key} (layer ${layer})` : key };
  }
  const { cluster, layer } = scopes.get(value as object) ?? {};
  if (layer) return { cluster, layer: layer.name, label: `layer ${layer.name}` };
  throw new FluxcdkError('toBeAppliedBefore compares objects from get() or all(), and layers from layer().');
}

/** Whether that order is certain on a fresh cluster, however Flux interleaves its work. */
export function comesBefore(first: Step, second: Step): boolean {
  const { cluster, stream } = first;
  if (cluster !== second.cluster || (!cluster && stream !== second.stream)) {
    throw new FluxcdkError(`${first.label} and ${second.label} are not in the same cluster of one synthesize().`);
  }
  const inOrder = (objects: readonly Manifest[]): boolean =>
    objects.findIndex(({ key }) => key === first.object?.key) <
    objects.findIndex(({ key }) => key === second.object?.key);
  if (!cluster) return inOrder(stream ?? []);

  const timeline = new Timeline(new ProviderIndex(cluster, prepare(cluster).catalog));
  const layerOf = (step: Step): Layer => timeline.index.layers.find(({ name }) => name === step.layer) as Layer;
  const precedes = (earlier: Event, later: Event): boolean =>
    earlier !== later && precedenceOf(new Run(timeline.graph), new Set([earlier]))(earlier, later);
  const [a, b] = [layerOf(first), layerOf(second)];

  if (a === b) {
    const [one, other] = [first, second].map(({ object }) => a.objects.find(({ key }) => key === object?.key));
    if (!one || !other) return false;
    // The order of writing says nothing of two releases, which helm-controller installs side by side.
    if (!isKind(one.id, HELM_RELEASE) || !isKind(other.id, HELM_RELEASE)) return inOrder(stagesOf(a.objects).flat());
    return precedes(timeline.healthy({ object: one, layer: a }), timeline.healthy({ object: other, layer: b }));
  }
  return precedes(
    first.object ? timeline.applied({ object: first.object, layer: a }) : timeline.reconciliationOf(a).stages[2],
    second.object ? timeline.applied({ object: second.object, layer: b }) : timeline.reconciliationOf(b).built,
  );
}
