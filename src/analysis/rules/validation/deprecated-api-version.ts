import { lastServedBy } from '../../../flux/api-versions';
import { formatApiVersion, formatKind } from '../../../core/identity';
import { warning, type Rule } from '../rule';
import { bestApiVersion } from './api-version';
import { validate } from './pass';

export const deprecatedApiVersion: Rule = {
  id: 'deprecated-api-version',
  summary: 'An object uses a version that is still served, but is going away.',
  *check(_, context) {
    for (const { object, definition, version } of context.shared(validate).deprecated) {
      const last = lastServedBy(definition, version.name);
      const ownWords = version.deprecated === true ? '' : `\n${version.deprecated}`;
      const outlook = last === undefined ? `.${ownWords}` : `, and is not served after Flux ${last}.`;
      const best = bestApiVersion(definition);
      yield warning(object, `${formatKind(definition)} ${version.name} is deprecated${outlook}`, {
        field: ['apiVersion'],
        hint: best === formatApiVersion(definition.group, version.name) ? undefined : `Use apiVersion: ${best}.`,
      });
    }
  },
};
