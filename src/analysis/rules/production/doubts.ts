import type { ClusterModel, LayerModel } from '../../../core/fleet';

/** Whether the Kustomization in the cluster may have settings that the model's lacks. */
export function isSpecInDoubt(cluster: ClusterModel, { parent, kustomization }: LayerModel): boolean {
  // A repository need not hold the Kustomization that syncs it.
  if (parent === undefined) return !kustomization.declared && !cluster.objects.get(kustomization.id);
  return cluster.unseen.some(({ layer, cause }) => layer === parent && cause === 'patches');
}
