import { ARTIFACT_GENERATOR, HELM_CHART, IMAGE_REPOSITORY, PROVIDER, SOURCE_KINDS } from '../flux/kinds';
import { RBAC_GROUP, compareIds, compareText, formatKind, type GroupKind } from '../core/identity';
import type { Manifest } from '../core/manifest';
import { isBuiltIn } from '../analysis/facts/kinds';

const ADMISSION = 'admissionregistration.k8s.io';

/** The order of kinds in a file. A name in brackets stands for the kinds of that sort which are not listed. */
const TIERS = [
  ['Namespace'],
  ['CustomResourceDefinition.apiextensions.k8s.io'],
  [`ClusterRole.${RBAC_GROUP}`],
  ['(class)'],
  ['ServiceAccount'],
  [`Role.${RBAC_GROUP}`],
  [`ClusterRoleBinding.${RBAC_GROUP}`, `RoleBinding.${RBAC_GROUP}`],
  ['ConfigMap', 'Secret', 'LimitRange', 'ResourceQuota'],
  ['(built-in)'],
  [...SOURCE_KINDS.filter((kind) => kind !== HELM_CHART), IMAGE_REPOSITORY, PROVIDER].map(formatKind),
  [HELM_CHART, ARTIFACT_GENERATOR].map(formatKind),
  ['(custom)'],
  // Admission comes last: a webhook whose server is not up yet would turn away everything after it.
  [`ValidatingAdmissionPolicyBinding.${ADMISSION}`, `MutatingAdmissionPolicyBinding.${ADMISSION}`],
  [`MutatingWebhookConfiguration.${ADMISSION}`, `ValidatingWebhookConfiguration.${ADMISSION}`],
];
const RANKS = new Map(TIERS.flatMap((kinds, rank) => kinds.map((kind) => [kind, rank] as const)));

/** The place of a kind in the order of a file. */
export function rankOf(kind: GroupKind): number {
  const sort = kind.kind.endsWith('Class') ? '(class)' : isBuiltIn(kind) ? '(built-in)' : '(custom)';
  return RANKS.get(formatKind(kind)) ?? RANKS.get(sort)!;
}

/** Sorts objects by the rank of their kind, then by identity, so that the order of declaration plays no part. */
export function orderObjects(objects: readonly Manifest[]): Manifest[] {
  return objects
    .map((object) => ({ object, rank: rankOf(object.id) }))
    .sort(
      (a, b) =>
        a.rank - b.rank || compareIds(a.object.id, b.object.id) || compareText(a.object.version, b.object.version),
    )
    .map(({ object }) => object);
}
