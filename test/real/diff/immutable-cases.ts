import { withValue, type JsonObject, type JsonValue } from '../../../src/core/json';

/** An object, and edits of it: each sets fields, given by their dotted paths. `undefined` removes one. */
export interface Case {
  route: string;
  body: JsonObject;
  edits: Record<string, JsonValue | undefined>[];
}

export function edited(body: JsonObject, edit: Case['edits'][number]): JsonObject {
  const pathOf = (dotted: string) => dotted.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const result = Object.entries(edit).reduce(
    (next, [path, value]) => withValue(next, pathOf(path), value as JsonValue),
    body,
  );
  return JSON.parse(JSON.stringify(result));
}

const labels = { app: 'a', tier: 'web' };
const container = { name: 'app', image: 'app:1', resources: { limits: { cpu: '1' } } };
const template = { metadata: { labels }, spec: { containers: [container] } };
const workload = { selector: { matchLabels: { app: 'a' } }, template };
const workloadEdits = [
  { 'spec.selector': { matchLabels: labels } },
  { 'spec.selector.matchExpressions': [] },
  { 'spec.template.spec.containers.0.image': 'app:2', 'spec.minReadySeconds': 3 },
];
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '2Gi' } } };
const volume = { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' } };
const affinity = (zone: string) => ({
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: [zone] }] }] },
});
const job = { template: { metadata: { labels }, spec: { restartPolicy: 'Never', containers: [container] } } };
const binding = { roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' } };
const ports = [{ port: 80 }];

function kind(apiVersion: string, name: string, plural: string, namespaced = true) {
  const route = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${namespaced ? '/namespaces/default' : ''}/${plural}`;
  return (rest: JsonObject, ...edits: Case['edits']): Case => ({
    route,
    body: { apiVersion, kind: name, ...rest },
    edits,
  });
}

const configMap = kind('v1', 'ConfigMap', 'configmaps');
const secret = kind('v1', 'Secret', 'secrets');
const service = kind('v1', 'Service', 'services');
const pvc = kind('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');
const pv = kind('v1', 'PersistentVolume', 'persistentvolumes', false);
const jobs = kind('batch/v1', 'Job', 'jobs');
const pod = kind('v1', 'Pod', 'pods');
const deployment = kind('apps/v1', 'Deployment', 'deployments');
const statefulSet = kind('apps/v1', 'StatefulSet', 'statefulsets');
const devices = { requests: [{ name: 'gpu', exactly: { deviceClassName: 'small' } }] };
const local = { ports, type: 'LoadBalancer', externalTrafficPolicy: 'Local' };
const spot = { key: 'spot', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 5 };
const apart = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] } };
const version = (name: string, storage: boolean) => ({
  name,
  served: true,
  storage,
  schema: { openAPIV3Schema: { type: 'object' } },
});

export const CASES: Case[] = [
  configMap({ data: { a: '1' } }, { 'data.a': '2' }, { immutable: true, 'data.a': '2' }),
  configMap(
    { immutable: true, data: { a: '1' }, binaryData: { b: 'YQ==' } },
    { 'data.a': '2' },
    { 'data.empty': '' },
    { 'binaryData.b': 'Yg==' },
    { immutable: false },
    { immutable: undefined },
    { 'metadata.labels': labels },
  ),
  secret({ data: { a: 'YQ==' } }, { type: 'example.org/other' }, { type: 'Opaque' }, { 'data.a': 'Yg==' }),
  secret({ type: 'example.org/other', data: { a: 'YQ==' } }, { type: undefined }),
  secret(
    { immutable: true, data: { a: 'YQ==' } },
    { 'data.a': 'Yg==' },
    { immutable: false },
    { stringData: { a: 'b' } },
    { stringData: { a: 'a' } },
  ),
  service({ spec: { ports } }, { 'spec.clusterIP': 'None' }, { 'spec.type': 'NodePort' }, { 'spec.ports.0.port': 81 }),
  service(
    { spec: { ports, clusterIP: '10.96.0.50' } },
    { 'spec.clusterIP': '10.96.0.51' },
    { 'spec.clusterIP': undefined },
    { 'spec.clusterIP': undefined, 'spec.type': 'ExternalName', 'spec.externalName': 'example.org' },
  ),
  service({ spec: { ports, clusterIP: 'None' } }, { 'spec.clusterIP': undefined }, { 'spec.clusterIP': '10.96.0.52' }),
  service(
    { spec: { ports, type: 'LoadBalancer', loadBalancerClass: 'example.org/a' } },
    { 'spec.loadBalancerClass': 'example.org/b' },
    { 'spec.loadBalancerClass': undefined },
    { 'spec.loadBalancerClass': undefined, 'spec.type': 'ClusterIP' },
  ),
  pvc(
    { spec: { ...claim, storageClassName: 'slow', volumeName: 'a' } },
    { 'spec.accessModes': ['ReadWriteMany'] },
    { 'spec.selector': { matchLabels: labels } },
    { 'spec.dataSource': { kind: 'PersistentVolumeClaim', name: 'other' } },
    { 'spec.dataSourceRef': { kind: 'PersistentVolumeClaim', name: 'other' } },
    { 'spec.storageClassName': 'fast' },
    { 'spec.storageClassName': undefined },
    { 'spec.volumeName': 'b' },
    { 'spec.volumeName': undefined },
    { 'spec.volumeMode': 'Block' },
    { 'spec.volumeMode': 'Filesystem' },
    { 'spec.resources.requests.storage': '1Gi' },
    { 'spec.resources.requests.storage': '2048Mi' },
  ),
  pv(
    { spec: { ...volume, csi: { driver: 'example.org', volumeHandle: 'a' } } },
    { 'spec.csi.volumeHandle': 'b' },
    { 'spec.csi.readOnly': false },
    { 'spec.volumeMode': 'Block' },
    { 'spec.nodeAffinity': affinity('a') },
    { 'spec.capacity.storage': '2Gi' },
  ),
  pv({ spec: { ...volume, nfs: { server: 'a', path: '/a' } } }, { 'spec.nfs.server': 'b' }),
  pv({ spec: { ...volume, hostPath: { path: '/a' } } }, { 'spec.hostPath.path': '/b' }),
  pv(
    { spec: { ...volume, iscsi: { targetPortal: 'a', iqn: 'iqn.2001-04.org.example:a', lun: 1 } } },
    { 'spec.iscsi.lun': 2 },
  ),
  pv({ spec: { ...volume, fc: { wwids: ['a'] } } }, { 'spec.fc.wwids': ['b'] }),
  pv(
    { spec: { ...volume, local: { path: '/a' }, nodeAffinity: affinity('a') } },
    { 'spec.local.path': '/b' },
    { 'spec.nodeAffinity': affinity('b') },
  ),
  pod(
    { spec: { containers: [container] } },
    { 'spec.containers.0.image': 'app:2' },
    { 'spec.containers.0.args': ['-v'] },
    { 'spec.initContainers': [{ name: 'init', image: 'init:1' }] },
    { 'spec.volumes': [{ name: 'scratch', emptyDir: {} }] },
    { 'spec.serviceAccountName': 'other' },
    { 'spec.restartPolicy': 'Never' },
    { 'spec.restartPolicy': 'Always' },
    { 'spec.nodeSelector': labels },
  ),
  kind(
    'v1',
    'ResourceQuota',
    'resourcequotas',
  )({ spec: { hard: { secrets: '99' } } }, { 'spec.hard': { pods: '99' }, 'spec.scopes': ['BestEffort'] }),
  deployment({ spec: workload }, ...workloadEdits),
  kind('apps/v1', 'DaemonSet', 'daemonsets')({ spec: workload }, ...workloadEdits),
  kind('apps/v1', 'ReplicaSet', 'replicasets')({ spec: workload }, ...workloadEdits),
  statefulSet(
    { spec: { ...workload, serviceName: 'a', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] } },
    ...workloadEdits,
    { 'spec.serviceName': 'b' },
    { 'spec.podManagementPolicy': 'Parallel' },
    { 'spec.podManagementPolicy': 'OrderedReady' },
    { 'spec.revisionHistoryLimit': 3, 'spec.replicas': 2 },
    { 'spec.volumeClaimTemplates.0.spec.resources.requests.storage': '3Gi' },
    { 'spec.volumeClaimTemplates.0.metadata.labels': labels },
    { 'spec.volumeClaimTemplates.0.spec.resources.requests.storage': '2048Mi' },
    { 'spec.volumeClaimTemplates.0.spec.volumeMode': 'Filesystem' },
    { 'spec.volumeClaimTemplates.0.apiVersion': 'v1', 'spec.volumeClaimTemplates.0.kind': 'PersistentVolumeClaim' },
  ),
  jobs(
    { spec: job },
    { 'spec.template.spec.containers.0.image': 'app:2' },
    { 'spec.template.spec.containers.0.imagePullPolicy': 'Always' },
    {
      'spec.template.spec.containers.0.imagePullPolicy': 'IfNotPresent',
      'spec.template.spec.dnsPolicy': 'ClusterFirst',
    },
    { 'spec.template.spec.containers.0.resources.limits.cpu': '1000m', 'spec.template.spec.hostNetwork': false },
    { 'spec.template.spec.automountServiceAccountToken': false },
    { 'spec.template.spec.containers.0.securityContext': { runAsUser: 0 } },
    { 'spec.template.spec.volumes': [], 'spec.template.spec.securityContext': {} },
    { 'spec.completions': 2 },
    { 'spec.completions': 1, 'spec.completionMode': 'NonIndexed' },
    { 'spec.completions': 1, 'spec.completionMode': 'Indexed' },
    {
      'spec.podFailurePolicy': {
        rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }],
      },
    },
    { 'spec.managedBy': 'example.org/other' },
    { 'spec.backoffLimit': 1, 'spec.suspend': true, 'spec.activeDeadlineSeconds': 9 },
  ),
  jobs(
    { spec: { ...job, manualSelector: true, selector: workload.selector } },
    { 'spec.selector': { matchLabels: labels } },
  ),
  jobs(
    { spec: { ...job, completionMode: 'Indexed', completions: 2, parallelism: 2 } },
    { 'spec.completions': 3, 'spec.parallelism': 3 },
    { 'spec.completions': 3 },
    { 'spec.backoffLimitPerIndex': 1 },
    { 'spec.successPolicy': { rules: [{ succeededCount: 1 }] } },
  ),
  kind('rbac.authorization.k8s.io/v1', 'RoleBinding', 'rolebindings')(
    binding,
    { 'roleRef.name': 'edit' },
    { 'roleRef.kind': 'Role' },
    { 'roleRef.apiGroup': '' },
  ),
  kind(
    'rbac.authorization.k8s.io/v1',
    'ClusterRoleBinding',
    'clusterrolebindings',
    false,
  )(
    binding,
    { 'roleRef.name': 'edit' },
    { subjects: [{ kind: 'Group', name: 'readers', apiGroup: 'rbac.authorization.k8s.io' }] },
  ),
  kind('storage.k8s.io/v1', 'StorageClass', 'storageclasses', false)(
    { provisioner: 'example.org/a' },
    { provisioner: 'example.org/b' },
    { parameters: { type: 'fast' } },
    { reclaimPolicy: 'Retain' },
    { volumeBindingMode: 'WaitForFirstConsumer' },
    { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate', allowVolumeExpansion: true, mountOptions: ['ro'] },
  ),
  kind(
    'storage.k8s.io/v1',
    'VolumeAttributesClass',
    'volumeattributesclasses',
    false,
  )(
    { driverName: 'a.example.org', parameters: { iops: '1' } },
    { driverName: 'b.example.org' },
    { 'parameters.iops': '2' },
  ),
  kind('storage.k8s.io/v1', 'CSIDriver', 'csidrivers', false)(
    { spec: { podInfoOnMount: false } },
    { 'spec.attachRequired': false },
    { 'spec.volumeLifecycleModes': ['Ephemeral'] },
    { 'spec.attachRequired': true, 'spec.volumeLifecycleModes': ['Persistent'], 'spec.podInfoOnMount': true },
  ),
  kind('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses', false)(
    { value: 1 },
    { value: 2 },
    { preemptionPolicy: 'Never' },
    { preemptionPolicy: 'PreemptLowerPriority', description: 'other' },
  ),
  kind(
    'networking.k8s.io/v1',
    'IngressClass',
    'ingressclasses',
    false,
  )({ spec: { controller: 'example.org/a' } }, { 'spec.controller': 'example.org/b' }),
  kind('node.k8s.io/v1', 'RuntimeClass', 'runtimeclasses', false)({ handler: 'a' }, { handler: 'b' }),
  kind(
    'discovery.k8s.io/v1',
    'EndpointSlice',
    'endpointslices',
  )({ addressType: 'IPv4', endpoints: [] }, { addressType: 'IPv6' }),
  kind('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'customresourcedefinitions', false)(
    {
      metadata: { name: 'widgets.example.org' },
      spec: {
        group: 'example.org',
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: [version('v1', true)],
      },
    },
    { 'spec.scope': 'Cluster' },
    { 'spec.names.kind': 'Gadget' },
    { 'spec.names.shortNames': ['w'] },
    { 'spec.versions': [version('v2', true)] },
    { 'spec.versions': [version('v1', false), version('v2', true)] },
  ),
  service(
    { spec: { ports, clusterIP: 'None', selector: labels } },
    { 'spec.clusterIP': undefined, 'spec.type': 'LoadBalancer' },
    { 'spec.clusterIP': undefined, 'spec.type': 'NodePort' },
    { 'spec.clusterIP': undefined, 'spec.type': 'ExternalName', 'spec.externalName': 'example.org' },
    { 'spec.ipFamilies': ['IPv6'] },
  ),
  service(
    { spec: { ...local, healthCheckNodePort: 30010 } },
    { 'spec.healthCheckNodePort': 30011 },
    { 'spec.healthCheckNodePort': undefined },
    { 'spec.healthCheckNodePort': undefined, 'spec.externalTrafficPolicy': 'Cluster' },
  ),
  service(
    { spec: { ports: [{ port: 80, nodePort: 30012 }], type: 'NodePort', ipFamilies: ['IPv4'] } },
    { 'spec.ipFamilies': ['IPv6'] },
    { 'spec.ipFamilies': ['IPv4', 'IPv6'], 'spec.ipFamilyPolicy': 'RequireDualStack' },
    { 'spec.ports.0.nodePort': 30013 },
    { 'spec.ports.0.nodePort': undefined, 'spec.type': 'ClusterIP' },
  ),
  service(
    {
      spec: {
        ports,
        ipFamilyPolicy: 'RequireDualStack',
        clusterIP: '10.96.0.60',
        clusterIPs: ['10.96.0.60', 'fd00::6'],
      },
    },
    { 'spec.clusterIPs.1': 'fd00::7' },
    { 'spec.clusterIPs': ['10.96.0.60'], 'spec.ipFamilyPolicy': 'SingleStack' },
  ),
  pvc(
    { metadata: { annotations: { 'volume.beta.kubernetes.io/storage-class': 'slow' } }, spec: claim },
    { 'metadata.annotations': undefined },
    { 'metadata.annotations': undefined, 'spec.storageClassName': 'slow' },
    { 'spec.resources.limits': { storage: '9Gi' } },
    { 'spec.resources.requests.cpu': '1' },
    { 'spec.resources.requests.storage': '3Gi', 'spec.volumeAttributesClassName': 'gold' },
  ),
  pv(
    { spec: { ...volume, volumeAttributesClassName: 'gold', csi: { driver: 'example.org', volumeHandle: 'a' } } },
    { 'spec.volumeAttributesClassName': undefined },
    { 'spec.volumeAttributesClassName': 'silver' },
    { 'spec.csi.controllerExpandSecretRef': { name: 'a', namespace: 'a' } },
    { 'spec.csi': undefined, 'spec.volumeAttributesClassName': undefined, 'spec.hostPath': { path: '/a' } },
  ),
  pod(
    { spec: { containers: [container], serviceAccountName: 'a', activeDeadlineSeconds: 60, tolerations: [spot] } },
    { 'spec.securityContext': { runAsUser: 1 } },
    { 'spec.securityContext': {}, 'spec.containers.0.resources.requests': { cpu: '1000m' } },
    { 'spec.containers.0.securityContext': {} },
    { 'spec.containers.0.image': 'app:latest' },
    { 'spec.serviceAccountName': undefined },
    { 'spec.activeDeadlineSeconds': 30 },
    { 'spec.activeDeadlineSeconds': 90 },
    {
      'spec.tolerations': [
        { ...spot, tolerationSeconds: 9 },
        { key: 'gpu', operator: 'Exists' },
      ],
    },
    { 'spec.tolerations': undefined },
    { 'spec.schedulingGates': [{ name: 'wait' }] },
    { 'spec.affinity': apart },
  ),
  pod(
    { spec: { containers: [container], schedulingGates: [{ name: 'wait' }] } },
    { 'spec.schedulingGates': undefined },
  ),
  pod(
    {
      spec: {
        hostNetwork: true,
        containers: [
          {
            ...container,
            ports: [{ containerPort: 80 }],
            resources: { limits: { cpu: '1' }, requests: { memory: '1Gi' } },
          },
        ],
      },
    },
    { 'spec.containers.0.ports.0.hostPort': 80 },
    { 'spec.containers.0.resources.requests.cpu': '1' },
    { 'spec.containers.0.resources.requests.cpu': '500m' },
  ),
  jobs({ metadata: { name: 'once' }, spec: job }, { 'spec.template.metadata.labels.job-name': 'once' }),
  deployment(
    { spec: workload },
    { 'spec.strategy': { type: 'Recreate' } },
    { 'spec.strategy': { type: 'Recreate', rollingUpdate: null } },
  ),
  deployment({ spec: { ...workload, strategy: { type: 'RollingUpdate' } } }, { 'spec.strategy.type': 'Recreate' }),
  deployment(
    { spec: { ...workload, strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } } },
    { 'spec.strategy': { type: 'Recreate' } },
  ),
  deployment(
    { spec: { ...workload, strategy: { rollingUpdate: { maxSurge: 1 } } } },
    { 'spec.strategy': { type: 'Recreate' } },
  ),
  statefulSet({ spec: workload }, { 'spec.updateStrategy': { type: 'OnDelete' } }),
  statefulSet(
    { spec: { ...workload, updateStrategy: { type: 'RollingUpdate' } } },
    { 'spec.updateStrategy.type': 'OnDelete' },
  ),
  kind('apps/v1', 'DaemonSet', 'daemonsets')({ spec: workload }, { 'spec.updateStrategy': { type: 'OnDelete' } }),
  kind('v1', 'ReplicationController', 'replicationcontrollers')(
    { spec: { template } },
    { 'spec.template.metadata.labels.tier': 'db' },
    { 'spec.template.metadata.labels.zone': 'a' },
  ),
  jobs(
    { spec: { ...job, parallelism: 2 } },
    { 'spec.parallelism': undefined },
    { 'spec.template.metadata.name': 'a' },
    { 'spec.template.metadata.labels.tier': 'db' },
    { 'spec.template.spec.affinity': apart },
  ),
  jobs(
    { spec: { ...job, suspend: true } },
    { 'spec.template.spec.containers.0.image': 'app:2' },
    { 'spec.parallelism': 2 },
  ),
  kind(
    'v1',
    'Node',
    'nodes',
    false,
  )({ spec: { providerID: 'a' } }, { 'spec.providerID': 'b' }, { 'spec.podCIDR': '10.1.0.0/24' }),
  kind('storage.k8s.io/v1', 'CSIStorageCapacity', 'csistoragecapacities')(
    { storageClassName: 'slow', capacity: '1Gi' },
    { storageClassName: 'fast' },
    { nodeTopology: { matchLabels: labels } },
    { capacity: '2Gi' },
  ),
  kind(
    'networking.k8s.io/v1',
    'ServiceCIDR',
    'servicecidrs',
    false,
  )(
    { spec: { cidrs: ['10.200.0.0/24'] } },
    { 'spec.cidrs.0': '10.201.0.0/24' },
    { 'spec.cidrs': ['10.200.0.0/24', 'fd01::/112'] },
  ),
  kind('resource.k8s.io/v1', 'ResourceClaim', 'resourceclaims')(
    { spec: { devices } },
    { 'spec.devices.requests.0.exactly.count': 2 },
    { 'spec.devices.requests.0.exactly.count': 1, 'spec.devices.requests.0.exactly.allocationMode': 'ExactCount' },
  ),
  kind('resource.k8s.io/v1', 'ResourceClaimTemplate', 'resourceclaimtemplates')(
    { spec: { spec: { devices } } },
    { 'spec.spec.devices.requests.0.exactly.deviceClassName': 'big' },
    { 'metadata.labels': labels },
  ),
  kind(
    'resource.k8s.io/v1',
    'DeviceClass',
    'deviceclasses',
    false,
  )({ spec: {} }, { 'spec.selectors': [{ cel: { expression: 'true' } }] }),
  kind(
    'apiregistration.k8s.io/v1',
    'APIService',
    'apiservices',
    false,
  )(
    {
      metadata: { name: 'v1.metrics.example.org' },
      spec: { group: 'metrics.example.org', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 },
    },
    { 'spec.versionPriority': 2 },
  ),
  kind(
    'flowcontrol.apiserver.k8s.io/v1',
    'FlowSchema',
    'flowschemas',
    false,
  )({ spec: { priorityLevelConfiguration: { name: 'a' } } }, { 'spec.priorityLevelConfiguration.name': 'b' }),
  kind(
    'flowcontrol.apiserver.k8s.io/v1',
    'PriorityLevelConfiguration',
    'prioritylevelconfigurations',
    false,
  )(
    { spec: { type: 'Limited', limited: { limitResponse: { type: 'Queue', queuing: { queues: 16 } } } } },
    { 'spec.limited.limitResponse': { type: 'Reject' } },
  ),
];

const ruled = (schema: object, rule: string, more: object = {}) => ({
  ...schema,
  'x-kubernetes-validations': [{ rule, ...more }],
});
const frozen = (schema: object) => ruled(schema, 'self == oldSelf');
const text = { type: 'string', enum: ['a', 'b', 'c'] };
const count = { type: 'integer', minimum: 0, maximum: 3 };
const struct = (properties: object, ...required: string[]) => ({ type: 'object', properties, required });
const listOf = (items: object, type: string) => ({ type: 'array', maxItems: 3, items, 'x-kubernetes-list-type': type });
const keyed = (items: object) => ({ ...listOf(items, 'map'), 'x-kubernetes-list-map-keys': ['name'] });

/** The schemas of `spec` in CRDs with each of the usual forms of a transition rule. */
export const RULED_SPECS: object[] = [
  struct({ region: frozen(text), tier: frozen({ ...text, default: 'a' }), free: text }, 'region'),
  struct({ disk: frozen(struct({ type: { ...text, default: 'a' }, size: count })) }, 'disk'),
  struct({ size: ruled(count, 'self >= oldSelf'), phase: ruled(text, "self == oldSelf || oldSelf != 'a'") }, 'size'),
  ruled(struct({ key: text, free: text }), '!has(oldSelf.key) || has(self.key)', { fieldPath: '.key' }),
  ruled(struct({ key: text, free: text }), 'self.key == oldSelf.key'),
  struct({ set: frozen(listOf(text, 'set')), list: frozen(listOf(text, 'atomic')) }, 'set'),
  struct({ zones: ruled(listOf(text, 'set'), 'oldSelf.all(zone, zone in self)') }, 'zones'),
  struct({ pools: keyed(struct({ name: text, size: frozen(count) }, 'name', 'size')) }, 'pools'),
  struct({ tags: { type: 'object', maxProperties: 3, additionalProperties: frozen(text) } }, 'tags'),
  struct({ size: ruled(count, 'self <= oldSelf.orValue(3)', { optionalOldSelf: true }) }, 'size'),
];
