import * as kplus from 'cdk8s-plus-34';
import { HelmApp, ImagePolicy, ImageRepository, ImageUpdateAutomation, Layer } from 'fluxcdk';
import * as fs from 'node:fs';
import { tempDir, writeFiles } from '../../support/files';
import { errorsOf, newCluster, synthesize } from '../../support/synth';

const FILE = 'layers/test/main/manifests.yaml';

function build(root: string, use: (policy: ImagePolicy, layer: Layer) => void, automated = true) {
  const { app, cluster } = newCluster({ existing: { apiGroups: ['image.toolkit.fluxcd.io'] } }, { root });
  const layer = new Layer(cluster, 'main', { namespace: 'flux-system' });
  const imageRepositoryRef = new ImageRepository(layer, 'web', { spec: { image: 'example.com/web', interval: '1m' } });
  const policy = new ImagePolicy(layer, 'web', {
    spec: { imageRepositoryRef, policy: { semver: { range: '1.x' } }, digestReflectionPolicy: 'IfNotPresent' },
  });
  const git = { commit: { author: { email: 'flux@example.com' } }, push: { branch: 'main' } };
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' } as const;
  if (automated) new ImageUpdateAutomation(layer, 'all', { spec: { interval: '1m', sourceRef, git } });
  use(policy, layer);
  return app;
}

const release =
  (name: string, more = {}) =>
  (policy: ImagePolicy, layer: Layer) =>
    new HelmApp(layer, name, {
      chart: 'oci://example.com/web',
      version: '1.x',
      values: { ...more, tag: policy.tag('1.0.0') },
    });

test('each part is written with its marker, also through cdk8s-plus', () => {
  const app = build(tempDir(), (policy, layer) => {
    const values = {
      name: policy.imageName('example.com/web'),
      tag: policy.tag('1.10'),
      digest: policy.digest('sha256:0'),
    };
    new HelmApp(layer, 'web', { chart: 'oci://example.com/web', version: '1.x', values });
    new kplus.Pod(layer, 'pod', {
      metadata: { name: 'pod' },
      containers: [{ image: policy.image('example.com/web:1.0.0') }],
    });
  });
  const { tree, stderr } = synthesize(app);
  expect(
    tree[FILE]!.split('\n')
      .filter((line) => line.includes('$imagepolicy'))
      .map((line) => line.replace(/^[ -]+/, '')),
  ).toEqual([
    'image: example.com/web:1.0.0 # {"$imagepolicy": "flux-system:web"}',
    'name: example.com/web # {"$imagepolicy": "flux-system:web:name"}',
    'tag: "1.10" # {"$imagepolicy": "flux-system:web:tag"}',
    'digest: sha256:0 # {"$imagepolicy": "flux-system:web:digest"}',
  ]);
  expect(stderr).toBe('');
});

test('what Flux commits is kept, and its formatting too until something else changes', () => {
  const root = tempDir();
  const committed = synthesize(build(root, release('web'))).tree[FILE]!.replace('tag: 1.0.0', "tag: '1.4.2'");
  writeFiles(root, { [FILE]: committed });

  const again = synthesize(build(root, release('web')));
  expect(again.tree[FILE]).toBe(committed);
  expect(again.output['test.k8s.yaml']).toContain('tag: 1.4.2');
  expect(synthesize(build(root, release('web', { replicas: 2 }))).tree[FILE]).toContain(
    'replicas: 2\n    tag: 1.4.2 #',
  );
  expect(synthesize(build(root, release('renamed'))).tree[FILE]).toContain('tag: 1.4.2 #');
});

test('a committed file that no longer parses stops the synth, rather than rolling images back', () => {
  const root = tempDir();
  synthesize(build(root, release('web')));
  writeFiles(root, { [FILE]: fs.readFileSync(`${root}/${FILE}`, 'utf8').replace('tag: 1.0.0', 'tag: [') });
  expect(() => build(root, release('web')).synth()).toThrow('--reset-images');
});

test('a marked value inside other text is an error', () => {
  const app = build(tempDir(), (policy, layer) => {
    new HelmApp(layer, 'web', {
      chart: 'oci://example.com/web',
      version: '1.x',
      values: { image: `example.com/web:${policy.tag('1')}` },
    });
  });
  expect(errorsOf(app)).toMatchObject([
    { field: 'spec.values.image', message: expect.stringContaining('whole field') },
  ]);
});

test('a marker that no automation updates is a finding', () => {
  expect(build(tempDir(), release('web'), false).preview().findings).toMatchObject([{ field: 'spec.values.tag' }]);
});

test("a layer's toJson has what Flux committed, as its file does", () => {
  const root = tempDir();
  writeFiles(root, { [FILE]: synthesize(build(root, release('web'))).tree[FILE]!.replace('tag: 1.0.0', 'tag: 1.4.2') });
  const layer = build(root, release('web')).node.findChild('test').node.findChild('main') as Layer;
  expect(layer.toJson().find(({ kind }) => kind === 'HelmRelease')).toMatchObject({
    spec: { values: { tag: '1.4.2' } },
  });
});
