import { groupBy } from '../../../core/object-set';
import { formatOrigin } from '../../../core/origin';
import { error, type Rule } from '../rule';

export const duplicateObject: Rule = {
  id: 'duplicate-object',
  summary: 'A layer, or the charts outside any cluster, hold two objects with one identity.',
  *check(_, { simulation }) {
    for (const copies of simulation.timeline.index.duplicates()) {
      for (const [first, ...others] of groupBy(copies, ({ layer }) => layer).values()) {
        for (const { object } of others) {
          const moved = [first.object, object].some(({ written, key }) => written && written.key !== key);
          const lines = [
            `The same layer already holds it (${formatOrigin(first.object.origin)}).`,
            ...(moved ? ["The two become one through the layer's targetNamespace or substitution."] : []),
            object.version === first.object.version ? 'The layer does not build.' : 'One overwrites the other.',
          ];
          yield error(object, lines.join('\n'), { hint: 'Remove or rename one of them.' });
        }
      }
    }
  },
};
