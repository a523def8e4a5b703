import { warning, type Rule } from '../rule';
import { WAIVER_PREFIX, requestedWaivers } from '../../../core/waivers';

export const waiverWithoutReason: Rule = {
  id: 'waiver-without-reason',
  summary: 'An annotation waives a rule but gives no reason, so it has no effect.',
  *check(cluster) {
    for (const object of cluster.objects.all) {
      for (const { rule, reason } of requestedWaivers(object.body)) {
        if (reason !== '') continue;
        yield warning(object, `The waiver of ${rule} gives no reason, so it has no effect.`, {
          field: ['metadata', 'annotations', WAIVER_PREFIX + rule],
          hint: "Say in the annotation's value why the rule does not apply.",
        });
      }
    }
  },
};
