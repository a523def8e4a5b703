import type { JsonObject } from '../../../src/core/json';

const object = (apiVersion: string, kind: string, fields: object, name = 'web'): JsonObject => ({
  apiVersion,
  kind,
  metadata: { name },
  ...fields,
});

const container = { name: 'web', image: 'web:1' };
const labels = { app: 'web' };
const pods = (spec: object = {}) => ({ metadata: { labels }, spec: { containers: [container], ...spec } });
const workload = (kind: string, spec: object, name?: string) =>
  object('apps/v1', kind, { spec: { selector: { matchLabels: labels }, template: pods(), ...spec } }, name);
const deployment = (spec: object) => workload('Deployment', spec);
const withPod = (spec: object) => deployment({ template: pods(spec) });
const withContainer = (fields: object, spec?: object) =>
  withPod({ containers: [{ ...container, ...fields }], ...spec });
const jobSpec = { template: pods({ restartPolicy: 'Never' }) };
const cronJob = (spec: object, name?: string) =>
  object('batch/v1', 'CronJob', { spec: { schedule: '@daily', jobTemplate: { spec: jobSpec }, ...spec } }, name);
const service = (spec: object, name?: string) =>
  object('v1', 'Service', { spec: { ports: [{ port: 80 }], ...spec } }, name);
const configMap = (fields: object) => object('v1', 'ConfigMap', fields);
const withMetadata = (metadata: object) => configMap({ metadata: { name: 'web', ...metadata } });
const secret = (fields: object) => object('v1', 'Secret', fields);
const backend = { service: { name: 'web', port: { number: 80 } } };
const ingress = (path: object, host = 'example.org') =>
  object('networking.k8s.io/v1', 'Ingress', { spec: { rules: [{ host, http: { paths: [{ backend, ...path }] } }] } });
const rbac = (kind: string, fields: object, name?: string) =>
  object('rbac.authorization.k8s.io/v1', kind, fields, name);
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const crd = (openAPIV3Schema: object, name = 'widgets.example.org', storage = true) => {
  const versions = [{ name: 'v1', served: true, storage, schema: { openAPIV3Schema } }];
  const spec = { group: 'example.org', scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' }, versions };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { spec }, name);
};

const POD = 'spec.template.spec';
const CONTAINER = `${POD}.containers[0]`;
const SCHEMA = 'spec.versions[0].schema.openAPIV3Schema';
const mounts = { volumeMounts: [{ name: 'data', mountPath: '/data' }] };

/** Common mistakes: each object has one, at this field, and the finding says this. */
// prettier-ignore
export const REFUSED: [title: string, body: JsonObject, field: string, says: string][] = [
  ['a name in upper case', workload('Deployment', {}, 'My_App'), 'metadata.name', 'lower-case letters'],
  ['a StatefulSet with a dot in its name', workload('StatefulSet', {}, 'a.b'), 'metadata.name', 'digits and "-"'],
  ['a Service that starts with a digit', service({}, '1web'), 'metadata.name', 'start with a letter'],
  ['a CronJob with a name of 53 characters', cronJob({}, 'a'.repeat(53)), 'metadata.name', 'at most 52'],
  ['a Job with a name of 64 characters', object('batch/v1', 'Job', { spec: jobSpec }, 'a'.repeat(64)), 'metadata.name', 'at most 63'],
  ['a number as a label', withMetadata({ labels: { version: 1.2 } }), 'metadata.labels.version', 'Put it in quotes.'],
  ['a boolean as an annotation', withMetadata({ annotations: { on: true } }), 'metadata.annotations.on', 'must be a string'],
  ['a space in a label key', withMetadata({ labels: { 'a b': 'c' } }), 'metadata.labels["a b"]', 'invalid key'],
  ['a "+" in a label value', withMetadata({ labels: { v: '1.0+abc' } }), 'metadata.labels.v', '"1.0+abc"'],
  ['a misspelt field of metadata', withMetadata({ lables: {} }), 'metadata.lables', 'Did you mean "labels"?'],
  ['annotations over 256 KiB', withMetadata({ annotations: { a: 'é'.repeat(131_072) } }), 'metadata.annotations', '262145 bytes'],
  ['a selector that misses the template', deployment({ selector: { matchLabels: { app: 'api' } } }), 'spec.selector.matchLabels.app', 'has "web"'],
  ['an expression that misses the template', deployment({ selector: { matchExpressions: [{ key: 'app', operator: 'DoesNotExist' }] } }), 'spec.selector.matchExpressions[0]', 'does not match'],
  ['an empty selector', deployment({ selector: {} }), 'spec.selector', 'selects every pod'],
  ['a rolling update under Recreate', deployment({ strategy: { type: 'Recreate', rollingUpdate: {} } }), 'spec.strategy.rollingUpdate', 'Recreate'],
  ['a rollout that cannot move', deployment({ strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: '0%' } } }), 'spec.strategy.rollingUpdate.maxUnavailable', 'cannot be 0'],
  ['a DaemonSet that surges and waits', workload('DaemonSet', { updateStrategy: { rollingUpdate: { maxSurge: 1 } } }), 'spec.updateStrategy.rollingUpdate.maxSurge', '1 by default'],
  ['a readiness time past the default deadline', deployment({ minReadySeconds: 600 }), 'spec.minReadySeconds', '600 by default'],
  ['a Deployment that never restarts', withPod({ restartPolicy: 'Never' }), `${POD}.restartPolicy`, 'Use a Job'],
  ['a Job without a restart policy', object('batch/v1', 'Job', { spec: { template: pods() } }), `${POD}.restartPolicy`, '"OnFailure"'],
  ['two containers with one name', withPod({ initContainers: [container] }), `${CONTAINER}.name`, 'repeats "web"'],
  ['a container without an image', withPod({ containers: [{ name: 'web' }] }), `${CONTAINER}.image`, 'is required'],
  ['a mount without its volume', withContainer(mounts, { volumes: [{ name: 'date' }] }), `${CONTAINER}.volumeMounts[0].name`, 'Did you mean "date"?'],
  ['a port out of range', withContainer({ ports: [{ containerPort: 70_000 }] }), `${CONTAINER}.ports[0].containerPort`, 'between 1 and 65535'],
  ['a port name of 16 characters', withContainer({ ports: [{ containerPort: 1, name: 'a'.repeat(16) }] }), `${CONTAINER}.ports[0].name`, 'at most 15'],
  ['another host port under hostNetwork', withContainer({ ports: [{ containerPort: 1, hostPort: 2 }] }, { hostNetwork: true }), `${CONTAINER}.ports[0].hostPort`, 'must equal'],
  ['a quoted port in a probe', withContainer({ livenessProbe: { tcpSocket: { port: '80' } } }), `${CONTAINER}.livenessProbe.tcpSocket.port`, 'without quotes'],
  ['a probe that does nothing', withContainer({ readinessProbe: { periodSeconds: 5 } }), `${CONTAINER}.readinessProbe`, 'needs one of exec'],
  ['a request above its limit', withContainer({ resources: { requests: { memory: '1Gi' }, limits: { memory: '1G' } } }), `${CONTAINER}.resources.requests.memory`, 'limit of "1G"'],
  ['megabytes', withContainer({ resources: { limits: { memory: '512MB' } } }), `${CONTAINER}.resources.limits.memory`, '512Mi'],
  ['a misspelt resource', withContainer({ resources: { limits: { memroy: '1Gi' } } }), `${CONTAINER}.resources.limits.memroy`, 'Did you mean "memory"?'],
  ['a variable with two sources', withContainer({ env: [{ name: 'A', value: 'a', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] }), `${CONTAINER}.env[0].valueFrom`, 'together with value'],
  ['a decimal file mode', withPod({ volumes: [{ name: 'a', configMap: { name: 'a', defaultMode: 755 } }] }), `${POD}.volumes[0].configMap.defaultMode`, 'Octal 755 is 493.'],
  ['a volume with two sources', withPod({ volumes: [{ name: 'a', emptyDir: {}, secret: { secretName: 'a' } }] }), `${POD}.volumes[0].secret`, 'one source'],
  ['a toleration with Exists and a value', withPod({ tolerations: [{ key: 'a', operator: 'Exists', value: 'b' }] }), `${POD}.tolerations[0].value`, 'Exists'],
  ['a schedule with seconds', cronJob({ schedule: '0 0 3 * * *' }), 'spec.schedule', 'five fields, not 6'],
  ['Sunday as 7', cronJob({ schedule: '0 3 * * 7' }), 'spec.schedule', 'day of the week, from 0 to 6'],
  ['a zone in the schedule', cronJob({ schedule: 'CRON_TZ=UTC 0 3 * * *' }), 'spec.schedule', 'spec.timeZone'],
  ['a misspelt zone', cronJob({ timeZone: 'Europe/Olso' }), 'spec.timeZone', 'Did you mean "Europe/Oslo"?'],
  ['an unnamed second port', service({ ports: [{ name: 'a', port: 1 }, { port: 2 }] }), 'spec.ports[1].name', 'several ports'],
  ['a node port on a ClusterIP', service({ ports: [{ port: 1, nodePort: 30_000 }] }), 'spec.ports[0].nodePort', 'NodePort'],
  ['a headless LoadBalancer', service({ type: 'LoadBalancer', clusterIP: 'None' }), 'spec.clusterIP', 'cannot be "None"'],
  ['a path without its type', ingress({ path: '/' }), 'spec.rules[0].http.paths[0].pathType', 'is required'],
  ['a relative path', ingress({ path: 'api', pathType: 'Prefix' }), 'spec.rules[0].http.paths[0].path', 'start with "/"'],
  ['an address as a host', ingress({ path: '/', pathType: 'Prefix' }, '192.0.2.1'), 'spec.rules[0].host', 'not an IP address'],
  ['a slash in a key', configMap({ data: { 'a/b': '' } }), 'data["a/b"]', 'invalid key'],
  ['a ConfigMap over 1 MiB', configMap({ data: { a: 'x'.repeat(1024 * 1024) }, binaryData: { b: 'YQ==' } }), 'data', '1048577 bytes'],
  ['a certificate without its key', secret({ type: 'kubernetes.io/tls', stringData: { 'tls.crt': 'a' } }), 'stringData["tls.key"]', 'is required'],
  ['a registry login that is not JSON', secret({ type: 'kubernetes.io/dockerconfigjson', stringData: { '.dockerconfigjson': 'a' } }), 'stringData[".dockerconfigjson"]', 'JSON'],
  ['a rule without groups', rbac('Role', { rules: [{ resources: ['pods'], verbs: ['get'] }] }), 'rules[0].apiGroups', 'The core group is [""].'],
  ['an account without a namespace', rbac('ClusterRoleBinding', { roleRef: { kind: 'ClusterRole', name: 'a' }, subjects: [{ kind: 'ServiceAccount', name: 'a' }] }), 'subjects[0].namespace', 'is required'],
  ['a Role bound for the whole cluster', rbac('ClusterRoleBinding', { roleRef: { kind: 'Role', name: 'a' } }), 'roleRef.kind', '"ClusterRole"'],
  ['a claim without a size', object('v1', 'PersistentVolumeClaim', { spec: { ...claim, resources: {} } }), 'spec.resources.requests.storage', 'is required'],
  ['a budget with both bounds', object('policy/v1', 'PodDisruptionBudget', { spec: { minAvailable: 1, maxUnavailable: 1 } }), 'spec.maxUnavailable', 'together'],
  ['a CRD with another name than its kind', crd({ type: 'object' }, 'widget.example.org'), 'metadata.name', '"widgets.example.org"'],
  ['a CRD that stores no version', crd({ type: 'object' }, undefined, false), 'spec.versions', 'exactly one'],
  ['a CRD field without a type', crd({ type: 'object', properties: { spec: {} } }), `${SCHEMA}.properties.spec.type`, 'is required'],
];

/** Objects that look wrong, and that the server accepts. */
// prettier-ignore
export const ACCEPTED: [title: string, body: JsonObject][] = [
  ['a role with ":" and upper case in its name', rbac('ClusterRole', {}, 'system:My Role')],
  ['a binding without apiGroups', rbac('RoleBinding', { roleRef: { kind: 'Role', name: 'a' }, subjects: [{ kind: 'User', name: 'A B' }] })],
  ['a generated name', configMap({ metadata: { generateName: 'web-' } })],
  ['empty and null labels', withMetadata({ labels: { a: '', b: null }, creationTimestamp: null })],
  ['upper case in the domain of an annotation', withMetadata({ annotations: { 'Example.ORG/a': '' } })],
  ['a ConfigMap of exactly 1 MiB', configMap({ data: { a: 'x'.repeat(1024 * 1024) } })],
  ['a mount of a claim template', workload('StatefulSet', { template: pods({ containers: [{ ...container, ...mounts }] }), volumeClaimTemplates: [{ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec: claim, status: { phase: 'Pending' } }] })],
  ['a host name and a volume that a StatefulSet replaces', workload('StatefulSet', { template: pods({ hostname: 'A B', volumes: [{ name: 'data', persistentVolumeClaim: { claimName: '' } }] }), volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] })],
  ['a volume without a source', withContainer(mounts, { volumes: [{ name: 'data' }] })],
  ['a variable with odd characters, twice', withContainer({ env: [{ name: '1 a.b-c' }, { name: '1 a.b-c', value: '', valueFrom: { fieldRef: { fieldPath: "metadata.labels['a']" } } }] })],
  ['one port name in two containers', withPod({ containers: ['a', 'b'].map((name) => ({ ...container, name, ports: [{ name: 'http', containerPort: 80 }] })) })],
  ['one host port for two protocols', withContainer({ ports: ['TCP', 'UDP'].map((protocol) => ({ protocol, containerPort: 53, hostPort: 53 })) })],
  ['a request that rounds to its limit', withContainer({ resources: { requests: { cpu: '0.0009' }, limits: { cpu: '0.0001' } } })],
  ['empty strings for defaults', withContainer({ imagePullPolicy: '', ports: [{ containerPort: 80, protocol: '', hostPort: 0 }] })],
  ['a header without a value', withContainer({ livenessProbe: { httpGet: { port: 80, httpHeaders: [{ name: 'A' }] }, successThreshold: 0 } })],
  ['SYS_ADMIN without escalation', withContainer({ securityContext: { allowPrivilegeEscalation: false, capabilities: { add: ['SYS_ADMIN'] } } })],
  ['a surge over 100%', deployment({ strategy: { rollingUpdate: { maxSurge: '200%' } } })],
  ['a rolling update under OnDelete', workload('DaemonSet', { updateStrategy: { type: 'OnDelete', rollingUpdate: { maxSurge: 1 } } })],
  ['a schedule with names, steps and "?"', cronJob({ schedule: '5/10,1-3 */2 ? JAN-mar Mon', timeZone: 'Asia/Kolkata' })],
  ['a schedule as an interval', cronJob({ schedule: '@every 1h30m', timeZone: 'Europe/Kyiv' })],
  ['a headless Service without ports', object('v1', 'Service', { spec: { clusterIP: 'None' } })],
  ['an external name with a final dot', object('v1', 'Service', { spec: { type: 'ExternalName', externalName: 'example.org.' } })],
  ['a traffic policy with external addresses', service({ externalIPs: ['192.0.2.1'], externalTrafficPolicy: 'Local' })],
  ['a pattern as a path, on a wildcard host', ingress({ path: '/a(/|$)(.*)//', pathType: 'ImplementationSpecific' }, '*.example.org')],
  ['an empty certificate', secret({ type: 'kubernetes.io/tls', data: { 'tls.crt': '' }, stringData: { 'tls.key': '' } })],
  ['a CRD with untyped fields', crd({ type: 'object', properties: { a: { 'x-kubernetes-int-or-string': true }, b: { 'x-kubernetes-preserve-unknown-fields': true } } })],
];
