import { HELM_RELEASE, INPUT_PROVIDER, KUSTOMIZATION, RESOURCE_SET } from '../../flux/kinds';
import { releaseOf } from '../../flux/release';
import type { Severity } from '../../core/finding';
import { NAMESPACE, SECRET, formatId, isKind } from '../../core/identity';
import type { Manifest } from '../../core/manifest';
import { once } from '../../core/stored-kind';
import { absenceJudge, type Absence } from './absent-targets';
import type { WaitCycle } from './cycles';
import { precedenceOf, type Event, type ResolvedNeed, type Run, type Wait } from './events';
import { mayCreate, modelAround } from '../facts/chart-contents';
import { comesWithClusters } from '../facts/classes';
import { healthExpressionOf, isBuiltIn, isFluxKind, isPlatformGroup } from '../facts/kinds';
import { isOfChart, type Need } from '../facts/needs';
import { LOCAL_CLUSTER, type ProviderIndex } from '../facts/provider-index';
import type { Timeline } from './timeline';
import { twinFinder } from './twins';
import { unknownProvidersOf, type UnknownProvider } from './unknown-providers';

export const UNKNOWN_VALUES = 'some values of the release are not known here';

/** What was not read of a layer commonly holds the namespace into which the rest goes, and what its health checks name. */
const USUALLY_BRING: Partial<Record<Need['purpose'], readonly string[]>> = {
  namespace: ['remote-base'],
  healthChecks: ['remote-base', 'other-source'],
};

interface RootCause {
  /** `none`: it is usual, and is not reported. */
  readonly severity: Severity | 'none';
  /** Why the cluster may converge all the same. */
  readonly uncertainty?: string;
  /** What installed Flux ran before it, and may have seen to this. */
  readonly isLeftToInstaller?: boolean;
  /** The object to fix. */
  readonly object: Manifest;
  /** The first event that cannot happen. */
  readonly event: Event;
}

/** Nothing provides something. The need that matters most comes first. */
interface Missing extends RootCause, Pick<Absence, 'meant'> {
  readonly type: 'missing';
  readonly needs: readonly Need[];
}

export interface Deadlock extends RootCause, WaitCycle {
  readonly type: 'deadlock';
}

/** Flux never reconciles an object. `waiter` is a need that goes unmet for that. */
export interface Suspension extends RootCause {
  readonly type: 'suspended';
  readonly waiter?: Need;
  readonly layer: string;
}

/** Why something never becomes ready. */
export type Cause = Missing | Deadlock | Suspension;

/** Gives each missing object and each cycle its severity. `run` is one that was forced past all of them. */
export function failureCauses(timeline: Timeline, run: Run, cycles: readonly WaitCycle[]): Cause[] {
  if (timeline.missing.size === 0 && cycles.length === 0) return [];
  const { cluster, catalog, installed } = timeline.index;
  const generating = namespacesWithGeneratedObjects(timeline.index);
  const unknowns = unknownProvidersOf(timeline);
  const judgeAbsence = once(() => absenceJudge(timeline.index));
  const unusedTwin = once(() => twinFinder(cluster));
  const marked = [...timeline.missing.values(), ...unknowns].map(({ event }) => event);
  const onCycles = cycles.flatMap(({ cycle }) => cycle.map(({ from }) => from));
  const precedes = precedenceOf(run, new Set(unknowns.length === 0 ? [] : [...marked, ...onCycles]));

  /** What is taken to be missing for certain, and those who wait for it. It shrinks as doubts are found. */
  const waiters = new Map([...timeline.missing.values()].map(({ event, resolvedNeeds }) => [event, resolvedNeeds]));
  const certain = new Set(waiters.keys());
  /** A fault that holds up the need as well does not count: mending it frees both. */
  const isBlocked = ({ event }: UnknownProvider, blocked: Event): boolean =>
    [...certain].some(
      (fault) =>
        precedes(fault, event) &&
        !(waiters.get(blocked) ?? [{ waiter: blocked }]).every(({ waiter }) => precedes(fault, waiter)),
    );

  /** Whether an unknown provider could meet a need without itself waiting for that, or for something else in vain. */
  const mayProvide = (unknown: UnknownProvider, need: Need, blocked: Event): boolean =>
    unknown.couldMeet(need) &&
    (unknown.event === blocked || (!precedes(blocked, unknown.event) && !isBlocked(unknown, blocked)));
  const isLeftToInstaller = (need: Need): boolean => unknowns.some((each) => each.outside && each.couldMeet(need));

  const isInUnreadPart = ({ need, layer }: ResolvedNeed): boolean =>
    !need.object.declared &&
    cluster.unseen.some((part) => part.layer === layer.name && USUALLY_BRING[need.purpose]?.includes(part.cause));

  /** Hand-written YAML does not say where CRDs come from. Waiting for something that may bring them is all it can do. */
  const awaitsPossibleCrd = ({ need, attempt }: ResolvedNeed): boolean =>
    (!need.object.declared || isOfChart(need)) &&
    need.purpose === 'crd' &&
    unknowns.some((unknown) => !unknown.outside && unknown.couldMeet(need) && precedes(unknown.event, attempt));

  /** Of all that could install a CRD, what is named like its group, or else is no ordinary chart. */
  function likelyCrdProvider(need: Need, event: Event): string | undefined {
    const possible = unknowns.filter((unknown) => !unknown.outside && mayProvide(unknown, need, event));
    const words = need.target.group.split('.').filter((word) => word.length > 3);
    const namedAlike = possible.find(({ name }) => words.some((word) => name?.includes(word)));
    return (namedAlike ?? possible.find((unknown) => !unknown.unlikely))?.description;
  }

  const doubtOnChart = ({ object }: Need): string | undefined =>
    modelAround(object, cluster)?.isUncertain ? UNKNOWN_VALUES : undefined;

  /** An operator or a hook of a rendered chart may make it beside itself. */
  const isMadeAtRunTime = ({ target }: Need): boolean =>
    [...installed.values()].some(
      ({ object, model }) =>
        [undefined, releaseOf(object).targetNamespace].includes(target.namespace) && mayCreate(model, target, catalog),
    );

  function severityOfMissing(need: Need, event: Event): Pick<Missing, 'severity' | 'uncertainty' | 'meant'> {
    const { purpose, target } = need;
    if (purpose === 'platform') {
      const unread = unknowns.find((unknown) => !unknown.isChart && mayProvide(unknown, need, event))?.description;
      // A chart's route is nearly always meant for a Service of that chart, whatever else may make one.
      const meant = need.object.helm && unusedTwin()(need);
      return meant ? { severity: 'warning', uncertainty: unread, meant } : judgeAbsence()(need, unread);
    }
    // A ServiceAccount that does not exist is reported as that, and not for its bindings too.
    if (purpose === 'roleBinding' && timeline.missing.has(formatId(target))) return { severity: 'none' };
    // A repository cannot hold the key that decrypts it, and often does not hold what its Pods mount.
    if (!need.object.declared && (purpose === 'decryption' || purpose === 'workload')) {
      const meant = unusedTwin()(need);
      const isElsewhere = (): boolean => !need.object.helm && unknowns.some((each) => mayProvide(each, need, event));
      return meant && !isElsewhere() ? { severity: 'warning', meant } : { severity: 'none' };
    }

    const uncertainty = doubtOnChart(need) ?? unknowns.find((unknown) => mayProvide(unknown, need, event))?.description;
    if (!need.object.declared && purpose === 'crd' && isPlatformGroup(target)) return { severity: 'none' };
    // A Pod may also be started by hand or by a pipeline.
    if (purpose === 'consumer')
      return { severity: generating.has(target.namespace) || uncertainty !== undefined ? 'none' : 'warning' };
    if (isOftenGenerated(need)) {
      const plausible = generating.has(target.namespace) || (target.namespace === undefined && generating.size > 0);
      if (plausible || isMadeAtRunTime(need) || uncertainty !== undefined) return { severity: 'none' };
      return {
        severity: need.object.declared && purpose === 'healthChecks' && generating.size === 0 ? 'error' : 'warning',
      };
    }
    if (!need.object.declared && unknowns.some((each) => each.isMaker && mayProvide(each, need, event)))
      return { severity: 'none' };
    // Secrets, ConfigMaps and ServiceAccounts are often made by hand, and a cloud brings CRDs of its own.
    if (!need.object.declared && !isFluxObject(need) && !isKind(target, NAMESPACE))
      return { severity: 'warning', uncertainty: purpose === 'crd' ? likelyCrdProvider(need, event) : undefined };
    return { severity: uncertainty === undefined ? 'error' : 'warning', uncertainty };
  }

  /** Why a need on a cycle may not block after all. */
  function uncertaintyOf({ need, waiter, attempt, layer }: ResolvedNeed, before: Wait): string | undefined {
    if (need.purpose === 'consumer') return need.uncertain ? 'its storage class may bind at once' : undefined;
    if (need.purpose === 'platform' && comesWithClusters(need.target))
      return `a cluster may start with ${formatId(need.target)}`;
    const isHeld =
      need.purpose === 'platform' && layer.targetCluster === LOCAL_CLUSTER && isSureToWait(before, need.object);
    if (doubtOnChart(need)) return UNKNOWN_VALUES;
    if (need.purpose === 'workload' && isMadeAtRunTime(need)) return `a chart's Pods may make ${formatId(need.target)}`;
    if (need.uncertain && !isHeld) return `Flux may not wait for what ${need.object.key} needs`;
    if (need.purpose === 'dependsOn' || need.purpose === 'healthChecks') return undefined;
    if (!need.object.declared && isKind(need.target, SECRET))
      return `Secret ${need.target.name} may first be made by hand`;
    const isLikely = ({ unlikely, event }: UnknownProvider): boolean => !unlikely || precedes(event, attempt);
    return unknowns.find((unknown) => mayProvide(unknown, need, waiter) && isLikely(unknown))?.description;
  }

  const judgeMissing = ([event, resolvedNeeds]: [Event, readonly ResolvedNeed[]]): Missing => {
    const unmet = resolvedNeeds.filter((resolved) => !awaitsPossibleCrd(resolved) && !isInUnreadPart(resolved));
    const all = (unmet.length > 0 ? unmet : resolvedNeeds).flatMap(({ need, others }) => [need, ...others]);
    const matters = (need: Need): number => (need.inert || isOftenGenerated(need) ? 0 : 1);
    const needs = all.sort((a, b) => matters(b) - matters(a));
    const need = needs[0] as Need;
    const severity = unmet.length > 0 ? severityOfMissing(need, event) : ({ severity: 'none' } as const);
    if (severity.severity !== 'error') certain.delete(event);
    return {
      type: 'missing',
      needs,
      object: need.object,
      event,
      isLeftToInstaller: isLeftToInstaller(need),
      ...severity,
    };
  };
  let missing: Missing[] = [];
  for (let size = -1; size !== certain.size; missing = [...waiters].map(judgeMissing)) size = certain.size;
  const deadlocks = cycles.map((found): Deadlock => {
    const uncertainty = found.cycle
      .map((wait, i) =>
        wait.why?.type === 'needs' ? uncertaintyOf(wait.why, found.cycle.at(i - 1) as Wait) : undefined,
      )
      .find((each) => each !== undefined);
    const { need, waiter } = found.culprit;
    const severity = uncertainty === undefined ? 'error' : 'warning';
    const doubts = { uncertainty, isLeftToInstaller: isLeftToInstaller(need) };
    return { type: 'deadlock', ...found, object: need.object, event: waiter, severity, ...doubts };
  });
  return [...missing, ...deadlocks];
}

/** Whether a wait for a custom resource holds though that has no status yet: it is an operator's, or asks for Ready. */
function isSureToWait({ why }: Wait, object: Manifest): boolean {
  if (why?.type === 'needs' && why.need.purpose !== 'healthChecks') return why.need.purpose === 'platform';
  return !object.helm && /Ready|Available/.test((why && healthExpressionOf(why.layer.kustomization, object.id)) ?? '');
}

function isFluxObject({ purpose, target }: Need): boolean {
  return purpose !== 'crd' && (isFluxKind(target) || isKind(target, RESOURCE_SET) || isKind(target, INPUT_PROVIDER));
}

/** A need for something that charts and operators commonly make, without any manifest showing it. */
function isOftenGenerated(need: Need): boolean {
  return need.purpose === 'workload' || (['healthChecks', 'dependsOn'].includes(need.purpose) && !isFluxObject(need));
}

/** The namespaces in which a chart that was not rendered, an operator or a Kustomization that was not followed may create objects. */
function namespacesWithGeneratedObjects({ cluster, installed }: ProviderIndex): Set<string | undefined> {
  const followed = new Set(cluster.layers.map((layer) => layer.kustomization.key));
  const namespaces = new Set<string | undefined>();
  for (const object of cluster.objects) {
    const { id, key } = object;
    if (installed.has(key)) continue;
    if (isKind(id, HELM_RELEASE)) namespaces.add(releaseOf(object).targetNamespace);
    else if (isFluxKind(id) ? isKind(id, KUSTOMIZATION) && !followed.has(key) : !isBuiltIn(id))
      namespaces.add(id.namespace);
  }
  return namespaces;
}
