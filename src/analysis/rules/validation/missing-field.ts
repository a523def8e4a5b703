import { warning, type Rule } from '../rule';
import { hasPolicy } from '../../../flux/stages';
import { problemOf } from './by-version';
import { violationsOf } from './pass';

export const missingField: Rule = {
  id: 'missing-field',
  summary: 'A field that the API server requires is absent.',
  inCharts: true,
  *check(cluster, context) {
    const patched = new Set<string | undefined>(
      cluster.unseen.filter(({ cause }) => cause === 'patches').map(({ layer }) => layer),
    );
    for (const violation of violationsOf(context, 'missing-field')) {
      const { object, field, message } = violation;
      // Flux's way to patch an object that exists already, such as a cluster add-on, is to apply a part of it.
      if (field[0] === 'spec' && hasPolicy(object, 'ssa', 'merge')) {
        yield warning(object, message, { field, hint: 'As it is, it can only be merged into an object that exists.' });
      } else if (field.length > 1 && field[0] !== 'metadata' && patched.has(object.layer)) {
        yield warning(object, message, { field, hint: "Unless one of its layer's patches adds it, the layer fails." });
      } else {
        yield problemOf(violation, cluster, context.catalog);
      }
    }
  },
};
