import { loadSettings } from '../../../src/repository/settings/settings';
import { tempDir } from '../../support/files';
import * as f from './fleets';
import { brief, check, dependsOn, layer, object, release } from './fleets';

const GROUPS = [
  'cert-manager.io',
  'external-secrets.io',
  'gateway.networking.k8s.io',
  'keda.sh',
  'traefik.io',
  'example.com',
];
const existing = { namespaces: ['shop', 'edge'], apis: GROUPS.map((group) => ({ group })), objects: [] };
const app = (items: f.Item[], facts?: f.Facts) => check(f.infer(items, { existing, ...facts }));
const lint = (items: f.Item[], facts?: f.Facts) => f.lint(items, { existing, ...facts });

const certificate = (issuerRef: object) =>
  object('cert-manager.io/v1', 'Certificate', 'shop/web', { spec: { secretName: 'web-tls', issuerRef } });
const clusterIssuer = (name: string) => certificate({ kind: 'ClusterIssuer', name });
const service = (ref: string) => object('v1', 'Service', ref);
const gateway = (ref: string, spec = {}) => object('gateway.networking.k8s.io/v1', 'Gateway', ref, { spec });
const route = (spec: object) => object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'shop/web', { spec });
const routeTo = (...backendRefs: object[]) => route({ rules: [{}, { backendRefs }] });
const ingress = (spec: object, annotations = {}) =>
  object('networking.k8s.io/v1', 'Ingress', 'shop/web', { metadata: { annotations }, spec });
const scaler = (apiVersion: string, kind: string, spec: object) => object(apiVersion, kind, 'shop/web', { spec });
const pod = (spec: object) => object('v1', 'Pod', 'shop/web', { spec });
const workload = (kind: string, spec: object, more = {}) =>
  object('apps/v1', kind, 'shop/web', { spec: { template: { spec }, ...more } });
const claim = (spec: object, name = 'data') => object('v1', 'PersistentVolumeClaim', `shop/${name}`, { spec });
const storageClass = (name: string, rest = {}) => object('storage.k8s.io/v1', 'StorageClass', name, rest);
const priorityClass = (name: string) => object('scheduling.k8s.io/v1', 'PriorityClass', name);
const store = (name: string) => object('external-secrets.io/v1', 'ClusterSecretStore', name);
const storeRef = (name: string) => ({ kind: 'ClusterSecretStore', name });

describe('a name that nothing declares', () => {
  const typos: [field: string, target: f.Item, (name: string) => f.Item][] = [
    ['spec.issuerRef', f.issuer('internal'), clusterIssuer],
    [
      'spec.secretStoreRef',
      store('internal'),
      (name) => f.externalSecret('shop/web', { secretStoreRef: storeRef(name) }),
    ],
    [
      'spec.data[0].sourceRef.storeRef',
      store('internal'),
      (name) => f.externalSecret('shop/web', { data: [{ sourceRef: { storeRef: storeRef(name) } }] }),
    ],
    ['spec.parentRefs[0]', gateway('edge/internal'), (name) => route({ parentRefs: [{ name, namespace: 'edge' }] })],
    ['spec.rules[1].backendRefs[0]', service('shop/internal'), (name) => routeTo({ name, port: 80 })],
    [
      'spec.routes[0].services[1]',
      service('shop/internal'),
      (name) =>
        scaler('traefik.io/v1alpha1', 'IngressRoute', { routes: [{ services: [{ name: 'api@internal' }, { name }] }] }),
    ],
    ['spec.tls[0].secretName', f.secret('shop/internal'), (secretName) => ingress({ tls: [{ secretName }] })],
    [
      'spec.rules[0].http.paths[0].backend.service',
      service('shop/internal'),
      (name) => ingress({ rules: [{ http: { paths: [{ backend: { service: { name } } }] } }] }),
    ],
    [
      'metadata.annotations["cert-manager.io/cluster-issuer"]',
      f.issuer('internal'),
      (name) => ingress({}, { 'cert-manager.io/cluster-issuer': name }),
    ],
    [
      'spec.scaleTargetRef',
      f.deployment('shop/internal', {}),
      (name) =>
        scaler('autoscaling/v2', 'HorizontalPodAutoscaler', {
          scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
        }),
    ],
    [
      'spec.scaleTargetRef',
      f.deployment('shop/internal', {}),
      (name) => scaler('keda.sh/v1alpha1', 'ScaledObject', { scaleTargetRef: { name } }),
    ],
    ['spec.storageClassName', storageClass('internal'), (storageClassName) => claim({ storageClassName }, 'web')],
    [
      'spec.volumeClaimTemplates[0].spec.storageClassName',
      storageClass('internal'),
      (storageClassName) => workload('StatefulSet', {}, { volumeClaimTemplates: [{ spec: { storageClassName } }] }),
    ],
    [
      'spec.template.spec.runtimeClassName',
      object('node.k8s.io/v1', 'RuntimeClass', 'internal'),
      (runtimeClassName) => workload('Deployment', { runtimeClassName }),
    ],
    [
      'spec.jobTemplate.spec.template.spec.priorityClassName',
      priorityClass('internal'),
      (priorityClassName) =>
        scaler('batch/v1', 'CronJob', { jobTemplate: { spec: { template: { spec: { priorityClassName } } } } }),
    ],
  ];

  test.each(typos)('is a warning at %s, with the name that was meant', (field, target, user) => {
    for (const judge of [app, lint]) {
      expect(judge([target, user('internal')])).toEqual([]);
      const warning = { severity: 'warning', rule: 'dangling-reference', field };
      const hint = expect.stringContaining(`Did you mean ${target.key}?`);
      expect(judge([target, user('intrenal')])).toMatchObject([{ ...warning, hint }]);
      const message = expect.stringContaining('This is not certain: it may come from a chart');
      expect(judge([target, user('intrenal'), release('shop/mail'), release('edge/dns')])).toMatchObject([
        { ...warning, message },
      ]);
    }
  });

  test('says what follows from it', () => {
    const lastLine = (item: f.Item) => app([item])[0]?.message.split('\n')[1];
    expect(lastLine(pod({ priorityClassName: 'high' }))).toContain('the API server refuses it');
    expect(lastLine(clusterIssuer('ca'))).toContain('does not become ready');
    expect(lastLine(routeTo({ name: 'api' }))).toContain('passes for healthy');
  });

  test.each([
    ['the other kind', [f.issuer('ca'), certificate({ name: 'ca' })], 'ClusterIssuer.cert-manager.io ca'],
    ['another namespace', [gateway('edge/main'), route({ parentRefs: [{ name: 'main' }] })], 'edge/main'],
  ])('may be there as %s', (_, items, meant) => expect(lint(items)[0]?.hint).toContain(meant));

  test('is reported beside unknown charts, if the repository declares others of its kind', () => {
    const items = [clusterIssuer('letsencrypt'), release('edge/dns')];
    expect(brief(lint([...items, f.issuer('self-signed')]))).toEqual(['warning dangling-reference web']);
    expect(lint(items)).toEqual([]);
  });

  test('is taken to come from elsewhere in a repository that declares none of its kind, but not in an app', () => {
    for (const item of [
      claim({ storageClassName: 'fast' }, 'web'),
      ingress({ ingressClassName: 'nginx' }),
      clusterIssuer('ca'),
    ]) {
      expect(lint([item])).toEqual([]);
      expect(brief(app([item]))).toEqual(['warning dangling-reference web']);
    }
  });

  const volume = object('v1', 'PersistentVolume', 'disk', { spec: { storageClassName: 'manual' } });
  test.each<[string, f.Item[]]>([
    ['a system class', [pod({ priorityClassName: 'system-node-critical' })]],
    ["a cloud's class", [storageClass('gp3'), claim({ storageClassName: 'gp2' })]],
    ['the class of a static volume', [volume, claim({ storageClassName: 'manual' })]],
    ['a claim that names its volume', [claim({ storageClassName: 'manual', volumeName: 'disk' })]],
    ['a workload without Pods', [workload('Deployment', { priorityClassName: 'high' }, { replicas: 0 })]],
    ["a chart's Service", [release('shop/web'), service('shop/web-up'), routeTo({ name: 'web-ui' })]],
    ["an operator's Service", [f.widget('shop/db'), service('shop/db-ro'), routeTo({ name: 'db-rw' })]],
    [
      "a chart's class",
      [release('edge/longhorn'), priorityClass('high'), pod({ priorityClassName: 'longhorn-critical' })],
    ],
    [
      "an issuer in a chart's values",
      [release('edge/x', { values: { name: 'acme' } }), f.issuer('own'), clusterIssuer('acme')],
    ],
    [
      'a Secret that cert-manager makes for an Ingress',
      [f.issuer('ca'), ingress({ tls: [{ secretName: 'tls' }] }, { 'cert-manager.io/cluster-issuer': 'ca' })],
    ],
    ["a Certificate's Secret", [f.issuer('ca'), clusterIssuer('ca'), ingress({ tls: [{ secretName: 'web-tls' }] })]],
    [
      'an action of a load balancer',
      [ingress({ defaultBackend: { service: { name: 'x', port: { name: 'use-annotation' } } } })],
    ],
    ["a Gateway's proxy", [gateway('shop/main'), routeTo({ name: 'main-istio' })]],
    ['an empty group', [f.issuer('ca'), certificate({ group: '', kind: 'ClusterIssuer', name: 'ca' })]],
    [
      'a Service as a parent',
      [service('shop/api'), route({ parentRefs: [{ group: '', kind: 'Service', name: 'api' }] })],
    ],
    [
      'an external issuer of unknown scope',
      [
        object('example.com/v1', 'PcaIssuer', 'ca'),
        certificate({ group: 'example.com', kind: 'PcaIssuer', name: 'ca' }),
      ],
    ],
    ['a name with an unknown variable', [{ ...clusterIssuer('${ISSUER}'), unknown: [['spec', 'issuerRef', 'name']] }]],
    [
      'a store in each namespace that a ClusterExternalSecret fills',
      [
        object('external-secrets.io/v1', 'ClusterExternalSecret', 'all', {
          spec: { externalSecretSpec: { secretStoreRef: { name: 'local' } } },
        }),
      ],
    ],
  ])('is no finding for %s', (_, items) => {
    expect(app(items)).toEqual([]);
    expect(lint(items)).toEqual([]);
  });
});

test('a backend in another namespace takes a ReferenceGrant', () => {
  const verdict = (ref: string, namespace: string, name?: string) => {
    const from = [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', namespace }];
    const spec = { from, to: [{ group: '', kind: 'Service', name }] };
    const grant = object('gateway.networking.k8s.io/v1beta1', 'ReferenceGrant', ref, { spec });
    return brief(lint([service('edge/api'), routeTo({ name: 'api', namespace: 'edge' }), grant]));
  };
  const refused = ['warning cross-namespace-reference web'];
  expect([verdict('edge/a', 'shop'), verdict('edge/a', 'shop', 'api')]).toEqual([[], []]);
  expect([verdict('shop/a', 'shop'), verdict('edge/a', 'mail'), verdict('edge/a', 'shop', 'db')]).toEqual([
    refused,
    refused,
    refused,
  ]);
});

describe('a target that comes after its user is ready', () => {
  const late = (user: f.Item, target: f.Item, spec = {}) =>
    brief(lint([layer('a', [user], spec), layer('b', [target], dependsOn('a'))]));

  test('is an error where Flux is sure to wait', () => {
    const error = ['error reference-not-ready web'];
    expect(late(claim({ storageClassName: 'fast' }, 'web'), storageClass('fast'))).toEqual(error);
    expect(late(workload('Deployment', { priorityClassName: 'high' }), priorityClass('high'))).toEqual(error);
    expect(late(pod({ priorityClassName: 'high' }), priorityClass('high'), { wait: false })).toEqual(error);
    const current = "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')";
    const healthCheckExprs = [{ apiVersion: 'cert-manager.io/v1', kind: 'Certificate', current }];
    expect(late(clusterIssuer('ca'), f.issuer('ca'), { healthCheckExprs })).toEqual(error);
  });

  test('is a warning where it may pass, or the cluster may start with the target', () => {
    const warning = ['warning reference-not-ready web'];
    expect(late(clusterIssuer('ca'), f.issuer('ca'))).toEqual(warning);
    expect(late(claim({ storageClassName: 'gp2' }, 'web'), storageClass('gp2'))).toEqual(warning);
    const onDelete = workload('StatefulSet', { priorityClassName: 'high' }, { updateStrategy: { type: 'OnDelete' } });
    expect(late(onDelete, priorityClass('high'))).toEqual(warning);
  });

  test('is nothing where nobody waits', () => {
    expect(late(claim({ storageClassName: 'fast' }), storageClass('fast'), { wait: false })).toEqual([]);
    expect(late(routeTo({ name: 'api' }), service('shop/api'))).toEqual([]);
  });
});

describe('inference', () => {
  const edges = (user: f.Item, target: f.Item) =>
    f.edgesOf(f.infer([layer('a', [user]), layer('b', [target])], { existing }));

  test('waits for what admission needs, and for an issuer', () => {
    expect(edges(workload('Deployment', { priorityClassName: 'high' }), priorityClass('high'))).toEqual({ a: ['b'] });
    expect(edges(clusterIssuer('ca'), f.issuer('ca'))).toEqual({ a: ['b'] });
  });

  test('does not wait for what a controller picks up by itself', () => {
    expect(edges(claim({ storageClassName: 'fast' }), storageClass('fast'))).toEqual({});
    expect(edges(routeTo({ name: 'api' }), service('shop/api'))).toEqual({});
  });

  test('drops no wait on the strength of such a need', () => {
    const items = [
      layer('base', [f.namespace('new'), storageClass('fast')]),
      layer('data', [claim({ storageClassName: 'fast' })]),
      layer('web', [f.configMap('new/a')], dependsOn('data')),
    ];
    expect(f.edgesOf(f.infer(items, { existing }))).toEqual({ web: ['data', 'base'] });
  });
});

describe('a claim that binds late and that no Pod mounts', () => {
  const zonal = (metadata = {}) => storageClass('zonal', { metadata, volumeBindingMode: 'WaitForFirstConsumer' });
  const unused = (beside: f.Item[], spec = {}, name = 'data') =>
    brief(lint([zonal(), layer('a', [claim({ storageClassName: 'zonal' }, name), ...beside], spec)]));
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];

  test('holds up a layer that waits for it', () => {
    const found = ['warning claim-not-bound data'];
    expect(unused([])).toEqual(found);
    expect(unused([workload('Deployment', { volumes }, { replicas: 0 })])).toEqual(found);
    const healthChecks = [{ apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace: 'shop', name: 'data' }];
    expect(unused([], { wait: false, healthChecks })).toEqual(found);
    const byDefault = zonal({ annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } });
    expect(brief(lint([byDefault, layer('a', [claim({})])]))).toEqual(found);
    expect(unused([], { wait: false })).toEqual([]);
  });

  test('may be for a chart, a schedule, a StatefulSet or a reserved volume', () => {
    expect(unused([release('shop/db')])).toEqual([]);
    expect(
      unused([scaler('batch/v1', 'CronJob', { jobTemplate: { spec: { template: { spec: { volumes } } } } })]),
    ).toEqual([]);
    const set = workload('StatefulSet', {}, { volumeClaimTemplates: [{ metadata: { name: 'data' } }] });
    expect(unused([set], {}, 'data-web-0')).toEqual([]);
    expect(
      unused([object('v1', 'PersistentVolume', 'v', { spec: { claimRef: { namespace: 'shop', name: 'data' } } })]),
    ).toEqual([]);
  });
});

describe("the references of a project's own kinds", () => {
  const settings = (references: unknown) =>
    loadSettings(tempDir({ 'cdk8s.yaml': JSON.stringify({ fluxcdk: { references } }) })).references;
  const facts = (fields: object) => ({ references: settings({ 'Widget.example.com': fields }) });
  const widget = (spec: object) => object('example.com/v1', 'Widget', 'shop/w', { spec });
  const gadget = object('example.com/v1', 'Gadget', 'edge/first');
  const parts = (missing?: string) => facts({ 'spec.parts[].name': { to: ['Gadget.example.com', 'Secret'], missing } });
  const user = (name: string) => widget({ parts: [{ name, namespace: 'edge' }] });

  test('are checked', () => {
    expect(lint([gadget, user('first')], parts())).toEqual([]);
    expect(lint([gadget, user('frist')], parts())).toMatchObject([
      { rule: 'dangling-reference', field: 'spec.parts[0]' },
    ]);
    expect(lint([gadget, user('frist')])).toEqual([]);
    expect(brief(app([widget({ token: 'api' })], facts({ 'spec.token': 'Secret' })))).toEqual([
      'warning dangling-reference w',
    ]);
  });

  test('order layers, unless the object only misbehaves', () => {
    const edges = (missing?: string) =>
      f.edgesOf(f.infer([layer('a', [user('first')]), layer('b', [gadget])], { existing, ...parts(missing) }));
    expect([edges(), edges('unready'), edges('refused')]).toEqual([{}, { a: ['b'] }, { a: ['b'] }]);
    expect(brief(app([layer('a', [gadget, user('first')])], parts('refused')))).toEqual([
      'error reference-not-ready w',
    ]);
  });

  test('are reported when a path leads to no name', () => {
    expect(brief(lint([user('first')], facts({ 'spec.parts': 'Secret' })))).toEqual(['warning unusable-reference w']);
    const references = settings({ Service: { 'spec.externalNam': 'Secret', 'spec.externalName': 'Secret' } });
    expect(lint([service('shop/a')], { references })).toMatchObject([
      { message: expect.stringContaining('spec.externalNam ') },
    ]);
  });

  test.each([
    [{ widget: {} }, 'does not name a kind: "widget"'],
    [{ Widget: {} }, 'names Widget, which Kubernetes does not have'],
    [{ 'HelmRelease.helm.toolkit.fluxcd.io': {} }, "is one of Flux's kinds"],
    [{ 'W.example.com': ['spec.a'] }, 'must be a map'],
    [{ 'W.example.com': { 'spec.a[0]': 'Secret' } }, 'is not the path of a field'],
    [{ 'W.example.com': { 'spec.a': 'Deployment' } }, 'Did you mean "Deployment.apps"?'],
    [{ 'W.example.com': { 'spec.a': null } }, 'must say which kind'],
    [{ 'W.example.com': { 'spec.a': { kind: 'Secret' } } }, 'There are: to, missing.'],
    [{ 'W.example.com': { 'spec.a': { to: 'Secret', missing: 'unredy' } } }, 'Did you mean "unready"?'],
    [{ 'W.example.com': { 'spec.a': ['Secret', 'ConfigMap'] } }, 'only if the path ends in .name'],
  ])('are refused as %j', (references, message) => expect(() => settings(references)).toThrow(message));
});

describe('what a hand-written Pod mounts and nothing makes', () => {
  const reads = (name: string, ref = 'shop/web') => f.deployment(ref, { envFrom: [{ configMapRef: { name } }] });
  const mounts = workload('Deployment', {
    containers: [{ volumeMounts: [{ name: 'a' }] }],
    volumes: [{ name: 'a', persistentVolumeClaim: { claimName: 'data' } }],
  });

  test.each([
    ['a like name', reads('web-config'), f.configMap('shop/web')],
    ['another namespace', mounts, object('v1', 'PersistentVolumeClaim', 'edge/data')],
  ])('is a warning beside an unused one with %s', (_, user, twin) => {
    const hint = expect.stringContaining(`Did you mean ${twin.key}?`);
    expect(lint([user, twin])).toMatchObject([{ severity: 'warning', rule: 'dangling-reference', hint }]);
  });

  test.each<[string, f.Item[]]>([
    ['there is none like it', [f.configMap('shop/other')]],
    ['the like one is used', [f.configMap('shop/web'), reads('web', 'shop/api')]],
    ['the like one is of another layer', [layer('other', [f.configMap('shop/web')])]],
    ['an unread chart may make it', [f.configMap('shop/web'), release('shop/mail')]],
  ])('is taken to come from elsewhere if %s', (_, items) => expect(lint([reads('web-config'), ...items])).toEqual([]));
});
