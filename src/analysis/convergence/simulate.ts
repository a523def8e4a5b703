import type { ClusterModel } from '../../core/fleet';
import { groupBy } from '../../core/object-set';
import type { Catalog } from '../../kubernetes/catalog';
import { failureCauses, type Cause } from './causes';
import { findRaces, runToEnd } from './cycles';
import { Run, type Event, type ResolvedNeed, type Wait } from './events';
import { outerOf } from '../facts/chart-contents';
import { isAwaited } from '../facts/needs';
import { ProviderIndex } from '../facts/provider-index';
import { lacksHealthExpression } from '../facts/provisions';
import { suspensionCauses } from './suspensions';
import { Timeline } from './timeline';

/** What becomes of a fresh cluster. */
export interface Simulation {
  /** The layers that become ready, in an order in which they can. */
  readonly ready: readonly string[];
  /** The layers that never do, each with a root cause. A cause that is only a warning blocks nothing. */
  readonly blocked: ReadonlyMap<string, Cause>;
  readonly blockedBy: ReadonlyMap<Cause, readonly (readonly [layer: string, Cause])[]>;
  /** Every root cause, once. */
  readonly causes: readonly Cause[];
  /** The needs that are met in the end, but not surely at the first try. */
  readonly races: readonly ResolvedNeed[];
  readonly timeline: Timeline;
}

/** A cluster that inference left as it was keeps its timeline, which spares building a second one. */
export interface InferredCluster extends ClusterModel {
  readonly timeline?: Timeline;
}

/** Plays through what Flux does on a fresh cluster. */
export function simulate(cluster: InferredCluster, catalog: Catalog): Simulation {
  const built = cluster.timeline;
  const own = new Set(built?.index.cluster.objects);
  const { all } = cluster.objects;
  const isCurrent = built?.index.catalog === catalog && own.size === all.length && all.every((each) => own.has(each));
  const timeline = isCurrent ? built : new Timeline(new ProviderIndex(cluster, catalog));
  const { run: complete, cycles } = runToEnd(timeline);
  const causes = [...failureCauses(timeline, complete, cycles), ...suspensionCauses(timeline, complete)];
  const blocking = causes.filter((cause) => cause.severity === 'error' || cause.type === 'suspended');
  const run = blocking.length === 0 ? complete : runPastWarnings(timeline, causes);

  const causeOf = causeOfEachEvent(run, blocking);
  const blocked = new Map<string, Cause>();
  const ready: [time: number, layer: string][] = [];
  for (const layer of timeline.index.layers) {
    const event = timeline.reconciliationOf(layer).ready;
    const cause = causeOf.get(event);
    if (cause) blocked.set(layer.name, cause);
    else ready.push([run.timeOf(event), layer.name]);
  }

  // If an uncertain deadlock is none, its CRD or namespace exists by other means, and so in time for everyone.
  const uncertain = causes.flatMap((cause) => (cause.type === 'deadlock' && cause.uncertainty ? cause.culprit : []));
  const early = new Set(uncertain.flatMap(({ providers }) => providers.map(({ object }) => object)));
  const unawaited = timeline.resolvedNeeds
    .filter(({ need, waiter }) => !isAwaited(need) && run.happened(waiter))
    .filter(({ need, providers }) => !(need.blocksApply && providers.some(({ object }) => early.has(object))));
  return {
    ready: ready.sort(([a], [b]) => a - b).map(([, layer]) => layer),
    blocked,
    blockedBy: groupBy(blocked, ([, cause]) => cause),
    causes,
    races: findRaces(timeline, complete, unawaited, (wait) => holds(wait, cluster)),
    timeline,
  };
}

/** Whether a wait is sure to hold. A health check may pass an ExternalSecret or the like that has made nothing yet. */
function holds({ why }: Wait, cluster: ClusterModel): boolean {
  if (why?.type === 'awaits' && why.object.helm)
    return !lacksHealthExpression(outerOf(why.object, cluster), why.object);
  if (why?.type === 'awaits') return !lacksHealthExpression(why.layer.kustomization, why.object);
  if (why?.type !== 'needs' || why.need.purpose !== 'healthChecks') return true;
  return why.providers.every(
    (each) => each.viaController || !lacksHealthExpression(why.layer.kustomization, each.object),
  );
}

/** A run in which only errors and suspensions block. */
function runPastWarnings({ graph }: Timeline, causes: readonly Cause[]): Run {
  const warnings = causes.filter((cause) => cause.severity !== 'error');
  const cuts = warnings.flatMap((cause) => (cause.type === 'deadlock' ? cause.cuts : []));
  const run = new Run(graph, cuts);
  for (const cause of warnings) if (cause.type === 'missing') run.force(cause.event);
  return run;
}

/** For each event that never happens, the first cause that leads to it. */
function causeOfEachEvent(run: Run, causes: readonly Cause[]): Map<Event, Cause> {
  const causeOf = new Map<Event, Cause>();
  for (const cause of causes) {
    const pending = cause.type === 'deadlock' ? cause.cuts.map(({ from }) => from) : [cause.event];
    for (let event = pending.pop(); event; event = pending.pop()) {
      if (run.happened(event) || causeOf.has(event)) continue;
      causeOf.set(event, cause);
      for (const wait of event.waiters) if (!run.cuts.has(wait)) pending.push(wait.from);
    }
  }
  return causeOf;
}
