import { compareText } from '../../core/identity';
import { Run, breakCycles, precedenceOf, resolvedNeedOf, type Event, type ResolvedNeed, type Wait } from './events';
import type { Timeline } from './timeline';

/** A cycle of waits, from the `culprit`: the need that is easiest to fix. `cuts` were ignored to get past it. */
export interface WaitCycle {
  readonly culprit: ResolvedNeed;
  readonly cycle: readonly Wait[];
  readonly cuts: readonly Wait[];
}

/** Runs a timeline to its end, as if nothing were missing or suspended and each cycle were broken where it is met. */
export function runToEnd({ graph }: Timeline): { run: Run; cycles: WaitCycle[] } {
  const run = new Run(graph);
  const cycles: WaitCycle[] = [];
  if (!run.isComplete) for (const event of graph.events) if (event.mode === 'never') run.force(event);
  breakCycles(run, (cycle) => {
    // Reconciliation steps and nesting alone form no cycle, so a need is always part of it.
    const needs = cycle.flatMap((wait) => resolvedNeedOf(wait) ?? []);
    const culprit = needs.reduce((a, b) =>
      (easeOfFix(b) - easeOfFix(a) || compareText(a.need.object.key, b.need.object.key)) > 0 ? b : a,
    );
    const wait = culprit.wait as Wait;
    const at = cycle.indexOf(wait);
    // Layers that all depend on each other form countless cycles. Cutting all their dependsOn reports each layer once.
    const cuts =
      culprit.need.purpose === 'dependsOn'
        ? cycle.flatMap(({ from }) => from.waits.filter((wait) => resolvedNeedOf(wait)?.need.purpose === 'dependsOn'))
        : [wait];
    const fromCulprit = [...cycle.slice(at), ...cycle.slice(0, at)];
    cycles.push({ culprit, cycle: fromCulprit, cuts: cuts.filter((cut) => run.blocks(cut)) });
    run.cut(cuts);
  });
  return { run, cycles };
}

function easeOfFix({ need }: ResolvedNeed): number {
  if (need.purpose === 'consumer') return 4;
  if (need.blocksApply) return 3;
  return need.purpose === 'dependsOn' ? 0 : need.purpose === 'healthChecks' ? 1 : 2;
}

/** The needs that have a provider, but none that is sure to come before their first attempt, by the waits that `count`. */
export function findRaces(
  timeline: Timeline,
  run: Run,
  resolvedNeeds: readonly ResolvedNeed[],
  counts?: (wait: Wait) => boolean,
): ResolvedNeed[] {
  const marked = new Set<Event>();
  const unsure = resolvedNeeds.filter(({ need, providers, layer, attempt, wait }) => {
    if (providers.length === 0 || (wait && run.cuts.has(wait))) return false;
    // The stages of its parent come before a layer, which spares most needs the search.
    const created = layer.parent && timeline.reconciliationOf(layer.parent).stages;
    const events = providers.map((provider) => timeline.mustPrecede(need, provider));
    if (events.some((event) => event === attempt || created?.includes(event))) return false;
    for (const event of events) marked.add(event);
    return true;
  });
  const precedes = precedenceOf(run, marked, counts);
  return unsure.filter(
    ({ need, providers, attempt }) => !providers.some((each) => precedes(timeline.mustPrecede(need, each), attempt)),
  );
}
