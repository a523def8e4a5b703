import { ALERT, IMAGE_POLICY, IMAGE_REPOSITORY, OCI_REPOSITORY } from '../../../flux/kinds';
import { formatField } from '../../../core/json';
import { tryRe2 } from '../../../kubernetes/regex';
import { error, type Rule } from '../rule';
import { refsOf } from './refs';
import { textsAt } from './values';

// Each goes to Go's regexp, as in messageIsIncluded in https://github.com/fluxcd/notification-controller/blob/v1.8.4/internal/server/event_handlers.go
const PATTERNS = [
  [IMAGE_POLICY, 'filterTags.pattern'],
  [IMAGE_REPOSITORY, 'exclusionList.*'],
  [OCI_REPOSITORY, 'ref.semverFilter'],
  [ALERT, 'inclusionList.*'],
  [ALERT, 'exclusionList.*'],
] as const;

export const invalidPattern: Rule = {
  id: 'invalid-pattern',
  summary: 'Flux cannot compile a regular expression.',
  *check({ objects }) {
    for (const [kind, path] of PATTERNS) {
      for (const object of objects.ofKind(kind)) {
        if (kind === OCI_REPOSITORY && refsOf(object)[0] !== 'semver') continue;
        for (const { field, text } of textsAt(object, path)) {
          const compiled = tryRe2(text);
          if (!(compiled instanceof SyntaxError)) continue;
          yield error(object, `${formatField(field)} is not a regular expression: ${compiled.message}.`, {
            field,
            hint: "Flux uses Go's RE2 syntax, which has no look-around and no back-references.",
          });
        }
      }
    }
  },
};
