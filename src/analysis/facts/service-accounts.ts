import { SERVICE_ACCOUNT, type ObjectId } from '../../core/identity';
import { listAt, stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';

// The ServiceAccount that a Kustomization or a HelmRelease impersonates, always one of its own namespace.
// setImpersonationConfig in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/client/impersonator.go
export function serviceAccountOf({ id, body }: Manifest): ObjectId | undefined {
  const name = stringAt(body, 'spec', 'serviceAccountName');
  return name === undefined ? undefined : { ...SERVICE_ACCOUNT, namespace: id.namespace, name };
}

// The user and the groups that the API server sees in a request of this account.
// MakeUsername, MakeGroupNames in https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/authentication/serviceaccount/util.go
export function subjectsOfAccount({ namespace, name }: ObjectId): string[] {
  const groups = [`system:serviceaccounts:${namespace}`, 'system:serviceaccounts', 'system:authenticated'];
  return [`system:serviceaccount:${namespace}:${name}`, ...groups];
}

/** The users and groups to which a binding gives its role. */
export function subjectsOfBinding({ id, body }: Manifest): string[] {
  return listAt(body, 'subjects').flatMap((subject) => {
    const name = stringAt(subject, 'name');
    if (name === undefined || stringAt(subject, 'kind') !== SERVICE_ACCOUNT.kind) return name ?? [];
    return `system:serviceaccount:${stringAt(subject, 'namespace') ?? id.namespace}:${name}`;
  });
}

/** Whether these bindings give any right in a namespace or, without one, at the cluster's scope. */
export function grantsAccess(bindings: readonly Manifest[], namespace: string | undefined): boolean {
  return bindings.some(({ id }) => id.kind === 'ClusterRoleBinding' || id.namespace === namespace);
}
