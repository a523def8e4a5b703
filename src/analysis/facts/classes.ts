import { isKind, type GroupKind, type ObjectId } from '../../core/identity';

export const PRIORITY_CLASS = { group: 'scheduling.k8s.io', kind: 'PriorityClass' };
export const RUNTIME_CLASS = { group: 'node.k8s.io', kind: 'RuntimeClass' };
export const STORAGE_CLASS = { group: 'storage.k8s.io', kind: 'StorageClass' };

export const isClass = ({ kind }: GroupKind): boolean => kind.endsWith('Class');

// Every API server makes these two.
// https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
export function isSystemClass(id: ObjectId): boolean {
  return isKind(id, PRIORITY_CLASS) && (id.name === 'system-cluster-critical' || id.name === 'system-node-critical');
}

/** By kind, the names that managed clusters and small distributions commonly start with. A guess, so it only silences. */
const PREINSTALLED = new Map([
  [
    STORAGE_CLASS.kind,
    /^(?:default|gp2|hostpath|local-path|(?:standard|premium)(?:-rw[ox])?|(?:managed|azurefile|azureblob)(?:-.+)?|.+-(?:block-storage|hostpath|volumes))$/,
  ],
  [RUNTIME_CLASS.kind, /^(?:crun|gvisor|kata.*|nvidia|runc)$/],
  [PRIORITY_CLASS.kind, /^(?:gmp-critical|openshift-user-critical)$/],
  ['IngressClass', /^(?:gce.*|openshift-default|traefik|.+\.azure\.com)$/],
  ['GatewayClass', /^gke-/],
]);

/** Whether a fresh cluster may well have this class before Flux starts. */
export function comesWithClusters({ kind, name }: ObjectId): boolean {
  return PREINSTALLED.get(kind)?.test(name) ?? false;
}
