import * as fs from 'node:fs';
import * as path from 'node:path';
import {
  Cluster,
  FluxApp,
  GenericResource,
  ImagePolicy,
  ImageRepository,
  ImageUpdateAutomation,
  Layer,
  diff,
  graph,
  lint,
} from 'fluxcdk';
import { Trace } from '../../../src/commands/synth/trace';
import { REQUEST_VARIABLE } from '../../../src/output/protocol';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { commitAll, run } from '../../support/run';
import { errorsOf, rulesOf, synthesize } from '../../support/synth';

function fleet(app: FluxApp, colours: Record<string, string>, paths: Record<string, string> = {}): FluxApp {
  for (const [name, colour] of Object.entries(colours)) {
    const layer = new Layer(new Cluster(app, name, { path: paths[name] }), 'apps', { namespace: 'default' });
    new GenericResource(layer, 'web', { apiVersion: 'v1', kind: 'ConfigMap', data: { colour } });
  }
  return app;
}

describe('one cluster', () => {
  const appAt = (root: string) => new FluxApp({ root, outdir: tempDir() });
  function choose(cluster: string): () => unknown {
    const replies = path.join(tempDir(), 'replies');
    process.env[REQUEST_VARIABLE] = JSON.stringify({ mode: 'write', cluster, replies, outdir: tempDir() });
    return () => JSON.parse(fs.readFileSync(replies, 'utf8')) as unknown;
  }
  afterEach(() => delete process.env[REQUEST_VARIABLE]);

  test('gives what a whole synth gives if only that cluster had changed, whatever is wrong in the others', () => {
    const [root, expected] = [tempDir(), tempDir()];
    synthesize(fleet(appAt(root), { a: 'red', b: 'red', c: 'red' }));
    synthesize(fleet(appAt(expected), { a: 'red', b: 'blue', c: 'red' }));
    const reply = choose('b');
    const app = fleet(appAt(root), { a: 'blue', b: 'blue', c: 5 as never, d: 'new' });
    expect(synthesize(app).tree).toEqual(readFiles(expected));
    expect(reply()).toMatchObject({ findings: [], clusters: ['b', 'a', 'c', 'd'] });
  });

  test("cannot take over another's folder", () => {
    const root = tempDir();
    const { tree } = synthesize(fleet(appAt(root), { a: 'red' }));
    choose('b');
    expect(rulesOf(errorsOf(fleet(appAt(root), { a: 'red', b: 'red' }, { b: 'clusters/a' })))).toContain(
      'foreign-file',
    );
    expect(readFiles(root)).toEqual(tree);
  });

  test.each([
    [{ layer: 'clusters/a' }, 'clusters/a belongs to both cluster a and layer apps of cluster b'],
    [{ layer: 'clusters/a/more' }, 'clusters/a/more lies in the entry of cluster a'],
    [{ layer: 'layers/A/apps' }, 'layers/A/apps belongs to both layer apps of cluster a and layer apps of cluster b'],
    [{ entry: 'layers/a' }, 'layers/a/apps lies in the entry of cluster b'],
  ])("cannot overlap another's folders: %j", ({ entry, layer }: { entry?: string; layer?: string }, message) => {
    const root = tempDir();
    const { tree } = synthesize(fleet(appAt(root), { a: 'red' }));
    choose('b');
    const app = fleet(appAt(root), { a: 'red' });
    const apps = new Layer(new Cluster(app, 'b', { path: entry }), 'apps', { namespace: 'default', path: layer });
    new GenericResource(apps, 'other', { apiVersion: 'v1', kind: 'ConfigMap' });
    expect(errorsOf(app)).toMatchObject([{ rule: 'path-conflict', message: expect.stringContaining(message) }]);
    expect(readFiles(root)).toEqual(tree);
  });

  /** Each cluster with its automation's path, and the folder of its layer. */
  function automated(root: string, clusters: Record<string, readonly [scope: string, path: string]>): FluxApp {
    const app = appAt(root);
    for (const [name, [scope, folder]] of Object.entries(clusters)) {
      const layer = new Layer(new Cluster(app, name), 'apps', { namespace: 'flux-system', path: folder });
      const images = new ImageRepository(layer, 'web', { spec: { image: 'example.com/web', interval: '1h' } });
      const policy = new ImagePolicy(layer, 'web', {
        spec: { imageRepositoryRef: images, policy: { semver: { range: '1.x' } } },
      });
      const sourceRef = { kind: 'GitRepository', name: 'flux-system' } as const;
      const git = { commit: { author: { email: 'flux@example.com' } } };
      new ImageUpdateAutomation(layer, 'all', { spec: { interval: '1h', sourceRef, git, update: { path: scope } } });
      new GenericResource(layer, 'web', { apiVersion: 'v1', kind: 'ConfigMap', data: { tag: policy.tag('1.0.0') } });
    }
    return app;
  }

  test("neither writes tags into another's files, nor puts its markers in another's reach", () => {
    const root = tempDir();
    const prod = ['./prod', 'prod/apps'] as const;
    const { tree } = synthesize(automated(root, { prod }));
    choose('dev');
    expect(errorsOf(automated(root, { prod, dev: ['./', 'dev/apps'] }))).toMatchObject([
      { rule: 'foreign-automation', cluster: 'dev' },
    ]);
    expect(errorsOf(automated(root, { prod, dev: ['./prod/dev', 'prod/dev'] }))).toMatchObject([
      { rule: 'foreign-automation', cluster: 'prod' },
    ]);
    expect(readFiles(root)).toEqual(tree);
    expect(synthesize(automated(root, { prod, dev: ['./dev', 'dev/apps'] })).tree).toHaveProperty([
      'dev/apps/manifests.yaml',
    ]);
  });
});

describe('fluxcdk.root', () => {
  afterEach(() => jest.restoreAllMocks());
  function setUp(root: string): string {
    const settings = `fluxcdk: { root: ${root}, rules: { pruned: error } }\n`;
    const top = tempDir({ 'code/cdk8s.yaml': settings, 'gitops/fleet/README.md': '' });
    jest.spyOn(process, 'cwd').mockReturnValue(path.join(top, 'code'));
    return top;
  }

  test('is where synth writes, and where lint, graph and diff look with the settings of the code', async () => {
    const top = setUp('../gitops/fleet');
    await commitAll(path.join(top, 'gitops'));
    const appOf = () => Object.assign(new FluxApp(), { outdir: tempDir() });
    expect(synthesize(fleet(appOf(), { prod: 'red' })).tree['clusters/prod/layers.yaml']).toContain('./fleet/layers/');
    await commitAll(path.join(top, 'gitops'));
    expect((await lint()).clusters).toMatchObject([{ name: 'prod', layers: 2 }]);
    expect((await graph()).clusters).toMatchObject([{ cluster: 'prod' }]);
    writeFiles(top, { 'gitops/fleet/layers/prod/apps/manifests.yaml': '' });
    expect((await diff()).clusters).toMatchObject([{ destructive: [{ cause: 'pruned', severity: 'error' }] }]);
  });

  test('does not start a new tree while the old one is beside the code', () => {
    const top = setUp('../gitops/fleet');
    const state = '{ "version": 1, "clusters": {} }';
    writeFiles(top, { 'code/.fluxcdk.json': state });
    expect(() => new FluxApp()).toThrow('the tree is still beside cdk8s.yaml');
    writeFiles(top, { 'gitops/fleet/.fluxcdk.json': state });
    expect(new FluxApp().root).toBe(path.join(top, 'gitops/fleet'));
  });

  test('has to exist', () => {
    setUp('../missing');
    expect(() => new FluxApp()).toThrow('fluxcdk.root is ../missing, which is not a folder');
  });
});

test('the watcher learns what an app requires, imports and reads, even if it then fails', async () => {
  const files = {
    'app.mjs': `import './a.mjs'; import './b.cjs'; import { readFileSync } from 'node:fs';
      readFileSync(new URL('data.txt', import.meta.url)); throw new Error('broken');`,
    'a.mjs': '',
    'b.cjs': "require('./c.json');",
    'c.json': '1',
    'data.txt': '',
  };
  const [cwd, trace] = [tempDir({ ...files, 'unused.js': '' }), new Trace()];
  const { stderr } = await run(process.execPath, ['app.mjs'], { cwd, env: { NODE_OPTIONS: trace.nodeOption } });
  expect(stderr).toContain('Error: broken');
  const read = [...trace.take()].filter((file) => file.startsWith(cwd)).map((file) => path.basename(file));
  expect(read.sort()).toEqual(Object.keys(files).sort());
});
