import { clusterOf, type ClusterModel } from '../core/fleet';
import type { Manifest } from '../core/manifest';

/** The cluster with each object replaced. A layer's Kustomization stays the very object that its parent holds. */
export function mapObjects(cluster: ClusterModel, map: (object: Manifest) => Manifest): ClusterModel {
  const mapped = new Map<Manifest, Manifest>();
  const replace = (object: Manifest): Manifest => {
    const result = mapped.get(object) ?? map(object);
    mapped.set(object, result);
    return result;
  };
  const layers = cluster.layers.map((layer) => ({
    ...layer,
    kustomization: replace(layer.kustomization),
    objects: layer.objects.map(replace),
  }));
  return clusterOf(cluster.name, layers, cluster);
}
