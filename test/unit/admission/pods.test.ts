import type { Manifest } from '../../../src/core/manifest';
import * as f from '../convergence/fleets';
import * as o from './objects';

const judge = (items: f.Item[], facts?: f.Facts) => f.brief(o.admit(items, facts));
const unknown = (object: Manifest, ...field: (string | number)[]): Manifest => ({ ...object, unknown: [field] });
const SPEC = ['spec', 'template', 'spec'];

describe('Pod Security', () => {
  const baseline = o.level('net', 'baseline');
  const probe = (kind = 'DaemonSet', pods = {}, spec = {}) =>
    o.workload(kind, 'net/probe', { hostNetwork: true, ...pods }, spec);
  const [error, warning] = [['error pod-security probe'], ['warning pod-security probe']];

  test('names each field, and the layer that is held up', () => {
    const [finding] = o.admit(o.staged([o.level('net', 'restricted')], [probe()]));
    expect(finding).toMatchObject({ severity: 'error', field: 'spec.template.spec.hostNetwork' });
    expect(finding?.message.split('\n')).toEqual([
      'Namespace net enforces the Pod Security level restricted, which refuses its Pods:',
      'spec.hostNetwork must not be true.',
      'spec.containers[0].securityContext.allowPrivilegeEscalation must be false.',
      'spec.containers[0].securityContext.capabilities.drop must include ALL.',
      'spec.containers[0].securityContext.runAsNonRoot must be true, here or for the whole Pod.',
      'spec.containers[0].securityContext.seccompProfile.type must be RuntimeDefault or Localhost, here or for the whole Pod.',
      'So layer apps never gets ready.',
    ]);
  });

  test('is an error only where a layer is held up', () => {
    const healthChecks = [{ kind: 'DaemonSet', namespace: 'net', name: 'probe' }];
    expect(judge([f.layer('all', [baseline, probe()])])).toEqual(error);
    expect(judge(o.staged([baseline], [probe()], { wait: false }))).toEqual(warning);
    expect(judge(o.staged([baseline], [probe()], { wait: false, healthChecks }))).toEqual(error);
    expect(judge(o.staged([baseline], [probe()], { healthCheckExprs: [{ kind: 'DaemonSet' }] }))).toEqual(warning);
    expect(judge(o.staged([baseline], [probe('CronJob')]))).toEqual(warning);
    expect(judge(o.staged([baseline], [o.pod('net/probe', { hostPID: true })], { wait: false }))).toEqual(error);
    expect(judge(o.staged([baseline], [probe('Deployment', {}, { replicas: 0 })]))).toEqual([]);
  });

  test('is a warning where something unseen may cure it', () => {
    const mutators = [
      o.webhooks('ops', {}, 'MutatingWebhookConfiguration'),
      f.release('default/kyverno'),
      f.object('kyverno.io/v1', 'ClusterPolicy', 'fix', { spec: { rules: [{ mutate: {} }] } }),
    ];
    for (const mutator of mutators) expect(judge(o.staged([baseline, mutator], [probe()]))).toEqual(warning);
    expect(judge(o.staged([baseline, f.release('default/shop')], [probe()]))).toEqual(error);
    expect(judge(o.staged([baseline], [probe('Job', { runtimeClassName: 'kata' })]))).toEqual(warning);
    expect(judge(o.staged([baseline], [probe('DaemonSet', { nodeSelector: { gpu: 'yes' } })]))).toEqual(warning);
    expect(judge(o.staged([baseline], [unknown(probe('Deployment'), 'spec', 'replicas')]))).toEqual(warning);
    const unseen = [{ layer: 'base', cause: 'remote-base', description: '', origin: baseline.origin }] as const;
    expect(judge(o.staged([baseline], [probe()]), { unseen })).toEqual(warning);
    const early = o.workload('Job', 'default/probe', { hostIPC: true });
    expect(judge([f.layer('a', [o.level('default', 'baseline')]), f.layer('b', [early])])).toEqual(warning);
  });

  test('blames no variable, and no namespace of another cluster', () => {
    expect(judge(o.staged([baseline], [unknown(probe(), ...SPEC, 'hostNetwork')]))).toEqual([]);
    expect(judge(o.staged([unknown(o.level('net', '${LEVEL}'), 'metadata', 'labels')], [probe()]))).toEqual([]);
    expect(judge(o.staged([baseline], [probe()], { kubeConfig: { secretRef: { name: 'edge' } } }))).toEqual([]);
  });

  test('follows the pinned version, and doubts what a newer Kubernetes allows', () => {
    const sysctl = o.workload('Job', 'net/probe', { securityContext: { sysctls: [{ name: 'net.ipv4.tcp_rmem' }] } });
    expect(judge(o.staged([o.level('net', 'baseline', 'v1.31')], [sysctl]))).toEqual(error);
    expect(judge(o.staged([o.level('net', 'baseline', 'v1.32')], [sysctl]))).toEqual([]);
    const containers = [{ name: 'a', securityContext: { procMount: 'Unmasked' } }];
    expect(judge(o.staged([baseline], [o.workload('Job', 'net/probe', { hostUsers: false, containers })]))).toEqual(
      warning,
    );
    expect(judge([o.level('net', 'baseline', '1.31')])).toEqual(['error pod-security net']);
  });
});

describe('what a node fails on', () => {
  const web = (container: object, pods = {}, kind = 'Deployment') =>
    o.workload(kind, 'default/web', { containers: [{ name: 'web', image: 'web:1', ...container }], ...pods });
  const fieldsOf = (workload: Manifest) =>
    o.admit([f.layer('apps', [workload])]).map(({ severity, rule, field }) => `${severity} ${rule} ${field}`);
  const NON_ROOT = { securityContext: { runAsNonRoot: true } };
  const readinessProbe = { httpGet: { port: 'http' } };
  const digest = 'a'.repeat(64);

  test.each<[string, object]>([
    ['image', { image: 'web:' }],
    ['image', { image: 'ghcr.io/Acme/web:1' }],
    ['image', { image: 'web:1.2+build' }],
    ['image', { image: 'web:1:1' }],
    ['image', { image: `web:1@${digest}` }],
    ['image', { image: `web@sha256:${digest.slice(1)}` }],
    ['securityContext.runAsUser', { securityContext: { runAsUser: 0 } }],
    ['readinessProbe.httpGet.port', { readinessProbe, ports: [{ name: 'web', containerPort: 80 }] }],
    ['startupProbe.tcpSocket.port', { startupProbe: { tcpSocket: { port: 'http' } } }],
    ['resources.limits.memory', { resources: { limits: { memory: '512m' } } }],
    ['resources.limits.memory', { resources: { limits: { memory: 512 } } }],
  ])('%s in %j', (field, container) => {
    expect(fieldsOf(web(container, NON_ROOT))).toEqual([
      `error pod-never-ready spec.template.spec.containers[0].${field}`,
    ]);
  });

  test.each<object>([
    { image: `Registry.example.com:5000/a/b__c--d:V1.2_x@sha256:${digest}` },
    { image: '[::1]:5000/web' },
    { securityContext: { runAsUser: 0, runAsNonRoot: false } },
    { readinessProbe, ports: [{ name: 'http', containerPort: 80 }] },
    { livenessProbe: readinessProbe },
    { resources: { limits: { memory: 0, cpu: '100m' } } },
  ])('%j runs', (container) => expect(fieldsOf(web(container, NON_ROOT))).toEqual([]));

  test('a variable is not blamed, a Job need not get ready, and a webhook may mend the Pod', () => {
    const broken = web({ image: 'WEB' });
    expect(fieldsOf(unknown(broken, ...SPEC, 'containers', 0, 'image'))).toEqual([]);
    expect(fieldsOf(web({ readinessProbe }, {}, 'Job'))).toEqual([]);
    const mutator = o.webhooks('ops', {}, 'MutatingWebhookConfiguration');
    expect(judge(o.staged([mutator], [broken]))).toEqual(['warning pod-never-ready web']);
  });
});

describe('quotas and LimitRanges', () => {
  const shop = f.namespace('shop');
  const memory = o.quota('shop/budget', { 'requests.memory': '1Gi' });
  const sized = (resources: object) => ({ containers: [{ name: 'web', resources }] });
  const web = (resources = {}, spec = {}, name = 'web') =>
    o.workload('Deployment', `shop/${name}`, sized(resources), spec);
  const half = { requests: { memory: '512Mi' } };
  const [error, warning] = [['error resource-quota web'], ['warning resource-quota web']];

  test('a quota demands an amount, which a limit or a default supplies', () => {
    expect(o.admit(o.staged([shop, memory], [web()]))[0]?.message).toContain(
      'spec.containers[0].resources must set requests.memory.',
    );
    expect(judge(o.staged([shop, memory], [web()]))).toEqual(error);
    expect(judge(o.staged([shop, memory], [web({ limits: { memory: '1Gi' } })]))).toEqual([]);
    const range = o.limitRange('shop/range', { type: 'Container', max: { memory: '1Gi' } });
    expect(judge(o.staged([shop, memory, range], [web()]))).toEqual([]);
    expect(judge(o.staged([shop, o.quota('shop/jobs', { cpu: 1 }, { scopes: ['Terminating'] })], [web()]))).toEqual([]);
  });

  test('is a warning if the quota may come late, or defaults from elsewhere', () => {
    expect(judge([f.layer('all', [shop, memory, web()])])).toEqual(warning);
    expect(judge(o.staged([shop, memory, f.release('shop/base')], [web()]))).toEqual(warning);
    expect(judge(o.staged([memory], [web()]), { from: 'repository' })).toEqual(warning);
    expect(judge(o.staged([shop, memory], [unknown(web(), ...SPEC, 'containers', 0, 'resources')]))).toEqual([]);
  });

  test('adds up what runs at once', () => {
    const [finding] = o.admit(o.staged([shop, memory], [web(half, {}, 'api'), web(half, { replicas: 2 })]));
    expect(finding?.severity).toBe('error');
    expect(finding?.message).toContain('allows requests.memory up to 1Gi, and with 1 other object it needs 1536Mi.');
    const job = o.workload('Job', 'shop/migrate', { ...sized(half), restartPolicy: 'Never' });
    expect(judge(o.staged([shop, memory], [web(half, { replicas: 2 }), job]))).toEqual([]);
    const scaler = f.object('autoscaling/v2', 'HorizontalPodAutoscaler', 'shop/web', {
      spec: { scaleTargetRef: { name: 'web' } },
    });
    expect(judge(o.staged([shop, memory], [web(half, { replicas: 3 }), scaler]))).toEqual([]);
  });

  test("counts a StatefulSet's claims, and other objects", () => {
    const volumeClaimTemplates = [{ spec: { resources: { requests: { storage: '2Gi' } } } }];
    const set = (replicas: number) => o.workload('StatefulSet', 'shop/web', {}, { replicas, volumeClaimTemplates });
    const storage = o.quota('shop/disks', { 'requests.storage': '4Gi', secrets: 1 });
    expect(judge(o.staged([shop, storage], [set(2), f.secret('shop/web')]))).toEqual([]);
    expect(judge(o.staged([shop, storage], [set(3)]))).toEqual(error);
    expect(judge(o.staged([shop, storage], [f.secret('shop/api'), f.secret('shop/web')], { wait: false }))).toEqual(
      error,
    );
  });

  test('a LimitRange has bounds, and its default limit may lie below a request', () => {
    const under = (item: object) =>
      o.admit(o.staged([shop, o.limitRange('shop/range', { type: 'Container', ...item })], [web(half)]));
    expect(under({ min: { memory: '1Gi' } })[0]?.message).toContain(
      "breaks the min of 1Gi for a Container's memory (request 512Mi, limit none)",
    );
    expect(under({ default: { memory: '256Mi' } })[0]?.message).toContain(
      'requests more memory than the default limit of 256Mi',
    );
    expect(under({ default: { memory: '1Gi' }, maxLimitRequestRatio: { memory: 2 } })).toEqual([]);
  });
});

describe('a webhook that its own Pods serve', () => {
  const server = [f.namespace('ops'), o.service('ops/gate', { selector: { app: 'web' } })];
  const pods = o.workload('Deployment', 'ops/gate');
  const first = (webhook = {}) => judge(o.staged([...server, o.webhooks('ops', webhook)], [pods]));
  const on = (group: string, resource: string) => ({
    rules: [{ apiGroups: [group], apiVersions: ['*'], operations: ['*'], resources: [resource] }],
  });

  test('is an error if it is registered first, and else a warning', () => {
    expect(first()).toEqual(['error webhook-blocks-itself ops']);
    expect(judge([f.layer('all', [...server, pods, o.webhooks('ops')])])).toEqual([
      'warning webhook-blocks-itself ops',
    ]);
  });

  test('blocks its Deployment only from an earlier layer', () => {
    expect(first(on('apps', 'deployments'))).toEqual(['error webhook-blocks-itself ops']);
    expect(judge([f.layer('all', [...server, pods, o.webhooks('ops', on('apps', 'deployments'))])])).toEqual([]);
  });

  test.each([
    { failurePolicy: 'Ignore' },
    { namespaceSelector: { matchLabels: { guarded: 'true' } } },
    { objectSelector: { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['web'] }] } },
    { objectSelector: { matchExpressions: [{ key: 'pod-template-hash', operator: 'DoesNotExist' }] } },
    { matchConditions: [{ name: 'others', expression: "object.metadata.namespace != 'ops'" }] },
    { clientConfig: { url: 'https://gate.example.com' } },
    on('', 'pods/exec'),
  ])('passes with %j', (webhook) => expect(first(webhook)).toEqual([]));
});

test('a node port belongs to one Service of a cluster, whatever the protocol', () => {
  const front = (ref: string, ...protocols: string[]) =>
    o.service(ref, { type: 'NodePort', ports: protocols.map((protocol) => ({ port: 53, nodePort: 30053, protocol })) });
  const [a, b] = [front('default/a', 'TCP'), front('default/b', 'UDP')];
  expect(judge([a, b])).toEqual(['error duplicate-node-port b']);
  expect(judge([front('default/a', 'TCP', 'UDP')])).toEqual([]);
  expect(judge([a, unknown(b, 'spec', 'ports', 0, 'nodePort')])).toEqual([]);
  expect(judge([a, f.layer('edge', [b], { kubeConfig: { secretRef: { name: 'edge' } } })])).toEqual([]);
});
