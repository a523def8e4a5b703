import type { Unseen } from '../../../src/core/fleet';
import { NO_ORIGIN } from '../../../src/core/origin';
import { simulate } from '../../../src/analysis/convergence/simulate';
import * as f from './fleets';
import { brief, certManager, check, cluster, dependsOn, issuer, layer, lint, release } from './fleets';

const app = (items: f.Item[], facts?: f.Facts) => check(cluster(items, facts));
const unseen = (name: string, cause: Unseen['cause']) => ({
  unseen: [{ layer: name, cause, description: '', origin: NO_ORIGIN }],
});
const vars = (kind = 'ConfigMap') => ({ postBuild: { substituteFrom: [{ kind, name: 'vars' }] } });
const SKIP = { annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'Disabled' } };

test('a deadlock is reported once, at its root, however much lies behind it', () => {
  const model = cluster([
    layer('controllers', [certManager(), issuer('main'), f.object('cert-manager.io/v1', 'Issuer', 'default/own')]),
    layer('apps', [issuer('other'), layer('child')], dependsOn('controllers')),
    layer('free'),
  ]);
  expect(check(model)).toMatchObject([
    {
      rule: 'crd-not-ready',
      severity: 'error',
      object: { name: 'main' },
      others: [{ kind: 'Issuer', name: 'own', layer: 'controllers' }],
      message: [
        'Its CRD comes from HelmRelease.helm.toolkit.fluxcd.io default/cert-manager in the same layer.',
        'Flux dry-runs a layer as a whole, so neither would ever be applied.',
        'Layers apps, controllers and child never become ready.',
      ].join('\n'),
      hint: 'Move it to another Layer; dependsOn is added for you.',
    },
  ]);
  expect(simulate(model, f.catalog).ready).toEqual(['flux-system', 'free']);
});

test('a second fault behind the first is found in the same run', () => {
  const findings = app([
    layer('a', [f.configMap('shop/a')]),
    layer('b', [certManager(), issuer('main')], dependsOn('a')),
  ]);
  expect(brief(findings)).toEqual(['error crd-not-ready main', 'error missing-namespace a']);
});

test('the fix is worded for YAML in a repository', () => {
  expect(lint([layer('all', [certManager(), issuer('main')])])[0]?.hint).toContain(
    'another Kustomization that depends on all',
  );
});

test('a chain through other layers is spelt out', () => {
  const [finding] = app([
    layer('issuers', [issuer('main')]),
    layer('controllers', [certManager()], dependsOn('issuers')),
  ]);
  expect(finding?.message.split('\n').slice(0, 4)).toEqual([
    'Its CRD comes from HelmRelease.helm.toolkit.fluxcd.io default/cert-manager in layer controllers.',
    'That in turn waits for this object:',
    '  HelmRelease.helm.toolkit.fluxcd.io default/cert-manager is applied by layer controllers',
    '  layer controllers depends on layer issuers',
  ]);
});

const web = (container: object, spec?: object) => f.deployment('default/web', container, spec);
const usesEnv = { envFrom: [{ configMapRef: { name: 'env' } }] };
const lateEnv = layer('b', [f.configMap('default/env')], dependsOn('a'));
const pod = f.object('v1', 'Pod', 'default/p', { spec: { serviceAccountName: 'run' } });
const creates = { targetNamespace: 'shop', install: { createNamespace: true } };
const checkOn = (kind: string, name: string, apiVersion?: string) => ({
  wait: false,
  healthChecks: [{ apiVersion, kind, name, namespace: 'default' }],
});

test.each<[string, f.Item[], string]>([
  ['a layer that depends on itself', [layer('a', [], dependsOn('a'))], 'dependency-cycle a'],
  [
    'releases that depend on each other',
    [release('default/a', dependsOn('b')), release('default/b', dependsOn('a'))],
    'dependency-cycle a',
  ],
  ['a missing dependency', [layer('a', [], dependsOn('gone'))], 'dangling-reference a'],
  [
    'a suspended dependency',
    [layer('a', [], dependsOn('b')), layer('b', [], { suspend: true })],
    'suspended-dependency b',
  ],
  [
    'a suspended chart',
    [layer('a', [issuer('x')]), layer('b', [certManager({ suspend: true })])],
    'suspended-dependency cert-manager',
  ],
  ['a child that depends on its waiting parent', [layer('a', [layer('b', [], dependsOn('a'))])], 'dependency-cycle b'],
  [
    'a parent that depends on its grandchild',
    [layer('a', [layer('b', [layer('c')])], { wait: false, ...dependsOn('c') })],
    'dependency-cycle a',
  ],
  [
    'variables that the layer brings itself',
    [layer('a', [f.configMap('flux-system/vars')], vars())],
    'reference-not-ready a',
  ],
  [
    'an account that the layer brings itself',
    [layer('a', [f.account('flux-system/ci'), f.binding('ci', 'flux-system/ci')], { serviceAccountName: 'ci' })],
    'reference-not-ready a',
  ],
  [
    'an account without a binding',
    [f.account('flux-system/ci'), layer('a', [], { serviceAccountName: 'ci' })],
    'dangling-reference a',
  ],
  ['an account that does not exist', [layer('a', [], { serviceAccountName: 'ci' })], 'dangling-reference a'],
  [
    'a workload whose ConfigMap comes after it is ready',
    [layer('a', [web(usesEnv)]), lateEnv],
    'reference-not-ready web',
  ],
  [
    'the same under a health check',
    [layer('a', [web(usesEnv)], checkOn('Deployment', 'web')), lateEnv],
    'reference-not-ready web',
  ],
  ['a bare Pod beside its account', [layer('a', [pod, f.account('default/run')])], 'reference-not-ready p'],
  [
    'an object beside the release that creates its namespace',
    [layer('a', [release('default/r', creates), f.configMap('shop/c')])],
    'namespace-not-ready c',
  ],
  [
    'an entry object whose namespace comes from a layer',
    [f.configMap('shop/c'), layer('a', [f.namespace('shop')])],
    'namespace-not-ready c',
  ],
  [
    'a Namespace that Flux is told to skip',
    [layer('a', [f.namespace('shop', SKIP), f.configMap('shop/c')])],
    'missing-namespace c',
  ],
  [
    'a health check on nothing',
    [layer('a', [], checkOn('HelmRelease', 'gone', 'helm.toolkit.fluxcd.io/v2'))],
    'dangling-reference a',
  ],
])('never converges: %s', (_, items, expected) => {
  expect(brief(app(items))).toEqual([`error ${expected}`]);
});

const remote = { kubeConfig: { secretRef: { name: 'flux-system' } } };
const oci = f.object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'default/oci', {
  spec: { type: 'oci', secretRef: { name: 'key' } },
});

test.each<[string, f.Item[]]>([
  [
    'definitions beside their users',
    [layer('a', [f.namespace('shop'), f.crd('example.com', 'Widget'), f.widget('shop/w')])],
  ],
  [
    'a child that depends on a parent which does not wait',
    [layer('a', [layer('b', [], dependsOn('a'))], { wait: false })],
  ],
  ['a workload that nothing waits for', [layer('a', [web(usesEnv)], { wait: false }), lateEnv]],
  ['a workload without Pods', [layer('a', [web(usesEnv, { replicas: 0 })]), lateEnv]],
  [
    'an optional ConfigMap',
    [layer('a', [web({ envFrom: [{ configMapRef: { name: 'env', optional: true } }] })]), lateEnv],
  ],
  ['a source that has no status', [layer('a', [oci]), layer('b', [f.secret('default/key')], dependsOn('a'))]],
  [
    'a suspended layer that nothing waits for',
    [layer('a', [f.namespace('shop'), layer('b', [f.configMap('shop/c')])], { suspend: true })],
  ],
  ['an object that Flux is told to skip', [layer('a', [f.configMap('nowhere/c', SKIP)])]],
  [
    'objects for another cluster',
    [layer('a', [f.widget('shop/w'), f.configMap('default/c')], remote), layer('b', [f.configMap('default/c')])],
  ],
  [
    'a readyExpr that asks for existence only',
    [layer('a', [layer('b', [], { dependsOn: [{ name: 'a', readyExpr: 'true' }] })])],
  ],
  [
    'a health check on the layer itself, which Flux leaves out',
    [layer('default/a', [], checkOn('Kustomization', 'a', 'kustomize.toolkit.fluxcd.io/v1'))],
  ],
  [
    'a chart with the deprecated skipCRDs, which Flux does not read',
    [layer('a', [certManager({ install: { skipCRDs: true } })]), layer('b', [issuer('x')], dependsOn('a'))],
  ],
  ['health checks that wait overrides', [layer('a', [], { ...checkOn('Deployment', 'gone'), wait: true })]],
  [
    'a health check on what the chart installs',
    [layer('a', [certManager()], checkOn('Deployment', 'webhook')), layer('b', [issuer('x')], dependsOn('a'))],
  ],
  [
    "a health check on the chart's CRD",
    [
      layer(
        'a',
        [certManager()],
        checkOn('CustomResourceDefinition', 'clusterissuers.cert-manager.io', 'apiextensions.k8s.io/v1'),
      ),
      layer('b', [issuer('x')], dependsOn('a')),
    ],
  ],
])('converges: %s', (_, items) => {
  expect(app(items)).toEqual([]);
});

test('objects that need each other are not told to move', () => {
  const operator = release('default/r', { valuesFrom: [{ kind: 'Secret', name: 's' }] }, ['external-secrets.io']);
  const [finding, ...others] = check(f.infer([layer('a', [operator]), layer('b', [f.externalSecret('default/s')])]));
  expect(others).toEqual([]);
  expect(finding?.message).toContain('default/r needs values from Secret default/s');
  expect(finding?.hint).toContain('Each needs the other');
});

describe('a claim that binds late', () => {
  const claim = f.object('v1', 'PersistentVolumeClaim', 'default/data', { spec: { storageClassName: 'disk' } });
  const disk = (volumeBindingMode: string) =>
    f.object('storage.k8s.io/v1', 'StorageClass', 'disk', { volumeBindingMode });
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const user = f.object('v1', 'Pod', 'default/db', {
    spec: { volumes, containers: [{ volumeMounts: [{ name: 'data' }] }] },
  });
  const cloud = { existing: { namespaces: [], apis: [], objects: [disk('').id] } };
  const fleet = (classes: f.Item[], spec = {}) => [...classes, layer('storage', [claim]), layer('db', [user], spec)];

  test('blocks a Pod that waits for its layer', () => {
    expect(brief(app(fleet([disk('WaitForFirstConsumer')], dependsOn('storage'))))).toEqual([
      'error claim-not-bound data',
    ]);
    expect(brief(app(fleet([], dependsOn('storage')), cloud))).toEqual(['warning claim-not-bound data']);
    expect(app(fleet([disk('Immediate')], dependsOn('storage')))).toEqual([]);
  });

  test('is therefore never waited for by inference', () => {
    expect(f.edgesOf(f.infer(fleet([])))).toEqual({});
    expect(check(f.infer(fleet([]), cloud))).toEqual([]);
    expect(f.edgesOf(f.infer(fleet([disk('Immediate')])))).toEqual({ db: ['storage'] });
  });
});

test('what is said to exist is not missed', () => {
  const items = [layer('a', [f.widget('shop/w')], vars('Secret'))];
  expect(brief(app(items))).toEqual(['error missing-crd w', 'error missing-namespace w', 'error dangling-reference a']);
  expect(app(items)[0]?.hint).toMatch(/provides: \['example.com'\].*existing/);
  const existing = {
    namespaces: ['shop'],
    apis: [{ group: 'example.com' }],
    objects: [f.secret('flux-system/vars').id],
  };
  expect(app(items, { existing })).toEqual([]);
});

test('a namespace in another cluster is of no use here', () => {
  expect(brief(app([layer('a', [f.namespace('shop')], remote), layer('b', [f.configMap('shop/c')])]))).toEqual([
    'error missing-namespace c',
  ]);
});

test('a suspended release that only its own layer waits for is a warning', () => {
  expect(brief(app([layer('a', [release('default/r', { suspend: true })])]))).toEqual([
    'warning suspended-dependency r',
  ]);
});

test('a waiver on one object does not speak for the next', () => {
  const waived = { ...f.configMap('shop/a'), waivers: [{ rule: 'missing-namespace', reason: 'made by hand' }] };
  expect(brief(app([waived, f.configMap('shop/b')]))).toEqual(['error missing-namespace b']);
});

describe('converging after retries', () => {
  test.each([
    ['no dependsOn', {}, {}, "Add controllers to this layer's dependsOn."],
    ['a provider that does not wait', { wait: false }, dependsOn('controllers'), 'set wait: true in controllers'],
  ])('%s is a warning', (_, provider, user, hint) => {
    const findings = lint([
      layer('controllers', [certManager()], provider),
      layer('issuers', [issuer('a'), issuer('b')], user),
    ]);
    expect(brief(findings)).toEqual(['warning converges-after-retries a']);
    expect(findings[0]?.hint).toContain(hint);
  });
});

describe('doubts', () => {
  const stray = layer('a', [f.configMap('shop/c')]);

  test('a part that was not seen softens what it could cure', () => {
    expect(brief(lint([stray, layer('b')]))).toEqual(['error missing-namespace c']);
    expect(brief(lint([stray, layer('b')], unseen('b', 'other-source')))).toEqual(['warning missing-namespace c']);
    const beside = [layer('a', [certManager(), issuer('x')])];
    expect(brief(lint(beside, unseen('a', 'remote-base')))).toEqual(['warning crd-not-ready x']);
  });

  test('but not what it waits for itself, what its account cannot make, or a cycle', () => {
    expect(brief(lint([stray, layer('b', [], dependsOn('a'))], unseen('b', 'other-source')))).toEqual([
      'error missing-namespace c',
    ]);
    const tenant = [
      f.account('default/t'),
      f.binding('default/t', 'default/t'),
      layer('default/b', [], { serviceAccountName: 't' }),
    ];
    expect(brief(lint([stray, ...tenant], unseen('default/b', 'other-source')))).toEqual(['error missing-namespace c']);
    expect(brief(lint([layer('a', [], dependsOn('a')), layer('b')], unseen('b', 'other-source')))).toEqual([
      'error dependency-cycle a',
    ]);
    expect(brief(lint([stray], unseen('a', 'ciphertext')))).toEqual(['error missing-namespace c']);
  });

  test('a chart of unknown content may make a namespace, but hardly a source or the CRDs of a known chart', () => {
    const other = layer('b', [release('default/other')]);
    expect(brief(lint([stray, other]))).toEqual(['warning missing-namespace c']);
    expect(brief(lint([layer('a', [], { sourceRef: { kind: 'Bucket', name: 'x' } }), other]))).toEqual([
      'error dangling-reference a',
    ]);
    expect(brief(lint([layer('a', [certManager(), issuer('x')]), other]))).toEqual(['error crd-not-ready x']);
  });

  test('a custom resource that waits for a chart of unknown content has done all that it can', () => {
    const fleet = (spec = {}) => [layer('a', [f.widget('default/w')], spec), layer('b', [release('default/other')])];
    expect(brief(lint(fleet()))).toEqual(['warning missing-crd w']);
    expect(lint(fleet(dependsOn('b')))).toEqual([]);
  });

  test('a Secret may be made by hand, and a decryption key has to be', () => {
    expect(brief(lint([layer('a', [], vars('Secret'))]))).toEqual(['warning dangling-reference a']);
    expect(brief(lint([layer('a', [f.secret('flux-system/vars')], vars('Secret'))]))).toEqual([
      'warning reference-not-ready a',
    ]);
    expect(lint([layer('a', [], { decryption: { secretRef: { name: 'age' } } })])).toEqual([]);
  });

  test('where a chart installs Flux, something ran before Flux and may have brought CRDs', () => {
    const operator = release(
      'flux-system/flux',
      { chart: { spec: { chart: 'flux-operator', sourceRef: f.BOOTSTRAP_SOURCE } } },
      [],
    );
    const findings = lint([operator, layer('a', [certManager(), issuer('x')]), layer('b', [issuer('y')])]);
    expect(brief(findings)).toEqual(['warning crd-not-ready x']);
  });

  test('an unknown value is neither blamed nor relied on', () => {
    expect(app([{ ...f.configMap('${NS}/c'), unknown: [['metadata', 'namespace']] }])).toEqual([]);
    const variable = { ...f.namespace('${NS}'), unknown: [['metadata', 'name']] };
    expect(brief(app([variable, stray]))).toEqual(['warning missing-namespace c']);
  });
});
