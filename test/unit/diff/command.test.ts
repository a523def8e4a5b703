import * as fs from 'node:fs';
import * as path from 'node:path';
import { diff } from '../../../src/commands/diff/diff';
import { formatDiff } from '../../../src/commands/diff/format';
import { isDestructive } from '../../../src/analysis/changes/gate';
import type { JsonObject } from '../../../src/core/json';
import { emitDocument } from '../../../src/core/yaml/emit';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { commitAll, fluxcdk, git } from '../../support/run';
import { changes, claim, configMap, destruction, kustomization, namespace, object } from './clusters';

const yaml = (...objects: JsonObject[]) => objects.map((body) => emitDocument(body)).join('---\n');
const settings = configMap('shop/settings', { color: 'red' });

const FILES = {
  'clusters/production/layers.yaml': yaml(kustomization('web')),
  'layers/web/all.yaml': yaml(namespace('shop'), settings, claim('shop/data')),
};
const WITHOUT_CLAIM = { 'layers/web/all.yaml': yaml(namespace('shop'), settings) };

async function committed(files: Record<string, string> = FILES): Promise<string> {
  const root = tempDir(files);
  await commitAll(root);
  return root;
}

const remove = (root: string, file: string) => fs.rmSync(path.join(root, file), { recursive: true });
const statuses = async (options: Parameters<typeof diff>[0]) =>
  (await diff(options)).clusters.map(({ cluster, status }) => `${cluster} ${status}`);

test('formatting and moved files are no change', async () => {
  const root = await committed();
  remove(root, 'layers/web/all.yaml');
  writeFiles(root, {
    'layers/web/a/one.yml': `# The rest.\r\n${yaml(claim('shop/data'), namespace('shop')).replaceAll('\n', '\r\n')}`,
    'layers/web/two.yaml':
      '{data: {color: "red"}, kind: ConfigMap, metadata: {namespace: shop, name: settings}, apiVersion: v1}',
  });
  expect(await statuses({ root })).toEqual(['production unchanged']);
});

test('an edit counts whether it is staged or not, and nothing in the repository is touched', async () => {
  const root = await committed();
  writeFiles(root, WITHOUT_CLAIM);
  await git(root, 'add', '--all');
  writeFiles(root, { 'layers/web/new.yaml': yaml(configMap('shop/new')) });
  const state = () => [readFiles(root), readFiles(path.join(root, '.git'))];
  const before = state();

  const [production] = (await diff({ root })).clusters;
  expect(changes(production!)).toEqual(['added ConfigMap shop/new', 'removed PersistentVolumeClaim shop/data']);
  expect(production?.destructive).toMatchObject([
    { cause: 'pruned', file: expect.stringMatching(/layers\/web\/all.yaml$/), line: 14 },
  ]);
  expect(state()).toEqual(before);
});

test('the root may be a folder of the git repository, and one that the base lacks', async () => {
  const top = await committed(
    Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`flux é/${name}`, text])),
  );
  writeFiles(path.join(top, 'flux é'), WITHOUT_CLAIM);
  writeFiles(path.join(top, 'other'), FILES);
  const { clusters } = await diff({ root: path.join(top, 'flux é') });
  expect(clusters.flatMap(destruction)).toEqual(['pruned: delete PersistentVolumeClaim shop/data']);
  expect(await statuses({ root: path.join(top, 'other') })).toEqual(['production added']);
});

test('a cluster may be new or gone, also when it is named', async () => {
  const root = await committed();
  fs.renameSync(path.join(root, 'clusters/production'), path.join(root, 'clusters/europe'));
  expect(await statuses({ root })).toEqual(['europe added', 'production removed']);
  expect(await statuses({ root, entries: ['clusters/production/'] })).toEqual(['production removed']);
  expect(await statuses({ root, entries: [path.join(root, 'clusters/europe')] })).toEqual(['europe added']);
  await expect(diff({ root, entries: ['clusters/asia'] })).rejects.toThrow(/no folder clusters\/asia/);
  remove(root, 'clusters');
  expect(await statuses({ root })).toEqual(['production removed']);
});

test("a cluster that loses Flux's own files, or is pointed elsewhere, does not pass", async () => {
  const sync = (folder: string) => ({
    'flux/one/flux-system/gotk-sync.yaml': yaml(kustomization('flux-system', { path: folder })),
  });
  const root = await committed({ ...sync('./flux/one'), 'flux/one/data.yaml': yaml(claim('shop/data')) });
  writeFiles(root, sync('./flux/two'));
  expect(isDestructive(await diff({ root }))).toBe(true);
  remove(root, 'flux/one/flux-system');
  expect((await diff({ root })).clusters.flatMap(destruction)).toEqual([
    'layer-removed: delete Kustomization flux-system/flux-system',
    '  recreate PersistentVolumeClaim shop/data',
  ]);
});

test('before the first commit everything is new', async () => {
  const root = tempDir(FILES);
  await git(root, 'init', '--quiet');
  expect(await diff({ root })).toMatchObject({ base: { ref: 'HEAD' }, clusters: [{ status: 'added' }] });
});

test('the base may be any ref', async () => {
  const root = await committed();
  await git(root, 'tag', '--annotate', '--message', 'first', 'v1');
  writeFiles(root, WITHOUT_CLAIM);
  await commitAll(root);
  expect(await statuses({ root })).toEqual(['production unchanged']);
  for (const base of ['v1', 'HEAD~1']) expect(await statuses({ root, base })).toEqual(['production changed']);
});

test.each(['nope', '', '--all', 'HEAD:layers', 'HEAD..HEAD', '^HEAD', 'a'.repeat(40)])(
  '%j is refused as a base',
  async (base) => {
    await expect(diff({ root: await committed(), base })).rejects.toThrow(/is not a commit in this repository/);
  },
);

test('a folder outside git, or without clusters, is an error', async () => {
  await expect(diff({ root: tempDir(FILES) })).rejects.toThrow(/git cannot read/);
  await expect(diff({ root: await committed({ 'README.md': '' }) })).rejects.toThrow(/no cluster/i);
  await expect(diff({ root: path.join(tempDir(), 'absent') })).rejects.toThrow(/absent/);
});

test('a file that git ignores is no change', async () => {
  const root = await committed({ ...FILES, '.gitignore': 'local.yaml\n' });
  writeFiles(root, { 'layers/web/local.yaml': yaml(configMap('shop/mine')) });
  expect(await statuses({ root })).toEqual(['production unchanged']);
});

test('a submodule is read at the commit that the base records', async () => {
  const root = tempDir(FILES);
  await commitAll(path.join(root, 'layers'));
  await commitAll(root);
  writeFiles(root, WITHOUT_CLAIM);
  await commitAll(path.join(root, 'layers'));
  expect((await diff({ root })).clusters.flatMap(destruction)).toEqual([
    'pruned: delete PersistentVolumeClaim shop/data',
  ]);
});

test('a value that comes from a Secret is never shown', async () => {
  const withToken = (token: string, host: string) => ({
    'clusters/production/layers.yaml': yaml(
      object('v1', 'Secret', 'flux-system/vars', { stringData: { TOKEN: token } }),
      kustomization('web', { spec: { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'vars' }] } } }),
    ),
    'layers/web/all.yaml': yaml(configMap('shop/settings', { url: `https://\${TOKEN}@${host}`, token: '${TOKEN}' })),
  });
  const root = await committed(withToken('hunter1', 'a.example.org'));
  writeFiles(root, withToken('hunter2', 'b.example.org'));
  const result = await diff({ root });
  expect(result.clusters.flatMap(changes)).toEqual([
    'changed Secret flux-system/vars',
    'changed ConfigMap shop/settings',
  ]);
  expect(JSON.stringify(result)).not.toContain('hunter');
});

test('an invalid edit under force is destructive', async () => {
  const root = await committed({
    ...FILES,
    'clusters/production/layers.yaml': yaml(kustomization('web', { spec: { force: true } })),
  });
  const withData = (data: JsonObject) => ({
    'layers/web/all.yaml': yaml(namespace('shop'), configMap('shop/settings', data), claim('shop/data')),
  });
  writeFiles(root, withData({ 'bad key': 'red' }));
  expect((await diff({ root })).clusters.flatMap(destruction)).toEqual([
    'forced-invalid: delete? ConfigMap shop/settings',
  ]);
  writeFiles(root, withData({ color: 'blue' }));
  expect(isDestructive(await diff({ root }))).toBe(false);
});

test('a new layer from another source destroys nothing, but moving a layer there may', async () => {
  const root = await committed();
  const elsewhere = (name: string) =>
    kustomization(name, { spec: { sourceRef: { kind: 'OCIRepository', name: 'other' } } });
  writeFiles(root, { 'clusters/production/tenant.yaml': yaml(elsewhere('tenant')) });
  expect((await diff({ root })).clusters[0]?.notCompared).toMatchObject([{ layer: 'tenant', added: true }]);
  expect(isDestructive(await diff({ root }))).toBe(false);
  writeFiles(root, { 'clusters/production/layers.yaml': yaml(elsewhere('web')) });
  expect(isDestructive(await diff({ root }))).toBe(true);
});

test('a branch that is behind is told so, and with three dots sees only its own change', async () => {
  const root = await committed({ ...FILES, ...WITHOUT_CLAIM });
  writeFiles(root, FILES);
  await commitAll(root);
  await git(root, 'branch', 'trunk');
  await git(root, 'checkout', 'HEAD^');
  writeFiles(root, { 'layers/web/new.yaml': yaml(configMap('shop/new')) });

  const exact = await diff({ root, base: 'trunk' });
  expect(isDestructive(exact)).toBe(true);
  for (const format of ['text', 'markdown'] as const)
    expect(formatDiff(exact, { format })).toContain('trunk has 1 commit that HEAD lacks');
  for (const base of ['trunk...', 'trunk...HEAD']) {
    const own = await diff({ root, base });
    expect([own.base.ahead, own.clusters.flatMap(changes)]).toEqual([undefined, ['added ConfigMap shop/new']]);
  }
  await git(root, 'checkout', '--orphan', 'unrelated');
  await commitAll(root);
  await expect(diff({ root, base: 'trunk...' })).rejects.toThrow('The base "trunk" shares no commit with HEAD');
});

describe('the command', () => {
  test('exits with 1 on a destructive change only when asked to', async () => {
    const cwd = await committed();
    writeFiles(cwd, WITHOUT_CLAIM);
    const [plain, gated] = await Promise.all([
      fluxcdk(['diff'], { cwd }),
      fluxcdk(['diff', '--fail-on', 'destructive', '--format', 'json'], { cwd }),
    ]);
    expect(plain).toMatchObject({ status: 0, stderr: '' });
    expect(plain.stdout).toContain('will delete PersistentVolumeClaim shop/data (layer web, layers/web/all.yaml:14)');
    expect(gated.status).toBe(1);
    expect(JSON.parse(gated.stdout).clusters[0].destructive).toMatchObject([{ cause: 'pruned', certain: true }]);
  });

  test('fails on a layer that no longer builds, and does not call its objects deleted', async () => {
    const cwd = await committed();
    writeFiles(cwd, { 'layers/web/all.yaml': 'kind: Secret\nstringData: {password: "hunter2\n' });
    const { status, stdout, stderr } = await fluxcdk(['diff'], { cwd });
    expect(status).toBe(1);
    expect(stdout).toContain('not compared layer web could not be read in the working tree');
    expect(stdout + stderr).not.toMatch(/delete|hunter/);
  });
});
