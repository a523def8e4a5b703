import { formatId } from '../../../core/identity';
import type { Rule } from '../rule';
import { deadlockProblems } from './causes';
import { cycleWording } from './cycles';

export const claimNotBound: Rule = {
  id: 'claim-not-bound',
  summary: 'A layer waits for a volume claim that binds only once a Pod from a later layer uses it.',
  check: (_, { simulation }) =>
    deadlockProblems(claimNotBound, simulation, (deadlock, user) => {
      if (deadlock.culprit.need.purpose !== 'consumer') return undefined;
      const layer = user.layer.name;
      const first = `It is healthy only once bound, which takes a Pod of ${formatId(user.object.id)} in layer ${layer}.`;
      return { lines: [first, ...cycleWording(deadlock, user).lines], hint: `Move the claim to layer ${layer}.` };
    }),
};
