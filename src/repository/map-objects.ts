import { clusterOf, type ClusterModel } from '../core/fleet';
import type { Manifest } from '../core/manifest';

/** The cluster with each object replaced. A layer's Kustomization stays the very object that its parent holds. */
export function mapObjects(cluster: ClusterModel, map: (object: Manifest) => Manifest): ClusterModel {
  const kustomizations = new Map(cluster.layers.map(({ kustomization }) => [kustomization, map(kustomization)]));
  const layers = cluster.layers.map((layer) => ({
    ...layer,
    kustomization: kustomizations.get(layer.kustomization)!,
    objects: layer.objects.map((object) => kustomizations.get(object) ?? map(object)),
  }));
  return layers.length === 0
    ? cluster
    : { ...cluster, layers, objects: clusterOf(cluster.name, layers, cluster).objects };
}
