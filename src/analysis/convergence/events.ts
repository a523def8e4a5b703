import type { Manifest } from '../../core/manifest';
import type { Need } from '../facts/needs';
import type { Layer, Provider } from '../facts/provider-index';

/** Something that happens once on a fresh cluster, as soon as all that it waits for has happened. */
export interface Event {
  readonly index: number;
  /** `any`: one of its waits is enough. `never`: it does not happen by itself. */
  readonly mode: 'all' | 'any' | 'never';
  waits: Wait[];
  waiters: Wait[];
}

/** `from` cannot happen before `on`. */
export interface Wait {
  readonly from: Event;
  readonly on: Event;
  readonly why?: WaitReason;
}

/** `creates`: its parent creates the layer. `applies`, `awaits`: the layer, or Helm, applies the object or checks its health. */
type WaitReason =
  | ResolvedNeed
  | { readonly type: 'creates'; readonly layer: Layer }
  | { readonly type: 'applies' | 'awaits'; readonly layer: Layer; readonly object: Manifest };

/** A need with its providers, and its place among the events. */
export interface ResolvedNeed {
  readonly type: 'needs';
  readonly need: Need;
  /** The needs of other objects of the same apply stage for the same thing. */
  readonly others: Need[];
  /** The layer that has to wait: the one that applies the object or, for a Kustomization's references, its own. */
  readonly layer: Layer;
  readonly providers: readonly Provider[];
  /** After this event the target is first looked for. */
  readonly attempt: Event;
  /** The event that cannot happen without the target. */
  readonly waiter: Event;
  wait?: Wait;
}

export function resolvedNeedOf({ why }: Wait): ResolvedNeed | undefined {
  return why?.type === 'needs' ? why : undefined;
}

export class EventGraph {
  readonly events: Event[] = [];

  add(mode: Event['mode'] = 'all'): Event {
    const event = { index: this.events.length, mode, waits: [], waiters: [] };
    this.events.push(event);
    return event;
  }

  addWait(from: Event, on: Event, why?: WaitReason): Wait {
    const wait = { from, on, why };
    // Most events have one of each, and a first push would reserve room for seventeen.
    if (from.waits.length === 0) from.waits = [wait];
    else from.waits.push(wait);
    if (on.waiters.length === 0) on.waiters = [wait];
    else on.waiters.push(wait);
    return wait;
  }
}

/** A topological walk of the events. What stays blocked can be forced, or have waits cut, to see what follows. */
export class Run {
  /** What has happened, each event after all that it waited for. */
  readonly order: Event[] = [];
  /** The waits that are ignored. */
  readonly cuts: Set<Wait>;
  private readonly pending: Int32Array;
  private readonly times: Int32Array;
  private propagated = 0;

  constructor(
    readonly graph: EventGraph,
    cuts: Iterable<Wait> = [],
  ) {
    this.cuts = new Set(cuts);
    this.pending = new Int32Array(graph.events.length);
    this.times = new Int32Array(graph.events.length).fill(-1);
    for (const { index, mode, waits } of graph.events) this.pending[index] = mode === 'all' ? waits.length : 1;
    for (const { from } of this.cuts) if (from.mode === 'all') (this.pending[from.index] as number)--;
    for (const event of graph.events) if (this.pending[event.index] === 0) this.record(event);
    this.propagate();
  }

  get isComplete(): boolean {
    return this.order.length === this.graph.events.length;
  }

  happened(event: Event): boolean {
    return this.timeOf(event) >= 0;
  }

  /** Its place in `order`, or -1. */
  timeOf(event: Event): number {
    return this.times[event.index] as number;
  }

  blocks(wait: Wait): boolean {
    return !this.happened(wait.on) && !this.cuts.has(wait);
  }

  force(event: Event): void {
    if (!this.happened(event)) this.record(event);
    this.propagate();
  }

  cut(waits: readonly Wait[]): void {
    for (const wait of waits) {
      if (!this.blocks(wait)) continue;
      this.cuts.add(wait);
      this.release(wait.from);
    }
    this.propagate();
  }

  private record(event: Event): void {
    this.times[event.index] = this.order.push(event) - 1;
  }

  private release(event: Event): void {
    if (--(this.pending[event.index] as number) === 0 && !this.happened(event)) this.record(event);
  }

  private propagate(): void {
    for (; this.propagated < this.order.length; this.propagated++) {
      for (const wait of (this.order[this.propagated] as Event).waiters) {
        if (!this.cuts.has(wait)) this.release(wait.from);
      }
    }
  }
}

/**
 * Finds the cycles that block a run, one at a time: `free` must cut at least one wait of each. Every `never` event has
 * to be forced first, so that whatever is blocked waits for something that is blocked too.
 */
export function breakCycles(run: Run, free: (cycle: Wait[]) => void): void {
  if (run.isComplete) return;
  const { events } = run.graph;
  // Waits that have stopped blocking never block again, so each event's search goes on where it left off.
  const cursors = new Int32Array(events.length);
  const blocker = (event: Event): Wait => {
    for (; ; (cursors[event.index] as number)++) {
      const wait = event.waits[cursors[event.index] as number] as Wait;
      if (run.blocks(wait)) return wait;
    }
  };

  for (const start of events) {
    const path: Wait[] = [];
    const depths = new Map<Event, number>();
    const isStale = (wait: Wait): boolean => !run.blocks(wait) || run.happened(wait.from);
    const retreat = (depth: number): void => path.splice(depth).forEach((wait) => depths.delete(wait.from));
    while (!run.happened(start)) {
      const last = path.at(-1);
      if (last && isStale(last)) {
        retreat(path.length - 1);
        continue;
      }
      const event = last?.on ?? start;
      const depth = depths.get(event);
      if (depth === undefined) {
        depths.set(event, path.push(blocker(event)) - 1);
        continue;
      }
      const cycle = path.slice(depth);
      if (!cycle.some(isStale)) free(cycle);
      retreat(depth + cycle.findIndex(isStale));
    }
  }
}

/** Numbers the strongly connected components of a run's blocked events, by Kosaraju's algorithm. */
export function componentsOf(run: Run): Map<Event, number> {
  const finished: Event[] = [];
  const seen = new Set<Event>();
  for (const root of run.isComplete ? [] : run.graph.events) {
    if (run.happened(root) || seen.has(root)) continue;
    seen.add(root);
    const stack = [{ event: root, next: 0 }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const wait = top.event.waits[top.next++];
      if (!wait) {
        finished.push(top.event);
        stack.pop();
      } else if (run.blocks(wait) && !seen.has(wait.on)) {
        seen.add(wait.on);
        stack.push({ event: wait.on, next: 0 });
      }
    }
  }

  const components = new Map<Event, number>();
  for (const root of finished.reverse()) {
    const pending = [root];
    for (let event = pending.pop(); event; event = pending.pop()) {
      if (components.has(event)) continue;
      components.set(event, root.index);
      for (const wait of event.waiters) if (run.blocks(wait) && seen.has(wait.from)) pending.push(wait.from);
    }
  }
  return components;
}

/** Decides on each of an event's waits in turn, knowing what the earlier ones make sure of. */
type Filter = (wait: Wait, isSure: (event: Event) => boolean) => boolean;

/**
 * Tells whether the marked event `first` is sure to have happened once `then` has, however Flux interleaves its work.
 * Each event's past is a bit set in a `bigint`, so one pass over a complete run answers every question.
 */
export function precedenceOf(run: Run, marked: ReadonlySet<Event>, counts?: Filter) {
  const bits = new Map<Event, bigint>();
  const pasts = new Map<Event, bigint>();
  const holds = (set: bigint | undefined, event: Event): boolean => ((set ?? 0n) & (bits.get(event) ?? 0n)) !== 0n;

  let past = 0n;
  const isSure = (event: Event): boolean => holds(past, event);
  for (const event of marked.size === 0 ? [] : run.order) {
    past = 0n;
    // Of several alternatives, none is sure to be the one that happened.
    for (const wait of event.mode === 'all' ? event.waits : []) {
      if (run.cuts.has(wait) || resolvedNeedOf(wait)?.need.unordered || counts?.(wait, isSure) === false) continue;
      const earlier = pasts.get(wait.on);
      if (earlier !== undefined) past = past === 0n ? earlier : past | earlier;
    }
    if (marked.has(event)) {
      const bit = 1n << BigInt(bits.size);
      bits.set(event, bit);
      past |= bit;
    }
    if (past !== 0n) pasts.set(event, past);
  }
  return (first: Event, then: Event): boolean => first === then || holds(pasts.get(then), first);
}
