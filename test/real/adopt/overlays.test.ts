import type { JsonObject } from '../../../src/core/json';
import { SEALED, adoptFiles } from '../../support/adoption';
import { typeErrors } from '../../support/compile';
import { configMap, layer, yaml } from '../../support/repository';
import { fluxcdk } from '../../support/run';

const REMOTE = 'https://example.invalid/all.yaml';
const overlay = (settings: JsonObject): string =>
  yaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', ...settings });
const pod = (spec: JsonObject = {}): string =>
  yaml({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web', namespace: 'default' },
    spec: { containers: [{ name: 'web', image: 'web' }], ...spec },
  });
const labelPatch = (value: string): JsonObject => ({
  target: { kind: 'Pod' },
  patch: `- {op: add, path: /metadata/labels, value: {a: "${value}"}}`,
});

let adopted: Awaited<ReturnType<typeof adoptFiles>>;
beforeAll(async () => {
  const files = {
    'clusters/c/kustomization.yaml': overlay({ resources: ['layers.yaml'], commonAnnotations: { team: 'ops' } }),
    'clusters/c/layers.yaml': yaml(
      layer('generated', { namePrefix: 'x-', patches: [labelPatch('folded')] }),
      layer('sealed', { decryption: { provider: 'sops' } }),
      layer('remote'),
      layer('entangled'),
      layer('marked'),
      layer('parent', { postBuild: { substitute: { TEAM: 'ops' } } }),
      layer('legacy', { commonMetadata: { labels: { a: 'b' } }, targetNamespace: 'default' }),
      ...['blog', 'shop'].map((name) =>
        layer(name, { components: ['../components/backup'], images: [{ name: 'web', newName: name }] }),
      ),
    ),
    'components/backup/kustomization.yaml': overlay({
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      resources: ['map.yaml'],
    }),
    'components/backup/map.yaml': yaml(configMap('backup', { keep: '7', to: 'nas' })),
    ...Object.fromEntries(
      ['blog', 'shop'].flatMap((name) => [
        [`${name}/namespace.yaml`, yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })],
        [`${name}/kustomization.yaml`, overlay({ namespace: name, resources: ['namespace.yaml', '../site'] })],
      ]),
    ),
    'site/kustomization.yaml': overlay({ resources: ['pod.yaml'] }),
    'site/pod.yaml': pod(),
    'generated/kustomization.yaml': overlay({
      resources: ['pod.yaml'],
      configMapGenerator: [{ name: 'scripts', namespace: 'default', files: ['run.sh'] }],
    }),
    'generated/pod.yaml': pod({ volumes: [{ name: 'scripts', configMap: { name: 'scripts' } }] }),
    'generated/run.sh': '#!/bin/sh\necho $HOME\n',
    'sealed/kustomization.yaml': overlay({ namespace: 'default', resources: ['token.yaml', 'map.yaml'] }),
    'sealed/token.yaml': SEALED,
    'sealed/map.yaml': yaml(configMap('beside')),
    'remote/kustomization.yaml': `namespace: default\nresources:\n  # renovate: pinned\n  - ${REMOTE}\n  - map.yaml\npatches: [{path: drop.yaml}]\n`,
    'remote/drop.yaml': '$patch: delete\napiVersion: v1\nkind: Service\nmetadata: {name: metrics}\n',
    'remote/map.yaml': yaml(configMap('local')),
    'entangled/kustomization.yaml': overlay({ namePrefix: 'e-', resources: [REMOTE, 'pod.yaml'] }),
    'entangled/pod.yaml': pod(),
    'marked/kustomization.yaml':
      'nameSuffix: -m\nresources: [pod.yaml]\nimages:\n  - name: web\n    newTag: 1.2.3 # {"$imagepolicy": "flux-system:web:tag"}\n',
    'marked/pod.yaml': pod(),
    'parent/child.yaml': yaml(layer('child', { patches: [labelPatch('${TEAM}')] })),
    'child/pod.yaml': pod(),
    'legacy/release.yaml': yaml({
      apiVersion: 'helm.fluxcd.io/v1',
      kind: 'HelmRelease',
      metadata: { name: 'redis' },
      spec: { chart: { repository: 'https://example.invalid', name: 'redis', version: '1.0.0' } },
    }),
  };
  adopted = await adoptFiles(files, { upgrade: true });
});

test('overlays are proven equal and compile, and only what is tied to a remote base stays whole', () => {
  const { differences, carried, output } = adopted.result;
  expect(differences).toEqual([]);
  expect(carried.filter(({ message }) => message.includes('plain Kustomization')).map((note) => note.layer)).toEqual([
    'entangled',
  ]);
  expect(typeErrors(output)).toEqual([]);
});

test('a generated ConfigMap keeps its name, and its file stays a file', () => {
  expect(adopted.project['src/layers/generated.ts']).toContain("new FilesConfigMap(layer, 'x-scripts'");
  expect(adopted.project['src/layers/generated/run.sh']).toBe('#!/bin/sh\necho $HOME\n');
  const fields = adopted.result.allowed.filter(({ object }) => object?.name === 'generated').map(({ field }) => field);
  expect(fields).toEqual(['spec.path', 'spec.patches', 'spec.namePrefix']);
});

test('ciphertext and a remote base keep the overlay that changes them', () => {
  expect(adopted.project['layers/c/sealed/carried/token.yaml']).toBe(SEALED);
  expect(adopted.project['layers/c/remote/carried/kustomization.yaml']).toContain(
    `  # renovate: pinned\n  - ${REMOTE}\nnamespace: default\n`,
  );
});

test('a patch for an object of a remote base goes along with that base', () => {
  expect(adopted.project['layers/c/remote/carried/kustomization.yaml']).toContain('path: drop.yaml');
  expect(adopted.project['layers/c/remote/carried/drop.yaml']).toContain('$patch: delete');
});

test('a component or a base that two layers take is one function, which is passed what differs', () => {
  expect(adopted.project['src/layers/shop.ts']).toMatch(/addSite\(namespace, \{ image: 'shop' \}\);/);
  expect(adopted.project['src/layers/blog.ts']).toContain('addBackup(namespace);');
  expect(adopted.project['src/shared/site.ts']).toContain('image: props.image');
  expect(adopted.project['src/shared/backup.ts']).toContain("new ConfigMap(scope, 'backup', { data: { keep: '7'");
});

test("a marker on an overlay's image moves to the container", () => {
  expect(adopted.project['layers/c/marked/manifests.yaml']).toMatch(
    /image: "?web:1.2.3"? # \{"\$imagepolicy": "flux-system:web"\}/,
  );
});

test("a patch that holds the parent's variable stays a patch", () => {
  expect(adopted.project['src/layers/child.ts']).toContain('${TEAM}');
  expect(adopted.project['layers/c/child/manifests.yaml']).not.toContain('labels');
});

test("Flux v1's release is converted, and the steps say to stop its operator", () => {
  expect(adopted.project['src/layers/legacy.ts']).toContain("releaseName: 'default-redis'");
  expect(adopted.result.steps.join()).toContain('Helm operator');
});

test('the command prints constructs for standard input', async () => {
  const { status, stdout } = await fluxcdk(['adopt', '-'], { input: pod() });
  expect([status, stdout]).toEqual([0, expect.stringContaining("new Pod(scope, 'web', {")]);
});
