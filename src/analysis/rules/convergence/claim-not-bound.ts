import { formatId } from '../../../core/identity';
import type { Rule } from '../rule';
import { deadlockProblems, missingProblems } from './causes';
import { cycleWording } from './cycles';

export const claimNotBound: Rule = {
  id: 'claim-not-bound',
  summary: 'A layer waits for a volume claim that binds only once a Pod uses it, and no Pod does in time.',
  *check(_, { simulation }) {
    yield* missingProblems(claimNotBound, simulation, ({ purpose }) => {
      if (purpose !== 'consumer') return undefined;
      return {
        lines: ['A layer waits until it is bound, which takes a Pod that mounts it, and nothing runs one.'],
        hint: 'Mount it, remove it, or give it a storage class with volumeBindingMode: Immediate.',
      };
    });
    yield* deadlockProblems(claimNotBound, simulation, (deadlock, user) => {
      if (deadlock.culprit.need.purpose !== 'consumer') return undefined;
      const layer = user.layer.name;
      const first = `It is healthy only once bound, which takes a Pod of ${formatId(user.object.id)} in layer ${layer}.`;
      return { lines: [first, ...cycleWording(deadlock, user).lines], hint: `Move the claim to layer ${layer}.` };
    });
  },
};
