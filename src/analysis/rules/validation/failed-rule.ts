import { error, type Rule } from '../rule';
import { violationsOf } from './pass';

export const failedRule: Rule = {
  id: 'failed-rule',
  summary: 'An object breaks a CEL rule of its CRD.',
  *check(_, context) {
    for (const { object, field, message, hint } of violationsOf(context, 'failed-rule')) {
      yield error(object, message, { field, hint });
    }
  },
};
