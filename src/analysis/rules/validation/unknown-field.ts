import type { Rule } from '../rule';
import { problemOf, tooNewForFlux } from './by-version';
import { violationsOf } from './pass';

export const unknownField: Rule = {
  id: 'unknown-field',
  summary: "A field is not in the schema of the cluster's version, so it is refused or dropped in silence.",
  *check(cluster, context) {
    for (const violation of violationsOf(context, 'unknown-field'))
      yield problemOf(violation, cluster, context.catalog);
    yield* tooNewForFlux(cluster, context.catalog);
  },
};
