/** A kind with its API group, which is `''` for the core group. */
export interface GroupKind {
  readonly group: string;
  readonly kind: string;
}

/** What makes an object the same object in a cluster. The version plays no part. */
export interface ObjectId extends GroupKind {
  readonly namespace?: string;
  readonly name: string;
}

// Any number of objects have only a few kinds among them. Sharing those strings makes them quick to compare and hash.
const apiVersions = new Map<string, { group: string; version: string }>();
const kindNames = new Map<string, Map<string, string>>();

export function parseApiVersion(apiVersion: string): { readonly group: string; readonly version: string } {
  let parts = apiVersions.get(apiVersion);
  if (!parts) {
    const slash = apiVersion.indexOf('/');
    parts = { group: slash < 0 ? '' : apiVersion.slice(0, slash), version: apiVersion.slice(slash + 1) };
    apiVersions.set(apiVersion, parts);
  }
  return parts;
}

export function formatApiVersion(group: string, version: string): string {
  return group === '' ? version : `${group}/${version}`;
}

export function isKind(object: GroupKind, kind: GroupKind): boolean {
  return object.kind === kind.kind && object.group === kind.group;
}

/** `HelmRelease.helm.toolkit.fluxcd.io`, or `ConfigMap` in the core group. It also serves as a map key. */
export function formatKind({ group, kind }: GroupKind): string {
  if (group === '') return kind;
  let names = kindNames.get(group);
  if (!names) kindNames.set(group, (names = new Map()));
  let name = names.get(kind);
  if (name === undefined) names.set(kind, (name = `${kind}.${group}`));
  return name;
}

/** `HelmRelease.helm.toolkit.fluxcd.io shop/api`. It also serves as a map key. */
export function formatId(id: ObjectId): string {
  return `${formatKind(id)} ${formatName(id)}`;
}

/** `shop/api`. */
export function formatName({ namespace, name }: Pick<ObjectId, 'namespace' | 'name'>): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

/** Compares by code unit, so that no locale can change the output. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function compareIds(a: ObjectId, b: ObjectId): number {
  return (
    compareText(a.group, b.group) ||
    compareText(a.kind, b.kind) ||
    compareText(a.namespace ?? '', b.namespace ?? '') ||
    compareText(a.name, b.name)
  );
}

export const NAMESPACE = { group: '', kind: 'Namespace' } as const;
export const CONFIG_MAP = { group: '', kind: 'ConfigMap' } as const;
export const SECRET = { group: '', kind: 'Secret' } as const;
export const SERVICE = { group: '', kind: 'Service' } as const;
export const SERVICE_ACCOUNT = { group: '', kind: 'ServiceAccount' } as const;
export const JOB = { group: 'batch', kind: 'Job' } as const;
export const RBAC_GROUP = 'rbac.authorization.k8s.io';
export const API_SERVICE = { group: 'apiregistration.k8s.io', kind: 'APIService' } as const;
export const CRD = { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' } as const;
