import * as fs from 'node:fs';
import { createServer } from 'node:http';
import * as path from 'node:path';
import fc from 'fast-check';
import { diff } from '../../../src/commands/diff/diff';
import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { readRepository, readRepositorySync } from '../../../src/repository/read';
import { cacheFolder } from '../../../src/repository/cache';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { configMap, fluxObject, layer, yaml } from '../../support/repository';
import { commitAll, output } from '../../support/run';

type Files = Record<string, string>;

let tools: string;
let kustomize: string;
const { PATH } = process.env;

/** Puts a kustomize first on PATH that notes each build, and may claim another version. */
function installKustomize(version?: string): void {
  const claim = version === undefined ? '' : `[ "$1" = version ] && echo '${version}' && exit\n`;
  const script = `#!/bin/sh\n${claim}[ "$1" = build ] && printf . >>"$0.log"\nexec '${kustomize}' "$@"\n`;
  fs.writeFileSync(path.join(tools, 'kustomize'), script, { mode: 0o755 });
}

beforeEach(async () => {
  isolateHelm();
  kustomize ??= (await output('sh', ['-c', 'command -v kustomize'])).trim();
  tools = tempDir();
  process.env.PATH = tools + path.delimiter + PATH;
  installKustomize();
});

/** The objects of a repository, and how many builds it took to get them. */
async function read(root: string, options = {}) {
  writeFiles(tools, { 'kustomize.log': '' });
  const { fleet } = await readRepository({ root, ...options });
  const bodies = fleet.clusters.flatMap(({ objects }) => objects.all.map(({ body }) => body));
  return { bodies, builds: fs.statSync(path.join(tools, 'kustomize.log')).size };
}

const overlay = (settings: JsonObject = {}) => yaml({ resources: ['../base'], namePrefix: 'a-', ...settings });
const repository = (files: Files = {}): string =>
  tempDir({
    'clusters/prod/layers.yaml': yaml(layer('apps'), layer('more')),
    'base/kustomization.yaml': yaml({ resources: ['web.yaml'] }),
    'base/web.yaml': yaml(configMap('web', { colour: 'red' })),
    'apps/kustomization.yaml': overlay(),
    'more/kustomization.yaml': overlay({ namePrefix: 'b-' }),
    ...files,
  });

test('builds again only what an edit reaches, wherever the repository lies', async () => {
  const cold = await read(repository());
  expect(cold.builds).toBe(2);
  expect(await read(repository())).toEqual({ ...cold, builds: 0 });
  expect((await read(repository({ 'more/kustomization.yaml': overlay({ namePrefix: 'c-' }) }))).builds).toBe(1);

  const before = readFiles(tools);
  const [cluster] = readRepositorySync({ root: repository() }).fleet.clusters;
  expect(cluster!.objects.all.map(({ body }) => body)).toEqual(cold.bodies);
  expect(readFiles(tools)).toEqual(before);
});

test('takes no build from another kustomize, nor from one that does not say its version', async () => {
  const root = repository();
  const builds = [];
  for (const version of ['v5.1.0', 'v5.2.0', 'v5.1.0', '(devel)', '(devel)']) {
    installKustomize(version);
    builds.push((await read(root)).builds);
  }
  expect(builds).toEqual([2, 2, 0, 2, 2]);
});

test.each<[string, (text: string, other: string) => string]>([
  ['empty', () => ''],
  ['cut short', (text) => text.slice(0, -20)],
  ['changed', (text) => `${text.slice(0, 40)}${text[40] === 'a' ? 'b' : 'a'}${text.slice(41)}`],
  ['swapped', (_, other) => other],
])('mends builds that are %s', async (_, damage) => {
  const root = repository();
  const cold = await read(root);
  const folder = path.join(cacheFolder(), 'builds');
  const files = fs.readdirSync(folder).map((name) => path.join(folder, name));
  const texts = files.map((file) => fs.readFileSync(file, 'latin1'));
  files.forEach((file, index) => fs.writeFileSync(file, damage(texts[index]!, texts[1 - index]!), 'latin1'));
  expect(await read(root)).toEqual(cold);
  expect((await read(root)).builds).toBe(0);
});

test('gives numbers back as they were', async () => {
  const numbers =
    '{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: [9007199254740993, 1e30, -0.0]}';
  const root = repository({ 'base/web.yaml': numbers });
  const { bodies } = await read(root);
  expect(bodies.at(-1)!.spec).toContain(9007199254740993n);
  expect((await read(root)).bodies).toEqual(bodies);
});

test('does without a cache that cannot be written', async () => {
  const root = repository();
  const cold = await read(root);
  process.env.XDG_CACHE_HOME = tempDir({ fluxcdk: 'a file' });
  expect([await read(root), await read(root)]).toEqual([cold, cold]);
});

describe("keeps no Secret's value", () => {
  const secret = (value: string, metadata = {}) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'login', namespace: 'flux-system', ...metadata },
    stringData: { PASSWORD: value },
  });
  const holding = (object: JsonObject, settings = {}): Files => ({
    'apps/object.yaml': yaml(object),
    'apps/kustomization.yaml': overlay({ resources: ['../base', 'object.yaml'], ...settings }),
  });
  const copy = {
    source: { kind: 'Secret', fieldPath: 'stringData.PASSWORD' },
    targets: [{ select: { kind: 'ConfigMap' }, fieldPaths: ['data.colour'] }],
  };
  const release = (values: JsonObject) => fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', { values });

  test.each<[string, Files]>([
    ['in a Secret', holding(secret('hunter2'))],
    [
      'from a generator',
      { 'apps/kustomization.yaml': overlay({ secretGenerator: [{ name: 'login', literals: ['a=hunter2'] }] }) },
    ],
    [
      'copied from a Secret that is left out',
      holding(secret('hunter2', { annotations: { 'config.kubernetes.io/local-config': 'true' } }), {
        replacements: [copy],
      }),
    ],
    [
      'in the patch of another layer',
      holding(
        layer('other', { sourceRef: { kind: 'Bucket', name: 'b' }, patches: [{ patch: yaml(secret('hunter2')) }] }),
      ),
    ],
    ['inside another object', holding(release({ extraObjects: [secret('hunter2')] }))],
  ])('%s', async (_, files) => {
    const value = new RegExp(`hunter2|${btoa('hunter2')}`);
    const root = repository(files);
    await read(root);
    const { bodies, builds } = await read(root);
    // That of `apps`, and not that of `more`.
    expect(builds).toBe(1);
    expect(JSON.stringify(bodies.filter(({ metadata }) => (metadata as JsonObject).name !== 'login'))).toMatch(value);
  });

  test('that a variable stands for in a patch', async () => {
    const outer = layer('outer', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'login' }] } });
    const patch = yaml(configMap('web', { colour: '${PASSWORD}' }));
    const files = {
      'clusters/prod/layers.yaml': yaml(secret('hunter2'), outer),
      'outer/apps.yaml': yaml(layer('apps', { patches: [{ patch }] })),
    };
    const { bodies } = await read(repository(files));
    expect(bodies).toContainEqual(configMap('a-web', { colour: '${PASSWORD}' }));
  });

  test('but keeps what SOPS has encrypted', async () => {
    const root = repository(holding(secret('ENC[AES256_GCM,data:abc,iv:abc,tag:abc,type:str]')));
    await read(root);
    expect((await read(root)).builds).toBe(0);
  });
});

test('fetches a remote resource each time', async () => {
  let colour = 'red';
  const server = createServer((_, response) => response.end(yaml(configMap('remote', { colour }))));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  try {
    const url = `http://127.0.0.1:${(server.address() as { port: number }).port}/remote.yaml`;
    const root = repository({ 'apps/kustomization.yaml': overlay({ resources: [url] }) });
    await read(root, { network: true });
    colour = 'blue';
    expect((await read(root, { network: true })).bodies).toContainEqual(configMap('a-remote', { colour: 'blue' }));
  } finally {
    server.close();
  }
});

test('lint and diff give the same with a warm cache as with none, after any edits', async () => {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const release = (word: string) =>
    fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', {
      chart: { spec: { chart: './chart', sourceRef } },
      values: { word },
    });
  // Each way in which a file reaches a build. The words are as long as each other, and the last is no valid name.
  const edits: Record<string, (word: string) => string> = {
    'base/web.yaml': (word) => yaml(configMap('web', { word }), release(word)),
    'apps/kustomization.yaml': (word) =>
      overlay({
        nameSuffix: `-${word}`,
        components: ['../component'],
        configMapGenerator: [{ name: 'made', namespace: 'flux-system', files: ['data.txt'], envs: ['data.env'] }],
      }),
    'apps/data.txt': (word) => word,
    'apps/data.env': (word) => `WORD=${word}`,
    'component/patch.yaml': (word) => `- {op: add, path: /data/patched, value: ${word}}`,
    'clusters/prod/layers.yaml': (word) => yaml(layer('apps'), layer('more', { targetNamespace: word })),
    'chart/templates/map.yaml': (word) =>
      `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-${word} }, data: {a: "{{ .Values.word }}"}}`,
    '.sourceignore': (word) => (word === 'two' ? 'apps/data.txt' : word),
  };
  const root = repository({
    ...Object.fromEntries(Object.entries(edits).map(([file, textOf]) => [file, textOf('one')])),
    'component/kustomization.yaml': yaml({
      kind: 'Component',
      patches: [{ path: 'patch.yaml', target: { kind: 'ConfigMap', name: 'web' } }],
    }),
    'chart/Chart.yaml': yaml({ apiVersion: 'v2', name: 'web', version: '1.0.0' }),
  });
  await commitAll(root);
  const warm = tempDir();
  const resultsWith = async (cache: string) => {
    process.env.XDG_CACHE_HOME = cache;
    const { bodies, builds } = await read(root);
    return { builds, text: JSON.stringify([bodies, await lint({ root }), await diff({ root })]) };
  };

  const edit = fc.tuple(fc.constantFrom(...Object.keys(edits)), fc.constantFrom('one', 'two', 'six', 'N_O'));
  const numRuns = process.env.FLUXCDK_FULL ? 150 : 8;
  const texts = new Set<string>();
  let spared = 0;
  for (const changes of fc.sample(fc.array(edit, { minLength: 1, maxLength: 2 }), {
    seed: 1,
    numRuns,
    unbiased: true,
  })) {
    for (const [file, word] of changes) writeFiles(root, { [file]: edits[file]!(word) });
    const [cold, again] = [await resultsWith(tempDir()), await resultsWith(warm)];
    expect(again.text).toBe(cold.text);
    texts.add(cold.text);
    spared += cold.builds - again.builds;
  }
  expect(texts.size).toBeGreaterThan(numRuns / 2);
  expect(spared).toBeGreaterThan(numRuns / 3);
});
