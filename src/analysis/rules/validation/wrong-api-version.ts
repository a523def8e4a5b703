import { error, type Rule } from '../rule';
import { mismatchOf } from './api-version';
import { unmatchedKinds } from './pass';

export const wrongApiVersion: Rule = {
  id: 'wrong-api-version',
  summary: 'A known kind has a version that is not served, no group, or the wrong group.',
  *check(cluster, context) {
    for (const objects of unmatchedKinds(cluster, context)) {
      const mismatch = mismatchOf(objects[0], context.catalog);
      if (!mismatch) continue;
      for (const object of objects) {
        yield error(object, mismatch.message, { field: ['apiVersion'], hint: mismatch.hint });
      }
    }
  },
};
