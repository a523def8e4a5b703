import type { Manifest } from '../../../core/manifest';
import { isBuiltIn } from '../../facts/kinds';
import type { Rule } from '../rule';
import { problemOf, tooNewForFlux } from './by-version';
import { isAppliedOnServer, violationsOf } from './pass';

const DROPPED = 'Flux drops it without a word, so the layer becomes ready and the setting is lost.';

// Flux passes built-in kinds, but for roles, through client-go's types. Synth never gets that far.
// UnstructuredListWithScheme in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/normalize/normalize.go
function isDroppedByFlux({ id, layer, helm, declared }: Manifest): boolean {
  const isTyped = isBuiltIn(id) && !/^(?:(?:Cluster)?Role|CustomResourceDefinition|APIService)$/.test(id.kind);
  return isTyped && layer !== undefined && !helm && !declared;
}

export const unknownField: Rule = {
  id: 'unknown-field',
  summary: "A field is not in the schema of the cluster's version, so it is refused or dropped in silence.",
  inCharts: true,
  *check(cluster, context) {
    for (const violation of violationsOf(context, 'unknown-field')) {
      const problem = problemOf(violation, cluster, context.catalog);
      // Without server-side apply, the server drops such a field from what Helm sends.
      const isDropped = problem.object.helm && !isAppliedOnServer(problem.object, cluster);
      if (isDropped) yield { ...problem, severity: 'warning' };
      else yield isDroppedByFlux(problem.object) ? { ...problem, message: `${problem.message}\n${DROPPED}` } : problem;
    }
    yield* tooNewForFlux(cluster, context.catalog);
  },
};
