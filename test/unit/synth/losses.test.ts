import {
  Cluster,
  FluxApp,
  GenericResource,
  HelmApp,
  Layer,
  Namespace,
  SopsFile,
  Tenant,
  retain,
  retainAll,
  type ClusterProps,
} from 'fluxcdk';
import { ConfigMap, PersistentVolumeClaim } from 'fluxcdk/k8s';
import type { Construct } from 'constructs';
import * as fs from 'node:fs';
import { PROJECT, readFiles, tempDir } from '../../support/files';
import { commitAll, output } from '../../support/run';
import { documents, errorsOf, newApp, rulesOf, synthesize } from '../../support/synth';

type Program = (places: { cluster: Cluster; a: Layer; b: Layer }) => unknown;

function appOf(root: string, program: Program, props: ClusterProps = {}): FluxApp {
  const app = newApp({ root });
  const cluster = new Cluster(app, 'test', { existing: { apiGroups: ['example.com'] }, ...props });
  const [a, b] = ['a', 'b'].map((name) => new Layer(cluster, name, { namespace: 'default' })) as [Layer, Layer];
  program({ cluster, a, b });
  return app;
}

async function committed(program: Program, props?: ClusterProps, top = tempDir(), folder = ''): Promise<string> {
  synthesize(appOf(top + folder, program, props));
  await commitAll(top);
  return top + folder;
}

const git = (cwd: string, ...args: string[]) =>
  output('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd });

const claim = (scope: Construct, name = 'user-data', metadata = {}) =>
  new PersistentVolumeClaim(scope, name, {
    metadata,
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
const release = (scope: Construct, name = 'db', spec = {}) =>
  new HelmApp(scope, name, { chart: 'oci://example.com/db', version: '1.0.0', releaseName: 'db', spec });

describe('moving data to another layer', () => {
  test.each<[string, (scope: Construct) => Construct]>([
    ['userData', (scope) => claim(scope, 'user-data', { namespace: 'default' })],
    ['shop', (scope) => new Namespace(scope, 'shop')],
    ['db', release],
    ['bucket', (scope) => new GenericResource(scope, 'bucket', { apiVersion: 'example.com/v1', kind: 'Store' })],
  ])('is refused until retain(%s) is committed', async (name, make) => {
    const root = await committed(({ a }) => make(a));
    const move = () => appOf(root, ({ b }) => retain(make(b)));
    const before = readFiles(root);
    expect(errorsOf(move())).toMatchObject([
      { rule: 'unprotected-move', hint: expect.stringContaining(`retain(${name});`) },
    ]);
    expect(readFiles(root)).toEqual(before);

    synthesize(appOf(root, ({ a }) => retain(make(a))));
    expect(rulesOf(errorsOf(move()))).toEqual(['unprotected-move']);
    await commitAll(root);
    expect(synthesize(move()).stderr).not.toContain('owner-changed');
  });

  test('is refused for the entry too, in a subfolder, and with the generated files deleted', async () => {
    const root = await committed(({ a }) => new Namespace(a, 'shop'), {}, tempDir(), '/deploy');
    for (const name of fs.readdirSync(root)) fs.rmSync(`${root}/${name}`, { recursive: true });
    expect(rulesOf(errorsOf(appOf(root, ({ cluster }) => new Namespace(cluster, 'shop'))))).toEqual([
      'unprotected-move',
    ]);
  });

  test('is free before the first commit, and what holds no data only warns', async () => {
    const root = tempDir();
    await git(root, 'init', '-q');
    synthesize(appOf(root, ({ a }) => claim(a)));
    expect(synthesize(appOf(root, ({ b }) => [claim(b), new ConfigMap(b, 'x')])).stderr).toBe('');
    await commitAll(root);
    expect(synthesize(appOf(root, ({ a, b }) => [claim(b), new ConfigMap(a, 'x')])).stderr).toMatch(
      /warning +owner-changed/,
    );
  });

  test("by a layer's rename asks for retain() on the layer, also when `removed` names it", async () => {
    const named =
      (name: string, isRetained = false): Program =>
      ({ cluster }) => {
        const layer = new Layer(cluster, name, { namespace: 'default' });
        claim(layer);
        if (isRetained) retain(layer);
      };
    const root = await committed(named('old'));
    const rename = () => appOf(root, named('new'), { removed: ['old'] });
    expect(errorsOf(rename())).toMatchObject([
      { object: { name: 'user-data' }, hint: expect.stringContaining('retain(old);') },
    ]);
    await committed(named('old', true), {}, root);
    expect(synthesize(rename()).stderr).toBe('');
  });

  test('with its layer, to another parent, needs the layer to stay retained', async () => {
    const within =
      (parent: 'a' | 'b', isRetained: boolean): Program =>
      (places) => {
        const layer = new Layer(places[parent], 'inner', { namespace: 'default' });
        claim(layer);
        if (isRetained) retain(layer);
      };
    const root = await committed(within('a', true));
    expect(rulesOf(errorsOf(appOf(root, within('b', false))))).toEqual(['unprotected-move']);
    expect(synthesize(appOf(root, within('b', true))).stderr).toBe('');
  });

  test('that Flux never updates needs its layer retained, since the annotation does not arrive', async () => {
    const bare = (scope: Construct) =>
      claim(scope, 'x', { annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } });
    const once = (scope: Construct) => retain(bare(scope));
    const born = await committed(({ a }) => once(a));
    expect(synthesize(appOf(born, ({ b }) => once(b))).stderr).toBe('');

    const root = await committed(({ a }) => bare(a));
    await committed(({ a }) => once(a), {}, root);
    expect(errorsOf(appOf(root, ({ b }) => once(b)))[0]!.hint).toContain('retain(a); // the Layer a');
    await committed(({ a }) => [once(a), retain(a)], {}, root);
    expect(synthesize(appOf(root, ({ a, b }) => [once(b), retain(a)])).stderr).toBe('');
  });

  test('names each object that needs protection, not only the Namespace', async () => {
    const root = await committed(({ a }) => claim(new Namespace(a, 'shop')));
    expect(errorsOf(appOf(root, ({ b }) => claim(new Namespace(b, 'shop'))))[0]!.hint).toMatch(
      /retain\(shop\);[^]*retain\(userData\);[^]*retainAll/,
    );
  });
});

test('a Namespace may not go while the app holds a claim in it', async () => {
  const inShop = (scope: Construct) => claim(scope, 'x', { namespace: 'shop' });
  const root = await committed(({ a, b }) => [new Namespace(a, 'shop'), inShop(b)]);
  const app = appOf(root, ({ b }) => inShop(b), { existing: { namespaces: ['shop'] } });
  expect(errorsOf(app)).toMatchObject([{ object: { name: 'x' }, hint: expect.stringContaining('retain(shop);') }]);
});

test('retainAll covers what is added later and SOPS files, so a whole app moves', async () => {
  const path = `${PROJECT}/examples/production/secrets/database.sops.yaml`;
  const props = { decryption: { secretRef: { name: 'sops-age' } } };
  const shopIn = (layer: Layer) => {
    const shop = new Namespace(layer, 'shop');
    retainAll(shop);
    return [claim(shop), release(shop), new SopsFile(shop, 'database', { path }), new ConfigMap(layer, layer.name)];
  };
  const root = await committed(({ a }) => shopIn(a), props);
  const tree = readFiles(root);
  expect(tree['layers/test/a/shop_database.sops.yaml']).toBe(fs.readFileSync(path, 'utf8'));
  const unmarked = documents(tree['layers/test/a/manifests.yaml']).filter(({ metadata }) => !metadata.annotations);
  expect(unmarked).toMatchObject([{ kind: 'ConfigMap' }]);
  expect(synthesize(appOf(root, ({ a, b }) => [shopIn(b), new ConfigMap(a, 'a')], props)).stderr).toBe('');
});

test("retainAll turns a layer's pruning off, and lets its Kustomization go with it", () => {
  const { tree } = synthesize(appOf(tempDir(), ({ cluster, a }) => [retainAll(cluster), claim(a)]));
  const [layer] = documents(tree['clusters/test/layers.yaml']);
  expect([layer.spec.prune, layer.metadata.annotations]).toEqual([false, undefined]);
  expect(tree['layers/test/a/manifests.yaml']).toContain('prune: disabled');
});

test('a removal warns until it is committed, with all data in view', async () => {
  const many = (count: number) => Array.from({ length: count }, (_, index) => `n${index}`);
  const root = await committed(({ a, b }) => {
    many(8).forEach((name) => [new ConfigMap(a, name), claim(a, name)]);
    const shop = new Namespace(b, 'shop');
    many(25).forEach((name) => [new ConfigMap(shop, name), claim(shop, name)]);
  });
  for (const _ of [1, 2]) {
    const { stderr } = synthesize(appOf(root, () => {}));
    expect(stderr.match(/PersistentVolumeClaim \w+\/n\d+/g)).toHaveLength(33);
    expect(stderr).toMatch(/At stake with it:\n +PersistentVolumeClaim/);
  }
  await commitAll(root);
  expect(synthesize(appOf(root, () => {})).stderr).toBe('');
});

test('a layer that gets another path, and then leaves with no commit between, still needs `removed`', async () => {
  const root = await committed(({ cluster }) => new Layer(cluster, 'web'));
  synthesize(appOf(root, ({ cluster }) => new Layer(cluster, 'web', { path: 'elsewhere' })));
  expect(rulesOf(errorsOf(appOf(root, () => {})))).toEqual(['layer-left']);
});

test('a Helm release passes to another HelmRelease only from a suspended one', async () => {
  const root = await committed(({ a }) => release(a));
  const rename = () => appOf(root, ({ a }) => release(a, 'storage'));
  expect(errorsOf(rename())).toMatchObject([{ message: expect.stringContaining('uninstalls that release') }]);
  await committed(({ a }) => retain(release(a)), {}, root);
  expect(errorsOf(rename())).toMatchObject([{ message: expect.stringContaining('stays in the cluster') }]);
  await committed(({ a }) => release(a, 'db', { suspend: true }), {}, root);
  expect(synthesize(rename()).stderr).toContain('stays installed');
});

test.each([
  ['ours', 'theirs'],
  ['theirs', 'ours'],
])('merging %s and %s reports only what neither side committed', async (into, from) => {
  const holding =
    (inA: string[], inB: string[], hasOld = false): Program =>
    ({ a, b, cluster }) => [
      ...['stays', ...inA].map((name) => claim(a, name)),
      ...inB.map((name) => claim(b, name)),
      hasOld && new Layer(cluster, 'old'),
    ];
  const root = await committed(holding(['moved', 'gone'], [], true));
  await git(root, 'branch', 'theirs');
  await git(root, 'checkout', '-qb', 'ours');
  await committed(({ a }) => [claim(a, 'stays'), retain(claim(a, 'moved'))], { removed: ['old'] }, root);
  await committed(holding([], ['moved']), {}, root);
  await git(root, 'checkout', '-q', 'theirs');
  await committed(holding(['moved', 'gone', 'added'], [], true), {}, root);
  await git(root, 'checkout', '-q', into);
  await expect(git(root, 'merge', from)).rejects.toThrow('CONFLICT');

  expect(errorsOf(appOf(root, holding([], ['moved', 'added'])))).toMatchObject([
    { rule: 'unprotected-move', object: { name: 'added' } },
  ]);
  expect(synthesize(appOf(root, holding(['added'], ['moved']))).stderr).toBe('');
});

describe('a Tenant with a source', () => {
  const locked = { lockdown: true, defaults: { layer: { serviceAccountName: 'kustomize-controller' } } };
  const tenant =
    (path?: string): Program =>
    ({ a }) =>
      new Tenant(a, 'team', { source: { url: 'https://example.com/team' }, path });

  test('needs lockdown, while one without a source does not', () => {
    expect(errorsOf(appOf(tempDir(), tenant()))).toMatchObject([
      { rule: 'tenant-without-lockdown', object: { name: 'team' } },
    ]);
    expect(synthesize(appOf(tempDir(), ({ a }) => new Tenant(a, 'team'))).stderr).toBe('');
  });

  test('warns when it is pointed elsewhere', async () => {
    const root = await committed(tenant('./one'), locked);
    expect(synthesize(appOf(root, tenant('./two'), locked)).stderr).toMatch(/warning +repointed/);
  });
});
