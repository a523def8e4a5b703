import { API_SERVICE, CRD, NAMESPACE, RBAC_GROUP, isKind, type GroupKind, type ObjectId } from '../core/identity';
import { stringAt, withValue, type FieldPath, type JsonObject } from '../core/json';
import type { Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';
import { NAME_REFERENCES, fieldsAt } from './transform-references';

export interface Naming {
  readonly namespace?: string;
  readonly prefix: string;
  readonly suffix: string;
  /** Tells the cluster-scoped kinds that kustomize does not know of. */
  readonly isClusterScoped?: (kind: GroupKind) => boolean;
}

// The kinds that kustomize knows to be cluster-scoped, by group. It gives all others a namespace.
// precomputedIsNamespaceScoped in https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/kyaml/openapi/openapi.go
const CLUSTER_SCOPED = new Map([
  ['', ['Namespace', 'Node', 'PersistentVolume', 'ComponentStatus']],
  ['admissionregistration.k8s.io', ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration']],
  ['apiextensions.k8s.io', ['CustomResourceDefinition']],
  ['apiregistration.k8s.io', ['APIService']],
  ['certificates.k8s.io', ['CertificateSigningRequest']],
  ['networking.k8s.io', ['IngressClass']],
  ['node.k8s.io', ['RuntimeClass']],
  [RBAC_GROUP, ['ClusterRole', 'ClusterRoleBinding']],
  ['scheduling.k8s.io', ['PriorityClass']],
  ['storage.k8s.io', ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment']],
]);
const CONVERSION_NAMESPACE = ['spec', 'conversion', 'webhook', 'clientConfig', 'service', 'namespace'];

function isKnownClusterScoped({ group, kind }: GroupKind): boolean {
  return CLUSTER_SCOPED.get(group)?.includes(kind) ?? false;
}

/** The bodies as kustomize leaves them after `namespace`, `namePrefix` and `nameSuffix`, with references following. */
export function renameAll(objects: readonly Manifest[], naming: Naming): JsonObject[] {
  const ids = objects.map(({ id }) => id);
  const byName = groupBy(ids, ({ kind, name }) => `${kind} ${name}`);
  return objects.map((object) => {
    let body = moved(object, naming);
    if (object.id.name !== '') body = withValue(body, ['metadata', 'name'], newName(object.id, naming));
    for (const { kinds, path } of NAME_REFERENCES.get(object.id.kind) ?? []) {
      for (const field of fieldsAt(object.body, path)) {
        const candidates = kinds.flatMap((kind) => byName.get(`${kind} ${stringAt(object.body, ...field)}`) ?? []);
        const target = candidates.find((id) => isMeant(id, object, field, naming));
        if (!target) continue;
        body = withValue(body, field, newName(target, naming));
        const namespace = naming.namespace ?? target.namespace;
        if (namespace && hasNamespace(field)) body = withValue(body, field.with(-1, 'namespace'), namespace);
      }
    }
    return body;
  });
}

function newName(id: ObjectId, { namespace, prefix, suffix }: Naming): string {
  if (isKind(id, NAMESPACE)) return namespace ?? id.name;
  return isKind(id, CRD) || isKind(id, API_SERVICE) ? id.name : `${prefix}${id.name}${suffix}`;
}

// Filter in https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/filters/namespace/namespace.go
function moved({ id, body }: Manifest, { namespace, isClusterScoped }: Naming): JsonObject {
  if (namespace === undefined) return body;
  const fields: FieldPath[] = [];
  if (!isKnownClusterScoped(id) && !isClusterScoped?.(id)) fields.push(['metadata', 'namespace']);
  if (isKind(id, API_SERVICE)) fields.push(['spec', 'service', 'namespace']);
  if (isKind(id, CRD) && stringAt(body, ...CONVERSION_NAMESPACE)) fields.push(CONVERSION_NAMESPACE);
  if (id.kind === 'RoleBinding' || id.kind === 'ClusterRoleBinding') {
    const defaults = fieldsAt(body, ['subjects']).filter((subject) => stringAt(body, ...subject, 'name') === 'default');
    fields.push(...defaults.map((subject) => [...subject, 'namespace']));
  }
  return fields.reduce((result, field) => withValue(result, field, namespace), body);
}

/** Whether the reference has a namespace of its own, beside the name. */
function hasNamespace(field: FieldPath): boolean {
  return field[0] === 'subjects' || field[0] === 'webhooks';
}

function isMeant(target: ObjectId, from: Manifest, field: FieldPath, naming: Naming): boolean {
  if (field[0] === 'roleRef' && stringAt(from.body, 'roleRef', 'kind') !== target.kind) return false;
  const named = hasNamespace(field) ? stringAt(from.body, ...field.with(-1, 'namespace')) : undefined;
  if (named !== undefined) return named === (target.namespace ?? 'default') || named === naming.namespace;
  if (naming.namespace !== undefined || isKnownClusterScoped(target) || isKnownClusterScoped(from.id)) return true;
  return (target.namespace ?? 'default') === (from.id.namespace ?? 'default');
}
