import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { listAt } from '../../../core/json';
import { chartSourceOf } from '../../../flux/chart-source';
import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { MUTATING_WEBHOOKS } from '../../../kubernetes/admission/webhooks';

/** Whether the Kustomization in the cluster may have settings that the model's lacks. */
export function isSpecInDoubt(cluster: ClusterModel, { parent, kustomization }: LayerModel): boolean {
  // A repository need not hold the Kustomization that syncs it.
  if (parent === undefined) return !kustomization.declared && !cluster.objects.get(kustomization.id);
  return cluster.unseen.some(({ layer, cause }) => layer === parent && cause === 'patches');
}

/** Whether a webhook is there to edit Kustomizations, as the one that gives them all the same variables does. */
export function mayGainVariables({ objects }: ClusterModel): boolean {
  const groups = objects
    .ofKind(MUTATING_WEBHOOKS)
    .flatMap(({ body }) => listAt(body, 'webhooks'))
    .flatMap((webhook) => listAt(webhook, 'rules'))
    .flatMap((rule) => listAt(rule, 'apiGroups'));
  const charts = objects.ofKind(HELM_RELEASE).map((release) => chartSourceOf(release, (id) => objects.get(id)).name);
  return groups.includes(KUSTOMIZATION.group) || charts.includes('kustomize-mutating-webhook');
}
