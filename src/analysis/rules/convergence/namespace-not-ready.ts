import { formatId } from '../../../core/identity';
import type { Rule } from '../rule';
import { deadlockProblems } from './causes';
import { WHOLE_LAYER, cycleWording, isInOneLayer } from './cycles';
import { OWN_NAMESPACE_FIRST, declareNamespace } from './missing-namespace';

export const namespaceNotReady: Rule = {
  id: 'namespace-not-ready',
  summary: 'An object blocks the release or the layer that would create its namespace.',
  inCharts: true,
  check: (_, { simulation }) =>
    deadlockProblems(namespaceNotReady, simulation, (deadlock, provider) => {
      const { need, others, layer } = deadlock.culprit;
      if (need.purpose !== 'namespace') return undefined;
      const { name } = need.target;
      const declare = `${declareNamespace(need.object, name)} in layer ${layer.name} or an earlier one.`;
      if (!provider.viaController) {
        const { lines, hint } = cycleWording(deadlock, provider);
        return { lines: [`Namespace ${name} comes from layer ${provider.layer.name}.`, ...lines], hint };
      }
      const from = `Namespace ${name} comes only from install.createNamespace of ${formatId(provider.object.id)}`;
      if ([need, ...others].some(({ object }) => object === provider.object))
        return { lines: [`${from}.`, OWN_NAMESPACE_FIRST], hint: declare };
      if (!isInOneLayer(deadlock, provider))
        return { lines: [`${from}.`, ...cycleWording(deadlock, provider).lines], hint: declare };
      return { lines: [`${from} in the same layer.`, WHOLE_LAYER], hint: declare };
    }),
};
