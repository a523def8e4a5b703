import type { ClusterModel } from '../../../core/fleet';
import { SECRET, compareIds, formatId, isKind, type ObjectId } from '../../../core/identity';
import { isFluxKind } from '../../facts/kinds';
import type { Need } from '../../facts/needs';
import { describeTarget } from '../../facts/wording';
import { didYouMean } from '../../../kubernetes/suggest';
import { error, type Rule } from '../rule';
import { missingProblems } from './causes';

/** Looking for a near miss reads all objects of a kind, so it is done for the first findings only. */
const SUGGESTIONS = 50;

export const danglingReference: Rule = {
  id: 'dangling-reference',
  summary: 'An object names a source, Secret, class, issuer or the like that nothing provides.',
  inCharts: true,
  *check(cluster, { simulation }) {
    let suggestions = SUGGESTIONS;
    yield* missingProblems(danglingReference, simulation, (need, meant) => {
      if (need.purpose === 'crd' || need.purpose === 'namespace' || need.purpose === 'consumer') return undefined;
      if (need.purpose === 'platform' || meant) {
        const guess = meant === undefined ? '' : `Did you mean ${formatId(meant)}?\n`;
        return { lines: [sentenceFor(need), outcomeOf(need)], hint: guess + fixFor(need) };
      }
      const guess = need.purpose !== 'roleBinding' && suggestions-- > 0 ? nearMiss(cluster, need.target) : undefined;
      return { lines: [sentenceFor(need)], hint: `${guess === undefined ? '' : `${guess}\n`}${fixFor(need)}` };
    });

    const { resolvedNeeds, missing } = simulation.timeline;
    for (const { need, providers } of resolvedNeeds) {
      if (need.purpose !== 'order' || providers.length > 0) continue;
      // Between layers the order became a dependsOn, which is reported above.
      if (missing.has(formatId(need.target))) continue;
      const message = `It is declared to come after ${formatId(need.target)}, which this cluster does not apply.`;
      yield error(need.object, message, { hint: 'Depend on something in the same Cluster.' });
    }
  },
};

function sentenceFor(need: Need): string {
  if (need.purpose === 'dependsOn') return `It depends on ${formatId(need.target)}, which does not exist.`;
  if (need.purpose === 'healthChecks')
    return `It has a health check on ${formatId(need.target)}, which nothing creates.`;
  if (need.purpose === 'roleBinding') return `It acts as ${formatId(need.target)}, to which no binding gives a role.`;
  return `It needs ${describeTarget(need)}, which nothing creates.`;
}

function outcomeOf({ object, blocksApply, inert }: Need): string {
  if (blocksApply && object.helm) return "Without that the API server refuses it, and Helm's install fails.";
  if (blocksApply) return 'Without that the API server refuses it, and Flux applies nothing of its stage.';
  return inert ? 'Without that it passes for healthy, and does not work.' : 'Without that it does not become ready.';
}

function fixFor({ object, purpose, target }: Need): string {
  if (purpose === 'roleBinding') return 'Add a RoleBinding or a ClusterRoleBinding for it to an earlier layer.';
  if (object.declared) return "Declare it. If it comes from elsewhere, list it in the Cluster's existing.";
  if (isKind(target, SECRET)) return 'Unless it is made by hand, add it encrypted or through an ExternalSecret.';
  return isFluxKind(target)
    ? 'Add it, or correct the name.'
    : 'Unless it is made outside Git, add it or correct the name.';
}

function nearMiss(cluster: ClusterModel, target: ObjectId): string | undefined {
  const ids = cluster.objects
    .ofKind(target)
    .map(({ id }) => id)
    .sort(compareIds);
  const sameName = ids.find(({ name, namespace }) => name === target.name && namespace !== target.namespace);
  if (sameName?.namespace !== undefined) return `There is one of that name in the namespace ${sameName.namespace}.`;
  const names = ids.filter(({ namespace }) => namespace === target.namespace).map(({ name }) => name);
  return names.includes(target.name) ? undefined : didYouMean(target.name, names);
}
