import { GIT_REPOSITORY, KUSTOMIZATION } from '../../../flux/kinds';
import { FLUX_NAMESPACE } from '../../../core/fleet';
import { NAMESPACE } from '../../../core/identity';
import { warning, type Rule } from '../rule';

const BOOTSTRAPPED = [
  { ...NAMESPACE, name: FLUX_NAMESPACE },
  ...[GIT_REPOSITORY, KUSTOMIZATION].map((kind) => ({ ...kind, namespace: FLUX_NAMESPACE, name: FLUX_NAMESPACE })),
];

export const bootstrapObject: Rule = {
  id: 'bootstrap-object',
  summary: 'An app makes an object that `flux bootstrap` makes too.',
  *check({ objects }) {
    for (const object of BOOTSTRAPPED.flatMap((id) => objects.get(id) ?? [])) {
      // A repository shows its own bootstrap files, so there `duplicate-owner` finds this.
      if (!object.declared) continue;
      const message =
        'Flux is installed with this object. Two owners overwrite each other, and pruning it removes Flux.';
      const hint = "Leave it out. To put objects in that namespace, give their Layer `namespace: 'flux-system'`.";
      yield warning(object, message, { hint });
    }
  },
};
