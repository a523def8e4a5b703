import { flagsFor } from '../../../flux/flags';
import { IMAGE_POLICY } from '../../../flux/kinds';
import { referencesOf } from '../../../flux/references';
import { NAMESPACE, formatId } from '../../../core/identity';
import { listAt, objectAt, valueAt } from '../../../core/json';
import { isUnknown } from '../../../core/manifest';
import { error, warning, type Rule } from '../rule';

const NAME_LABEL = 'kubernetes.io/metadata.name';

// HasAccessToRef in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/acl/acl.go
export const imagePolicyAccess: Rule = {
  id: 'image-policy-access',
  summary: 'An ImagePolicy reads an ImageRepository in another namespace, whose accessFrom does not admit it.',
  *check(cluster) {
    // Lockdown refuses the reference whatever accessFrom says, which another rule reports.
    for (const policy of flagsFor(cluster, IMAGE_POLICY).noCrossNamespaceRefs
      ? []
      : cluster.objects.ofKind(IMAGE_POLICY)) {
      const [reference] = referencesOf(policy);
      const repository = reference && cluster.objects.get(reference.target);
      const name = policy.id.namespace;
      if (!reference || !repository || name === undefined || name === repository.id.namespace) continue;
      if (isUnknown(repository, ['spec', 'accessFrom'])) continue;

      const namespace = cluster.objects.get({ ...NAMESPACE, name });
      const selectors = listAt(repository.body, 'spec', 'accessFrom', 'namespaceSelectors').map((selector) =>
        Object.entries(objectAt(selector, 'matchLabels') ?? {}),
      );
      const labelOf = (key: string): unknown =>
        key === NAME_LABEL ? name : valueAt(namespace?.body, 'metadata', 'labels', key);
      if (selectors.some((labels) => labels.every(([key, value]) => labelOf(key) === value))) continue;

      const isHidden = (key: string): boolean =>
        key !== NAME_LABEL &&
        (!namespace || key.startsWith('kustomize.toolkit.fluxcd.io/') || isUnknown(namespace, ['metadata', 'labels']));
      const may = selectors.some((labels) => labels.every(([key, value]) => isHidden(key) || labelOf(key) === value));
      const message = `The accessFrom of ${formatId(repository.id)} ${may ? 'may' : 'does'} not select the namespace ${name}.`;
      const hint = `Add { matchLabels: { ${NAME_LABEL}: ${name} } } to its accessFrom.namespaceSelectors.`;
      yield (may ? warning : error)(policy, message, { field: reference.field, hint });
    }
  },
};
