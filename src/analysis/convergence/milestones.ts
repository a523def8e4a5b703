import { KUSTOMIZATION, isResourceSet } from '../../flux/kinds';
import { isSkipped, stageOf } from '../../flux/stages';
import { isKind } from '../../core/identity';
import type { Manifest } from '../../core/manifest';
import { EventGraph, type Event } from './events';
import { Installation } from './installation';
import { isHealthyOnceApplied, isSuspended, passesEarly, waitsForAll } from '../facts/kinds';
import { LOCAL_CLUSTER } from '../facts/provider-index';
import type { Installed, Layer, Placed, ProviderIndex } from '../facts/provider-index';

/**
 * The steps of a Kustomization's first reconciliation.
 * Reconcile, reconcile in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
 */
interface Reconciliation {
  /** Its parent has applied it, and `checkDependencies` passes. */
  readonly dependenciesReady: Event;
  /** `getSource` and `build` are done: it has its artifact, decryption keys, variables and client. */
  readonly built: Event;
  /** When each stage of `apply` is done (see `stageOf`). Flux skips an empty stage: its event is the one before. */
  readonly stages: readonly [Event, Event, Event];
  /** `checkHealth` passes. */
  readonly ready: Event;
}

/** The events of each layer, release and object on a fresh cluster, in the order that Flux gives them by itself. */
export class Milestones {
  readonly graph = new EventGraph();
  /** For each object that Flux never reconciles, a `never` event that stands for `flux resume`. */
  readonly suspended = new Map<Manifest, { readonly event: Event; readonly layer: Layer }>();
  private readonly reconciliations = new Map<Layer, Reconciliation>();
  private readonly byKustomization = new Map<string, Layer>();
  private readonly health = new Map<Manifest, Event>();
  private readonly installations = new Map<Installed | undefined, Installation>();

  constructor(readonly index: ProviderIndex) {
    for (const layer of index.layers) this.addReconciliation(layer);
    for (const release of index.installed.values()) this.addInstallation(release);
  }

  reconciliationOf(layer: Layer): Reconciliation {
    return this.reconciliations.get(layer) as Reconciliation;
  }

  /** The layer that an object defines, if it is a Kustomization that was followed. */
  layerOf({ object, layer }: Placed): Layer | undefined {
    const mayBeOne = isKind(object.id, KUSTOMIZATION) || isResourceSet(object);
    return mayBeOne ? this.byKustomization.get(layer.targetCluster + object.key) : undefined;
  }

  /** The install of the rendered release that an object is, or is a part of. */
  installationOf(object: Manifest): Installation | undefined {
    return this.installations.get(this.index.releaseAround(object));
  }

  applied({ object, layer }: Placed): Event {
    if (object.helm) return this.installationOf(object)!.applied(object);
    return this.reconciliationOf(layer).stages[stageOf(object.id)];
  }

  /** When a release is installed, a source has its artifact, or a layer is ready. */
  healthy(place: Placed): Event {
    const { object, layer } = place;
    if (object.helm) return this.installationOf(object)!.healthy(object);
    if (isHealthyOnceApplied(object.id)) return this.applied(place);
    const own = this.layerOf(place);
    if (own) return this.reconciliationOf(own).ready;
    let event = this.health.get(object);
    if (!event) {
      this.health.set(object, (event = this.graph.add()));
      this.graph.addWait(event, this.applied(place), { type: 'applies', layer, object });
      if (isSuspended(object)) this.suspend(event, object, layer);
      if (!passesEarly(layer.kustomization, object)) this.await(layer, object, event);
    }
    return event;
  }

  private addReconciliation(layer: Layer): void {
    const { graph } = this;
    const after = (previous: Event): Event => graph.addWait(graph.add(), previous).from;
    const dependenciesReady = graph.add();
    const built = after(dependenciesReady);
    const has = (stage: number): boolean => layer.objects.some((object) => stageOf(object.id) === stage);
    const definitions = has(0) ? after(built) : built;
    const classes = has(1) ? after(definitions) : definitions;
    const rest = has(2) ? after(classes) : classes;
    this.reconciliations.set(layer, {
      dependenciesReady,
      built,
      stages: [definitions, classes, rest],
      ready: after(rest),
    });

    const { kustomization } = layer;
    this.byKustomization.set((layer.parent?.targetCluster ?? LOCAL_CLUSTER) + kustomization.key, layer);
    if (!layer.parent) return;
    graph.addWait(dependenciesReady, this.reconciliationOf(layer.parent).stages[2], { type: 'creates', layer });
    if (isSuspended(kustomization) || isSkipped(kustomization)) this.suspend(dependenciesReady, kustomization, layer);
  }

  private addInstallation(release: Installed): void {
    const { graph } = this;
    const { object, layer } = release;
    const installation = new Installation(graph, release, this.applied(release));
    this.installations.set(release, installation);
    if (isSuspended(object)) this.suspend(installation.started, object, layer);
    this.health.set(object, installation.done);
    this.await(layer, object, installation.done);
  }

  private suspend(from: Event, object: Manifest, layer: Layer): void {
    this.suspended.set(object, { event: this.graph.addWait(from, this.graph.add('never')).on, layer });
  }

  protected await(layer: Layer, object: Manifest, event: Event): void {
    if (!waitsForAll(layer.kustomization)) return;
    this.graph.addWait(this.reconciliationOf(layer).ready, event, { type: 'awaits', layer, object });
  }
}
