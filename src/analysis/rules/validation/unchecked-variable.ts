import { warning, type Rule } from '../rule';
import { validate } from './pass';

export const uncheckedVariable: Rule = {
  id: 'unchecked-variable',
  summary: 'A field is not valid as written, but holds a variable that Flux may substitute.',
  *check(_, context) {
    for (const { object, field } of context.shared(validate).doubts) {
      yield warning(object, 'A field holds a ${variable}, and is valid only if Flux substitutes a suitable value.', {
        field,
        hint: '`fluxcdk lint` checks a repository after substitution.',
      });
    }
  },
};
