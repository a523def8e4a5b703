import { error, type Rule } from '../rule';
import { newerFluxHint } from './api-version';
import { violationsOf } from './pass';

export const unknownField: Rule = {
  id: 'unknown-field',
  summary: 'A field is not in the schema, so it is refused or dropped in silence.',
  *check(_, context) {
    for (const { object, definition, field, message, hint } of violationsOf(context, 'unknown-field')) {
      const newer = definition && field[0] !== 'metadata' ? newerFluxHint(definition) : undefined;
      yield error(object, message, { field, hint: [hint, newer].filter(Boolean).join('\n') });
    }
  },
};
