import { simulate } from '../../../src/analysis/convergence/simulate';
import { explainEdges } from '../../../src/analysis/convergence/edges';
import { inferDependencies } from '../../../src/analysis/convergence/infer';
import * as f from './fleets';
import { after, brief, certManager, check, dependsOn, edgesOf, infer, issuer, layer, release, specOf } from './fleets';

const ESO = { existing: { namespaces: [], apis: [{ group: 'external-secrets.io' }], objects: [] } };
const RELEASE_CHECK = {
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  name: 'cert-manager',
  namespace: 'default',
};
const artifacts = { artifacts: [{ name: 'part' }] };
const generator = f.object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'flux-system/g', {
  spec: artifacts,
});
const secretValues = { valuesFrom: [{ kind: 'Secret', name: 'token' }] };
const sealed = f.object('bitnami.com/v1alpha1', 'SealedSecret', 'default/token');
const certificate = f.object('cert-manager.io/v1', 'Certificate', 'default/tls', { spec: { secretName: 'token' } });

test.each<[string, f.Item[], f.Item[], object?]>([
  ['a namespace', [f.namespace('shop')], [f.configMap('shop/a')]],
  ['a CRD', [f.crd('example.com', 'Widget')], [f.widget('default/a')]],
  ["a chart's CRD", [certManager()], [issuer('main')]],
  [
    "an operator's CRD",
    [{ ...f.deployment('default/op', {}), provides: [{ group: 'example.com' }] }],
    [f.widget('default/a')],
  ],
  ["a release's target namespace", [f.namespace('shop')], [release('default/a', { targetNamespace: 'shop' })]],
  [
    'a namespace that a release creates',
    [release('default/a', { targetNamespace: 'shop', install: { createNamespace: true } })],
    [f.configMap('shop/a')],
  ],
  ['values', [f.secret('default/token')], [release('default/a', secretValues)]],
  [
    'values from an ExternalSecret',
    [f.externalSecret('default/x', { target: { name: 'token' } })],
    [release('default/a', secretValues)],
  ],
  ['values from a SealedSecret', [f.crd('bitnami.com', 'SealedSecret'), sealed], [release('default/a', secretValues)]],
  [
    'values from a Certificate',
    [f.crd('cert-manager.io', 'Certificate'), certificate],
    [release('default/a', secretValues)],
  ],
  [
    'optional values',
    [f.secret('default/token')],
    [release('default/a', { valuesFrom: [{ kind: 'Secret', name: 'token', optional: true }] })],
  ],
  ['another release', [release('default/db')], [release('default/a', dependsOn('db'))]],
  [
    "a Pod's ConfigMap",
    [f.configMap('default/env')],
    [f.deployment('default/a', { envFrom: [{ configMapRef: { name: 'env' } }] })],
  ],
  ['a source', [f.git('flux-system/other')], [], { sourceRef: { kind: 'GitRepository', name: 'other' } }],
  ['a generated artifact', [generator], [], { sourceRef: { kind: 'ExternalArtifact', name: 'part' } }],
  [
    'variables',
    [f.configMap('flux-system/vars')],
    [],
    { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } },
  ],
  ['a decryption key', [f.secret('flux-system/age')], [], { decryption: { secretRef: { name: 'age' } } }],
  ['a kubeconfig', [f.secret('flux-system/edge')], [], { kubeConfig: { secretRef: { name: 'edge' } } }],
  ['an account', [f.account('flux-system/ci'), f.binding('ci', 'flux-system/ci')], [], { serviceAccountName: 'ci' }],
])('a layer depends on the one that provides %s', (_, provided, used, spec = {}) => {
  const model = infer([layer('a', used, spec), layer('z', provided)], ESO);
  expect(edgesOf(model)).toEqual({ a: ['z'] });
  expect(check(model)).toEqual([]);
});

test('an edge keeps its reasons, and shows in the parent too', () => {
  const model = infer([
    layer('issuers', [issuer('main')], dependsOn('base')),
    layer('controllers', [certManager()]),
    layer('base'),
  ]);
  const edges = [
    { on: 'base', reasons: ['it is declared in dependsOn'] },
    {
      on: 'controllers',
      reasons: [
        'ClusterIssuer.cert-manager.io main needs its CRD from HelmRelease.helm.toolkit.fluxcd.io default/cert-manager',
      ],
    },
  ];
  expect(model.layers[1]?.edges).toEqual([{ on: 'base', reasons: [] }, edges[1]]);
  expect(model.layers[0]?.objects[0]).toBe(model.layers[1]?.kustomization);
  const unexplained = { ...model, layers: model.layers.map((each) => ({ ...each, edges: undefined })) };
  expect(explainEdges(simulate(unexplained, f.catalog).timeline).get('issuers')).toEqual(edges);
});

test('an edge that others imply is left out, unless the user wrote it', () => {
  const fleet = (spec = {}) => [
    layer('apps', [issuer('other'), f.configMap('shop/a')], spec),
    layer('configs', [issuer('main'), f.namespace('shop')]),
    layer('controllers', [certManager()]),
  ];
  expect(edgesOf(infer(fleet())).apps).toEqual(['configs']);
  expect(edgesOf(infer(fleet(dependsOn('controllers')))).apps).toEqual(['controllers', 'configs']);
});

test('a layer that does not wait gets a health check on the release, and on nothing that works at once', () => {
  const provider = layer('controllers', [certManager(), f.namespace('shop')], { wait: false });
  const model = infer([provider, layer('issuers', [issuer('main'), f.configMap('shop/a')])]);
  expect(specOf(model, 'controllers')).toMatchObject({ wait: false, healthChecks: [RELEASE_CHECK] });
});

test('the health check is added even where the edge was written, and only once', () => {
  const provider = layer('controllers', [certManager()], { wait: false });
  const model = infer([
    provider,
    layer('middle', [], dependsOn('controllers')),
    layer('issuers', [issuer('main')], dependsOn('middle')),
  ]);
  expect(edgesOf(model).issuers).toEqual(['middle']);
  expect(specOf(inferDependencies(model, f.catalog), 'controllers').healthChecks).toEqual([RELEASE_CHECK]);
});

test('Flux is taught when an ExternalSecret that another layer needs is done, unless the user did that', () => {
  const exprsFor = (spec: object) => {
    const fleet = [
      layer('secrets', [f.externalSecret('default/token')], spec),
      layer('a', [release('default/a', secretValues)]),
    ];
    return specOf(infer(fleet, ESO), 'secrets').healthCheckExprs;
  };
  const entry = { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret' };
  const current = "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')";
  expect(exprsFor({})).toEqual([{ ...entry, current }]);
  expect(exprsFor({ healthCheckExprs: [{ ...entry, current: 'true' }] })).toEqual([{ ...entry, current: 'true' }]);
});

test('an account waits for each of its bindings', () => {
  const model = infer([
    layer('accounts', [f.account('flux-system/ci'), f.binding('flux-system/ci', 'flux-system/ci')]),
    layer('rights', [f.binding('default/ci', 'flux-system/ci')]),
    layer('team', [f.configMap('default/a')], { serviceAccountName: 'ci' }),
  ]);
  expect(edgesOf(model)).toEqual({ team: ['accounts', 'rights'] });
});

describe('nesting', () => {
  const nested = (wait: boolean) => layer('outer', [layer('inner', [certManager()])], { wait });

  test('a dependency on a parent is enough only if it waits for its child', () => {
    const issuers = layer('issuers', [issuer('main')], dependsOn('outer'));
    expect(edgesOf(infer([nested(true), issuers])).issuers).toEqual(['outer']);
    expect(edgesOf(infer([nested(false), issuers])).issuers).toEqual(['outer', 'inner']);
  });

  test('a child needs no edge for what its parent applies or depends on', () => {
    const child = layer('child', [issuer('other'), f.configMap('shop/a')]);
    const model = infer([
      layer('parent', [f.namespace('shop'), issuer('main'), child]),
      layer('controllers', [certManager()]),
    ]);
    expect(edgesOf(model)).toEqual({ parent: ['controllers'] });
    expect(check(model)).toEqual([]);
  });

  test('a child never depends on a parent that waits for it', () => {
    const model = infer([layer('parent', [certManager(), layer('child', [issuer('main')])])]);
    expect(edgesOf(model)).toEqual({});
    expect(brief(check(model))).toEqual(['warning converges-after-retries main']);
  });

  test('it does when the parent does not wait', () => {
    const model = infer([layer('parent', [certManager(), layer('child', [issuer('main')])], { wait: false })]);
    expect(edgesOf(model)).toEqual({ child: ['parent'] });
    expect(specOf(model, 'parent').healthChecks).toEqual([RELEASE_CHECK]);
    expect(check(model)).toEqual([]);
  });

  test("the entry layer's Kustomization is never changed", () => {
    const model = infer([certManager(), layer('issuers', [issuer('main')])]);
    expect(specOf(model, 'flux-system').healthChecks).toBeUndefined();
    expect(brief(check(model))).toEqual(['warning converges-after-retries main']);
  });
});

test("layers that need each other's definitions get no cycle", () => {
  const model = infer([
    layer('a', [f.namespace('shop'), f.widget('default/w')]),
    layer('b', [f.crd('example.com', 'Widget'), f.configMap('shop/c')]),
  ]);
  expect(edgesOf(model)).toEqual({});
  expect(brief(check(model))).toEqual(['warning converges-after-retries w', 'warning converges-after-retries c']);
});

test('of two edges that exclude each other, the one that prevents a failed apply wins', () => {
  const chart = { spec: { chart: './c', sourceRef: { kind: 'GitRepository', name: 'charts' } } };
  const model = infer([
    layer('a', [f.namespace('shop'), release('default/r', { chart })], { wait: false }),
    layer('b', [f.git('default/charts'), f.configMap('shop/c')]),
  ]);
  expect(edgesOf(model)).toEqual({ b: ['a'] });
  expect(check(model)).toEqual([]);
});

test('a Secret that is made by hand does not stand in for the Namespace that a layer declares', () => {
  const existing = { namespaces: [], apis: [], objects: [f.secret('shop/db').id] };
  const model = infer([layer('a', [f.configMap('shop/c')]), layer('z', [f.namespace('shop')])], { existing });
  expect(edgesOf(model)).toEqual({ a: ['z'] });
});

test('kept layers stay as they are', () => {
  const given = f.cluster([layer('controllers', [certManager()], { wait: false }), layer('issuers', [issuer('main')])]);
  for (const name of ['controllers', 'issuers']) {
    const model = inferDependencies(given, f.catalog, { keep: new Set([name]) });
    expect(model.objects.all.map(({ body }) => body)).toEqual(given.objects.all.map(({ body }) => body));
  }
});

describe('declared order', () => {
  test('a layer after one release waits for that release', () => {
    const model = infer([layer('controllers', [certManager()], { wait: false }), after(layer('apps'), certManager())]);
    expect(edgesOf(model)).toEqual({ apps: ['controllers'] });
    expect(specOf(model, 'controllers').healthChecks).toEqual([RELEASE_CHECK]);
  });

  test('an object after another layer makes its own layer wait', () => {
    const db = layer('team/db', [], {});
    const model = infer([f.namespace('team'), db, layer('apps', [after(f.configMap('default/a'), db)])]);
    expect(specOf(model, 'apps').dependsOn).toEqual([{ name: 'db', namespace: 'team' }]);
  });

  test('a release after a release of the same layer, or of its parent, gets a dependsOn of its own', () => {
    const later = after(release('flux-system/app'), certManager());
    for (const holds of [[later], [layer('child', [later])]]) {
      const model = infer([layer('all', [certManager(), ...holds])]);
      expect(model.objects.get(later.id)?.body.spec).toMatchObject({
        dependsOn: [{ name: 'cert-manager', namespace: 'default' }],
      });
      expect(check(model)).toEqual([]);
    }
  });

  test('so does a release whose target namespace a neighbour creates', () => {
    const user = release('default/a', { targetNamespace: 'shop' });
    const model = infer([
      layer('all', [user, release('default/z', { targetNamespace: 'shop', install: { createNamespace: true } })]),
    ]);
    expect(model.objects.get(user.id)?.body.spec).toMatchObject(dependsOn('z'));
  });

  test('wishes that contradict each other are a cycle', () => {
    const [one, two] = [f.configMap('default/one'), f.configMap('default/two')];
    const findings = check(infer([after(layer('a', [one]), two), after(layer('b', [two]), one)]));
    expect(brief(findings)).toEqual(['error dependency-cycle a']);
    expect(findings[0]?.message).toContain('layer a is declared to come after ConfigMap default/two');
  });

  test('a wish that nesting rules out is not dropped in silence', () => {
    const model = infer([layer('parent', [certManager(), after(layer('child'), certManager())])]);
    expect(brief(check(model))).toEqual(['warning order-not-kept child']);
  });

  test('a wish for something outside the cluster is an error', () => {
    const model = infer([layer('a', [after(f.configMap('default/a'), f.configMap('default/gone'))])]);
    expect(brief(check(model))).toEqual(['error dangling-reference a']);
  });
});
