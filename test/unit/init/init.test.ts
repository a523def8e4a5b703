import * as fs from 'node:fs';
import * as path from 'node:path';
import { parse } from 'yaml';
import { init, lint } from 'fluxcdk';
import { installedFrom } from '../../../src/commands/init/dependency';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { fluxcdk, runTypeScript } from '../../support/run';

const initIn = (dir: string) => init({ dir, fluxcdk: 'file:fluxcdk.tgz', importFlux: false });

const bootstrapped = (entry: string) => ({
  '.git/HEAD': '',
  [path.posix.join(entry, 'flux-system/kustomization.yaml')]: 'resources: [gotk-sync.yaml]\n',
  [path.posix.join(entry, 'flux-system/gotk-sync.yaml')]: kustomization('flux-system', entry),
});
const kustomization = (name: string, folder: string) => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: ${name}, namespace: flux-system }
spec: { interval: 10m, path: "./${folder}", prune: true, sourceRef: { kind: GitRepository, name: flux-system } }
`;

async function expectCleanSynth(project: string): Promise<void> {
  expect(await runTypeScript('main.ts', [], { cwd: project })).toEqual({ status: 0, stdout: '', stderr: '' });
}

test('an empty folder gets a sample that synthesizes, and a second run changes nothing', async () => {
  const dir = path.join(tempDir(), 'My Platform!');
  expect((await initIn(dir)).notes).toEqual([]);
  const files = readFiles(dir);
  expect(Object.keys(files).join(' ')).toBe(
    '.gitattributes .github/workflows/fluxcdk-renovate.yaml .github/workflows/fluxcdk.yaml .gitignore app.test.ts app.ts cdk8s.yaml main.ts package.json renovate.json tsconfig.json',
  );
  expect(JSON.parse(files['package.json'] as string).name).toBe('my-platform');

  expect((await initIn(dir)).files.filter(({ action }) => action !== 'kept')).toEqual([]);
  expect(readFiles(dir)).toEqual(files);
  expect(await runTypeScript('main.ts', [], { cwd: dir })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^warning {2}unpinned-chart[^]*fluxcdk lock/),
  });
  expect(fs.readdirSync(path.join(dir, 'clusters'))).toEqual(['production', 'staging']);
});

test.each(['', 'tools/cdk: 1'])('in a bootstrapped repository, a project in "%s" fits its clusters', async (folder) => {
  const before = {
    ...bootstrapped('clusters/prod/eu'),
    ...bootstrapped("clusters/dev's"),
    'clusters/prod/eu/generated.yaml': kustomization('generated', 'layers/old'),
    'layers/old/kustomization.yaml': 'resources: []\n',
  };
  const root = tempDir({ ...before, '.sourceignore': '/*\n!/clusters/\n!/layers/' });
  const project = path.join(root, folder);
  expect((await initIn(project)).notes).toEqual([]);
  await expectCleanSynth(project);

  const after = readFiles(root);
  expect({ ...after, '.git/HEAD': '' }).toMatchObject(before);
  expect(after['.sourceignore']).toBe('/*\n!/clusters/\n!/layers/\n!/layers-2/\n');
  expect(parse(after['clusters/prod/eu/layers.yaml'] as string)).toMatchObject({
    metadata: { name: 'generated-2' },
    spec: { path: './layers-2/eu/generated-2' },
  });
  expect(JSON.parse(after['renovate.json']!).ignorePaths).toContain('layers-2/**');
  expect(after["clusters/dev's/layers.yaml"]).toContain('generated-2');
  const { defaults } = parse(after['.github/workflows/fluxcdk.yaml'] as string).jobs.check;
  expect(defaults?.run['working-directory'] ?? '').toBe(folder);
  expect((await lint({ root })).findings).toEqual([]);
});

test("the layers come from the entry's own source, whose ignore list gets a note", async () => {
  const source = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: { name: home, namespace: flux-system }
spec: { interval: 1m, url: "https://example.com/home.git", ref: { branch: main }, ignore: "/*\\n!/kubernetes" }`;
  const sync = kustomization('cluster', 'kubernetes/flux').replace('name: flux-system }', 'name: home }');
  const dir = tempDir({ '.git/HEAD': '', 'kubernetes/flux/sync.yaml': `${source}\n---\n${sync}` });
  expect((await initIn(dir)).notes).toEqual([
    expect.stringMatching(/^Add !.layers. to spec.ignore of .* flux-system.home/),
  ]);
  const followed = source.replace('!/kubernetes', '!/kubernetes\\n!/layers/');
  writeFiles(dir, { 'kubernetes/flux/sync.yaml': `${followed}\n---\n${sync}` });
  await expectCleanSynth(dir);
  expect(parse(readFiles(dir)['kubernetes/flux/layers.yaml'] as string).spec.sourceRef.name).toBe('home');
});

test('it adds to package.json and .gitignore, and changes nothing that they say', async () => {
  const manifest = {
    type: 'module',
    scripts: { test: 'echo "Error: no test specified" && exit 1', synth: 'mine' },
    devDependencies: { fluxcdk: 'github:example/fluxcdk', cdk8s: '2.70.0' },
  };
  const dir = tempDir({
    'package.json': JSON.stringify(manifest, undefined, '\t'),
    '.gitignore': 'node_modules\r\n*.key',
    'tsconfig.json': '{}',
    'jest.config.js': '',
  });
  await init({ dir, importFlux: false });
  const files = readFiles(dir);
  expect(files).toMatchObject({
    '.gitignore': 'node_modules\r\n*.key\r\n/dist/\r\n.fluxcdk-lock.*\r\n',
    'tsconfig.json': '{}',
    'package.json': expect.stringMatching(/^{\n\t"type"/),
  });
  expect(JSON.parse(files['package.json'] as string)).toEqual({
    type: 'module',
    scripts: { test: 'jest', synth: 'mine', typecheck: 'tsc --noEmit' },
    dependencies: { constructs: '^10.3.0' },
    devDependencies: expect.objectContaining({ ...manifest.devDependencies, jest: '^30.0.0' }),
  });
});

test('it writes through no symbolic link', async () => {
  const [dir, outside] = [tempDir(), tempDir({ ignore: 'a\n' })];
  fs.symlinkSync(path.join(outside, 'ignore'), path.join(dir, '.gitignore'));
  fs.symlinkSync(path.join(outside, 'absent'), path.join(dir, 'tsconfig.json'));
  await initIn(dir);
  expect(readFiles(outside)).toEqual({ ignore: 'a\n' });
});

test.each([
  [{ 'main.ts': 'mine' }, 'main.ts is there already, so no app was written.'],
  [{ ...bootstrapped('clusters/a'), 'clusters/a/kustomization.yaml': '' }, 'Add layers.yaml to the resources of'],
  [{ ...bootstrapped('clusters/a'), 'clusters/a/layers.yaml': '' }, 'layers.yaml before you synthesize'],
])('it says what is left to the user: %#', async (files, note) => {
  const dir = tempDir(files);
  const before = readFiles(dir);
  expect((await initIn(dir)).notes).toEqual([expect.stringContaining(note)]);
  expect(readFiles(dir)).toMatchObject(before);
});

test.each([
  [{ 'package.json': '{' }, 'package.json is not a JSON object'],
  [{ 'app.ts': '' }, 'app.ts is in the way'],
  [{ '.github': '' }, '.github is a file'],
  [{ '.fluxcdk.json': '{}' }, 'an app writes this tree already'],
  [bootstrapped(''), "would take the project's own files for manifests"],
])('it refuses, and writes nothing: %#', async (files, message) => {
  const dir = tempDir(files);
  const before = readFiles(dir);
  await expect(initIn(dir)).rejects.toThrow(message);
  expect(readFiles(dir)).toEqual(before);
});

test('without flux on PATH it uses the bundled schemas, and says so', async () => {
  const cwd = tempDir();
  const { status, stderr } = await fluxcdk(['init', '--fluxcdk', '1'], { cwd, env: { PATH: '' } });
  expect([status, stderr]).toEqual([0, expect.stringContaining('`flux` is not on PATH')]);
  expect(readFiles(cwd)['cdk8s.yaml']).toBe('language: typescript\napp: npx tsx main.ts\n');
});

test.each([
  ['github:example/fluxcdk', 'git+ssh://git@github.com/example/fluxcdk.git#abc', 'resolved'],
  ['https://example.com/fluxcdk.tgz', 'https://example.com/fluxcdk.tgz', 'resolved'],
  ['^0.1.0', 'https://example.com/fluxcdk/-/fluxcdk-0.1.2.tgz', '^0.1.2'],
  ['^0.1.0', 'file:../fluxcdk.tgz', undefined],
  ['file:../fluxcdk.tgz', undefined, undefined],
  ['git+https://token@example.com/fluxcdk.git', 'git+https://token@example.com/fluxcdk.git#abc', undefined],
  ['https://example.com/fluxcdk.tgz?token=1', undefined, undefined],
  [undefined, undefined, undefined],
])('a copy declared as %s and resolved to %s is depended on as %s', (declared, resolved, expected) => {
  const host = tempDir({
    'package.json': JSON.stringify({ dependencies: { fluxcdk: declared } }),
    'node_modules/.package-lock.json': JSON.stringify({ packages: { 'node_modules/fluxcdk': { resolved } } }),
  });
  expect(installedFrom(path.join(host, 'node_modules', 'fluxcdk'), '0.1.2')).toBe(
    expected === 'resolved' ? resolved : expected,
  );
});

test("beside a repository's own configuration, Renovate's is a preset", async () => {
  const dir = tempDir({ '.github/renovate.json5': '{}' });
  expect((await initIn(dir)).notes).toEqual([expect.stringMatching(/:fluxcdk-renovate" to "extends" in .*json5/)]);
  expect(Object.keys(readFiles(dir)).filter((name) => name.includes('renovate.json'))).toEqual([
    '.github/renovate.json5',
    'fluxcdk-renovate.json',
  ]);
});
