import { ApiObject, Chart, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-34';
import { Construct, DependencyGroup } from 'constructs';
import {
  Cluster,
  GenericResource,
  HelmApp,
  Kustomization,
  Layer,
  Namespace,
  error,
  ref,
  retain,
  waive,
  type Rule,
} from 'fluxcdk';
import { ClusterRole, ConfigMap } from 'fluxcdk/k8s';
import * as fs from 'node:fs';
import { tempDir } from '../../support/files';
import {
  documents,
  errorsOf,
  identities,
  newApp,
  newCluster,
  newLayer,
  rulesOf,
  specOf,
  synthesize,
} from '../../support/synth';

const CHART = 'oci://example.com/chart';
const PRUNE = 'kustomize.toolkit.fluxcd.io/prune';

test('a cluster is written as an entry folder, a folder for each layer, and one stream', () => {
  const { app, cluster } = newCluster();
  new Namespace(cluster, 'shop');
  new ConfigMap(new Layer(cluster, 'apps', { namespace: 'shop' }), 'a');
  new Layer(cluster, 'empty');
  const { tree, output, stderr } = synthesize(app);
  expect(Object.keys(tree)).toEqual([
    '.fluxcdk.json',
    'clusters/test/layers.yaml',
    'clusters/test/manifests.yaml',
    'layers/test/apps/kustomization.yaml',
    'layers/test/apps/manifests.yaml',
    'layers/test/empty/kustomization.yaml',
  ]);
  expect(documents(tree['layers/test/empty/kustomization.yaml'])[0].resources).toEqual([]);
  expect(documents(tree['clusters/test/layers.yaml'])[0].spec).toEqual({
    ...{ sourceRef: { kind: 'GitRepository', name: 'flux-system' }, path: './layers/test/apps' },
    ...{ interval: '10m', retryInterval: '30s', timeout: '5m', prune: true, wait: true },
  });
  expect(identities(documents(output['test.k8s.yaml']))).toEqual([
    ...['Namespace shop', 'ConfigMap shop/a', 'Kustomization flux-system/apps', 'Kustomization flux-system/empty'],
  ]);
  expect(stderr).toBe('');
});

test('Kustomizations are listed in the order of their dependencies', () => {
  const { app, cluster } = newCluster();
  new ConfigMap(new Layer(cluster, 'a', { namespace: 'shop' }), 'a');
  new Namespace(new Layer(cluster, 'z'), 'shop');
  const layers = documents(synthesize(app).tree['clusters/test/layers.yaml']);
  expect(layers.map(({ metadata, spec }) => [metadata.name, spec.dependsOn])).toEqual([
    ['z', undefined],
    ['a', [{ name: 'z' }]],
  ]);
});

test('toJson and apiObjects agree with the files', () => {
  const { app, cluster } = newCluster();
  const [base, apps] = [new Layer(cluster, 'base'), new Layer(cluster, 'apps', { namespace: 'shop' })];
  new HelmApp(new Namespace(base, 'shop'), 'web', { chart: CHART });
  new ConfigMap(new Chart(apps, 'plain', { namespace: 'shop' }), 'a');
  const { tree } = synthesize(app);
  for (const [chart, file] of [
    [cluster, 'clusters/test/layers.yaml'],
    [base, 'layers/test/base/manifests.yaml'],
    [apps, 'layers/test/apps/manifests.yaml'],
  ] as const) {
    expect(Testing.synth(chart)).toEqual(documents(tree[file]));
    expect(identities(chart.apiObjects)).toEqual(identities(documents(tree[file])));
  }
  expect([Layer.of(apps.apiObjects[0]!), Cluster.of(apps)]).toEqual([apps, cluster]);
  expect([base instanceof Layer, cluster instanceof Layer, base instanceof Chart]).toEqual([true, false, true]);
});

test('a nested layer is applied by its parent, from a folder of its own', () => {
  const { app, layer } = newLayer();
  new ConfigMap(new Layer(layer, 'inner', { namespace: 'default', metadata: { namespace: 'default' } }), 'a');
  const { tree } = synthesize(app);
  expect(documents(tree['layers/test/main/manifests.yaml'])).toMatchObject([
    { kind: 'Kustomization', spec: { path: './layers/test/default_inner', sourceRef: { namespace: 'flux-system' } } },
  ]);
  expect(identities(documents(tree['layers/test/default_inner/manifests.yaml']))).toEqual(['ConfigMap default/a']);
});

test('defaults can be changed for the app, a cluster and a layer', () => {
  const { cluster } = newCluster(
    { defaults: { layer: { timeout: '1m' }, release: { install: { crds: 'CreateReplace' } } } },
    { defaults: { layer: { timeout: '2m', interval: '1h', force: true }, source: { interval: '3h' } } },
  );
  const layer = new Layer(cluster, 'a', { spec: { force: false } });
  const { release, source } = new HelmApp(layer, 'web', { chart: CHART });
  expect(specOf(layer)).toMatchObject({ timeout: '1m', interval: '1h', force: false, wait: true });
  expect(release.toJson().spec).toMatchObject({ install: { crds: 'CreateReplace', remediation: { retries: -1 } } });
  expect(source.toJson().spec.interval).toBe('3h');
});

test('without defaults and inference a layer has only what it was given, and what it lacks is a finding', () => {
  const { app, cluster } = newCluster({ defaults: { layer: false, inferDependencies: false } });
  new Namespace(new Layer(cluster, 'base'), 'shop');
  const apps = new Layer(cluster, 'apps', { namespace: 'shop' });
  new ConfigMap(apps, 'a');
  expect(Object.keys(specOf(apps))).toEqual(['sourceRef', 'path', 'interval', 'prune']);
  expect(rulesOf(app.preview().findings)).toEqual(['converges-after-retries']);
});

test('health checks turn the default wait off, since Flux would ignore them', () => {
  const { cluster, layer } = newLayer();
  const web = new HelmApp(layer, 'web', { chart: CHART });
  const spec = specOf(new Layer(cluster, 'checks', { spec: { healthChecks: [web] } }));
  expect(spec.wait).toBeUndefined();
  expect(spec.healthChecks).toEqual([
    { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', name: 'web', namespace: 'flux-system' },
  ]);
});

describe('paths', () => {
  test("start at git's top level", () => {
    const top = tempDir({ '.git/HEAD': '' });
    fs.mkdirSync(`${top}/deploy`);
    const { cluster } = newCluster({}, { root: `${top}/deploy` });
    expect(specOf(new Layer(cluster, 'a')).path).toBe('./deploy/layers/test/a');
  });

  test('and the source can be set', () => {
    const source = { kind: 'OCIRepository', name: 'fleet' } as const;
    const { app, cluster } = newCluster({ path: './entry/', layersPath: 'parts', pathPrefix: 'out', source });
    expect(specOf(new Layer(cluster, 'a'))).toMatchObject({ path: './out/parts/a', sourceRef: source });
    expect(Object.keys(synthesize(app).tree)).toEqual([
      '.fluxcdk.json',
      'entry/layers.yaml',
      'parts/a/kustomization.yaml',
    ]);
  });

  test.each(['../out', '/etc', 'a/../../b', 'C:\\temp', '.git/hooks'])('may not be %s', (path) => {
    expect(() => new Layer(newCluster().cluster, 'a', { path })).toThrow("below the repository's root");
    expect(() => new Cluster(newApp(), 'a', { path })).toThrow("below the repository's root");
  });

  test('stay below the root whatever a cluster is called', () => {
    const app = newApp();
    new Cluster(app, '..');
    const { tree, output } = synthesize(app);
    expect(Object.keys({ ...tree, ...output }).join()).toMatch(
      /^.fluxcdk.json,clusters\/__\w+\/layers.yaml,__\w+.k8s.yaml$/,
    );
  });

  test.each([
    ['layers/test/main', /belongs to both/],
    ['clusters/test/flux-system', /Flux's own/],
    ['clusters/other/inner', /entry of cluster other/],
  ])('may not clash: %s', (path, message) => {
    const { app, cluster } = newLayer();
    new Cluster(app, 'other');
    new Layer(cluster, 'clash', { path });
    expect(errorsOf(app)).toContainEqual(
      expect.objectContaining({ rule: 'path-conflict', message: expect.stringMatching(message) }),
    );
  });
});

describe('dependsOn', () => {
  test('takes layers, names and readyExpr, and follows a rename', () => {
    const { cluster } = newCluster();
    const db = new Layer(cluster, 'db', { name: 'database' });
    const cache = new Layer(cluster, 'cache');
    new Layer(cluster, 'queue');
    const layer = new Layer(cluster, 'app', { dependsOn: [db, 'queue', ref(cache, { readyExpr: 'true' })] });
    expect(specOf(layer).dependsOn).toEqual([
      { name: 'database' },
      { name: 'queue' },
      { name: 'cache', readyExpr: 'true' },
    ]);
  });

  test('refuses a name that nothing has', () => {
    const { app, cluster } = newCluster();
    new Layer(cluster, 'app', { dependsOn: ['db'] });
    expect(rulesOf(errorsOf(app))).toEqual(['dangling-reference']);
  });

  test('takes one release, and has its layer wait for just that', () => {
    const { cluster } = newCluster();
    const base = new Layer(cluster, 'base', { namespace: 'default', spec: { wait: false } });
    new HelmApp(base, 'other', { chart: CHART });
    const apps = new Layer(cluster, 'apps', { dependsOn: [new HelmApp(base, 'db', { chart: CHART }).release] });
    expect(specOf(apps).dependsOn).toEqual([{ name: 'base' }]);
    expect(specOf(base).healthChecks).toMatchObject([{ kind: 'HelmRelease', name: 'db', namespace: 'default' }]);
  });

  test("follows from cdk8s's addDependency, on a layer or on an object", () => {
    const { cluster, layer } = newLayer();
    const [a, b] = [new Layer(cluster, 'a'), new Layer(cluster, 'b', { namespace: 'default' })];
    a.addDependency(layer);
    new ConfigMap(b, 'x').addDependency(new ConfigMap(layer, 'y'));
    expect([specOf(a).dependsOn, specOf(b).dependsOn]).toEqual([[{ name: 'main' }], [{ name: 'main' }]]);
  });

  test('prints a cycle once', () => {
    const { app, cluster } = newCluster();
    const a = new Layer(cluster, 'a');
    a.addDependency(new Layer(cluster, 'b', { dependsOn: [a] }));
    expect(rulesOf(errorsOf(app))).toEqual(['dependency-cycle']);
  });

  test('cannot reach into another cluster', () => {
    const { app, cluster } = newCluster();
    const elsewhere = new Layer(new Cluster(app, 'other'), 'base', { namespace: 'default' });
    new Layer(cluster, 'a', { dependsOn: [elsewhere] });
    new Layer(cluster, 'b', { dependsOn: [new ConfigMap(elsewhere, 'x')] });
    expect(rulesOf(errorsOf(app))).toEqual(['invalid-reference', 'invalid-reference']);
  });
});

describe('a Namespace as a scope', () => {
  test('ranks below an explicit namespace and above the chart, and passes cluster-scoped kinds over', () => {
    const { layer } = newLayer();
    const shop = new Namespace(layer, 'shop');
    new ConfigMap(new Construct(shop, 'deep'), 'scoped');
    new ConfigMap(shop, 'explicit', { metadata: { namespace: 'default' } });
    new ConfigMap(layer, 'chart');
    new ClusterRole(shop, 'ours');
    new ApiObject(shop, 'x', {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'foreign' },
    });
    expect(identities(layer.toJson())).toEqual([
      ...['Namespace shop', 'ClusterRole foreign', 'ClusterRole ours'],
      ...['ConfigMap default/explicit', 'ConfigMap flux-system/chart', 'ConfigMap shop/scoped'],
    ]);
  });

  test('is in place when cdk8s-plus binds a role', () => {
    const { layer } = newLayer();
    const shop = new Namespace(layer, 'shop');
    new kplus.Role(shop, 'role').bind(new kplus.ServiceAccount(shop, 'account', { metadata: { name: 'api' } }));
    expect(layer.toJson().find(({ kind }) => kind === 'RoleBinding')).toMatchObject({
      metadata: { namespace: 'shop' },
      subjects: [{ kind: 'ServiceAccount', name: 'api', namespace: 'shop' }],
    });
  });
});

test("our names stay put when a construct moves, and a foreign one's gets a warning", () => {
  const { app, layer } = newLayer();
  const deep = new Construct(layer, 'deep');
  expect(new ConfigMap(deep, 'settings').name).toBe('settings');
  new kplus.ConfigMap(deep, 'unnamed');
  new kplus.ConfigMap(deep, 'named', { metadata: { name: 'named' } });
  expect(app.preview().findings).toMatchObject([
    { rule: 'generated-name', severity: 'warning', construct: 'test/main/deep/unnamed/Resource' },
  ]);
});

test('per-object files carry group and namespace, never collide, and are listed in order', () => {
  const { app, cluster } = newCluster({ existing: { namespaces: ['one', 'two'], apiGroups: ['cluster.loft.sh'] } });
  const layer = new Layer(cluster, 'main', { files: 'per-object', namespace: 'one' });
  new ConfigMap(layer, 'a').addDependency(new ConfigMap(layer, 'z'));
  new ConfigMap(layer, 'a-two', { metadata: { name: 'a', namespace: 'two' } });
  new HelmApp(layer, 'app', { chart: CHART });
  new GenericResource(layer, 'app', { apiVersion: 'cluster.loft.sh/v1', kind: 'HelmRelease' });
  for (const name of ['system:a', 'systema', 'SystemA', 'x'.repeat(253)]) new ClusterRole(layer, name);
  const { tree } = synthesize(app);
  const { resources } = documents(tree['layers/test/main/kustomization.yaml'])[0];
  expect(new Set(resources.map((name: string) => name.toLowerCase())).size).toBe(10);
  expect(resources.slice(4)).toEqual([
    ...['core_configmap_one_z.yaml', 'core_configmap_one_a.yaml', 'core_configmap_two_a.yaml'],
    'source.toolkit.fluxcd.io_ocirepository_one_app.yaml',
    ...['cluster.loft.sh_helmrelease_one_app.yaml', 'helm.toolkit.fluxcd.io_helmrelease_one_app.yaml'],
  ]);
  for (const name of resources) expect(documents(tree[`layers/test/main/${name}`])).toHaveLength(1);
});

test('retain turns pruning off for an object, for a scope, and for a layer', () => {
  const { cluster, layer } = newLayer();
  const shop = new Namespace(layer, 'shop');
  const scope = new Construct(layer, 'scope');
  retain(shop);
  retain(scope);
  new ConfigMap(shop, 'pruned');
  new ConfigMap(scope, 'kept');
  const retained = new Layer(cluster, 'retained', { spec: { deletionPolicy: 'Delete' } });
  retain(retained);
  expect(layer.toJson().map(({ metadata }: any) => [metadata.name, metadata.annotations?.[PRUNE]])).toEqual([
    ['shop', 'disabled'],
    ['kept', 'disabled'],
    ['pruned', undefined],
  ]);
  expect(specOf(retained)).toMatchObject({ prune: false, deletionPolicy: 'Orphan' });
});

test("the user's rules run beside ours, and a waiver needs a reason", () => {
  const needsOwner: Rule = {
    id: 'needs-owner',
    summary: 'A ConfigMap has no owner.',
    *check({ objects }) {
      for (const object of objects.ofKind(ConfigMap.type)) yield error(object, 'Who owns it?');
    },
  };
  const { app, cluster } = newCluster({}, { rules: [needsOwner] });
  const layer = new Layer(cluster, 'main', { namespace: 'default' });
  new ConfigMap(layer, 'a');
  waive(new ConfigMap(layer, 'b'), 'needs-owner', 'It is shared.');
  expect(errorsOf(app)).toMatchObject([{ rule: 'needs-owner', object: { name: 'a' }, cluster: 'test', layer: 'main' }]);
  expect(() => waive(layer, 'needs-owner', ' ')).toThrow('needs a reason');
});

test("a cluster's waiver that names objects holds for those alone", () => {
  const { app, cluster } = newCluster();
  const layer = new Layer(cluster, 'main', { namespace: 'default' });
  for (const name of ['a', 'b']) new ConfigMap(layer, name, { dat: {} } as object);
  waive(cluster, 'unknown-field', 'It is old.', { kind: 'ConfigMap', name: 'a' });
  waive(cluster, 'unknown-field', 'It is old.', { kind: 'ConfigMap', namespace: 'other' });
  expect(errorsOf(app)).toMatchObject([{ rule: 'unknown-field', object: { name: 'b' } }]);
  expect(() => waive(layer, 'unknown-field', 'It is old.', { kind: 'ConfigMap' })).toThrow('is no Cluster');
  expect(() => waive(cluster, 'unknown-field', 'It is old.', {} as any)).toThrow('needs `kind`');
});

test('a layer outside a cluster, and a cluster inside one, are refused at once', () => {
  expect(() => new Layer(newApp(), 'a')).toThrow('has to be inside a Cluster');
  expect(() => new Cluster(newCluster().cluster, 'a')).toThrow('inside another Cluster');
});

test('a chain of 2,000 layers overflows no stack', () => {
  const { app, cluster } = newCluster();
  let previous = new Layer(cluster, 'l0');
  for (let index = 1; index < 2000; index++) previous = new Layer(cluster, `l${index}`, { dependsOn: [previous] });
  const { findings, streams } = app.preview();
  expect(findings).toEqual([]);
  expect(streams[0]?.objects.map(({ id }) => id.name)).toEqual(Array.from({ length: 2000 }, (_, index) => `l${index}`));
});

test.each<[string, (cluster: Cluster) => unknown]>([
  [
    '`prune`. The fields of its Kustomization go in `spec`',
    (cluster) => new Layer(cluster, 'a', { prune: false } as any),
  ],
  ['Did you mean "dependsOn"', (cluster) => new Layer(cluster, 'a', { dependOn: [] } as any)],
  ["'single' or 'per-object'", (cluster) => new Layer(cluster, 'a', { files: 'each' as any })],
  ["would replace Flux's own", (cluster) => new Layer(cluster, 'flux-system')],
  ['Did you mean "lockdown"', () => newCluster({ lockDown: true } as any)],
  ['`defaults` has no `prune`', () => newCluster({ defaults: { prune: false } as any })],
  ['Did you mean "namespaces"', () => newCluster({ existing: { namespace: ['a'] } as any })],
  [
    'has no `version`',
    (cluster) => new HelmApp(cluster, 'a', { chart: { repository: 'https://a', name: 'a', version: '1' } as any }),
  ],
  ['has to be a string', (cluster) => new HelmApp(cluster, 'a', { chart: CHART, version: 1.1 as any })],
  ['`provides` has to be a list', (cluster) => new HelmApp(cluster, 'a', { chart: CHART, provides: 'a.io' as any })],
  ['`dependsOn` has to be a list', (cluster) => new Layer(cluster, 'a', { dependsOn: 'b' as any })],
  ['`removed` has to be a list of strings', () => newCluster({ removed: 'web-old' as any })],
  ['`lockdown` has to be true or false', () => newCluster({ lockdown: 'false' as any })],
  ['needs `kind`', () => newCluster({ source: { name: 'fleet' } as any })],
  ['needs `chart`', (cluster) => new HelmApp(cluster, 'a', undefined as any)],
  ['needs `name`', (cluster) => new HelmApp(cluster, 'a', { chart: { repository: 'oci://example.com' } as any })],
  [
    'both `dependsOn` and `spec.dependsOn`',
    (cluster) => new HelmApp(cluster, 'a', { chart: CHART, dependsOn: [{ name: 'b' }], spec: { dependsOn: [] } }),
  ],
  ['another apiVersion or kind', (cluster) => new Namespace(cluster, 'a', { kind: 'Project' } as any)],
  ['already has a construct with the id a', (cluster) => [new Layer(cluster, 'a'), new Layer(cluster, 'a')]],
  ['has to be inside a Layer, a Cluster or a Chart', (cluster) => new Namespace(cluster.node.root, 'a')],
  ['Did you mean "defaults"', () => newApp({ default: { layer: { prune: false } } } as any)],
  ['retain() takes one construct', (cluster) => retain([cluster] as any)],
  ['waive() takes (construct', () => waive(undefined as any, 'plain-secret', 'A fixture.')],
])('a prop that would be lost is refused: %s', (message, make) => {
  expect(() => make(newCluster().cluster)).toThrow(message);
});

test("a layer that takes over Flux's own Namespace gets a warning", () => {
  const { app, layer } = newLayer();
  new Namespace(layer, 'flux-system');
  expect(rulesOf(app.preview().findings)).toEqual(['bootstrap-object']);
});

test('a subclass may hand its own props on to ours', () => {
  class Stage extends Cluster {}
  class Shop extends Layer {}
  class Web extends HelmApp {}
  const own = { replicas: 2 };
  const { app } = newCluster();
  const shop = new Shop(new Stage(app, 'stage', { ...own, lockdown: false }), 'shop', { ...own, namespace: 'default' });
  const { release } = new Web(shop, 'web', { ...own, chart: CHART, version: '1.x', releaseName: 'front' });
  expect(app.preview().findings).toEqual([]);
  expect(release.toJson().spec).toMatchObject({ releaseName: 'front' });
});

test('a layer that its parent moves to another namespace still finds its source', () => {
  const { app, cluster } = newCluster();
  const inner = new Layer(new Layer(cluster, 'outer', { spec: { targetNamespace: 'default' } }), 'inner');
  expect(app.preview().findings).toEqual([]);
  expect(specOf(inner).sourceRef).toEqual({ kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' });
});

test('a layer may depend on a DependencyGroup', () => {
  const { cluster, layer } = newLayer();
  const dependsOn = [new DependencyGroup(new Namespace(layer, 'shop'))];
  expect(specOf(new Layer(cluster, 'later', { dependsOn })).dependsOn).toEqual([{ name: 'main' }]);
});

test('a plain Kustomization in dependsOn is written as it is, also without inference', () => {
  const { cluster } = newCluster({ defaults: { inferDependencies: false } });
  const spec = { interval: '1h', prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' } } as const;
  const plain = new Kustomization(cluster, 'plain', { metadata: { namespace: 'flux-system' }, spec });
  expect(specOf(new Layer(cluster, 'a', { dependsOn: [plain] })).dependsOn).toEqual([{ name: 'plain' }]);
});
