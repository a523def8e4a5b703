import { warning, type Rule } from '../rule';
import { violationsOf } from './pass';

export const uncheckedRule: Rule = {
  id: 'unchecked-rule',
  summary: 'A rule of a CRD could not be evaluated offline, so only the API server can tell.',
  *check(_, context) {
    for (const { object, field, message, hint } of violationsOf(context, 'unchecked-rule')) {
      yield warning(object, message, { field, hint });
    }
  },
};
