import { hasPolicy } from '../../../flux/stages';
import { jsonEquals, valueAt } from '../../../core/json';
import { formatOrigin } from '../../../core/origin';
import type { Placed } from '../../facts/provider-index';
import { error, warning, type Rule } from '../rule';
import { appliedTwice } from './nested-path';

export const duplicateOwner: Rule = {
  id: 'duplicate-owner',
  summary: 'Two layers apply the same object and overwrite each other.',
  *check(_, { simulation, shared }) {
    const { index } = simulation.timeline;
    for (const copies of index.duplicates()) {
      const [first, ...others] = copies.filter(({ object }) => !shared(appliedTwice).outerCopies.has(object));
      const layers = new Set([first?.layer]);
      for (const { object, layer } of others) {
        if (!first || layers.has(layer)) continue;
        layers.add(layer);
        const pair = [first.object, object];
        const harmless =
          [first, { object, layer }].every(isNeverPruned) &&
          (jsonEquals(first.object.body, object.body) || pair.some((each) => hasPolicy(each, 'ssa', 'ifnotpresent')));
        const lines = [
          `Layer ${first.layer.name} applies it too (${formatOrigin(first.object.origin)}).`,
          harmless ? 'Each keeps taking it over.' : 'They overwrite each other, and the last to write it may prune it.',
        ];
        const report = harmless || object.unknown?.some(([key]) => key === 'metadata') ? warning : error;
        yield report(object, lines.join('\n'), { hint: 'Keep it in one layer, and let the other depend on that one.' });
      }
    }
  },
};

function isNeverPruned({ object, layer }: Placed): boolean {
  return hasPolicy(object, 'prune', 'disabled') || valueAt(layer.kustomization.body, 'spec', 'prune') === false;
}
