import { HELM_RELEASE, KUSTOMIZATION } from '../../flux/kinds';
import type { ClusterModel } from '../../core/fleet';
import { API_SERVICE, isKind, type ObjectId } from '../../core/identity';
import { isEncrypted, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import type { Catalog } from '../../kubernetes/catalog';
import { replacing, withDependencies, withHealthChecks, withHealthExpressions, withInstallRetries } from './amend';
import { chooseDependsOn, type Candidate } from './choose-depends-on';
import { findRaces, runToEnd } from './cycles';
import { edgesOf } from './edges';
import { resolvedNeedOf, type ResolvedNeed } from './events';
import { outerOf } from '../facts/chart-contents';
import { waitsForAll } from '../facts/kinds';
import { neverWaits } from '../facts/layer-waits';
import { isAwaited, isOfChart, stallsIfLate } from '../facts/needs';
import { ProviderIndex, areNested, type Layer, type Provider } from '../facts/provider-index';
import type { InferredCluster } from './simulate';
import { Timeline } from './timeline';

/**
 * Adds the `dependsOn` and the health checks that make each layer find what it needs at its first try. The layers that
 * `keep` names stay exactly as they are.
 */
export function inferDependencies(
  given: ClusterModel,
  catalog: Catalog,
  { keep }: { readonly keep?: ReadonlySet<string> } = {},
): InferredCluster {
  const isKept = (layer: string | undefined): boolean => layer !== undefined && keep?.has(layer) === true;
  const children = given.layers.filter(({ parent }) => parent !== undefined && !isKept(parent));
  const changeable = new Set(children.map(({ name }) => name));
  const canChange = (name: string): boolean => changeable.has(name) && !isKept(name);

  const cluster = withDeclaredDependencies(given, canChange, isKept);
  const timeline = new Timeline(new ProviderIndex(cluster, catalog));
  const { run, cycles } = runToEnd(timeline);
  // A dependsOn along a deadlock fixes nothing, and would hide the real reason from the report.
  const deadlocked = new Set(cycles.flatMap(({ cycle }) => cycle.map(resolvedNeedOf)));
  const implicit = timeline.resolvedNeeds.filter(
    (resolved) => !resolved.need.unordered && !isExplicit(resolved) && !deadlocked.has(resolved),
  );
  const races = findRaces(timeline, run, implicit);
  const candidatesOf = (resolved: ResolvedNeed): Candidate[] =>
    candidatesFor(timeline, resolved, canChange, isKept).sort((a, b) => run.timeOf(a.goal) - run.timeOf(b.goal));
  const { taken, needed, refused } = chooseDependsOn(timeline, run, races, candidatesOf);

  // A declared order stands even where it closes a cycle, so that the cycle gets reported.
  const declared = refused
    .filter(({ need }) => need.purpose === 'order')
    .flatMap((resolved) => candidatesOf(resolved).slice(0, 1))
    .filter(({ resolved, dependency }) => !dependency || !areNested(dependency, resolved.layer));

  const replacements = new Map<Manifest, Manifest>();
  const change = (object: Manifest, how: (current: Manifest) => Manifest): void =>
    void replacements.set(object, how(replacements.get(object) ?? object));
  for (const [object, candidates] of groupBy([...needed, ...declared], (candidate) => candidate.dependent)) {
    const targets = candidates.map(({ dependency, provider }) => (dependency?.kustomization ?? provider.object).id);
    change(object, (current) => withDependencies(current, targets));
  }
  const amendLayers = (providers: Provider[], how: (current: Manifest, objects: Manifest[]) => Manifest): void => {
    for (const [layer, own] of groupBy(providers, (provider) => provider.layer)) {
      const objects = own.map(({ object }) => object);
      change(layer.kustomization, (current) => how(current, objects));
    }
  };
  const checked = [...taken, ...declared].flatMap((each) => (each.needsHealthCheck ? each.provider : []));
  amendLayers(checked, withHealthChecks);
  const unmet = new Set(refused);
  const reliedOn = implicit
    .filter((resolved) => !isAwaited(resolved.need) && !unmet.has(resolved))
    // Only a user of its API has to wait for an APIService, whose own Pods may well be declared to come after it.
    .filter(({ need }) => need.purpose === 'crd' || !isKind(need.target, API_SERVICE))
    .flatMap(({ layer, providers }) => providers.filter((each) => each.layer !== layer && canChange(each.layer.name)));
  amendLayers(reliedOn, withHealthExpressions);
  // Where no wait can put a namespace before its release, the release has to keep trying.
  for (const { need, layer } of refused) {
    const release = stallsIfLate(need, cluster) && outerOf(need.object, cluster);
    if (release && !isKept(layer.name) && !isEncrypted(release.body)) change(release, withInstallRetries);
  }

  const resolvedNeeds = groupBy(timeline.resolvedNeeds, (resolved) => resolved.layer.name);
  const result = replacing(cluster, replacements, (layer) => {
    if (!canChange(layer.name)) return undefined;
    const kustomization = replacements.get(layer.kustomization) ?? layer.kustomization;
    return edgesOf(timeline, kustomization, resolvedNeeds.get(layer.name) ?? []);
  });
  return races.length + cycles.length + replacements.size === 0 ? { ...result, timeline } : result;
}

/** A layer's own `dependsOn` and `healthChecks` already are waits, and a claim should not wait for its Pod. */
function isExplicit({ need: { purpose, object }, layer }: ResolvedNeed): boolean {
  if (purpose === 'dependsOn') return object.key === layer.kustomization.key;
  return purpose === 'healthChecks' || purpose === 'consumer';
}

/** Turns `after` into `dependsOn` where Flux has one: between Kustomizations, and between the releases of a layer. */
function withDeclaredDependencies(
  cluster: ClusterModel,
  canChange: (layer: string) => boolean,
  isKept: (layer: string) => boolean,
): ClusterModel {
  const replacements = new Map<Manifest, Manifest>();
  const declare = (object: Manifest, accepts: (id: ObjectId) => boolean): void => {
    const next = withDependencies(object, object.after?.filter(accepts) ?? []);
    if (next !== object) replacements.set(object, next);
  };
  const followed = new Set(cluster.layers.map((layer) => layer.kustomization.key));
  const isKustomization = (id: ObjectId): boolean => isKind(id, KUSTOMIZATION);
  for (const layer of cluster.layers) {
    if (canChange(layer.name)) declare(layer.kustomization, isKustomization);
    for (const object of isKept(layer.name) ? [] : layer.objects) {
      if (!object.after) continue;
      if (isKustomization(object.id) && !followed.has(object.key)) declare(object, isKustomization);
      if (isKind(object.id, HELM_RELEASE))
        declare(object, (id) => isKind(id, HELM_RELEASE) && cluster.objects.get(id)?.layer === object.layer);
    }
  }
  return replacements.size === 0 ? cluster : replacing(cluster, replacements);
}

/** Each `dependsOn` that would make a need wait for one of its providers. */
function candidatesFor(
  timeline: Timeline,
  resolved: ResolvedNeed,
  canChange: (layer: string) => boolean,
  isKept: (layer: string) => boolean,
): Candidate[] {
  const { need, layer } = resolved;
  const candidates: Candidate[] = [];
  const installing = timeline.installationFor(need)?.installed.object;
  // What a layer makes for itself needs no other layer.
  const own = resolved.providers.filter(
    (provider) =>
      provider.layer === layer && (installing || !need.blocksApply) && need.object.key !== layer.kustomization.key,
  );
  for (const provider of own.length > 0 ? own : resolved.providers) {
    // Flux can wait for a release only as a whole.
    const goal = provider.inner ? timeline.healthy(provider) : timeline.mustPrecede(need, provider);
    const awaited = isAwaited(need) ? undefined : timeline.layerOf(provider);
    const dependency: Layer = awaited ?? provider.layer;
    if (need.purpose !== 'order' && neverWaits(layer, dependency)) continue;
    const needsHealthCheck = !awaited && goal !== timeline.applied(provider) && !waitsForAll(dependency.kustomization);
    if (dependency !== layer && canChange(layer.name) && (!needsHealthCheck || canChange(dependency.name)))
      candidates.push({ resolved, provider, goal, dependent: layer.kustomization, dependency, needsHealthCheck });

    // Helm waits for a chart's objects only until its timeout.
    const isRelease = isKind(need.object.id, HELM_RELEASE) && !need.blocksApply && need.purpose !== 'webhook';
    const dependent = isOfChart(need) ? installing : isRelease && !isAwaited(need) && need.object;
    if (dependent && dependent !== provider.object && isKind(provider.object.id, HELM_RELEASE) && !isKept(layer.name))
      candidates.push({ resolved, provider, goal, dependent });
  }
  return candidates;
}
