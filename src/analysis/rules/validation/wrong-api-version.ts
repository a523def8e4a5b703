import { lastServedBy } from '../../../flux/api-versions';
import { error, warning, type Rule } from '../rule';
import { mismatchOf } from './api-version';
import { unmatchedKinds } from './pass';

export const wrongApiVersion: Rule = {
  id: 'wrong-api-version',
  summary: 'A known kind has a version that is not served, no group, or the wrong group.',
  *check(cluster, context) {
    for (const objects of unmatchedKinds(context)) {
      const mismatch = mismatchOf(objects[0], context.catalog);
      if (!mismatch) continue;
      for (const object of objects) {
        // A repository without Flux's CRDs does not say which Flux it runs, so a version that Flux once served is a doubt.
        const mayBeServed =
          !object.declared &&
          cluster.layers.length > 0 &&
          context.catalog.get(object.id)?.bundled &&
          lastServedBy(object.id, object.version);
        yield (mayBeServed ? warning : error)(object, mismatch.message, { field: ['apiVersion'], hint: mismatch.hint });
      }
    }
  },
};
