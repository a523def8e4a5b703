import { formatId } from '../../../core/identity';
import { describeTarget } from '../../facts/wording';
import type { Rule } from '../rule';
import { deadlockProblems } from './causes';
import { WHOLE_LAYER, cycleWording, isInOneLayer } from './cycles';

export const referenceNotReady: Rule = {
  id: 'reference-not-ready',
  summary: 'A source, Secret, class, issuer or the like arrives only after the object that needs it is ready.',
  inCharts: true,
  check: (_, { simulation }) =>
    deadlockProblems(referenceNotReady, simulation, (deadlock, provider) => {
      const { need } = deadlock.culprit;
      if (['crd', 'namespace', 'dependsOn', 'healthChecks', 'consumer'].includes(need.purpose)) return undefined;
      const providerId = formatId(provider.object.id);
      const layer = provider.layer.name;
      const from =
        provider.viaController || need.purpose === 'roleBinding' ? `${providerId} in layer ${layer}` : `layer ${layer}`;
      const first = `It needs ${describeTarget(need)}, which comes from ${from}.`;
      if (!isInOneLayer(deadlock, provider)) {
        const { lines, hint } = cycleWording(deadlock, provider);
        return { lines: [first, ...lines], hint };
      }
      const why = need.blocksApply
        ? WHOLE_LAYER
        : 'A layer applies nothing until it has that, so it cannot bring it along itself.';
      const then = need.object.declared ? 'dependsOn is added for you' : 'then add that one to dependsOn';
      return { lines: [first, why], hint: `Move ${providerId} to another layer; ${then}.` };
    }),
};
