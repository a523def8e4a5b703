import type { Suspension } from './causes';
import { Run, resolvedNeedOf, type Event } from './events';
import type { Need } from '../facts/needs';
import type { Layer } from '../facts/provider-index';
import type { Timeline } from './timeline';

/**
 * `spec.suspend` is deliberate, so it counts only for what else it blocks: an error when something needs the object, a
 * warning when it only keeps a layer from becoming ready.
 */
export function suspensionCauses(timeline: Timeline, complete: Run): Suspension[] {
  const { suspended, missing, index } = timeline;
  if (suspended.size === 0) return [];
  const run = new Run(timeline.graph, complete.cuts);
  for (const { event } of missing.values()) run.force(event);

  const suspendedLayers = new Set<Layer | undefined>();
  for (const layer of index.layers) {
    if (suspendedLayers.has(layer.parent) || suspended.has(layer.kustomization)) suspendedLayers.add(layer);
  }

  // Going backwards, each blocked event learns of a need that it blocks, and of a layer that checks its health.
  const waiters = new Map<Event, Need>();
  const checkers = new Map<Event, string>();
  for (const event of complete.order.toReversed()) {
    if (run.happened(event)) continue;
    for (const wait of event.waiters) {
      if (run.cuts.has(wait) || run.happened(wait.from)) continue;
      const resolved = resolvedNeedOf(wait);
      const isActive = wait.why !== undefined && !suspendedLayers.has(wait.why.layer);
      const checksHealth = wait.why?.type === 'awaits' || resolved?.need.purpose === 'healthChecks';
      const needs = resolved && isActive && !checksHealth && !suspended.has(resolved.need.object);
      const waiter = needs ? resolved.need : waiters.get(wait.from);
      const checker = isActive && checksHealth ? wait.why.layer.name : checkers.get(wait.from);
      if (waiter && !waiters.has(event)) waiters.set(event, waiter);
      if (checker !== undefined && !checkers.has(event)) checkers.set(event, checker);
    }
  }

  return [...suspended].map(([object, { event, layer }]): Suspension => {
    const [waiter, checker] = [waiters.get(event), checkers.get(event)];
    const inSuspendedLayer = suspendedLayers.has(object === layer.kustomization ? layer.parent : layer);
    const isHarmless = inSuspendedLayer || (!waiter && checker === undefined);
    const severity = isHarmless ? 'none' : waiter && !waiter.uncertain ? 'error' : 'warning';
    return { type: 'suspended', object, event, severity, waiter, layer: checker ?? layer.name };
  });
}
