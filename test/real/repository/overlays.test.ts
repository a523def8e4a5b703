import * as fs from 'node:fs';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import type { JsonObject } from '../../../src/core/json';
import { sourceOf } from '../../../src/repository/origin';
import { readRepositorySync, readRepository, type ReadOptions } from '../../../src/repository/read';
import { withoutKustomize } from '../../support/tools';
import { emitDocument } from '../../../src/core/yaml/emit';
import { readManifests } from '../../../src/core/yaml/manifests';
import { readFiles, tempDir } from '../../support/files';
import { configMap, fluxObject, layer, linesOf, namesOf, placeOf, yaml } from '../../support/repository';
import { fluxcdk, output } from '../../support/run';

async function read(spec: JsonObject, files: Record<string, string>, options?: ReadOptions) {
  const root = tempDir({ 'clusters/prod/apps.yaml': yaml(layer('apps', spec)), ...files });
  const { fleet, findings } = await readRepository({ root, ...options });
  const cluster = fleet.clusters[0]!;
  return { root, cluster, objects: cluster.layers[1]!.objects, lines: linesOf(root, findings) };
}

const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          image: web:1 # {"$imagepolicy": "flux-system:web"}
        - name: sidecar
          image: sidecar:1 # {"$imagepolicy": "flux-system:sidecar"}
`;
const merge = (spec: JsonObject): JsonObject => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec,
});
const OVERLAY = {
  'base/kustomization.yaml':
    'resources: [web.yaml]\nconfigMapGenerator:\n  - name: settings\n    files: [a=a.txt]\n    envs: [b.env]\n',
  'base/web.yaml': WEB,
  'base/a.txt': 'text',
  'base/b.env': 'B=${B}',
  'apps/kustomization.yaml': 'namespace: old\nnamePrefix: old-\nresources: [../base]\npatches: [{path: patch.yaml}]\n',
  'apps/patch.yaml': yaml(merge({ replicas: 2 })),
  'extra/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [c.yaml]\n',
  'extra/c.yaml': yaml(configMap('c')),
};
const SETTINGS = {
  targetNamespace: 'shop',
  namePrefix: 'a-',
  nameSuffix: '-z',
  components: ['../extra', '../absent'],
  ignoreMissingComponents: true,
  images: [{ name: 'sidecar', newTag: '2' }],
  patches: [
    { patch: '- {op: add, path: /spec/paused, value: true}', target: { kind: 'Deployment' } },
    { patch: yaml(merge({ template: { spec: { containers: [{ name: 'web', args: ['x'] }] } } })) },
  ],
  commonMetadata: { annotations: { team: 'a' } },
  postBuild: { substitute: { B: 'b' } },
};

const ODD_SCALARS =
  'spec:\n  on: yes\n  day: 2024-01-01\n  octal: 0777\n  big: 1_000\n  power: 1e3\n  time: 12:30\n  none:\n';
const widget = (metadata: string, rest = ''): string =>
  `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a${metadata}}\n${rest}`;
const plugin = (kind: string, rest: string): string =>
  `apiVersion: builtin\nkind: ${kind}\nmetadata: {name: t}\n${rest}\n`;

test.each<[string, JsonObject, Record<string, string>]>([
  ['every setting of a Kustomization', SETTINGS, OVERLAY],
  ['scalars that YAML versions read differently', {}, { 'apps/a.yaml': widget('', ODD_SCALARS) }],
  ['an empty value in a flow map', {}, { 'apps/a.yaml': widget('', 'spec: {a: , b: 1}') }],
  ['annotations that are not text', {}, { 'apps/a.yaml': widget(', annotations: {a: 1.10, b: true}') }],
  ['empty annotations', {}, { 'apps/a.yaml': widget(', annotations: {}') }],
  [
    'a settings file that only Flux accepts',
    {},
    {
      'apps/kustomization.yaml': 'Resources: [web.yaml]\nimages: [{name: web, newTag: 2, typo: 1}]\n',
      'apps/web.yaml': WEB,
    },
  ],
  ['a settings file with nothing but its header', {}, { 'apps/kustomization.yaml': 'kind: Kustomization\n' }],
  [
    'a repeated key in a settings file',
    {},
    {
      'apps/kustomization.yaml': 'resources: [../base]\nresources: [../base]\n',
      'base/kustomization.yaml': 'namespace: a\nnamespace: b\nresources: [web.yaml]\n',
      'base/web.yaml': WEB,
    },
  ],
  [
    'transformers and replacements that name files',
    {},
    {
      'apps/kustomization.yaml': yaml({
        resources: ['web.yaml'],
        transformers: ['t', plugin('PrefixTransformer', 'prefix: p-\nfieldSpecs: [{path: metadata/name}]')],
        patchesStrategicMerge: [yaml(merge({ paused: true }))],
        replacements: [{ path: 'r.yaml' }],
      }),
      'apps/web.yaml': WEB,
      'apps/t/kustomization.yaml': 'resources: [t.yaml]',
      'apps/t/t.yaml': plugin('PatchTransformer', 'path: patch.yaml'),
      'apps/patch.yaml': yaml(merge({ replicas: 3 })),
      'apps/r.yaml':
        'source: {kind: Deployment}\ntargets: [{select: {kind: Deployment}, fieldPaths: [spec.x], options: {create: true}}]',
    },
  ],
  [
    "a merge into one of Flux's kinds, beside built-in ones",
    {
      targetNamespace: 'shop',
      patches: [{ target: { kind: 'HelmRelease' }, patch: widget('', 'spec: {list: [{name: b}]}') }],
    },
    {
      'apps/a.yaml': yaml(
        fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a', { list: [{ name: 'a' }] }),
        { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'a' } },
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a' } },
      ),
    },
  ],
])('agrees with flux build on %s', async (_, spec, files) => {
  const { root, objects } = await read(spec, files);
  const args = ['--path', 'apps', '--kustomization-file', 'clusters/prod/apps.yaml', '--dry-run'];
  const built = readManifests(await output('flux', ['build', 'kustomization', 'apps', ...args], { cwd: root }), '');
  const theirs = built.manifests.map(({ body }) => ({
    ...body,
    metadata: { ...(body.metadata as object), labels: undefined },
  }));
  const byText = (a: object, b: object): number => JSON.stringify(a).localeCompare(JSON.stringify(b));
  const sorted = (bodies: object[]) =>
    bodies
      .map((body) => readManifests(emitDocument(JSON.parse(JSON.stringify(body))), '').manifests[0]!)
      .sort((a, b) => byText(a.id, b.id));
  expect(sorted(objects.map(({ body }) => body)).map(({ body }) => body)).toEqual(
    sorted(theirs).map(({ body }) => body),
  );
});

test('leads each field back to the file or patch that sets it, and changes no file', async () => {
  const { root, objects } = await read(SETTINGS, OVERLAY);
  const web = objects.find(({ id }) => id.kind === 'Deployment')!;
  const settings = objects.find(({ id }) => id.name.includes('settings'))!;
  const at = (...field: string[]): string => placeOf(root, web.origin.locate(field));
  expect([at(), at('spec', 'template'), at('spec', 'replicas')]).toEqual([
    'base/web.yaml:1',
    'base/web.yaml:6',
    'apps/patch.yaml:6',
  ]);
  expect(at('spec', 'paused')).toMatch(/^clusters\/prod\/apps.yaml:/);
  expect(web.markers?.map(({ name }) => name)).toEqual(['web']);
  expect(sourceOf(web)?.document()?.id.name).toBe('web');
  expect(placeOf(root, settings.origin.locate())).toBe('base/kustomization.yaml:3');
  expect(sourceOf(settings)?.generatedFrom).toEqual(['base/a.txt', 'base/b.env']);
  expect([settings.written?.body.data, settings.body.data]).toEqual([
    { a: 'text', B: '${B}' },
    { a: 'text', B: 'b' },
  ]);
  expect(readFiles(root)).toEqual({ ...OVERLAY, 'clusters/prod/apps.yaml': expect.any(String) });
});

test('applies the patch lists of old API versions', async () => {
  const spec = {
    patchesStrategicMerge: [merge({ replicas: 4 })],
    patchesJson6902: [
      { target: { kind: 'Deployment', name: 'web' }, patch: [{ op: 'add', path: '/spec/paused', value: true }] },
    ],
  };
  const { objects } = await read(spec, { 'apps/web.yaml': WEB });
  expect(objects[0]!.body.spec).toMatchObject({ replicas: 4, paused: true });
});

test('gives a made-up entry the patches that the repository has for it', async () => {
  const patch = {
    target: { kind: 'Kustomization' },
    patch: '- {op: add, path: /spec/decryption, value: {provider: sops}}',
  };
  const instance = fluxObject('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
    sync: { path: 'clusters/prod' },
    kustomize: { patches: [patch] },
  });
  const { cluster } = await read({}, { 'apps/flux.yaml': yaml(instance) });
  expect(cluster.layers[0]!.kustomization.body.spec).toMatchObject({ decryption: { provider: 'sops' } });
});

test('builds once what clusters have in common', async () => {
  const builds = new Map();
  await read(
    {},
    { ...OVERLAY, 'clusters/test/apps.yaml': yaml(layer('apps', { postBuild: { substitute: { B: 'b' } } })) },
    { builds },
  );
  expect(builds.size).toBe(1);
});

describe('a failed build', () => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: hunter2}\n';
  test.each<[string, Record<string, string>, RegExp]>([
    ['broken YAML', { 'base/web.yaml': 'a: b: c' }, /^yaml-syntax base\/web.yaml:1/],
    ['a repeated object', { 'base/web.yaml': `${WEB}---\n${WEB}` }, /^build-failed base\/web.yaml:14 .* twice/],
    ['a patch for nothing', { 'apps/patch.yaml': secret }, /^build-failed apps\/kustomization.yaml:4 .*Secret.v1/],
    [
      'a patch that is none',
      { 'apps/patch.yaml': 'password: hunter2' },
      /^build-failed apps\/kustomization.yaml:4 .*neither a strategic merge patch nor a JSON patch/,
    ],
    [
      'a misspelt setting of a base',
      { 'base/kustomization.yaml': 'resources: [web.yaml]\nnamespce: a' },
      /base\/kustomization.yaml:2 .*namespce/,
    ],
    [
      'a bad literal',
      { 'base/kustomization.yaml': 'secretGenerator: [{name: a, literals: [hunter2]}]' },
      /base\/kustomization.yaml:1 .*literal/,
    ],
    [
      'a repeated key',
      { 'base/kustomization.yaml': 'secretGenerator: [{name: a, literals: [hunter2=a, hunter2=b]}]' },
      /base\/kustomization.yaml:1 .*repeats a key$/,
    ],
    ['a Helm chart', { 'base/kustomization.yaml': 'helmCharts: [{name: a}]' }, /base\/kustomization.yaml:1 .*helm/i],
  ])('is placed at %s, and shows no secret', async (_, files, expected) => {
    const { lines, objects } = await read({}, { ...OVERLAY, ...files });
    expect([lines, objects]).toEqual([[expect.stringMatching(expected)], []]);
    expect(lines[0]).not.toMatch(/hunter2|fluxcdk-build/);
  });

  test.each([
    (file: string) => ({ configMapGenerator: [{ name: 'a', Files: [`key=${file}`] }] }),
    (file: string) => ({ patches: [{ path: file }] }),
    (file: string) => ({ generators: [plugin('ConfigMapGenerator', `files: [${file}]`)] }),
  ])('is what a file outside the root gives (%#)', async (settings) => {
    const outside = path.join(tempDir({ 'a.yaml': yaml(configMap('a')) }), 'a.yaml');
    const { lines } = await read({}, { 'apps/kustomization.yaml': yaml(settings(outside)) });
    expect(lines).toEqual([expect.stringContaining('lies outside the source')]);
  });
});

test('fetches remote bases and files only when asked to', async () => {
  const requests: string[] = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url!);
    response.end(yaml(configMap('remote')));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const files = {
    'apps/kustomization.yaml': yaml({
      resources: [`${url}/base.yaml`, 'a.yaml'],
      configMapGenerator: [{ name: 'made', files: [`${url}/data.json`], options: { disableNameSuffixHash: true } }],
    }),
    'apps/a.yaml': yaml(configMap('local')),
  };
  try {
    const offline = await read({}, files);
    expect([requests, namesOf(offline.objects).sort()]).toEqual([[], ['local', 'made']]);
    expect(offline.cluster.unseen.map(({ cause }) => cause).sort()).toEqual(['remote-base', 'remote-file']);
    expect(offline.objects.find(({ id }) => id.name === 'made')!.unknown).toEqual([['data', 'data.json']]);

    const online = await read({}, files, { network: true });
    expect([online.cluster.unseen, namesOf(online.objects).sort()]).toEqual([[], ['local', 'made', 'remote']]);
    expect(requests.sort()).toEqual(['/base.yaml', '/data.json']);
  } finally {
    server.close();
  }
});

test('builds the rest of a folder whose patches are for a remote base that was left out', async () => {
  const patchOf = (name: string, data: JsonObject) => ({ patch: yaml(configMap(name, data)) });
  const files = {
    'base/kustomization.yaml': yaml({
      resources: ['https://example.com/install.yaml', 'a.yaml'],
      configMapGenerator: [{ name: 'made', namespace: 'flux-system', options: { disableNameSuffixHash: true } }],
      patches: [{ path: 'patches.yaml' }],
    }),
    'base/a.yaml': yaml(configMap('local')),
    'base/patches.yaml': yaml(configMap('remote', { a: '1' }), configMap('local', { a: '1' })),
    'apps/kustomization.yaml': yaml({
      resources: ['../base'],
      patches: [patchOf('remote', { b: '2' }), patchOf('other', { b: '2' }), patchOf('made', { b: '2' })],
    }),
  };
  const { objects, cluster, lines } = await read({}, files);
  expect(Object.fromEntries(objects.map(({ id, body }) => [id.name, body.data]))).toEqual({
    local: { a: '1' },
    made: { b: '2' },
  });
  expect([lines, cluster.unseen.map(({ cause }) => cause)]).toEqual([[], ['remote-base']]);
});

test('builds with kubectl if there is no kustomize, and names what is missing if there is neither', async () => {
  const { root } = await read({}, OVERLAY);
  const bin = tempDir();
  const lint = () => fluxcdk(['lint', '--root', root, '--format', 'json'], { env: { PATH: bin } });
  expect(await lint()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('`kustomize`, which is not on PATH'),
  });
  expect(withoutKustomize(() => readRepositorySync({ root })).fleet.clusters[0]!.unseen[0]).toMatchObject({
    cause: 'overlay',
  });

  const kubectl = process.env
    .PATH!.split(path.delimiter)
    .map((folder) => path.join(folder, 'kubectl'))
    .find((file) => fs.existsSync(file));
  fs.symlinkSync(kubectl!, path.join(bin, 'kubectl'));
  expect((await lint()).stdout).toContain('"old-web"');
});
