import { formatId } from '../../../core/identity';
import type { Rule } from '../rule';
import { deadlockProblems } from './causes';
import { WHOLE_LAYER, cycleWording, isInOneLayer, needsEachOther } from './cycles';

export const crdNotReady: Rule = {
  id: 'crd-not-ready',
  summary: 'A custom resource blocks the chart or the layer that would install its CRD.',
  inCharts: true,
  check: (_, { simulation }) =>
    deadlockProblems(crdNotReady, simulation, (deadlock, provider) => {
      if (deadlock.culprit.need.purpose !== 'crd') return undefined;
      const [from, layer] = [`Its CRD comes from ${formatId(provider.object.id)}`, provider.layer.name];
      const move = deadlock.culprit.need.object.declared
        ? 'Move it to another Layer; dependsOn is added for you.'
        : `Move it to another Kustomization that depends on ${layer}, and have ${layer} wait for its objects.`;
      if (isInOneLayer(deadlock, provider)) {
        return { lines: [`${from} in the same layer.`, WHOLE_LAYER], hint: move };
      }
      const { lines, hint } = cycleWording(deadlock, provider);
      return { lines: [`${from} in layer ${layer}.`, ...lines], hint: needsEachOther(deadlock.cycle) ? hint : move };
    }),
};
