import * as path from 'node:path';
import { UsageError } from '../../../src/core/errors';
import { formatId } from '../../../src/core/identity';
import { readRepositorySync } from '../../../src/repository/read';
import { tempDir } from '../../support/files';
import { configMap, fluxObject, gitRepository, layer, linesOf, namesOf, yaml } from '../../support/repository';

const read = (files: Record<string, string>, entries?: string[]) =>
  readRepositorySync({ root: tempDir(files), entries });
const clustersIn = (files: Record<string, string>) =>
  read(files).fleet.clusters.map(({ name, layers }) => `${name}=${layers[0]!.path}`);
const sync = (entry: string, points = entry) => ({
  [`${entry}/flux-system/gotk-sync.yaml`]: yaml(
    gitRepository('flux-system'),
    layer('flux-system', { path: `./${points}` }),
  ),
});
const instance = (spec: object) => fluxObject('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', { ...spec });

describe('default entries', () => {
  test('are each clusters/*, but for a base that other clusters use', () => {
    const files = {
      'clusters/base/kustomization.yaml': 'resources: []',
      'clusters/b/kustomization.yaml': 'resources: [../base]',
      'clusters/a/a.yaml': '',
      'clusters/README.md': '',
    };
    expect(clustersIn(files)).toEqual(['a=clusters/a', 'b=clusters/b']);
  });

  test("are not hidden by another tool's clusters/*", () => {
    const flux = { 'instance.yaml': yaml(instance({ sync: { path: 'kube' } })), 'kube/a.yaml': '' };
    expect(clustersIn({ ...flux, 'clusters/prod/main.tf': '' })).toEqual(['kube=kube']);
    expect(clustersIn({ ...flux, 'clusters/prod/eksctl.yaml': '' })).toContain('kube=kube');
    expect(() => read({ 'clusters/prod/main.tf': '' })).toThrow('Found no cluster');
  });

  test('leave out a copy of the tree, but not a cluster whose path only ends alike', () => {
    const files = { ...sync('prod'), ...sync('old/prod', 'prod'), ...sync('eu/prod') };
    expect(clustersIn(files)).toEqual(['eu/prod=eu/prod', 'prod=prod']);
  });

  test('go down to where bootstrap ran, and get distinct names', () => {
    const files = { ...sync('clusters/prod/eu'), ...sync('clusters/prod/us'), ...sync('clusters/test/eu') };
    expect(clustersIn(files)).toEqual([
      'clusters/prod/eu=clusters/prod/eu',
      'us=clusters/prod/us',
      'clusters/test/eu=clusters/test/eu',
    ]);
  });

  test('go down to the folders that a patch or an instance says are synced', () => {
    const patch = layer('flux-system', { path: './clusters/prod/00' });
    const files = {
      'clusters/prod/base/a.yaml': '',
      'clusters/prod/00/a.yaml': '',
      'clusters/prod/01/flux/instance.yaml': yaml(instance({ sync: { path: 'clusters/prod/01' } })),
      'patches/00.yaml': yaml(patch),
      // These are the layers of one cluster.
      'clusters/test/flux/layers.yaml': yaml(layer('apps', { path: './clusters/test/apps' })),
      'clusters/test/apps/a.yaml': '',
    };
    expect(clustersIn(files)).toEqual(['00=clusters/prod/00', '01=clusters/prod/01', 'test=clusters/test']);
  });

  test('are the hub that applies them, if only that is bootstrapped', () => {
    const files = {
      ...sync('hub'),
      'hub/spokes.yaml': yaml(layer('east', { path: './clusters/east' })),
      'clusters/east/a.yaml': yaml(configMap('a')),
      'clusters/alone/a.yaml': '',
    };
    expect(clustersIn(files)).toEqual(['alone=clusters/alone', 'hub=hub']);
    expect(clustersIn({ ...sync('clusters/a'), ...sync('templates/new') })).toEqual(['a=clusters/a']);
  });

  test('may lie in a clusters folder further down', () => {
    const files = { 'deploy/flux/clusters/a/a.yaml': yaml(gitRepository('charts')) };
    expect(clustersIn(files)).toEqual(['a=deploy/flux/clusters/a']);
  });

  test("are wherever Flux's own files point, if there is no clusters folder", () => {
    expect(clustersIn(sync('k8s/live'))).toEqual(['live=k8s/live']);
    expect(
      clustersIn({ 'setup/flux.yaml': yaml(instance({ sync: { path: 'k8s/live' } })), 'k8s/live/a.yaml': '' }),
    ).toEqual(['live=k8s/live']);
  });

  test('may be none, which is wrong usage', () => {
    expect(() => read({ 'a.yaml': '' })).toThrow(/Found no cluster.*bootstrap`\.$/);
  });

  test('are not a clusters folder without Flux, and the error names where the topmost layers are', () => {
    const files = {
      'bases/clusters/large/a.yaml': yaml(configMap('a')),
      'fleet/east/flux-system/apps.yaml': yaml(layer('apps')),
      'apps/shop/web/layer.yaml': yaml(layer('web')),
    };
    expect(() => read(files)).toThrow(/Kustomizations are in \S*fleet.east\.$/);
  });
});

test('a wrong entry or root is wrong usage, and says why', () => {
  expect(() => read({ 'a.yaml': '' }, ['nope'])).toThrow(/There is no folder nope/);
  expect(() => read({ 'a.yaml': '' }, ['a.yaml'])).toThrow(/is a file/);
  expect(() => read({}, [tempDir()])).toThrow(/outside the repository's root/);
  expect(() => readRepositorySync({ root: path.join(tempDir(), 'nope') })).toThrow(UsageError);
});

test('the root is found from an entry', () => {
  const root = tempDir({ 'clusters/a/a.yaml': yaml(layer('apps')), 'apps/a.yaml': yaml(configMap('a')) });
  expect(readRepositorySync({ entries: [path.join(root, 'clusters/a')] })).toMatchObject({ root, findings: [] });
});

test('paths that start in a subfolder stop the reading, which names the root to pass', () => {
  const files = { 'clusters/.keep': '', 'deploy/live/a.yaml': yaml(layer('web')), 'deploy/web/a.yaml': '' };
  const root = tempDir(files);
  const entries = [path.join(root, 'deploy/live')];
  expect(() => readRepositorySync({ entries })).toThrow(/pass --root \S*deploy\./);
  expect(readRepositorySync({ entries, root }).findings).toMatchObject([{ rule: 'build-failed' }]);
  expect(readRepositorySync({ entries, root: path.join(root, 'deploy') }).findings).toEqual([]);
});

describe('the entry layer', () => {
  test("is bootstrap's own Kustomization, which is followed once", () => {
    const [cluster] = read(sync('clusters/a')).fleet.clusters;
    expect(cluster!.layers).toHaveLength(1);
    expect(cluster!.layers[0]!.objects).toContain(cluster!.layers[0]!.kustomization);
  });

  test('is made up if the repository lacks it, together with what bootstrap brings', () => {
    const [cluster] = read({ 'clusters/a/a.yaml': '' }).fleet.clusters;
    expect(cluster!.layers[0]!.kustomization.body.spec).toMatchObject({ path: './clusters/a', prune: true });
    expect(cluster!.existing.objects.map(formatId)).toEqual(
      expect.arrayContaining([
        'GitRepository.source.toolkit.fluxcd.io flux-system/flux-system',
        'Secret flux-system/flux-system',
      ]),
    );
  });

  test('takes the one source that nothing defines for its own', () => {
    const apps = layer('apps', { sourceRef: { kind: 'OCIRepository', name: 'fleet' } });
    const [cluster] = read({ 'clusters/a/a.yaml': yaml(apps), 'apps/a.yaml': yaml(configMap('a')) }).fleet.clusters;
    expect(namesOf(cluster!.objects)).toEqual(['apps', 'a']);
  });

  test('may be described by a layer further down', () => {
    const files = {
      'clusters/a/a.yaml': yaml(layer('flux')),
      'flux/sync.yaml': yaml(layer('root', { path: 'clusters/a' })),
    };
    expect(read(files).fleet.clusters[0]!.layers.map(({ name }) => name)).toEqual(['root', 'flux']);
  });

  test("comes from Flux Operator's instance, and so does the lockdown", () => {
    const spec = { cluster: { multitenant: true }, sync: { name: 'fleet', kind: 'OCIRepository', path: 'clusters/a' } };
    const [cluster] = read({ 'clusters/a/flux.yaml': yaml(instance(spec)) }).fleet.clusters;
    expect(cluster).toMatchObject({ lockdown: true, layers: [{ name: 'fleet' }] });
    expect(cluster!.layers[0]!.kustomization.body.spec).toMatchObject({
      sourceRef: { kind: 'OCIRepository', name: 'fleet' },
    });
  });

  test('gets a warning if it points at another cluster', () => {
    const { root, findings } = read({ ...sync('clusters/a'), ...sync('clusters/copy', 'clusters/a') });
    expect(linesOf(root, findings)).toEqual([
      expect.stringMatching(/^entry-mismatch clusters\/copy\/flux-system\/gotk-sync.yaml:\d+/),
    ]);
  });
});

test.each([
  [['--no-cross-namespace-refs=true', '--default-service-account=default'], true],
  [['--no-cross-namespace-refs=false', '--default-service-account=default'], false],
  [['--no-cross-namespace-refs'], false],
])('lockdown with the flags %j is %s', (args, lockdown) => {
  const controller = fluxObject('apps/v1', 'Deployment', 'kustomize-controller', {
    template: { spec: { containers: [{ args }] } },
  });
  expect(read({ 'clusters/a/flux.yaml': yaml(controller) }).fleet.clusters[0]!.lockdown).toBe(lockdown);
});

test('a generated cluster gets what synth recorded, until hand-written files join it', () => {
  const waivers = [{ rule: 'x', reason: 'y' }];
  const state = {
    path: 'live',
    layers: {},
    files: ['live/manifests.yaml'],
    lockdown: true,
    existing: { namespaces: ['given'] },
  };
  const files = {
    '.fluxcdk.json': JSON.stringify({
      version: 1,
      clusters: { a: { ...state, objects: { 'ConfigMap flux-system/a': { waivers } } } },
    }),
    'live/manifests.yaml': yaml(configMap('a')),
  };
  const [cluster] = read(files).fleet.clusters;
  expect(cluster).toMatchObject({ lockdown: true, objects: { all: [{ waivers, declared: true }] } });
  expect(cluster!.existing.namespaces).toContain('given');
  const mixed = read({ ...files, 'live/more.yaml': yaml(configMap('b')) }).fleet.clusters[0]!;
  expect(mixed.objects.all.map(({ declared }) => declared)).toEqual([true, undefined]);
});

test.each(['.', 'clusters'])('%s is no entry if it only holds clusters', (folder) => {
  const files = { 'clusters/prod/apps.yaml': yaml(layer('apps')), 'apps/a.yaml': '' };
  const entries = (more: Record<string, string>) => {
    const root = tempDir({ ...files, ...more });
    return readRepositorySync({ root, entries: [path.join(root, folder)] }).fleet.clusters[0]!.layers[0]!.path;
  };
  expect(() => entries({})).toThrow('holds clusters, such as clusters/prod');
  expect(entries(sync(folder))).toBe(folder);
  expect(entries({ [`${folder}/kustomization.yaml`]: 'resources: []' })).toBe(folder);
  expect(entries({ 'instance.yaml': yaml(instance({ sync: { path: folder } })) })).toBe(folder);
});
