import type { Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { Run, componentsOf, precedenceOf, type Event, type ResolvedNeed, type Wait } from './events';
import { isAwaited } from '../facts/needs';
import type { Layer, Provider } from '../facts/provider-index';
import type { Timeline } from './timeline';

/** A `dependsOn` entry that would make a need wait for a provider. */
export interface Candidate {
  readonly resolved: ResolvedNeed;
  readonly provider: Provider;
  /** The provider's event that has to come first: see `Timeline.mustPrecede`. */
  readonly goal: Event;
  /** The Kustomization or the HelmRelease that gets the `dependsOn`. */
  readonly dependent: Manifest;
  /** The layer to depend on. Without one, a HelmRelease depends on the HelmRelease that is the provider. */
  readonly dependency?: Layer;
  /** That layer does not wait for the provider yet, so it needs an entry in `healthChecks`. */
  readonly needsHealthCheck?: boolean;
}

interface Selection {
  readonly taken: readonly Candidate[];
  /** Those of them whose `dependsOn` the others do not imply. */
  readonly needed: readonly Candidate[];
  /** The needs that cannot be made to wait without a deadlock. */
  readonly refused: readonly ResolvedNeed[];
}

/** Picks a candidate for each need, such that no cycle arises. It adds their waits to the timeline. */
export function chooseDependsOn(
  timeline: Timeline,
  base: Run,
  resolvedNeeds: readonly ResolvedNeed[],
  candidatesOf: (resolved: ResolvedNeed) => Candidate[],
): Selection {
  if (resolvedNeeds.length === 0) return { taken: [], needed: [], refused: [] };
  const graph = new TrialGraph(timeline, base);
  const choices = resolvedNeeds
    .toSorted((a, b) => priority(b) - priority(a))
    .map((resolved) => ({ resolved, candidates: candidatesOf(resolved) }));

  // Nearly always the first candidates of all needs fit together, which one run shows.
  const firsts = choices.flatMap(({ candidates }) => candidates.slice(0, 1));
  for (const candidate of firsts) graph.take(candidate);
  const trial = graph.run();
  const components = componentsOf(trial);
  const cyclic = new Set(trial.isComplete ? [] : firsts.filter((first) => graph.liesOnCycle(first, components)));
  if (cyclic.size > 0) graph.reset(firsts.filter((candidate) => !cyclic.has(candidate)));

  const taken: Candidate[] = [];
  const refused: ResolvedNeed[] = [];
  const retried: typeof choices = [];
  for (const choice of choices) {
    const [first] = choice.candidates;
    if (first && (!cyclic.has(first) || graph.tryTake(first, components))) taken.push(first);
    else retried.push(choice);
  }
  for (const { resolved, candidates } of retried) {
    const candidate = candidates.slice(1).find((each) => graph.tryTake(each));
    if (candidate) taken.push(candidate);
    else refused.push(resolved);
  }
  const needed = graph.reduce(taken, trial.isComplete && retried.length === 0 ? trial : graph.run());
  return { taken, needed, refused };
}

/** Where two candidates exclude each other, the one that prevents the worse failure wins. */
function priority({ need }: ResolvedNeed): number {
  if (need.purpose === 'order') return 4;
  if (need.optional) return need.purpose === 'webhook' ? -1 : 0;
  return need.blocksApply ? 3 : isAwaited(need) ? 1 : 2;
}

type Components = ReadonlyMap<Event, number>;

/** A timeline with inferred waits that can be switched on and off. */
class TrialGraph {
  private readonly off: Set<Wait>;
  private readonly added = new Map<number, Wait>();

  constructor(
    private readonly timeline: Timeline,
    base: Run,
  ) {
    this.off = new Set(base.cuts);
    // Keeping only the earliest wait of each `any` event leaves a plain graph, in which every cycle is a deadlock.
    for (const event of timeline.graph.events) {
      if (event.mode !== 'any') continue;
      const waits = event.waits.toSorted((a, b) => base.timeOf(a.on) - base.timeOf(b.on));
      for (const wait of waits.slice(1)) this.off.add(wait);
    }
  }

  run(): Run {
    const run = new Run(this.timeline.graph, this.off);
    for (const event of this.timeline.graph.events) if (event.mode === 'never') run.force(event);
    return run;
  }

  take(candidate: Candidate): void {
    for (const wait of this.waitsOf(candidate)) this.off.delete(wait);
  }

  liesOnCycle(candidate: Candidate, components: Components): boolean {
    const waits = this.waitsOf(candidate);
    return waits.some(({ from, on }) => components.has(from) && components.get(from) === components.get(on));
  }

  reset(candidates: readonly Candidate[]): void {
    for (const wait of this.added.values()) this.off.add(wait);
    for (const candidate of candidates) this.take(candidate);
  }

  /** Takes a candidate unless that closes a cycle. Given `components`, the search stays within one of them. */
  tryTake(candidate: Candidate, components?: Components): boolean {
    const fresh = this.waitsOf(candidate).filter((wait) => this.off.delete(wait));
    if (!fresh.some(({ from, on }) => this.waitsFor(on, from, components))) return true;
    for (const wait of fresh) this.off.add(wait);
    return false;
  }

  /** Drops each `dependsOn` whose purpose the layer's other waits already serve. */
  reduce(candidates: readonly Candidate[], run: Run): Candidate[] {
    const served = groupBy(candidates, (candidate) => this.waitsOf(candidate)[0]);
    const goalsOf = ({ resolved }: Candidate): Event[] =>
      resolved.providers.map((provider) => this.timeline.mustPrecede(resolved.need, provider));
    // What happens last can imply the rest, so it is looked at first, after the waits that stay in any case.
    const rank = (wait: Wait): number => (served.has(wait) ? run.timeOf(wait.on) : run.order.length);
    for (const event of new Set([...served.keys()].map((wait) => wait.from)))
      event.waits.sort((a, b) => rank(b) - rank(a));

    const needed: Candidate[] = [];
    precedenceOf(run, new Set(candidates.flatMap(goalsOf)), (wait, past) => {
      const own = served.get(wait);
      if (!own) return true;
      const unserved = own.find((candidate) => !candidate.dependency || !goalsOf(candidate).some(past));
      if (unserved) needed.push(unserved);
      return unserved !== undefined;
    });
    return needed;
  }

  private waitsOf({ resolved, dependency, goal, needsHealthCheck }: Candidate): [Wait, ...Wait[]] {
    if (!dependency)
      return [this.waitBetween(this.timeline.installationFor(resolved.need)?.started ?? resolved.waiter, goal)];
    const { ready } = this.timeline.reconciliationOf(dependency);
    const dependsOn = this.waitBetween(this.timeline.reconciliationOf(resolved.layer).dependenciesReady, ready);
    return needsHealthCheck ? [dependsOn, this.waitBetween(ready, goal)] : [dependsOn];
  }

  private waitBetween(from: Event, on: Event): Wait {
    const { graph } = this.timeline;
    const key = from.index * graph.events.length + on.index;
    let wait = this.added.get(key);
    if (!wait) {
      this.added.set(key, (wait = graph.addWait(from, on)));
      this.off.add(wait);
    }
    return wait;
  }

  private waitsFor(start: Event, target: Event, components?: Components): boolean {
    const seen = new Set([start]);
    for (const event of seen) {
      if (event === target) return true;
      for (const wait of event.waits)
        if (!this.off.has(wait) && components?.get(wait.on) === components?.get(target)) seen.add(wait.on);
    }
    return false;
  }
}
