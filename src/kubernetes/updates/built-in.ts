// What an update of a built-in kind may change, as of Kubernetes 1.34. From the Validate…Update functions of each group,
// such as https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go

import { formatKind, type GroupKind } from '../../core/identity';
import {
  isObject,
  jsonEquals,
  listAt,
  objectAt,
  valueAt,
  withoutValue,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../../core/json';
import type { Refusal } from './refusal';
import { storedVersions } from './stored';

/** A field's two values, which differ, and the two objects as the server holds them. */
interface Change {
  readonly old: JsonValue | undefined;
  readonly next: JsonValue | undefined;
  readonly before: JsonObject;
  readonly after: JsonObject;
}

/** `maybe` where it hangs on something that only the cluster knows. */
type Refuses = boolean | 'maybe';

/** Limits a field's changes. Without `refuses`, it refuses them all. */
interface Limit {
  readonly refuses?: (change: Change) => Refuses;
  /** Follows the field's name, in place of "is immutable". */
  readonly reason?: string;
}

/** By dotted path. `*` stands for each field there that has no entry of its own. */
type Limits = Readonly<Record<string, Limit>>;

const FROZEN: Limit = {};
const when = (refuses: (change: Change) => Refuses, reason?: string): Limit => ({ refuses, ...(reason && { reason }) });
const FREE = when(() => false);
/** It may be given a value once. */
const ONCE = when(({ old }) => old !== undefined);
/** It may be given a value once, and keeps that when the manifest drops it. */
const UNLESS_DROPPED = when(({ old, next }) => old !== undefined && next !== undefined);
/** Left out, it gets a value from the cluster, which a new one may happen to equal. */
const ASSIGNED = when(({ old }) => old !== undefined || 'maybe');

const each = (limit: Limit, parent: string, names: string): Limits =>
  Object.fromEntries(names.split(/\s+/).map((name) => [parent + name, limit]));
const specOf = (object: JsonObject) => objectAt(object, 'spec') ?? {};
const lacks = (items: readonly JsonValue[], others: readonly JsonValue[]) =>
  others.some((other) => !items.some((item) => jsonEquals(item, other)));
const without = (list: JsonValue | undefined, ...keys: string[]) =>
  listAt(list).map((item) => (isObject(item) ? keys.reduce((rest, key) => withoutValue(rest, [key]), item) : item));
/** A list that is frozen but for these fields of its items. */
const frozenBut = (...keys: string[]) =>
  when(({ old, next }) => !jsonEquals(without(old, ...keys), without(next, ...keys)));

const SEALED = when(({ before }) => before.immutable === true);

const hasAddress = ({ before, after }: Change) => [before, after].every((x) => specOf(x).type !== 'ExternalName');
const isBalanced = ({ before, after }: Change) => [before, after].every((x) => specOf(x).type === 'LoadBalancer');
const isLocal = ({ before, after }: Change) =>
  [before, after].every((x) => specOf(x).externalTrafficPolicy === 'Local');
/** A Service keeps what it was allocated when the manifest drops it. */
const allocated = (applies: (change: Change) => boolean) =>
  when((change) => {
    const { old, next } = change;
    return applies(change) && next !== undefined && (old !== undefined || next === 'None' || 'maybe');
  });
const hasFamilies = (change: Change) => hasAddress(change) && specOf(change.before).clusterIP !== 'None';

/** A Pod that waits at a scheduling gate may be given a narrower choice of nodes. */
const UNLESS_GATED = when(({ before }) => specOf(before).schedulingGates === undefined || 'maybe');
/** The scheduling of a suspended Job may change if it has never run. */
const hasRun = ({ before }: Change) => specOf(before).suspend !== true || 'maybe';
const UNLESS_SUSPENDED = when(hasRun);
/** The server has given a Job's Pods these labels already. */
const JOB_NAMES = ['job-name', 'batch.kubernetes.io/job-name'];

/** A Pod's tolerations with the two that admission adds, and without their times, which may change. */
function tolerated(list: JsonValue | undefined): JsonValue[] {
  const effect = 'NoExecute';
  const isCovered = (key: string) =>
    listAt(list).some((x) => (valueAt(x, 'key') ?? key) === key && (valueAt(x, 'effect') ?? effect) === effect);
  const added = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'].filter((key) => !isCovered(key));
  return [...without(list, 'tolerationSeconds'), ...added.map((key) => ({ key, operator: 'Exists', effect }))];
}

const leavesRollingUpdate = (strategy: string): Limits => ({
  [`spec.${strategy}.type`]: when(
    ({ next, after }) => next !== 'RollingUpdate' && valueAt(after, 'spec', strategy, 'rollingUpdate') !== undefined,
    'cannot change while the rollingUpdate that the server filled in remains (spell that out in an earlier commit)',
  ),
});

const namesOf = (versions: JsonValue | undefined, only?: 'storage') =>
  listAt(versions).flatMap((version) => (only && !valueAt(version, only) ? [] : [valueAt(version, 'name') ?? null]));

const BETA_CLASS = 'volume.beta.kubernetes.io/storage-class';
const betaClassOf = (claim: JsonObject) => valueAt(claim, 'metadata', 'annotations', BETA_CLASS);

export const LIMITS: Readonly<Record<string, Limits>> = {
  ConfigMap: each(SEALED, '', 'immutable data binaryData'),
  Secret: { type: FROZEN, ...each(SEALED, '', 'immutable data stringData') },
  Service: {
    'spec.clusterIP': allocated(hasAddress),
    'spec.clusterIPs.1': UNLESS_DROPPED,
    // A cluster's first family is taken to be IPv4.
    'spec.ipFamilies.0': allocated((change) => hasFamilies(change) && (change.old ?? 'IPv4') !== change.next),
    'spec.healthCheckNodePort': allocated((change) => isBalanced(change) && isLocal(change)),
    'spec.loadBalancerClass': when(isBalanced),
    'spec.type': when(
      ({ next, before }) => specOf(before).clusterIP === 'None' && next !== 'ExternalName',
      'cannot expose a headless Service, which keeps clusterIP: None',
    ),
  },
  // A claim is taken to be bound.
  PersistentVolumeClaim: {
    'metadata.annotations': when(
      ({ before, after }) =>
        betaClassOf(before) !== betaClassOf(after) &&
        (betaClassOf(after) !== undefined || betaClassOf(before) !== specOf(after).storageClassName),
      `cannot change ${BETA_CLASS}`,
    ),
    'spec.*': FROZEN,
    'spec.resources.*': FROZEN,
    'spec.resources.requests.*': FROZEN,
    'spec.resources.requests.storage': when(
      ({ old, next }) => typeof old === 'bigint' && typeof next === 'bigint' && next < old,
      'cannot shrink',
    ),
    'spec.storageClassName': when(({ old, next, before }) =>
      old === undefined ? next !== betaClassOf(before) && 'maybe' : true,
    ),
    'spec.volumeName': ASSIGNED,
    'spec.dataSource': when(({ after }) => specOf(after).dataSourceRef !== undefined),
    'spec.volumeAttributesClassName': when(
      ({ next }) => next === undefined && 'maybe',
      'cannot be removed once in use',
    ),
  },
  PersistentVolume: {
    'spec.*': FROZEN,
    'spec.csi.*': FROZEN,
    ...each(FREE, 'spec.', 'accessModes capacity claimRef mountOptions persistentVolumeReclaimPolicy storageClassName'),
    ...each(ONCE, 'spec.', 'nodeAffinity csi.controllerExpandSecretRef'),
    'spec.volumeAttributesClassName': when(({ next }) => next === undefined, 'cannot be removed'),
  },
  Pod: {
    'spec.*': FROZEN,
    'spec.serviceAccount': FREE,
    'spec.serviceAccountName': when(({ old, next }) => (old ?? 'default') !== (next ?? 'default')),
    ...each(frozenBut('image'), 'spec.', 'containers initContainers'),
    ...each(ASSIGNED, 'spec.', 'nodeName priority preemptionPolicy imagePullSecrets overhead'),
    ...each(UNLESS_GATED, 'spec.', 'nodeSelector affinity.nodeAffinity'),
    'spec.affinity.*': FROZEN,
    'spec.activeDeadlineSeconds': when(
      ({ old, next }) => old !== undefined && !(Number(next) < Number(old)),
      'can only be lowered',
    ),
    'spec.tolerations': when(({ old, next }) => lacks(tolerated(next), tolerated(old)), 'cannot lose an entry'),
    'spec.schedulingGates': when(({ old, next }) => lacks(listAt(old), listAt(next)), 'cannot be added to'),
  },
  ReplicationController: {
    'spec.template.metadata.labels': when(
      ({ next, after }) =>
        Object.entries(objectAt(after, 'spec', 'selector') ?? {}).some(([k, v]) => valueAt(next, k) !== v),
      'must match the selector that the server made of the earlier labels',
    ),
  },
  ResourceQuota: {
    'spec.scopes': when(({ old, next }) => lacks(listAt(old), listAt(next)) || lacks(listAt(next), listAt(old))),
  },
  Node: { 'spec.providerID': ONCE, ...each(UNLESS_DROPPED, 'spec.', 'podCIDR podCIDRs') },
  'Deployment.apps': { 'spec.selector': FROZEN, ...leavesRollingUpdate('strategy') },
  'DaemonSet.apps': { 'spec.selector': FROZEN },
  'ReplicaSet.apps': { 'spec.selector': FROZEN },
  'StatefulSet.apps': {
    ...each(FROZEN, 'spec.', 'selector serviceName podManagementPolicy'),
    'spec.volumeClaimTemplates': frozenBut('apiVersion', 'kind'),
    ...leavesRollingUpdate('updateStrategy'),
  },
  'Job.batch': {
    ...each(FROZEN, 'spec.', 'selector completionMode podFailurePolicy successPolicy backoffLimitPerIndex managedBy'),
    ...each(FROZEN, 'spec.template.', 'metadata.name spec.* spec.affinity.*'),
    'spec.template.metadata.annotations': UNLESS_SUSPENDED,
    'spec.template.metadata.labels': when(
      (change) =>
        !jsonEquals(without([change.old ?? {}], ...JOB_NAMES), without([change.next ?? {}], ...JOB_NAMES)) &&
        hasRun(change),
    ),
    ...each(UNLESS_SUSPENDED, 'spec.template.spec.', 'nodeSelector tolerations schedulingGates affinity.nodeAffinity'),
    'spec.template.spec.serviceAccount': FREE,
    'spec.completions': when(
      ({ next, after }) => specOf(after).completionMode !== 'Indexed' || next !== specOf(after).parallelism,
    ),
  },
  'RoleBinding.rbac.authorization.k8s.io': each(FROZEN, 'roleRef.', 'kind name'),
  'ClusterRoleBinding.rbac.authorization.k8s.io': { 'roleRef.name': FROZEN },
  'StorageClass.storage.k8s.io': each(FROZEN, '', 'provisioner parameters reclaimPolicy volumeBindingMode'),
  'VolumeAttributesClass.storage.k8s.io': each(FROZEN, '', 'driverName parameters'),
  'CSIDriver.storage.k8s.io': each(FROZEN, 'spec.', 'attachRequired volumeLifecycleModes'),
  'CSIStorageCapacity.storage.k8s.io': each(FROZEN, '', 'nodeTopology storageClassName'),
  'PriorityClass.scheduling.k8s.io': each(FROZEN, '', 'value preemptionPolicy'),
  'IngressClass.networking.k8s.io': { 'spec.controller': FROZEN },
  'ServiceCIDR.networking.k8s.io': { 'spec.cidrs.0': FROZEN, 'spec.cidrs.1': ONCE },
  'RuntimeClass.node.k8s.io': { handler: FROZEN },
  'EndpointSlice.discovery.k8s.io': { addressType: FROZEN },
  'ResourceClaim.resource.k8s.io': { spec: FROZEN },
  'ResourceClaimTemplate.resource.k8s.io': { spec: FROZEN },
  // https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.3/pkg/apis/apiextensions/validation/validation.go
  'CustomResourceDefinition.apiextensions.k8s.io': {
    ...each(FROZEN, 'spec.', 'scope names.kind'),
    // Any version may once have been the storage version.
    'spec.versions': when(
      ({ old, next }) =>
        lacks(namesOf(next), namesOf(old, 'storage')) || (lacks(namesOf(next), namesOf(old)) && 'maybe'),
      "cannot drop a version that is in the live CRD's status.storedVersions",
    ),
  },
};

/** The fields that an entry stands for in these objects. */
function fieldsOf(path: string, limits: Limits, objects: readonly JsonObject[]): FieldPath[] {
  const steps = path.split('.').map((step) => (/^\d$/.test(step) ? Number(step) : step));
  if (steps.at(-1) !== '*') return [steps];
  const parent = steps.slice(0, -1);
  const names = new Set(objects.flatMap((object) => Object.keys(objectAt(object, ...parent) ?? {})));
  const isListed = (field: FieldPath) => Object.keys(limits).some((x) => `${x}.`.startsWith(`${field.join('.')}.`));
  return [...names].map((name) => [...parent, name]).filter((field) => !isListed(field));
}

/** The changes to an object of a built-in kind that the server refuses, though it would create either version. */
export function refusedByKind(kind: GroupKind, earlier: JsonObject, later: JsonObject): Refusal[] {
  const limits = Object.hasOwn(LIMITS, formatKind(kind)) ? LIMITS[formatKind(kind)] : undefined;
  if (!limits) return [];
  const [before, after] = storedVersions(kind.kind, earlier, later);
  return Object.entries(limits).flatMap(([path, { refuses, reason }]) =>
    fieldsOf(path, limits, [before, after]).flatMap((field) => {
      const [old, next] = [valueAt(before, ...field), valueAt(after, ...field)];
      const verdict = !jsonEquals(old, next) && (refuses?.({ old, next, before, after }) ?? true);
      return verdict ? [{ field, certain: verdict === true, ...(reason && { reason }) }] : [];
    }),
  );
}
