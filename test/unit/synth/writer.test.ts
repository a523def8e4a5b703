import { Cluster, FluxApp, Layer, Namespace, retain, type ClusterProps } from 'fluxcdk';
import { ConfigMap, PersistentVolumeClaim } from 'fluxcdk/k8s';
import * as fs from 'node:fs';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { commitAll } from '../../support/run';
import { documents, errorsOf, newApp, newCluster, rulesOf, synthesize } from '../../support/synth';

/** An app with a layer for each key, which holds a ConfigMap for each of its names. */
function appOf(root: string, layers: Record<string, string[]>, props?: ClusterProps, name = 'test') {
  const app = newApp({ root });
  const cluster = new Cluster(app, name, props);
  for (const [layerName, maps] of Object.entries(layers)) {
    const layer = new Layer(cluster, layerName, { namespace: 'default' });
    for (const map of maps) new ConfigMap(layer, map);
  }
  return app;
}

function expectRefusal(app: FluxApp, rule: string) {
  const before = readFiles(app.root);
  const errors = errorsOf(app);
  expect(rulesOf(errors)).toEqual([rule]);
  expect([readFiles(app.root), readFiles(app.outdir)]).toEqual([before, {}]);
  return errors[0]!;
}

test('it removes its own stale files, and nothing else', () => {
  const others = {
    'README.md': 'hello',
    'clusters/test/flux-system/gotk-sync.yaml': '# bootstrap',
    'layers/test/old/notes.txt': 'mine',
  };
  const root = tempDir(others);
  synthesize(appOf(root, { old: ['a'], gone: ['b'], emptied: ['c'] }));
  const { tree } = synthesize(appOf(root, { emptied: [] }));
  expect(tree).toMatchObject(others);
  expect(Object.keys(tree).filter((file) => !(file in others))).toEqual([
    ...['.fluxcdk.json', 'clusters/test/layers.yaml', 'layers/test/emptied/kustomization.yaml'],
  ]);
  expect(fs.readdirSync(`${root}/layers/test`)).toEqual(['emptied', 'old']);
});

test('only the files that change are written, even where git has given them CRLF', () => {
  const root = tempDir();
  const { tree } = synthesize(appOf(root, { a: ['x'], b: ['y'] }));
  for (const [file, text] of Object.entries(tree)) {
    fs.writeFileSync(`${root}/${file}`, text.replaceAll('\n', '\r\n'));
    fs.utimesSync(`${root}/${file}`, 1, 1);
  }
  synthesize(appOf(root, { a: ['x'], b: ['y', 'z'] }));
  expect(Object.keys(tree).filter((file) => fs.statSync(`${root}/${file}`).mtimeMs !== 1000)).toEqual([
    '.fluxcdk.json',
    'layers/test/b/manifests.yaml',
  ]);
});

test("another's file is never overwritten", () => {
  const root = tempDir({ 'layers/test/a/manifests.yaml': 'mine' });
  expect(expectRefusal(appOf(root, { a: ['x'] }), 'foreign-file').file).toBe(`${root}/layers/test/a/manifests.yaml`);
});

describe('nothing outside the root is touched', () => {
  test.each(['layers', 'layers/test/a', 'layers/test/a/manifests.yaml'])('through a link at %s', (link) => {
    const [root, outside] = [tempDir(), tempDir({ file: 'precious' })];
    synthesize(appOf(root, { a: ['x'] }));
    fs.rmSync(`${root}/${link}`, { recursive: true });
    fs.symlinkSync(link.endsWith('.yaml') ? `${outside}/file` : outside, `${root}/${link}`);
    expect(new Set(rulesOf(errorsOf(appOf(root, { a: ['y'] }))))).toEqual(new Set(['foreign-file']));
    expect(readFiles(outside)).toEqual({ file: 'precious' });
  });

  test('when a stale file lies behind a link', () => {
    const [root, outside] = [tempDir(), tempDir({ 'manifests.yaml': 'precious' })];
    synthesize(appOf(root, { a: ['x'] }));
    fs.rmSync(`${root}/layers/test/a`, { recursive: true });
    fs.symlinkSync(outside, `${root}/layers/test/a`);
    synthesize(appOf(root, {}));
    expect(readFiles(outside)).toEqual({ 'manifests.yaml': 'precious' });
  });

  test.each([
    '../x.yaml',
    '/tmp/x.yaml',
    'a/../../x.yaml',
    '..\\x.yaml',
    '.git/x.yaml',
    'README.md',
    'clusters/test/flux-system/gotk-sync.yaml',
    7,
  ])('when the state file lists %s', (file) => {
    const state = { version: 1, clusters: { test: { path: 'clusters/test', layers: {}, files: [file] } } };
    const root = tempDir({ '.fluxcdk.json': JSON.stringify(state) });
    expect(() => appOf(root, {}).synth()).toThrow('which synth cannot have written');
    expect(fs.readdirSync(root)).toEqual(['.fluxcdk.json']);
  });
});

test.each([
  ['<<<<<<< HEAD', 'not valid JSON'],
  ['[]', 'lacks `version`'],
  ['{"version": 2, "clusters": {}}', 'from a newer fluxcdk'],
])('the state file %s is refused', (text, message) => {
  expect(() => appOf(tempDir({ '.fluxcdk.json': text }), {}).synth()).toThrow(message);
});

test('a state file of format 1 is understood', () => {
  const files = ['clusters/test/layers.yaml', 'layers/test/a/kustomization.yaml'];
  const state = { version: 1, clusters: { test: { path: 'clusters/test', layers: { a: 'layers/test/a' }, files } } };
  const root = tempDir({
    '.fluxcdk.json': JSON.stringify(state),
    ...Object.fromEntries(files.map((file) => [file, ''])),
  });
  expect(Object.keys(synthesize(appOf(root, {})).tree)).toEqual(['.fluxcdk.json', 'clusters/test/layers.yaml']);
});

describe('a cluster', () => {
  test('that the app does not declare is left alone, with a warning', () => {
    const root = tempDir();
    const { '.fluxcdk.json': _, ...first } = synthesize(appOf(root, { a: ['x'] }, {}, 'first')).tree;
    const { tree, stderr } = synthesize(appOf(root, { a: ['x'] }, {}, 'second'));
    expect(tree).toMatchObject(first);
    expect(stderr).toMatch(/cluster-left[^]*does not declare cluster first/);
    expect(synthesize(appOf(root, {}, {}, 'first')).tree['layers/first/a/manifests.yaml']).toBeUndefined();
  });

  test('that is renamed keeps its files', () => {
    const root = tempDir();
    const props = { path: 'entry', layersPath: 'parts' };
    synthesize(appOf(root, { a: ['x'] }, props, 'old'));
    const { tree, stderr } = synthesize(appOf(root, { a: ['x'] }, props, 'new'));
    expect([Object.keys(JSON.parse(tree['.fluxcdk.json']!).clusters), stderr]).toEqual([['new'], '']);
  });

  test('whose committed entry moves is refused until the folder has been moved', async () => {
    const root = tempDir();
    synthesize(appOf(root, { a: ['x'] }));
    await commitAll(root);
    expectRefusal(appOf(root, { a: ['x'] }, { path: 'moved' }), 'cluster-moved');
    fs.renameSync(`${root}/clusters/test`, `${root}/moved`);
    expect(synthesize(appOf(root, { a: ['x'], b: [] }, { path: 'moved' })).tree['moved/layers.yaml']).toContain(
      'name: b',
    );
  });
});

describe('a layer that leaves the app', () => {
  test('is an error once it is committed, until `removed` names it', async () => {
    const root = tempDir();
    synthesize(appOf(root, { web: ['x'] }));
    await commitAll(root);
    const { message, hint } = expectRefusal(appOf(root, { site: ['x'] }), 'layer-left');
    expect(message).toContain('Flux would delete:\n  ConfigMap default/x');
    expect(hint).toMatch(/removed: \["web"\].*two commits: first retain\(\)/);

    const { tree, stderr } = synthesize(appOf(root, { site: ['x'] }, { removed: ['web'] }));
    expect(Object.keys(tree).join()).not.toContain('web');
    expect(stderr).toContain('layer-renamed');
  });

  test('stays an error when its files were deleted, or the state was, before the synth', async () => {
    const root = tempDir();
    synthesize(appOf(root, { web: ['x'] }));
    await commitAll(root);
    fs.rmSync(`${root}/layers`, { recursive: true });
    expectRefusal(appOf(root, {}), 'layer-left');
    fs.rmSync(`${root}/.fluxcdk.json`);
    expect(rulesOf(errorsOf(appOf(root, {})))).toEqual(['foreign-file', 'layer-left']);
  });

  test('deletes nothing after retain()', async () => {
    const root = tempDir();
    const app = appOf(root, { web: ['x'] });
    retain(app.node.findChild('test').node.findChild('web'));
    synthesize(app);
    await commitAll(root);
    expect(expectRefusal(appOf(root, {}), 'layer-left').message).toContain('none of its objects');
    expect(synthesize(appOf(root, {}, { removed: ['web'] })).stderr).toBe('');
  });

  test('just goes if it was never committed', async () => {
    const root = tempDir();
    await commitAll(root);
    synthesize(appOf(root, { web: ['x'] }));
    expect(Object.keys(synthesize(appOf(root, {})).tree)).toHaveLength(2);
  });
});

test('it warns of what Flux will delete, against the output that it replaces', () => {
  const root = tempDir();
  const build = (nested: boolean, maps: string[]) => {
    const { app, cluster } = newCluster({}, { root });
    const parent = new Layer(cluster, 'parent', { namespace: 'default' });
    const inner = new Layer(parent, 'inner', { namespace: 'default' });
    const spec = { accessModes: ['ReadWriteOnce' as const], resources: { requests: { storage: '1Gi' } } };
    new PersistentVolumeClaim(nested ? inner : parent, 'data', { spec });
    for (const map of maps) new ConfigMap(parent, map);
    return synthesize(app).stderr;
  };
  build(false, ['x']);
  expect(build(false, [])).toMatch(/warning +pruned[^]*ConfigMap default\/x/);
  expect(build(true, [])).toMatch(/warning +owner-changed[^]*PersistentVolumeClaim default\/data/);
});

describe('the entry folder', () => {
  const list = (...resources: string[]) => ({ 'clusters/test/kustomization.yaml': JSON.stringify({ resources }) });

  test('may have a kustomization.yaml, if that lists our files', () => {
    expect(expectRefusal(appOf(tempDir(list('flux-system')), {}), 'unlisted-file').message).toContain('layers.yaml');
    expect(synthesize(appOf(tempDir(list('./layers.yaml')), {})).stderr).toBe('');
  });

  test('keeps a listed file that has become empty', () => {
    const root = tempDir(list('layers.yaml', 'manifests.yaml'));
    const { app, cluster } = newCluster({}, { root });
    new Namespace(cluster, 'shop');
    synthesize(app);
    expect(documents(synthesize(appOf(root, {})).tree['clusters/test/manifests.yaml'])).toEqual([]);
  });

  test('may not hold one of our objects in another file', () => {
    const old =
      "apiVersion: kustomize.toolkit.fluxcd.io/v1beta2\nkind: Kustomization\nmetadata: { name: 'a', namespace: flux-system }\n";
    const root = tempDir({ 'clusters/test/old/apps.yml': old });
    expect(JSON.stringify(expectRefusal(appOf(root, { a: [] }), 'duplicate-object'))).toContain(
      'clusters/test/old/apps.yml',
    );
    writeFiles(root, list('layers.yaml'));
    expect(synthesize(appOf(root, { a: [] })).stderr).toBe('');
  });

  test('a .sourceignore may not hide the tree', () => {
    const root = tempDir({ '.sourceignore': '/*\n!/clusters/\n' });
    expect(expectRefusal(appOf(root, { a: [] }), 'ignored-file').hint).toContain('!/layers/');
    fs.appendFileSync(`${root}/.sourceignore`, '!/layers/\n');
    expect(synthesize(appOf(root, { a: [] })).stderr).toBe('');
  });

  test("nor may one at git's top level, above the root", () => {
    const top = tempDir({ '.git/HEAD': '', '.sourceignore': 'deploy/layers\n', 'deploy/README.md': '' });
    expectRefusal(appOf(`${top}/deploy`, { a: [] }), 'ignored-file');
  });
});

test.each(['layers', 'clusters/test/dist'])('the output folder may not be %s', (folder) => {
  const root = tempDir();
  const app = new FluxApp({ root, outdir: `${root}/${folder}` });
  new Layer(new Cluster(app, 'test'), 'a');
  expect(rulesOf(errorsOf(app))).toEqual(['output-overlap']);
});

describe('a run that stops at any step', () => {
  const [OLD, NEW, THIRD] = [{ a: ['x'], gone: ['y'] }, { a: ['x', 'z'], added: ['y'] }, { a: [] }];
  const real = require('node:fs');

  /** Fails the nth change on disk. After a kill, nothing that would have tidied up runs either. */
  function stopAt(step: number, how: 'kill' | 'full disk', app: FluxApp): boolean {
    let count = 0;
    const spies = ['writeFileSync', 'renameSync', 'rmSync', 'rmdirSync', 'mkdirSync'].map((name) => {
      const original = real[name];
      return jest.spyOn(real, name).mockImplementation((...args: any[]) => {
        if (++count < step || (how === 'full disk' && name.startsWith('rm'))) return original(...args);
        if (name === 'writeFileSync') original(args[0], args[1].slice(0, 20));
        throw Object.assign(new Error('stopped'), { code: 'ENOSPC' });
      });
    });
    try {
      synthesize(app);
      return false;
    } catch (error) {
      expect((error as Error).message).toContain('stopped');
      return true;
    } finally {
      for (const spy of spies) spy.mockRestore();
    }
  }

  test.each(['kill', 'full disk'] as const)(
    'by a %s leaves no file half-written, and the next run repairs the tree',
    (how) => {
      const [before, after, third] = [OLD, NEW, THIRD].map((layers) => synthesize(appOf(tempDir(), layers)).tree);
      let steps = 0;
      for (let stopped = true; stopped; steps++) {
        const root = tempDir(before);
        stopped = stopAt(steps + 1, how, appOf(root, NEW));
        for (const [file, text] of Object.entries(readFiles(root))) {
          if (file.endsWith('.yaml')) expect([before![file], after![file]]).toContain(text);
        }
        const [layers, expected] = steps % 2 === 0 ? [NEW, after] : [THIRD, third];
        expect(synthesize(appOf(root, layers)).tree).toEqual(expected);
      }
      expect(steps).toBeGreaterThan(15);
    },
  );
});

test('an app with no cluster warns of those that are in the tree', () => {
  const root = tempDir();
  const { tree } = synthesize(appOf(root, { a: ['a'] }));
  expect(synthesize(newApp({ root }))).toMatchObject({ tree, stderr: expect.stringContaining('cluster-left') });
});

test("another's file is not deleted because the state lists it", () => {
  const others = { 'clusters/other/flux-system/kustomization.yaml': 'resources: []', 'ci.yaml': 'on: push' };
  const root = tempDir(others);
  const state = JSON.parse(synthesize(appOf(root, { a: ['a'] })).tree['.fluxcdk.json']!);
  state.clusters.test.files.push(...Object.keys(others));
  writeFiles(root, { '.fluxcdk.json': JSON.stringify(state) });
  const { tree, stderr } = synthesize(appOf(root, { a: ['a'] }));
  expect(tree).toMatchObject(others);
  expect(stderr).toContain('synth did not write it');
});

test('a path that changes only its case is refused where both name one file', () => {
  const root = tempDir();
  synthesize(appOf(root, { a: [] }, { layersPath: 'Apps' }));
  if (!fs.existsSync(`${root}/apps`)) {
    fs.mkdirSync(`${root}/apps/a`, { recursive: true });
    fs.linkSync(`${root}/Apps/a/kustomization.yaml`, `${root}/apps/a/kustomization.yaml`);
  }
  expectRefusal(appOf(root, { a: [] }, { layersPath: 'apps' }), 'path-conflict');
});

test("a committed cluster that takes another's entry is refused too", async () => {
  const root = tempDir();
  synthesize(appOf(root, { a: ['a'] }));
  synthesize(appOf(root, {}, {}, 'other'));
  await commitAll(root);
  expectRefusal(appOf(root, { a: ['a'] }, { path: 'clusters/other' }), 'cluster-moved');
});

test('nothing is written into the entry of a cluster that the app does not declare', () => {
  const root = tempDir();
  synthesize(appOf(root, { a: ['a'] }, {}, 'other'));
  expectRefusal(appOf(root, { a: ['a'] }, { layersPath: 'clusters/other/more' }), 'path-conflict');
});

test.each([
  ['layers/test/a/kustomization.yml', 'resources: []', 'foreign-file'],
  ['clusters/test/kustomization.yaml', 'resources: [layers.yaml, ../../layers/test/a]', 'duplicate-owner'],
])('%s may not get between Flux and a layer', (file, text, rule) => {
  expectRefusal(appOf(tempDir({ [file]: text }), { a: ['a'] }), rule);
});

test('a layer that git would ignore is refused, unless all the tree is', async () => {
  const root = tempDir({ '.gitignore': 'secrets/' });
  await commitAll(root);
  expect(synthesize(appOf(root, { a: ['a'] })).stderr).toBe('');
  const { message } = expectRefusal(appOf(root, { a: ['a'], secrets: ['b'] }), 'ignored-file');
  expect(message).toContain('Git ignores this file and 1 more');
  expect(synthesize(appOf(`${root}/secrets`, { a: ['a'] })).stderr).toMatch(/^warning +ignored-file/);
});

test("a file in a layer's resources has to be there, unless it is remote", () => {
  const { app, cluster } = newCluster();
  new Layer(cluster, 'a', { resources: ['kept.yaml', 'https://example.com/base.yaml'] });
  expect(expectRefusal(app, 'missing-resource').message).toContain('layers/test/a/kept.yaml');
  writeFiles(app.root, { 'layers/test/a/kept.yaml': '' });
  expect(synthesize(app).tree['layers/test/a/kustomization.yaml']).toContain('kept.yaml');
});
