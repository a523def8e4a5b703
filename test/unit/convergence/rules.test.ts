import { referencesOf } from '../../../src/flux/references';
import { releaseOf } from '../../../src/flux/release';
import { stagesOf } from '../../../src/flux/stages';
import { formatId } from '../../../src/core/identity';
import { formatField } from '../../../src/core/json';
import * as f from './fleets';
import { brief, check, cluster, layer, lint, release } from './fleets';

const app = (items: f.Item[], facts?: f.Facts) => brief(check(cluster(items, facts)));
const at = (path: string, item: f.Item): f.Item => ({ ...item, path });

describe("Flux's facts", () => {
  test('references get their default kind and namespace, and malformed ones are left out', () => {
    const chart = {
      spec: {
        sourceRef: { kind: 'HelmRepository', name: 'r', namespace: 'ops' },
        verify: { secretRef: { name: 'key' } },
      },
    };
    const valuesFrom = [7, { kind: 'Secret', name: 'v', optional: true }, { kind: 'Pod', name: 'p' }];
    const references = referencesOf(release('shop/a', { chart, valuesFrom, dependsOn: 'db' }));
    expect(references.map(({ field, target, optional }) => [formatField(field), formatId(target), optional])).toEqual([
      ['spec.chart.spec.sourceRef', 'HelmRepository.source.toolkit.fluxcd.io ops/r', false],
      ['spec.chart.spec.verify.secretRef', 'Secret ops/key', false],
      ['spec.valuesFrom[1]', 'Secret shop/v', true],
    ]);
  });

  test('a release is named after its target namespace, and shortened', () => {
    expect(releaseOf(release('ops/api', { targetNamespace: 'shop' }))).toMatchObject({
      name: 'shop-api',
      storageNamespace: 'ops',
    });
    const long = release('ops/with-a-nice-object-name', { targetNamespace: 'a-very-lengthy-target-namespace' });
    expect(releaseOf(long).name).toBe('a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3');
  });

  test('definitions are applied first, then classes, then the rest', () => {
    const storage = f.object('storage.k8s.io/v1', 'StorageClass', 'fast');
    const stages = stagesOf([
      f.widget('a/w'),
      f.secret('a/s'),
      storage,
      f.namespace('a'),
      f.crd('example.com', 'Widget'),
    ]);
    expect(stages.map((stage) => stage.map(({ id }) => id.kind))).toEqual([
      ['CustomResourceDefinition', 'Namespace'],
      ['StorageClass'],
      ['Secret', 'Widget'],
    ]);
  });
});

test('a dangling reference suggests what was meant', () => {
  const hintFor = (other: string) =>
    check(cluster([f.namespace('ops'), layer('a', [], f.dependsOn('database')), layer(other)]))[0]?.hint;
  expect(hintFor('databse')).toContain('Did you mean "databse"?');
  expect(hintFor('ops/database')).toContain('There is one of that name in the namespace ops.');
});

describe('ownership', () => {
  test('an object in two layers names the other one', () => {
    const findings = check(cluster([layer('a', [f.configMap('default/c')]), layer('b', [f.configMap('default/c')])]));
    expect(findings).toMatchObject([{ rule: 'duplicate-owner', severity: 'error', layer: 'b' }]);
    expect(findings[0]?.message).toContain('Layer a applies it too (ConfigMap-c.yaml)');
  });

  test('equal copies that are never pruned lose nothing', () => {
    const kept = f.namespace('shop', { labels: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } });
    expect(app([layer('a', [kept]), layer('b', [kept])])).toEqual(['warning duplicate-owner shop']);
    const unpruned = ['a', 'b'].map((name) => layer(name, [f.namespace('shop')], { prune: false }));
    expect(app(unpruned)).toEqual(['warning duplicate-owner shop']);
  });

  test('the namespace that kustomize gives a cluster-scoped object does not make it another one', () => {
    const issuers = ['a', 'b'].map((name) => layer(name, [f.issuer(`${name}/main`)]));
    expect(app([f.crd('cert-manager.io', 'ClusterIssuer'), ...issuers])).toEqual(['error duplicate-owner main']);
  });

  test('one identity twice in a layer is an error, whatever the versions', () => {
    const twice = [f.widget('default/w'), f.object('example.com/v2', 'Widget', 'default/w')];
    expect(app([layer('a', [f.crd('example.com', 'Widget'), ...twice])])).toEqual(['error duplicate-object w']);
  });

  test('two releases may share a name only in different storage namespaces', () => {
    const named = (ref: string) => release(ref, { releaseName: 'default-api' });
    expect(app([release('default/api', { targetNamespace: 'default' }), named('default/other')])).toEqual([
      'error duplicate-release other',
    ]);
    expect(app([named('default/a'), named('flux-system/b')])).toEqual([]);
  });

  test('targetNamespace must not rename a Namespace', () => {
    const renamed = { ...f.namespace('shop'), written: f.namespace('ops') };
    expect(app([layer('a', [renamed], { targetNamespace: 'shop' })])).toEqual(['error renamed-namespace shop']);
  });
});

describe('a path inside another', () => {
  const inner = at('apps/web', layer('web', [f.configMap('default/a'), f.configMap('default/b')]));

  test('is one error when the outer layer applies the same files', () => {
    const outer = at('apps', layer('apps', [inner, f.configMap('default/a'), f.configMap('b')]));
    expect(brief(lint([outer]))).toEqual(['error nested-path web']);
  });

  test('is fine when it does not', () => {
    expect(lint([at('apps', layer('apps', [inner]))])).toEqual([]);
    expect(app([at('apps', layer('apps', [inner]))])).toEqual([]);
  });

  test('is an error below the entry folder of an app, which Flux scans', () => {
    expect(app([inner], { entryPath: 'apps' })).toEqual(['error nested-path web']);
    expect(app([inner], { entryPath: 'app' })).toEqual([]);
  });
});

test.each([
  [undefined, ['error image-policy-access p']],
  [[{ matchLabels: { team: 'b' } }], ['error image-policy-access p']],
  [[{ matchLabels: { team: 'a' } }], []],
  [[{ matchLabels: {} }], []],
  [[{ matchLabels: { 'kubernetes.io/metadata.name': 'shop' } }], []],
])('an ImagePolicy in another namespace, under the selectors %j', (namespaceSelectors, expected) => {
  const image = (kind: string, ref: string, spec: object) =>
    f.object('image.toolkit.fluxcd.io/v1', kind, ref, { spec });
  const repository = image(
    'ImageRepository',
    'default/r',
    namespaceSelectors ? { accessFrom: { namespaceSelectors } } : {},
  );
  const policy = image('ImagePolicy', 'shop/p', { imageRepositoryRef: { name: 'r', namespace: 'default' } });
  expect(app([f.namespace('shop', { labels: { team: 'a' } }), repository, policy])).toEqual(expected);
});

describe('lockdown', () => {
  const lockdown = { lockdown: true };
  const own = { serviceAccountName: 't', sourceRef: { kind: 'GitRepository', name: 't' } };
  const tenant = (holds: f.Item[], spec: object = own) => [
    ...[f.namespace('team'), f.account('team/t'), f.binding('team/t', 'team/t'), f.git('team/t')],
    layer('team/t', holds, spec),
  ];

  test('a tenant that stays at home passes', () => {
    expect(app(tenant([f.configMap('team/c')]), lockdown)).toEqual([]);
  });

  test('a source in another namespace is refused, and a dependency is not', () => {
    const items = [
      ...tenant([], { serviceAccountName: 't', dependsOn: [{ name: 'flux-system', namespace: 'flux-system' }] }),
    ];
    const fluxSystem = { namespaces: [], apis: [], objects: [layer('flux-system').id] };
    expect(app(items, { ...lockdown, existing: fluxSystem })).toEqual(['error cross-namespace-reference t']);
    expect(app(items, { existing: fluxSystem })).toEqual([]);
  });

  test('layers and releases inherit no account', () => {
    const chart = { spec: { chart: './c', sourceRef: own.sourceRef } };
    expect(app([...tenant([release('team/r', { chart })]), layer('platform')], lockdown)).toEqual([
      'error missing-service-account platform',
      'error missing-service-account r',
    ]);
    expect(
      app([layer('platform', [f.namespace('a')], { serviceAccountName: 'kustomize-controller' })], lockdown),
    ).toEqual([]);
  });

  test("a tenant reaches only as far as its account's bindings", () => {
    const chart = { spec: { chart: './c', sourceRef: own.sourceRef } };
    const reaching = release('team/r', { chart, serviceAccountName: 't', targetNamespace: 'default' });
    const holds = [
      f.configMap('default/c'),
      reaching,
      f.namespace('more'),
      f.object('storage.k8s.io/v1', 'StorageClass', 'fast'),
    ];
    expect(app(tenant(holds), lockdown)).toEqual(
      ['c', 'r', 'more', 'fast'].map((name) => `error tenant-scope ${name}`),
    );
    expect(app([...tenant(holds), f.binding('default/t', 'team/t')], lockdown)).toHaveLength(2);
    expect(app([...tenant(holds), f.binding('everywhere', 'team/t')], lockdown)).toEqual([]);
  });
});
