import * as fs from 'node:fs';
import * as path from 'node:path';
import { importSources, synth } from 'fluxcdk';
import { staleImports } from '../../../src/repository/import-record';
import { loadSettings } from '../../../src/repository/settings/settings';
import { readFiles, tempDir, writeFiles } from '../../support/files';

function crd(kind: string, group: string, field = 'size'): string {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { type: 'object', properties: { [field]: { type: 'integer', description: 'How many.' } } };
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: schema } }];
  const spec = { group, scope: 'Namespaced', names: { kind, plural }, versions };
  const head = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
  return `${JSON.stringify({ ...head, metadata: { name: `${plural}.${group}` }, spec }, null, 1)}\n`;
}

const project = () =>
  tempDir({
    'cdk8s.yaml': 'app: node main.js # ours\n',
    'crds/widget.yaml': crd('Widget', 'a.example.com'),
    'crds/gadget.yaml': crd('Gadget', 'a.example.com'),
    'crds/tool.yaml': crd('Tool', 'b.example.com'),
  });
const staleIn = (cwd: string) => staleImports(loadSettings(cwd), 'error').map((f) => `${f.severity}: ${f.message}`);
const kindsOf = async (...args: Parameters<typeof importSources>) =>
  (await importSources(...args)).modules.flatMap(({ kinds }) => kinds);

test.each([
  [['b.example.com'], ['Tool']],
  [
    ['Widget', 'Tool.b.example.com'],
    ['Widget', 'Tool'],
  ],
  [['*.a.example.com'], ['Gadget', 'Widget']],
])('only %j takes %j, now and in later imports', async (only, kinds) => {
  const cwd = project();
  expect(await kindsOf(['crds'], { cwd, only })).toEqual(kinds);
  expect(readFiles(cwd)['cdk8s.yaml']).toContain('# ours');
  fs.rmSync(path.join(cwd, 'imports'), { recursive: true });
  expect(await kindsOf([], { cwd })).toEqual(kinds);
  expect(await kindsOf(['crds'], { cwd })).toEqual(kinds);
  expect(staleIn(cwd)).toEqual([]);
});

test('a choice that matches nothing is refused, and nothing is written', async () => {
  const cwd = project();
  const before = readFiles(cwd);
  await expect(importSources(['crds'], { cwd, only: ['Widgets'] })).rejects.toThrow(/"Widgets".*Widget/);
  expect(readFiles(cwd)).toEqual(before);
});

test('a check names the modules that would change, with or without descriptions, and writes nothing', async () => {
  const cwd = project();
  const changed = async () =>
    (await importSources([], { cwd, check: true })).modules.flatMap((m) => (m.changed ? path.basename(m.file) : []));
  expect(await changed()).toEqual([]);
  await importSources(['crds'], { cwd, descriptions: false });
  expect(await changed()).toEqual([]);
  writeFiles(cwd, { 'crds/tool.yaml': crd('Tool', 'b.example.com', 'replicas') });
  const before = readFiles(cwd);
  expect(await changed()).toEqual(['b.example.com.ts']);
  expect(readFiles(cwd)).toEqual(before);
});

test('a check does not reach for the current cluster', async () => {
  const cwd = tempDir({ 'cdk8s.yaml': 'fluxcdk: { imports: [cluster] }\n' });
  expect(await importSources([], { cwd, check: true })).toMatchObject({ skipped: ['cluster'], findings: [] });
});

test('what has changed since the import shows offline, while line ends and other files do not count', async () => {
  const cwd = project();
  await importSources(['crds'], { cwd });
  const saved = `\ufeff${crd('Tool', 'b.example.com').replaceAll('\n', '\r\n')}`;
  writeFiles(cwd, { 'crds/tool.yaml': saved, 'crds/kustomization.yaml': 'resources: []\n' });
  expect(staleIn(cwd)).toEqual([]);

  writeFiles(cwd, { 'crds/tool.yaml': crd('Tool', 'b.example.com', 'replicas') });
  expect(staleIn(cwd)).toEqual(['error: ./crds has changed since it was imported.']);
  expect((await synth({ cwd, mode: 'check' })).findings).toMatchObject([{ rule: 'stale-import', severity: 'error' }]);
  await importSources([], { cwd });
  expect(staleIn(cwd)).toEqual([]);

  const chart = 'helm:oci://example.com/app@2.0.0';
  writeFiles(cwd, { 'cdk8s.yaml': `fluxcdk: { imports: [{ source: crds, only: [Tool] }, "${chart}"] }\n` });
  expect(staleIn(cwd)).toEqual([
    'error: crds was imported with another `only`.',
    `error: ${chart} is listed, but has not been imported.`,
  ]);
});

test('a project with no record passes, and one with a damaged record is mended by an import', async () => {
  const cwd = project();
  await importSources(['crds'], { cwd });
  fs.rmSync(path.join(cwd, '.fluxcdk-imports.json'));
  expect(staleIn(cwd)).toEqual([]);
  writeFiles(cwd, { '.fluxcdk-imports.json': '<<<<<<< ours\n' });
  expect(staleIn(cwd)).toEqual([expect.stringMatching(/^error: .* is damaged/)]);
  await importSources([], { cwd });
  expect(staleIn(cwd)).toEqual([]);
});

test('a second choice adds to the first, so that both stay checked', async () => {
  const cwd = project();
  await importSources(['crds'], { cwd, only: ['Tool'] });
  await importSources(['crds'], { cwd, only: ['Widget'] });
  expect(staleIn(cwd)).toEqual([]);
  const { modules } = await importSources([], { cwd, check: true });
  expect(modules.flatMap(({ kinds }) => kinds).sort()).toEqual(['Tool', 'Widget']);
});
