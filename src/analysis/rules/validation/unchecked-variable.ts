import { warning, type Rule } from '../rule';
import { validationOf } from './pass';

export const uncheckedVariable: Rule = {
  id: 'unchecked-variable',
  summary: 'A field is not valid as written, but holds a variable that Flux may substitute.',
  *check(cluster, context) {
    for (const { object, field } of validationOf(cluster, context).doubts) {
      yield warning(object, 'A field holds a ${variable}, and is valid only if Flux substitutes a suitable value.', {
        field,
        hint: '`fluxcdk lint` checks a repository after substitution.',
      });
    }
  },
};
