import type { Rule } from '../rule';
import { problemOf, tooNewForFlux } from './by-version';
import { isAppliedOnServer, violationsOf } from './pass';

export const unknownField: Rule = {
  id: 'unknown-field',
  summary: "A field is not in the schema of the cluster's version, so it is refused or dropped in silence.",
  inCharts: true,
  *check(cluster, context) {
    for (const violation of violationsOf(context, 'unknown-field')) {
      const problem = problemOf(violation, cluster, context.catalog);
      // Without server-side apply, the server drops such a field from what Helm sends.
      const isDropped = problem.object.helm && !isAppliedOnServer(problem.object, cluster);
      yield isDropped ? { ...problem, severity: 'warning' } : problem;
    }
    yield* tooNewForFlux(cluster, context.catalog);
  },
};
