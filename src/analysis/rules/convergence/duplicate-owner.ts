import { hasPolicy } from '../../../flux/stages';
import { jsonEquals, valueAt } from '../../../core/json';
import { isEncrypted, type Manifest } from '../../../core/manifest';
import { formatOrigin } from '../../../core/origin';
import type { Placed } from '../../facts/provider-index';
import { listOf } from '../../facts/wording';
import { error, warning, type Rule } from '../rule';
import { areAlike } from './copies';
import { appliedTwice } from './nested-path';
import { takenByReleases } from './release-owners';

const hint = 'Keep it in one layer, and let the others depend on that one.';

export const duplicateOwner: Rule = {
  id: 'duplicate-owner',
  summary: "Two layers or releases apply the same object, and overwrite or may delete each other's.",
  inCharts: true,
  *check(_, { simulation, shared }) {
    const { index } = simulation.timeline;
    for (const copies of index.duplicates()) {
      const kept = copies.filter(({ object }) => !shared(appliedTwice).outerCopies.has(object));
      const [first, ...others] = kept.filter((copy) => kept.find(({ layer }) => layer === copy.layer) === copy);
      if (!first) continue;
      const alike = others.filter((other) => converge(first, other));
      for (const { object } of others.filter((other) => !alike.includes(other))) {
        const lines = [
          `Layer ${first.layer.name} applies it too (${formatOrigin(first.object.origin)}).`,
          'They overwrite each other, and the last to write it may prune it.',
        ];
        const report = isDoubtful(object, first.object) ? warning : error;
        yield report(object, lines.join('\n'), { hint });
      }

      const owners = [first, ...alike];
      const names = listOf(
        owners.map(({ layer }) => layer.name),
        3,
      );
      const isKept = owners.every(isNeverPruned);
      const outcome = isKept
        ? 'Each keeps taking it over.'
        : 'If one of them drops it, it may be pruned from under the others.';
      for (const { object } of alike) {
        const problem = warning(object, `Several layers apply the same copy of it.\nThey are ${names}. ${outcome}`, {
          hint,
        });
        yield isKept ? { ...problem, facts: { converges: true } } : problem;
      }
    }
    if (index.installed.size > 0) yield* takenByReleases(index);
  },
};

/** An app's order and its guards against loss rest on one owner, so there a copy that may be pruned is refused. */
function converge(a: Placed, b: Placed): boolean {
  if (a.object.declared && b.object.declared && ![a, b].every(isNeverPruned)) return false;
  return areAlike(a, b) || [a, b].some(({ object }) => hasPolicy(object, 'ssa', 'ifnotpresent'));
}

/** Labels that come and go restart nothing, and both layers become ready. Two ciphertexts may hold the same. */
function isDoubtful(copy: Manifest, { body }: Manifest): boolean {
  if (copy.unknown?.some(([key]) => key === 'metadata')) return true;
  const differsInLabels = jsonEquals({ ...copy.body, metadata: null }, { ...body, metadata: null });
  return !copy.declared && (differsInLabels || isEncrypted(copy.body) || isEncrypted(body));
}

function isNeverPruned({ object, layer }: Placed): boolean {
  return hasPolicy(object, 'prune', 'disabled') || valueAt(layer.kustomization.body, 'spec', 'prune') === false;
}
