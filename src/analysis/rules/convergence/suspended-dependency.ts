import { isSuspended } from '../../facts/kinds';
import { describeNeed } from '../../facts/wording';
import type { Rule } from '../rule';
import { consequences } from './causes';

export const suspendedDependency: Rule = {
  id: 'suspended-dependency',
  summary: 'Something waits for an object that Flux never reconciles.',
  *check(_, { simulation }) {
    for (const cause of simulation.causes) {
      if (cause.type !== 'suspended' || cause.severity === 'none') continue;
      const { object, severity, waiter, layer } = cause;
      const suspended = isSuspended(object);
      const lines = [
        `It is ${suspended ? 'suspended' : 'marked for Flux to skip'}, so on a fresh cluster it never becomes ready.`,
        waiter ? `Yet ${describeNeed(waiter)}.` : `Layer ${layer} waits for it.`,
        ...consequences(simulation, [cause]),
      ];
      const hint = 'Resume it, or stop waiting for it. For a pause that is meant to end, waive this rule.';
      yield { severity, object, message: lines.join('\n'), hint, ...(suspended && { field: ['spec', 'suspend'] }) };
    }
  },
};
