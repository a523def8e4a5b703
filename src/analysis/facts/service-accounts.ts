import { SERVICE_ACCOUNT, type ObjectId } from '../../core/identity';
import { listAt, stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';

// The ServiceAccount that a Kustomization or a HelmRelease impersonates, always one of its own namespace.
// `fallback` is the controller's `--default-service-account`.
// setImpersonationConfig in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/client/impersonator.go
export function serviceAccountOf({ id, body }: Manifest, fallback?: string): ObjectId | undefined {
  const name = stringAt(body, 'spec', 'serviceAccountName') ?? fallback;
  return name === undefined ? undefined : { ...SERVICE_ACCOUNT, namespace: id.namespace, name };
}

// The user and the groups that the API server sees in a request of this account.
// MakeUsername, MakeGroupNames in https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/authentication/serviceaccount/util.go
export function subjectsOfAccount({ namespace, name }: ObjectId): string[] {
  const groups = [`system:serviceaccounts:${namespace}`, 'system:serviceaccounts', 'system:authenticated'];
  return [`system:serviceaccount:${namespace}:${name}`, ...groups.map((group) => `group ${group}`)];
}

/** The users and groups to which a binding gives its role. */
export function subjectsOfBinding({ id, body }: Manifest): string[] {
  return listAt(body, 'subjects').flatMap((subject) => {
    const name = stringAt(subject, 'name');
    const kind = stringAt(subject, 'kind');
    if (name === undefined) return [];
    if (kind !== SERVICE_ACCOUNT.kind) return kind === 'Group' ? `group ${name}` : name;
    return `system:serviceaccount:${stringAt(subject, 'namespace') ?? id.namespace}:${name}`;
  });
}

/** The role that a binding gives. */
export function roleBoundBy({ id, body }: Manifest): ObjectId {
  const [kind = '', name = ''] = ['kind', 'name'].map((key) => stringAt(body, 'roleRef', key));
  return { group: id.group, kind, name, ...(kind === 'Role' && { namespace: id.namespace }) };
}

/** Whether these bindings give any right in a namespace or, without one, at the cluster's scope. */
export function grantsAccess(bindings: readonly Pick<Manifest, 'id'>[], namespace: string | undefined): boolean {
  return bindings.some(({ id }) => id.kind === 'ClusterRoleBinding' || id.namespace === namespace);
}
