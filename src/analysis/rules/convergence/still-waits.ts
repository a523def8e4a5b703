import { holdersIn, neverWaits } from '../../facts/layer-waits';
import { warning, type Rule } from '../rule';

export const stillWaits: Rule = {
  id: 'still-waits',
  summary: 'A layer waits for one in its neverWaitsFor all the same, by a declared dependency or through other layers.',
  *check(cluster, context) {
    if (!cluster.layers.some(({ kustomization }) => kustomization.neverWaitsFor)) return;
    const { layers } = context.simulation.timeline.index;
    const holdersOf = holdersIn(cluster);
    for (const layer of layers) {
      const shunned = new Set(layers.filter((other) => neverWaits(layer, other)).map(({ name }) => name));
      if (shunned.size === 0) continue;
      const holders = holdersOf(layer.name);
      const route = [...holders.keys()].filter((name) => shunned.has(name)).slice(0, 1);
      if (route.length === 0) continue;
      while (holders.has(route[0]!)) route.unshift(holders.get(route[0]!)!);
      const [last, other] = route.slice(-2);
      yield warning(layer.kustomization, `It is never to wait for layer ${other}, but does: ${route.join(' -> ')}.`, {
        hint:
          last === layer.name
            ? 'neverWaitsFor drops only inferred waits. Remove the declared dependency.'
            : `Add ${other} to the neverWaitsFor of ${last}, or ${route[1]} to that of ${layer.name}.`,
      });
    }
  },
};
