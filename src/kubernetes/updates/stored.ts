// What the API server holds after Flux applies an object of a built-in kind, as far as the rules on updates look at it.

import { isObject, objectAt, stringAt, valueAt, type JsonObject, type JsonValue } from '../../core/json';
import { parseQuantity } from '../formats/quantity';

const words = (text: string) => new Set(text.split(/\s+/));

/** Maps whose keys and values are the user's own, so that an empty value counts and nothing is filled in. */
const FREE_FORM = words(`labels annotations matchLabels nodeSelector parameters volumeAttributes options
  data stringData binaryData`);
const AMOUNTS = words('requests limits overhead');

// Go cannot tell these from nothing when they are false, 0 or {}, as it can with a pointer.
// https://github.com/kubernetes/api/blob/v0.34.3/core/v1/types.go
const NOT_POINTERS = words(`hostNetwork hostPID hostIPC hostPort stdin stdinOnce tty readOnly partition lun sslEnabled
  chapAuthDiscovery chapAuthSession initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold
  count divisor healthCheckNodePort metadata resources devices preference strategy updateStrategy`);
/** Of the pointers to text, those that people leave empty on purpose. */
const MAY_BE_EMPTY = words('storageClassName');

function amountOf(value: JsonValue): JsonValue {
  return (typeof value === 'object' ? undefined : parseQuantity(String(value))?.nanos) ?? value;
}

function mapFields(object: JsonObject, change: (value: JsonValue, key: string) => JsonValue | undefined): JsonObject {
  const entries = Object.entries(object).map(([key, value]) => [key, change(value, key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
}

/**
 * What Flux sends, with quantities as numbers. It passes the object through its Go type, which loses nulls and most
 * empty values. https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/normalize/normalize.go
 */
function sent(object: JsonObject): JsonObject {
  return mapFields(object, (given, key) => {
    if (given === null || (given === '' && !MAY_BE_EMPTY.has(key))) return undefined;
    if (Array.isArray(given)) return given.length > 0 ? given.map((x) => (isObject(x) ? sent(x) : x)) : undefined;
    if (!isObject(given)) {
      const value = key === 'sizeLimit' || key === 'divisor' ? amountOf(given) : given;
      return !value && NOT_POINTERS.has(key) ? undefined : value;
    }
    const isMap = FREE_FORM.has(key) || AMOUNTS.has(key);
    const value = isMap ? mapFields(given, AMOUNTS.has(key) ? amountOf : (x) => x ?? '') : sent(given);
    return Object.keys(value).length === 0 && (isMap || NOT_POINTERS.has(key)) ? undefined : value;
  });
}

/** `around` holds the objects that enclose this one, outermost first. */
type Defaults =
  JsonObject | ((given: JsonObject, around: readonly JsonObject[]) => Record<string, JsonValue | undefined>);

const pullPolicyOf = (image = '') => (/^[^@]*:latest(@|$)|^([^@]*\/)?[^:@/]+$/.test(image) ? 'Always' : 'IfNotPresent');
const container: Defaults = (given) => ({
  imagePullPolicy: pullPolicyOf(stringAt(given, 'image')),
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
});

const podSpec = (given: JsonObject) => ({
  dnsPolicy: 'ClusterFirst',
  restartPolicy: 'Always',
  schedulerName: 'default-scheduler',
  securityContext: {},
  terminationGracePeriodSeconds: 30,
  // One is the older name of the other, and the newer wins.
  serviceAccountName: given.serviceAccount,
  serviceAccount: given.serviceAccountName,
});

const ROLLING = { type: 'RollingUpdate', rollingUpdate: {} };
const deviceCount: Defaults = (given) => ({
  allocationMode: 'ExactCount',
  count: (given.allocationMode ?? 'ExactCount') === 'ExactCount' ? 1 : undefined,
});

/**
 * What the server fills in, by the end of a place's path, which starts with the kind and leaves out list positions.
 * The longest match counts. From defaults.go of each group, such as
 * https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/defaults.go
 */
const DEFAULTS_BY_PLACES: Readonly<Record<string, Defaults>> = {
  'template.spec': podSpec,
  'Pod.spec': (given) => ({ ...podSpec(given), enableServiceLinks: true }),
  'containers initContainers': container,
  'Pod.spec.containers.resources Pod.spec.initContainers.resources': (given) => ({ requests: given.limits }),
  'Pod.spec.containers.resources.requests Pod.spec.initContainers.resources.requests': (_, around) =>
    objectAt(around.at(-1), 'limits') ?? {},
  'Pod.spec.containers.ports Pod.spec.initContainers.ports': (given, [pod]) => ({
    protocol: 'TCP',
    hostPort: valueAt(pod, 'spec', 'hostNetwork') ? given.containerPort : undefined,
  }),
  'containers.ports initContainers.ports': { protocol: 'TCP' },
  'livenessProbe readinessProbe startupProbe': {
    timeoutSeconds: 1,
    periodSeconds: 10,
    successThreshold: 1,
    failureThreshold: 3,
  },
  httpGet: { path: '/', scheme: 'HTTP' },
  fieldRef: { apiVersion: 'v1' },
  fileKeyRef: { optional: false },
  volumes: (given) => ({ emptyDir: Object.keys(given).length === 1 ? {} : undefined }),
  'volumes.secret volumes.configMap volumes.downwardAPI projected': { defaultMode: 0o644 },
  serviceAccountToken: { expirationSeconds: 3600 },
  iscsi: { iscsiInterface: 'default' },
  rbd: { pool: 'rbd', user: 'admin', keyring: '/etc/ceph/keyring' },
  azureDisk: { cachingMode: 'ReadWrite', fsType: 'ext4', kind: 'Shared' },
  scaleIO: { storageMode: 'ThinProvisioned', fsType: 'xfs' },
  volumeClaimTemplates: { status: {} },
  'volumeClaimTemplates.status': { phase: 'Pending' },
  'PersistentVolume.spec volumeClaimTemplate.spec volumeClaimTemplates.spec': { volumeMode: 'Filesystem' },
  'PersistentVolumeClaim.spec': ({ dataSource, dataSourceRef }) => ({
    volumeMode: 'Filesystem',
    dataSource: dataSourceRef,
    // A dataSource of any other kind is dropped.
    dataSourceRef: /^(PersistentVolumeClaim|VolumeSnapshot)$/.test(stringAt(dataSource, 'kind') ?? '')
      ? dataSource
      : undefined,
  }),
  Secret: { type: 'Opaque' },
  'Service.spec': { type: 'ClusterIP' },
  'ReplicationController.spec': (given) => ({ selector: valueAt(given, 'template', 'metadata', 'labels') }),
  'Deployment.spec': { strategy: {} },
  'Deployment.spec.strategy': (given) => ((given.type ?? ROLLING.type) === ROLLING.type ? ROLLING : {}),
  'StatefulSet.spec': { podManagementPolicy: 'OrderedReady', updateStrategy: {} },
  'StatefulSet.spec.updateStrategy': (given) => (given.type === undefined ? ROLLING : {}),
  'Job.spec': (given) => ({
    completionMode: 'NonIndexed',
    completions: given.parallelism === undefined ? 1 : undefined,
    parallelism: 1,
  }),
  onPodConditions: { status: 'True' },
  'ResourceClaimTemplate.spec': { spec: {} },
  'exactly firstAvailable': deviceCount,
  'exactly.tolerations firstAvailable.tolerations': { operator: 'Equal' },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io' },
  StorageClass: { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' },
  'CSIDriver.spec': { attachRequired: true, volumeLifecycleModes: ['Persistent'] },
  PriorityClass: { value: 0, preemptionPolicy: 'PreemptLowerPriority' },
};
const DEFAULTS = new Map(
  Object.entries(DEFAULTS_BY_PLACES).flatMap(([places, fill]) => places.split(' ').map((x) => [x, fill] as const)),
);

function withDefaults(object: JsonObject, path: readonly string[], around: readonly JsonObject[] = []): JsonObject {
  const entry = path.map((_, start) => DEFAULTS.get(path.slice(start).join('.'))).find(Boolean);
  const filled = { ...(typeof entry === 'function' ? entry(object, around) : entry), ...object } as JsonObject;
  return mapFields(filled, (value, key) => {
    if (FREE_FORM.has(key)) return value;
    const fill = (item: JsonValue) => (isObject(item) ? withDefaults(item, [...path, key], [...around, object]) : item);
    return Array.isArray(value) ? value.map(fill) : fill(value);
  });
}

/** Server-side apply removes only what the earlier manifest set, so a default stays when its reason has gone. */
function merged(live: JsonObject, before: JsonObject, after: JsonObject): JsonObject {
  const left = mapFields(live, (value, key) => (Object.hasOwn(before, key) ? undefined : value));
  const given = mapFields(after, (value, key) => {
    const [held, old] = [valueAt(live, key), valueAt(before, key)];
    // A selector is replaced as a whole.
    if (key === 'selector') return value;
    if (isObject(value) && isObject(held)) return merged(held, isObject(old) ? old : {}, value);
    if (!Array.isArray(value) || !Array.isArray(held) || !/^(initC|c)ontainers$/.test(key)) return value;
    return value.map((item, index) => {
      const same = objectAt(held, index);
      return isObject(item) && same && same.name === item.name ? merged(same, objectAt(old, index) ?? {}, item) : item;
    });
  });
  return { ...left, ...given };
}

/** The object that the server holds, and the one that it would hold after the update. */
export function storedVersions(kind: string, before: JsonObject, after: JsonObject): [JsonObject, JsonObject] {
  const [old, next] = [
    { spec: {}, ...sent(before) },
    { spec: {}, ...sent(after) },
  ];
  const live = withDefaults(old, [kind]);
  return [live, withDefaults(merged(live, old, next), [kind])];
}
