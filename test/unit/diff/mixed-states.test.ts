import type { JsonObject } from '../../../src/core/json';
import { configMap, destruction, kustomization, namespace, object, release, retained } from './clusters';
import { diffOf, volume, web, type Tree } from './histories';

const data = volume('shop/data');
const other = configMap('shop/other');
const LOST = ['mixed-state: recreate? PersistentVolumeClaim shop/data'];
const AFTER_ENTRY = { dependsOn: [{ name: 'flux-system' }] };
const inline = (substitute: JsonObject) => ({ postBuild: { substitute } });
const lost = async (...trees: Tree[]) => destruction(await diffOf(...trees));

describe('an old spec on new files', () => {
  const repath = (old: JsonObject, left: JsonObject[] | undefined, start = data): Tree[] => {
    const { 'layers/web/all.yaml': _, ...entry } = web({ ...old, path: './next', suspend: false }, []);
    return [
      web(old, [start, other]),
      { ...entry, ...(left && { 'layers/web/all.yaml': left }), 'next/all.yaml': [start, other] },
    ];
  };

  test('prunes what its old folder no longer has, and is told to wait for its parent', async () => {
    const diff = await diffOf(...repath({}, [other]));
    expect(destruction(diff)).toEqual(LOST);
    expect(diff.destructive[0]).toMatchObject({
      message: expect.stringContaining('Layer web can build the new commit with its old spec.'),
      hint: expect.stringContaining('first add flux-system to the dependsOn of layer web;'),
    });
  });

  test.each<[string, Tree[]]>([
    ['the old folder is gone', repath({}, undefined)],
    ['the old folder still has everything', repath({}, [data, other])],
    ['the layer waits for its parent', repath(AFTER_ENTRY, [other])],
    ['the layer is suspended until it has its new spec', repath({ suspend: true }, [other])],
    ['the layer does not prune', repath({ prune: false }, [other])],
    ['the object is retained', repath({}, [other], retained(data))],
    ['the old folder has an object that is refused', repath({}, [other, configMap('shop/Not_Valid')])],
  ])('prunes nothing when %s', async (_, trees) => expect(await lost(...trees)).toEqual([]));

  test('is not held back by a wait that comes with the change', async () => {
    const next = web({ ...AFTER_ENTRY, ...inline({ A: 'da', B: 'ta' }) }, [volume('shop/${A}${B}')]);
    expect(await lost(web(inline({ A: 'da' }), [data]), next)).toEqual(LOST);
  });

  test('fails on the text of a first variable in a name, but not in a releaseName', async () => {
    expect(await lost(web({}, [data]), web(inline({ A: 'data' }), [volume('shop/${A}')]))).toEqual([]);
    const chartRef = { kind: 'OCIRepository', name: 'db' };
    const db = (releaseName: string) => [release('shop/db', { interval: '1h', chartRef, releaseName })];
    expect(await lost(web({}, db('db')), web(inline({ A: 'db' }), db('${A}')))).toEqual([
      'mixed-state: recreate? HelmRelease shop/db',
    ]);
  });

  test('fails on text that its substitution cannot parse', async () => {
    const before = web({ ...inline({ A: 'a' }), namePrefix: 'da' }, [volume('shop/ta')]);
    expect(await lost(before, web({}, [data]))).toEqual(LOST);
    expect(await lost(before, web({}, [data, configMap('shop/script', { run: '${a.b}' })]))).toEqual([]);
  });

  test('puts an object in the namespace of its file, and fails where that has none', async () => {
    const after = (id: string) => web({ targetNamespace: 'shop' }, [volume(id)]);
    expect(await lost(web({}, [data]), after('default/data'))).toEqual(LOST);
    expect(await lost(web({}, [data]), after('data'))).toEqual([]);
  });

  test('takes along what a pruned Namespace holds', async () => {
    const before = web(inline({ A: 'sh' }), [namespace('shop')], [data]);
    expect(await lost(before, web(inline({ A: 'sh', B: 'op' }), [namespace('${A}${B}')], [data]))).toEqual([
      'mixed-state: recreate? Namespace shop',
      '  recreate? PersistentVolumeClaim shop/data',
    ]);
  });

  test('recreates an object under force, and without force prunes nothing', async () => {
    const change = (force: boolean) => [
      web({ force, ...inline({ A: 'fa' }) }, [
        volume('shop/data', { storageClassName: 'fast' }),
        configMap('shop/fast'),
      ]),
      web({ force, ...inline({ A: 'fa', B: 'st' }) }, [
        volume('shop/data', { storageClassName: '${A}${B}' }),
        configMap('shop/${A}${B}'),
      ]),
    ];
    expect(await lost(...change(true))).toEqual([...LOST, 'mixed-state: recreate? ConfigMap shop/fast']);
    expect(await lost(...change(false))).toEqual([]);
  });

  test("takes over another layer's objects from its old folder, and then prunes them", async () => {
    const tree = (webAt: string, dbAt: string): Tree => ({
      'clusters/production/all.yaml': [kustomization('web', { path: webAt }), kustomization('db', { path: dbAt })],
      [`${webAt}/all.yaml`]: [retained(other)],
      [`${dbAt}/all.yaml`]: [data],
    });
    expect(await lost(tree('one', 'two'), tree('three', 'one'))).toEqual(LOST);
  });

  test('gives a child a third spec, even one that waits for its parent', async () => {
    const tree = (values: JsonObject, prefix: string): Tree => ({
      ...web(inline(values), [kustomization('db', { spec: { dependsOn: [{ name: 'web' }], namePrefix: prefix } })]),
      'layers/db/all.yaml': [volume('shop/a')],
    });
    const diff = await diffOf(tree({ A: 'da' }, 'dat'), tree({ A: 'da', B: 't' }, '${A}${B}'));
    expect(destruction(diff)).toEqual(LOST);
    expect(diff.destructive[0]?.hint).toContain('add flux-system to the dependsOn of layer web');
  });

  test('of a nested layer cannot wait for a parent that waits for its health', async () => {
    const tree = (spec: JsonObject, name: string): Tree => ({
      ...web({ wait: true }, [kustomization('db', { spec })]),
      'layers/db/all.yaml': [volume(`shop/${name}`)],
    });
    const { destructive } = await diffOf(tree({ namePrefix: 'da' }, 'ta'), tree({}, 'data'));
    expect(destructive[0]?.hint).toContain(
      'add web to the dependsOn of layer db, and set spec.wait: false on layer web',
    );
  });

  test('makes a layer ready without the object that moves into it', async () => {
    const tree = (path: string, inWeb: JsonObject[]): Tree => ({
      ...web({ dependsOn: [{ name: 'db' }] }, [other, ...inWeb], [kustomization('db', { path })]),
      'old/all.yaml': [configMap('shop/db')],
      'new/all.yaml': [configMap('shop/db'), data],
    });
    expect(await lost(tree('old', [data]), tree('new', []))).toEqual([
      'owner-changed: recreate? PersistentVolumeClaim shop/data',
    ]);
  });

  test('of a removed layer that orphans still prunes from a folder that stays', async () => {
    const after = { 'clusters/production/all.yaml': [namespace('shop')], 'layers/web/all.yaml': [other] };
    expect(await lost(web({ deletionPolicy: 'Orphan' }, [data, other]), after)).toEqual([
      'pruned: delete? PersistentVolumeClaim shop/data',
    ]);
  });
});

describe('old variables on new files', () => {
  const from = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } };
  const vars = (values: JsonObject) => configMap('flux-system/vars', values);
  const change = (spec: JsonObject): Tree[] => [
    { ...web({ ...from, ...spec }, [data], [kustomization('base')]), 'layers/base/all.yaml': [vars({ A: 'da' })] },
    {
      ...web({ ...from, ...spec }, [volume('shop/${A}${B}')], [kustomization('base')]),
      'layers/base/all.yaml': [vars({ A: 'da', B: 'ta' })],
    },
  ];

  test('prune, unless the layer waits for the one that applies them', async () => {
    const diff = await diffOf(...change({}));
    expect(destruction(diff)).toEqual(LOST);
    expect(diff.destructive[0]?.hint).toContain('add base to the dependsOn of layer web');
    expect(await lost(...change(AFTER_ENTRY))).toEqual(LOST);
    expect(await lost(...change({ dependsOn: [{ name: 'base' }] }))).toEqual([]);
  });

  test('are gone by the time of a new spec from the same parent', async () => {
    const before = web({ suspend: true, ...from }, [data], [vars({ A: 'da' })]);
    expect(await lost(before, web(from, [volume('shop/${A}${B}')], [vars({ A: 'da', B: 'ta' })]))).toEqual([]);
  });

  test('leave a value that changes a name as certain as it is', async () => {
    const tree = (A: string) => web(from, [volume('shop/${A}')], [vars({ A })]);
    expect(await lost(tree('data'), tree('files'))).toEqual(['pruned: delete PersistentVolumeClaim shop/data']);
  });
});

describe('a layer with a source of its own', () => {
  const source = (name: string, spec: JsonObject = {}) =>
    object('source.toolkit.fluxcd.io/v1', 'GitRepository', `flux-system/${name}`, {
      spec: { interval: '1m', url: 'https://example.com/fleet', ref: { branch: 'main' }, ...spec },
    });
  const sourceRef = { kind: 'GitRepository', name: 'apps' };
  const sources = (spec?: JsonObject) => [source('flux-system'), source('apps', spec)];

  test('can build the old commit with its new spec, whatever it waits for', async () => {
    const diff = await diffOf(
      web({ sourceRef, ...AFTER_ENTRY, ...inline({ A: 'da', B: 'ta' }) }, [volume('shop/${A}${B}')], sources()),
      web({ sourceRef, ...AFTER_ENTRY, ...inline({ A: 'da' }) }, [data], sources()),
    );
    expect(destruction(diff)).toEqual(LOST);
    expect(diff.destructive[0]?.hint).toContain('spec.suspend: true');
  });

  test('can build what the old spec of that source leaves out', async () => {
    const before = web({ sourceRef }, [data, other], sources({ ignore: 'volumes.yaml' }));
    const after = { ...web({ sourceRef }, [other], sources()), 'layers/web/volumes.yaml': [data] };
    expect(await lost(before, after)).toEqual(LOST);
  });
});

test('a layer with the source of its parent never builds the old commit with its new spec', async () => {
  const before = web(inline({ A: 'da', B: 'ta' }), [volume('shop/${A}${B}')]);
  expect(await lost(before, web(inline({ A: 'da' }), [data]))).toEqual([]);
});
