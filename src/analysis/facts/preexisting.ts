import { USUAL_COMPONENTS } from '../../flux/installation';
import { GIT_REPOSITORY } from '../../flux/kinds';
import { syncOf } from '../../flux/operator/instance';
import { referencesOf } from '../../flux/references';
import { FLUX_NAMESPACE, type ClusterModel } from '../../core/fleet';
import { CONFIG_MAP, NAMESPACE, SECRET, SERVICE_ACCOUNT } from '../../core/identity';
import { isKind, type ObjectId } from '../../core/identity';
import { instancesAmong } from '../../repository/instances';

export const NAMESPACES = [FLUX_NAMESPACE, 'default', 'kube-system', 'kube-public', 'kube-node-lease'];

// What Kubernetes and `flux bootstrap` put into every cluster.
// Generate in https://github.com/fluxcd/flux2/blob/v2.8.8/pkg/manifestgen/sync/sync.go
const BOOTSTRAPPED: readonly ObjectId[] = [
  ...NAMESPACES.map((name) => ({ ...NAMESPACE, name })),
  ...[GIT_REPOSITORY, SECRET].map((kind) => ({ ...kind, namespace: FLUX_NAMESPACE, name: FLUX_NAMESPACE })),
  ...USUAL_COMPONENTS.map((name) => ({ ...SERVICE_ACCOUNT, namespace: FLUX_NAMESPACE, name })),
];

// The ServiceAccount and the ConfigMap that the control plane keeps in each namespace.
// https://kubernetes.io/docs/reference/access-authn-authz/service-accounts-admin/
export function isInEveryNamespace(id: ObjectId): boolean {
  return id.name === 'default' ? isKind(id, SERVICE_ACCOUNT) : id.name === 'kube-root-ca.crt' && isKind(id, CONFIG_MAP);
}

/** What a cluster has before Flux applies anything. `isProvided` tells what a layer makes. */
export function preexistingObjects(cluster: ClusterModel, isProvided: (id: ObjectId) => boolean): ObjectId[] {
  const { namespaces, objects } = cluster.existing;
  const entry = cluster.layers[0]?.kustomization;
  // The entry layer is being reconciled, so all that it refers to exists.
  const known = [...(entry ? [entry.id, ...referencesOf(entry).map(({ target }) => target)] : []), ...objects];
  // Flux Operator makes only the source that its instance describes.
  const isOperated = instancesAmong(cluster.objects.all).some(syncOf);
  const called = (name: string | undefined): ObjectId[] => (name === undefined ? [] : [{ ...NAMESPACE, name }]);
  return [
    ...BOOTSTRAPPED.filter((id) => !(isOperated && isKind(id, GIT_REPOSITORY))),
    ...known,
    ...[...namespaces, entry?.id.namespace].flatMap(called),
    // An existing object has a namespace. If a layer makes that, the object is added by hand once it is there.
    ...known.flatMap(({ namespace }) => called(namespace)).filter((id) => !isProvided(id)),
  ];
}
