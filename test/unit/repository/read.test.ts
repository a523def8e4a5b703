import * as fs from 'node:fs';
import * as path from 'node:path';
import { filesInMemory } from '../../../src/repository/files';
import { sourceOf } from '../../../src/repository/origin';
import { readRepositorySync, readRepository } from '../../../src/repository/read';
import { tempDir, writeFiles } from '../../support/files';
import { commitAll, git } from '../../support/run';
import { withoutKustomize } from '../../support/tools';
import { configMap, fluxObject, gitRepository, layer, linesOf, namesOf, placeOf, yaml } from '../../support/repository';

function read(files: Record<string, string>, root = tempDir()) {
  writeFiles(root, files);
  const { fleet, findings } = withoutKustomize(() => readRepositorySync({ root }));
  const cluster = fleet.clusters[0]!;
  const objects = Object.fromEntries(cluster.layers.map((each) => [each.name, namesOf(each.objects)]));
  return { root, fleet, cluster, objects, findings, lines: linesOf(root, findings) };
}

const APPS = { 'clusters/prod/apps.yaml': yaml(layer('apps')) };

describe('scanning', () => {
  test('takes YAML files at any depth, and a folder with a kustomization file as a unit', () => {
    const { objects, lines } = read({
      ...APPS,
      'apps/a.yml': yaml({ apiVersion: 'v1', kind: 'List', items: [configMap('a1'), configMap('a2')] }),
      'apps/.hidden/b.yaml': yaml(configMap('b')),
      'apps/c.json': JSON.stringify(configMap('c')),
      'apps/d.YAML': yaml(configMap('d')),
      'apps/empty.yaml': '# nothing\n',
      'apps/.sops.yaml': 'creation_rules: []\n',
      'apps/local.yaml': yaml({
        ...configMap('l'),
        metadata: { name: 'l', annotations: { 'config.kubernetes.io/local-config': 'true' } },
      }),
      'apps/unit/Kustomization': 'resources: [listed.json]\n',
      'apps/unit/listed.json': JSON.stringify(configMap('listed')),
      'apps/unit/unlisted.yaml': yaml(configMap('unlisted')),
    });
    expect(lines).toEqual([]);
    expect(objects).toEqual({ 'flux-system': ['apps'], apps: ['b', 'a1', 'a2', 'listed'] });
  });

  test('keeps the file and line of each field, the markers and the source file', () => {
    const text = `# one\n---\n${yaml(configMap('a'))}---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\ndata:\n  tag: v1 # {"$imagepolicy": "flux-system:b:tag"}\n`;
    const { root, cluster } = read({ ...APPS, 'apps/a.yaml': text });
    const b = cluster.layers[1]!.objects[1]!;
    expect(placeOf(root, b.origin.locate(['data', 'tag']))).toBe('apps/a.yaml:14');
    expect(b.markers).toEqual([{ field: ['data', 'tag'], namespace: 'flux-system', name: 'b', part: 'tag' }]);
    expect(sourceOf(b)).toMatchObject({ file: 'apps/a.yaml', encrypted: false });
    expect([b.layer, cluster.layers[1]!.parent, cluster.layers[1]!.path]).toEqual(['apps', 'flux-system', 'apps']);
  });

  test.each(['../../apps', '/apps', 'apps/', './x/../apps'])('resolves the path %s within the root', (written) => {
    const files = {
      'clusters/prod/apps.yaml': yaml(layer('apps', { path: written })),
      'apps/a.yaml': yaml(configMap('a')),
    };
    expect(read(files).objects.apps).toEqual(['a']);
  });

  test('lists an encrypted object as not checked', () => {
    const secret = { ...configMap('s'), kind: 'Secret', sops: { mac: 'ENC[x]' } };
    const { cluster } = read({ ...APPS, 'apps/s.yaml': yaml(secret) });
    expect(cluster.unseen).toMatchObject([
      { layer: 'apps', cause: 'ciphertext', description: 'Secret flux-system/s is encrypted.' },
    ]);
  });
});

describe('a folder that Flux cannot build', () => {
  const A = yaml(configMap('a'));
  test.each<[string, Record<string, string>, RegExp]>([
    ['is missing', { 'app/a.yaml': A }, /^build-failed clusters\/prod\/apps.yaml:\d+ apps does not exist/],
    ['differs in case', { 'Apps/a.yaml': A }, /apps does not exist/],
    ['is a file', { apps: A }, /apps is a file/],
    ['is ignored', { 'apps/a.yaml': A, '.sourceignore': 'apps/' }, /apps is not in the source: a .sourceignore/],
    [
      'holds other YAML',
      { 'apps/values.yaml': 'replicas: 1\n' },
      /apps\/values.yaml:1 This is not a Kubernetes object/,
    ],
    ['holds a SOPS config', { 'apps/.sops.yaml': 'a: 1\n', '.sourceignore': '*.md' }, /apps\/.sops.yaml:1/],
    ['holds broken YAML', { 'apps/a.yaml': A, 'apps/b.yaml': 'a: b: c\n' }, /^yaml-syntax apps\/b.yaml:1/],
    ['holds an object twice', { 'apps/a.yaml': A, 'apps/b.yaml': A }, /apps\/b.yaml:1 .*twice.*apps\/a.yaml:1/],
    [
      'lists a missing file',
      { 'apps/kustomization.yaml': 'resources:\n- b.yaml\n' },
      /kustomization.yaml:2 apps\/b.yaml does not/,
    ],
    [
      'lists a bare folder',
      { 'apps/kustomization.yaml': 'resources: [b]', 'apps/b/a.yaml': A },
      /apps\/b has no kustomization/,
    ],
    ['lists itself', { 'apps/kustomization.yaml': 'resources: [.]' }, /circle: apps -> apps/],
    ['has two settings files', { 'apps/kustomization.yaml': '', 'apps/Kustomization': '' }, /more than one/],
    ['misnames a Flux Kustomization', { 'apps/kustomization.yaml': yaml(layer('x')) }, /This is a Flux Kustomization/],
    ['reaches above the root', { 'apps/kustomization.yaml': 'resources: [../../x.yaml]' }, /outside the source/],
    ['names an absolute path', { 'apps/kustomization.yaml': 'resources: [/x.yaml]' }, /outside the source/],
    ['names a file URL', { 'apps/kustomization.yaml': 'resources: ["file:///x"]' }, /outside the source/],
  ])('%s', (_, files, expected) => {
    const { lines, objects, cluster } = read({ ...APPS, ...files });
    expect(lines).toEqual([expect.stringMatching(expected)]);
    expect(objects.apps).toEqual([]);
    expect(cluster.unseen).toMatchObject([{ layer: 'apps', cause: 'build-failed' }]);
  });

  test('follows no link, since Flux does not', () => {
    const outside = tempDir({ 'a.yaml': A });
    const root = tempDir({
      'apps/b.yaml': yaml(configMap('b')),
      'listed/kustomization.yaml': 'resources: [../apps/link/a.yaml]',
    });
    fs.symlinkSync(outside, path.join(root, 'apps/link'));
    fs.symlinkSync(path.join(outside, 'a.yaml'), path.join(root, 'apps/a.yaml'));
    const { objects, lines } = read({ 'clusters/prod/apps.yaml': yaml(layer('apps'), layer('listed')) }, root);
    expect(objects).toMatchObject({ apps: ['b'], listed: [] });
    expect(lines).toEqual([expect.stringContaining('apps/link is a symbolic link')]);
  });

  test('warns of a setting that Flux drops', () => {
    const { findings } = read({ ...APPS, 'apps/kustomization.yaml': 'resource: [a.yaml]\n', 'apps/a.yaml': A });
    expect(findings).toMatchObject([
      { rule: 'ignored-setting', severity: 'warning', line: 1, hint: expect.stringContaining('resources') },
    ]);
  });
});

describe('variables', () => {
  test('come from a layer that is read later, and can steer a path', () => {
    const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] };
    const { objects, cluster } = read({
      'clusters/prod/layers.yaml': yaml(layer('apps', { postBuild }), layer('outer')),
      'outer/settings.yaml': yaml(layer('settings')),
      'settings/vars.yaml': yaml(configMap('vars', { STAGE: 'prod' })),
      'apps/web.yaml': yaml(layer('web', { path: './web/${STAGE}' })),
      'web/prod/a.yaml': yaml(configMap('a')),
    });
    expect(objects.web).toEqual(['a']);
    expect(cluster.layers[1]!.objects[0]!.written?.body).toMatchObject({ spec: { path: './web/${STAGE}' } });
  });

  test('that only the cluster has leave a path unread, and not missing', () => {
    const { lines, cluster } = read({
      'clusters/prod/apps.yaml': yaml(
        layer('apps', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'vars' }] } }),
      ),
      'apps/web.yaml': yaml(layer('web', { path: './web/${STAGE}' })),
    });
    expect(lines).toEqual([]);
    expect(cluster.unseen).toMatchObject([{ layer: 'web', description: expect.stringContaining('variable') }]);
  });
});

describe('sources', () => {
  const sync = (spec = {}) => ({
    'clusters/prod/flux-system/gotk-sync.yaml': yaml(
      gitRepository('flux-system', spec),
      layer('flux-system', { path: './clusters/prod' }),
    ),
  });
  const second = (spec = {}) => ({
    'clusters/prod/apps.yaml': yaml(
      layer('apps', { sourceRef: { kind: 'GitRepository', name: 'second' } }),
      gitRepository('second', spec),
      layer('other', { path: 'none' }),
    ),
    'none/kustomization.yaml': 'resources: []',
    'apps/a.yaml': yaml(configMap('a')),
    'apps/b.yaml': yaml(configMap('b')),
  });

  test.each([
    [{ url: 'https://git.example.com/Acme/fleet.git', ref: { name: 'refs/heads/main' } }, ['a', 'b']],
    [{ ignore: 'b.yaml' }, ['a']],
    [{ ref: { branch: 'main', tag: 'v1' } }, undefined],
    [{ ref: { branch: 'next' } }, undefined],
    [{ url: 'ssh://git@git.example.com/acme/other' }, undefined],
  ])('a second GitRepository with %j', (spec, expected) => {
    const { objects, cluster } = read({ ...sync(), ...second(spec) });
    expect(objects.apps).toEqual(expected ?? []);
    expect(cluster.unseen.map(({ cause }) => cause)).toEqual(expected ? [] : ['other-source']);
  });

  test("git's remotes tell which source is this clone, and what git ignores never reaches Flux", async () => {
    const root = tempDir({ ...second(), '.gitignore': 'b.yaml\n' });
    await commitAll(root);
    await git(root, 'remote', 'add', 'origin', 'git@git.example.com:acme/fleet.git');
    const { fleet } = await readRepository({ root });
    expect(namesOf(fleet.clusters[0]!.layers[1]!.objects)).toEqual(['a']);
  });

  test("the entry is read with its own source's ignore list", () => {
    const { lines, objects } = read({ ...sync({ ignore: 'values.yaml' }), 'clusters/prod/values.yaml': 'a: 1\n' });
    expect([lines, objects]).toEqual([[], { 'flux-system': ['flux-system', 'flux-system'] }]);
  });

  test('a path in an included repository is not checked, and one outside a sparse checkout is an error', () => {
    const include = [{ repository: { name: 'shared' }, toPath: 'apps' }];
    expect(read({ ...sync({ include }), ...APPS })).toMatchObject({
      lines: [],
      cluster: { unseen: [{ cause: 'other-source' }] },
    });
    const sparse = read({ ...sync({ sparseCheckout: ['clusters'] }), ...APPS, 'apps/a.yaml': '' });
    expect(sparse.lines).toEqual([expect.stringContaining('sparseCheckout leaves it out')]);
  });

  test('Kustomizations that are sent to another cluster are not followed', () => {
    const { objects, cluster } = read({
      'clusters/prod/apps.yaml': yaml(layer('apps', { kubeConfig: { secretRef: { name: 'spoke' } } })),
      'apps/web.yaml': yaml(layer('web')),
    });
    expect(objects).toEqual({ 'flux-system': ['apps'], apps: ['web'] });
    expect(cluster.unseen).toMatchObject([{ layer: 'apps', cause: 'other-source' }]);
  });

  const generated = (copy: object[], folder = './') =>
    read({
      'clusters/prod/apps.yaml': yaml(
        layer('apps', { path: folder, sourceRef: { kind: 'ExternalArtifact', name: 'made' } }),
        fluxObject('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'all', {
          sources: ['flux-system', 'far'].map((name) => ({ alias: name, kind: 'GitRepository', name })),
          artifacts: [{ name: 'made', copy: copy as never }],
        }),
      ),
      'apps/a.yaml': yaml(configMap('a', { x: '1', z: '1' })),
      'apps/deep/b.yaml': yaml(configMap('b')),
      'more/a.yaml': 'data: {z: "2"}\n',
    });

  test.each([
    [{ from: '@flux-system/apps/**', to: '@artifact/x/' }, 'x/deep', ['b'], 'apps/deep'],
    [{ from: '@flux-system/apps/', to: '@artifact/x/' }, 'x/apps', ['a', 'b'], 'apps'],
    [{ from: '@flux-system/apps/*.yaml', to: '@artifact/' }, 'apps', ['a'], 'apps'],
    [{ from: '@flux-system/apps/deep/b.yaml', to: '@artifact/x/c.yaml' }, 'x', ['b'], undefined],
    [{ from: '@flux-system/apps/**', to: '@artifact/', exclude: ['**/{deep,none}/**'] }, '', ['a'], 'apps'],
    [{ from: '@flux-system/apps/**', to: '@artifact/', exclude: ['a.*'] }, '', ['b'], 'apps'],
  ])('an ArtifactGenerator copies %j', (copy, folder, names, repositoryPath) => {
    const { objects, cluster, lines } = generated([copy], `./${folder}`);
    expect([lines, objects.apps, cluster.layers[1]!.path]).toEqual([[], names, repositoryPath]);
  });

  test('an ArtifactGenerator merges, fails on no match, and may copy from elsewhere', () => {
    const base = { from: '@flux-system/apps/a.yaml', to: '@artifact/' };
    const merged = generated([base, { from: '@flux-system/more/a.yaml', to: '@artifact/', strategy: 'Merge' }]);
    expect(merged.cluster.layers[1]!.objects[0]!.body.data).toEqual({ x: '1', z: '2' });
    expect(generated([{ ...base, from: '@flux-system/no/**' }]).lines).toEqual([
      expect.stringContaining('no/** matches no file'),
    ]);
    const mixed = generated([base, { from: '@far/**', to: '@artifact/far/' }]);
    expect(mixed).toMatchObject({ objects: { apps: ['a'] }, cluster: { unseen: [{ cause: 'other-source' }] } });
  });
});

test('reads a set of contents, with no folder on disk', () => {
  const files = filesInMemory(new Map(Object.entries({ ...APPS, 'apps/a.yaml': yaml(configMap('a')) })));
  const { fleet } = readRepositorySync({ root: path.join(tempDir(), 'absent'), files });
  expect(namesOf(fleet.clusters[0]!.objects)).toEqual(['apps', 'a']);
});

test('follows a chain of 2,000 layers', () => {
  const chain = Array.from({ length: 2000 }, (_, i): [string, string] => [`l${i}/next.yaml`, yaml(layer(`l${i + 1}`))]);
  const files = filesInMemory(new Map([...chain, ['l2000/end.yaml', '']]));
  const { fleet, findings } = readRepositorySync({ root: tempDir(), entries: ['l0'], files });
  expect([findings, fleet.clusters[0]!.layers.length]).toEqual([[], 2001]);
});
