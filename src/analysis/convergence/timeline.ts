import { HELM_RELEASE } from '../../flux/kinds';
import { isInCustomStage } from '../../flux/flags';
import { releaseOf } from '../../flux/release';
import { stageOf } from '../../flux/stages';
import { formatId, isKind } from '../../core/identity';
import { listAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { Event, ResolvedNeed } from './events';
import type { Installation } from './installation';
import { Milestones } from './milestones';
import { isFluxKind, isHealthyOnceApplied, isStatic, isSuspended, passesEarly } from '../facts/kinds';
import { isAwaited, isOfChart, needsOf, needsOnlyNamespace, type Need, type Purpose } from '../facts/needs';
import { LOCAL_CLUSTER, targetClusterOf } from '../facts/provider-index';
import type { Layer, Placed, Provider, ProviderIndex } from '../facts/provider-index';
import { needsInside, webhookNeeds } from '../facts/release-needs';
import { unboundClaims } from '../facts/volume-claims';
import { isFromEarlierStep } from '../facts/operator-needs';

/** What a Kustomization or a HelmRelease needs in the cluster of its `spec.kubeConfig`, rather than beside itself. */
const ON_TARGET_CLUSTER = new Set<Purpose>(['namespace', 'serviceAccount', 'roleBinding', 'healthChecks']);
/** These wait for the object of the repository, even if one of its name is there from the start. */
const ORDERING = new Set<Purpose>(['order', 'healthChecks', 'dependsOn']);

/** All that has to happen on a fresh cluster, and what waits for what: each need, for the milestone of its provider. */
export class Timeline extends Milestones {
  readonly resolvedNeeds: ResolvedNeed[] = [];
  /** For each target without a provider, a `never` event and the needs that wait for it. */
  readonly missing = new Map<string, { readonly event: Event; readonly resolvedNeeds: ResolvedNeed[] }>();
  /** For a HelmRelease with `dependsOn`, when its `checkDependencies` passes. */
  private readonly releaseDependencies = new Map<Manifest, Event>();
  private readonly pasts = new Map<Event, Set<Event>>();
  private readonly alternatives = new Map<string, Event>();
  private readonly shared = new Map<string, ResolvedNeed>();

  constructor(index: ProviderIndex) {
    super(index);
    for (const layer of index.layers) this.addNeeds(layer);
    for (const release of index.installed.values())
      for (const need of needsInside(release, index)) this.addNeed(need, release.layer, release.layer);
    const admitting = webhookNeeds(index);
    for (const { object, layer } of admitting ? index.everything() : [])
      for (const need of admitting?.(object) ?? []) this.addNeed(need, layer, layer);
    for (const { need, layer, users } of unboundClaims(index)) {
      // A claim that nothing uses does no harm unless something waits for it.
      if (users.length > 0 || this.healthy({ object: need.object, layer }).waiters.length > 0)
        this.resolve(need, layer, layer, users, `${layer.targetCluster}users of ${need.object.key}`);
    }
  }

  /** What has to precede a need's first attempt. For a need that is awaited, the provider only has to exist. */
  mustPrecede(need: Need, provider: Provider): Event {
    // A webhook answers once the release's Pods run.
    if (provider.inner && need.purpose !== 'webhook') return this.mustPrecede(need, provider.inner);
    return isAwaited(need) || isStatic(provider.object) || isMetOnApply(need, provider)
      ? this.applied(provider)
      : this.healthy(provider);
  }

  /** When helm-controller can first take up a HelmRelease. */
  started(release: Placed): Event {
    const { object } = release;
    return this.installationOf(object)?.started ?? this.releaseDependencies.get(object) ?? this.applied(release);
  }

  /** Whether `then` cannot happen without `first`. */
  follows(then: Event, first: Event): boolean {
    let past = this.pasts.get(then);
    if (!past) {
      this.pasts.set(then, (past = new Set([then])));
      for (const event of past) if (event.mode === 'all') for (const { on } of event.waits) past.add(on);
    }
    return past.has(first);
  }

  private addNeeds(layer: Layer): void {
    const { index } = this;
    // Most objects need nothing but a namespace that is there anyway, so that is looked up once for each layer.
    const settled = new Set<string | undefined>([undefined]);
    for (const object of layer.objects) {
      const { namespace } = object.id;
      if (settled.has(namespace) && needsOnlyNamespace(object, index.cluster)) continue;
      const own = this.layerOf({ object, layer });
      if (own && own !== layer) this.await(layer, object, this.reconciliationOf(own).ready);
      if (!own && (isKind(object.id, HELM_RELEASE) || isSuspended(object))) this.healthy({ object, layer });
      for (const need of needsOf(object, index.cluster, index.catalog)) {
        if (need.blocksApply && need.purpose === 'namespace') {
          if (!settled.has(namespace) && !this.addNeed(need, layer, layer)) settled.add(namespace);
        } else if (need.blocksApply || !own) this.addNeed(need, layer, layer);
        // The entry layer is reconciled already. A second copy of a Kustomization adds nothing to the first.
        else if (own.parent === layer) this.addNeed(need, layer, own);
      }
    }
  }

  /** False if the need is met from the start or by the layer itself. `owner` applies the object, and `layer` waits. */
  private addNeed(need: Need, owner: Layer, layer: Layer): boolean {
    const { index } = this;
    const { purpose } = need;
    const isOnTarget = !need.blocksApply && ON_TARGET_CLUSTER.has(purpose);
    const cluster = isOnTarget ? targetClusterOf(need.object, owner.targetCluster) : owner.targetCluster;
    const isRemote = cluster !== LOCAL_CLUSTER;
    const key = index.keyOfNeed(need);
    const preexists = !isRemote && index.preexists(need, key);
    if (preexists && !ORDERING.has(purpose)) return false;
    const providers = index.providersOf(need, cluster, key);
    // Nothing is known of what a remote cluster has already.
    if (providers.length === 0 && (preexists || isRemote)) return false;
    if (need.inert && providers.length > 0) return false;
    if (providers.some((provider) => isFromEarlierStep(need, owner, provider))) return false;
    if (layer === owner && providers.some((provider) => isAppliedInTime(need, layer, provider, index))) return false;
    if (layer === owner && this.installationFor(need)?.meetsItself(need, providers)) return false;

    // A health check on an object that no manifest shows is most likely for what a chart of that layer installs.
    const releases =
      purpose === 'healthChecks' && providers.length === 0 ? releasesThatMayHold(need, layer, index) : [];
    if (releases.length > 0)
      this.resolve({ ...need, uncertain: true }, layer.parent ?? layer, layer, releases, formatId(need.target));
    else {
      // What a platform's kinds lack is judged apart from what Flux or a Pod lacks.
      const name = (purpose === 'platform' ? 'platform ' : '') + cluster + key;
      this.resolve(isRemote ? { ...need, uncertain: true } : need, owner, layer, providers, name);
    }
    // Any one binding lets a ServiceAccount start, but it may take all of them to apply everything.
    for (const provider of purpose === 'roleBinding' && providers.length > 1 ? providers : []) {
      if (provider.layer !== layer) this.resolve({ ...need, optional: true }, owner, layer, [provider], cluster + key);
    }
    return true;
  }

  /** The install that has to wait for a need. What a HelmRelease needs in order to be applied holds up its layer. */
  installationFor({ object, purpose, blocksApply, asked }: Need): Installation | undefined {
    return object.helm || asked || !(blocksApply || purpose === 'webhook') ? this.installationOf(object) : undefined;
  }

  /** Makes a need wait for its providers. `key` names the target, with its cluster. */
  private resolve(need: Need, owner: Layer, layer: Layer, providers: readonly Provider[], key: string): void {
    const [attempt, waiter] = this.eventsOf(need, owner, layer);
    const resolved: ResolvedNeed = { type: 'needs', need, others: [], layer, providers, attempt, waiter };
    if (need.blocksApply) {
      const first = this.shared.get(`${waiter.index} ${key}`);
      if (first) return void first.others.push(need);
      this.shared.set(`${waiter.index} ${key}`, resolved);
    }
    if (need.inert) return void this.providedEvent(resolved, key);
    this.resolvedNeeds.push(resolved);
    // An optional need blocks nothing, but its events must exist before any run starts.
    if (need.optional) for (const provider of providers) this.healthy(provider);
    else resolved.wait = this.graph.addWait(waiter, this.providedEvent(resolved, key), resolved);
  }

  private eventsOf(need: Need, owner: Layer, layer: Layer): [attempt: Event, waiter: Event] {
    const { dependenciesReady, built, stages, ready } = this.reconciliationOf(layer);
    const { object } = need;
    const installation = this.installationFor(need);
    if (installation) return installation.eventsOf(need);
    if (need.blocksApply || need.purpose === 'webhook') {
      const stage = stageOf(object.id);
      return [stages[stage - 1] ?? built, stages[stage]];
    }
    const step = need.purpose === 'dependsOn' ? dependenciesReady : need.purpose === 'healthChecks' ? ready : built;
    if (layer !== owner) return [dependenciesReady, step];
    const [applied, healthy] = [this.applied({ object, layer }), this.healthy({ object, layer })];
    // helm-controller checks dependsOn before it reads the chart and the values.
    // reconcileRelease in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/controller/helmrelease_controller.go
    if (!isFluxKind(object.id) || listAt(object.body, 'spec', 'dependsOn').length === 0) return [applied, healthy];
    let started = this.releaseDependencies.get(object);
    if (!started) {
      this.releaseDependencies.set(object, (started = this.graph.add()));
      this.graph.addWait(started, applied, { type: 'applies', layer, object });
      this.graph.addWait(healthy, started);
    }
    return need.purpose === 'dependsOn' ? [applied, started] : [started, healthy];
  }

  /** The event that meets a need: that of its provider, of any of several, or one that never happens. */
  private providedEvent(resolved: ResolvedNeed, key: string): Event {
    const { need, providers } = resolved;
    const eventOf = (provider: Provider): Event => {
      if (provider.inner) return eventOf(provider.inner);
      // A release creates its namespace, and starts its operator, before it is ready.
      const installation = provider.viaController && !provider.object.helm && this.installationOf(provider.object);
      if (installation && need.purpose !== 'healthChecks')
        return need.purpose === 'crd' ? installation.running : installation.built;
      return isMetOnApply(need, provider) ||
        (need.purpose === 'healthChecks' && passesEarly(resolved.layer.kustomization, provider.object))
        ? this.applied(provider)
        : this.healthy(provider);
    };
    if (providers.length === 1) return eventOf(providers[0] as Provider);
    if (providers.length === 0) {
      const missing = this.missing.get(key) ?? { event: this.graph.add('never'), resolvedNeeds: [] };
      missing.resolvedNeeds.push(resolved);
      this.missing.set(key, missing);
      return missing.event;
    }
    const choice = `${need.purpose === 'healthChecks' || need.existenceOnly ? resolved.waiter.index : ''} ${key}`;
    let event = this.alternatives.get(choice);
    if (!event) {
      this.alternatives.set(choice, (event = this.graph.add('any')));
      for (const provider of providers) this.graph.addWait(event, eventOf(provider));
    }
    return event;
  }
}

const isMetOnApply = (need: Need, provider: Provider): boolean =>
  need.existenceOnly === true && !provider.viaController;

function releasesThatMayHold({ target }: Need, layer: Layer, { installed }: ProviderIndex): Provider[] {
  return (isFluxKind(target) ? [] : layer.objects)
    .filter(({ key }) => installed.get(key)?.model.isUncertain !== false)
    .filter((object) => isKind(object.id, HELM_RELEASE) && releaseOf(object).targetNamespace === target.namespace)
    .map((object) => ({ object, layer, viaController: true }));
}

/** Whether the layer itself applies the target early enough, which is by far the most common case. */
function isAppliedInTime(need: Need, layer: Layer, provider: Provider, { cluster }: ProviderIndex): boolean {
  if (provider.layer !== layer || provider.viaController) return false;
  if (!isHealthyOnceApplied(provider.object.id) && !(need.purpose === 'platform' && need.existenceOnly)) return false;
  const rankOf = ({ id }: Manifest): number => (stageOf(id) === 2 && isInCustomStage(cluster, id) ? 1.5 : stageOf(id));
  return !need.blocksApply || isOfChart(need) || rankOf(provider.object) < rankOf(need.object);
}
