import { KUSTOMIZATION } from '../../../flux/kinds';
import { layerName } from '../../../core/fleet';
import { formatId, isKind, type ObjectId } from '../../../core/identity';
import { resolvedNeedOf } from '../../convergence/events';
import type { Rule } from '../rule';
import { deadlockProblems } from './causes';
import { chainOf, inferredReasonOf } from './cycles';

const LONGEST_CYCLE = 20;

export const dependencyCycle: Rule = {
  id: 'dependency-cycle',
  summary: 'Layers or releases wait for each other, through dependsOn, nesting or health checks.',
  inCharts: true,
  check: (_, { simulation }) =>
    deadlockProblems(dependencyCycle, simulation, ({ culprit, cycle }) => {
      if (culprit.need.purpose !== 'dependsOn' && culprit.need.purpose !== 'healthChecks') return undefined;
      const members = cycle.flatMap(({ why }) => {
        if (why?.type === 'needs') return why.need.target;
        if (why?.type === 'awaits') return why.object.id;
        return why ? ((why.type === 'creates' ? why.layer.parent : why.layer)?.kustomization.id ?? []) : [];
      });
      const names = [culprit.need.object.id, ...members].map(shortName);
      if (names.length > LONGEST_CYCLE) names.splice(LONGEST_CYCLE - 3, names.length - LONGEST_CYCLE + 1, '…');
      const lines = [`These wait for each other, so none becomes ready: ${names.join(' → ')}`];

      const nesting = cycle.find(({ why }) => why?.type === 'awaits' && isKind(why.object.id, KUSTOMIZATION));
      const parent = nesting?.why?.layer;
      const declared = cycle.every((wait) => !wait.why || resolvedNeedOf(wait)?.need.purpose === 'dependsOn');
      if (!declared || cycle.some(inferredReasonOf)) lines.push(...chainOf(cycle));
      const nested = `Drop the dependency (a layer starts only after its parent has applied it anyway), or turn wait off in layer ${parent?.name}.`;
      const hint = parent ? nested : 'Drop one of these waits, or move what both sides need to a third layer.';
      return { lines, hint };
    }),
};

function shortName(id: ObjectId): string {
  return isKind(id, KUSTOMIZATION) ? layerName(id) : formatId(id);
}
