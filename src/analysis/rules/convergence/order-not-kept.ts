import { HELM_RELEASE } from '../../../flux/kinds';
import { formatId, isKind } from '../../../core/identity';
import { warning, type Rule } from '../rule';

export const orderNotKept: Rule = {
  id: 'order-not-kept',
  summary: 'A dependency that the program declares across layers cannot be expressed to Flux.',
  *check(_, { simulation }) {
    const { races, timeline } = simulation;
    for (const { need, layer, providers } of races) {
      const [provider] = providers;
      // Inside a layer Flux has an order of its own, and what comes early simply retries.
      if (need.purpose !== 'order' || !provider) continue;
      const releases = [need.object, provider.object].every(({ id }) => isKind(id, HELM_RELEASE));
      if (provider.layer === layer && !releases && !timeline.layerOf(provider)) continue;
      const message = `It is declared to come after ${formatId(need.target)}, but nothing makes Flux wait for that.`;
      const hint = 'Put the two into layers of which neither holds the other, and leave inferDependencies on.';
      yield warning(need.object, message, { hint });
    }
  },
};
