import * as fs from 'node:fs';
import * as path from 'node:path';
import { Cluster, GenericResource, HelmApp, Layer } from 'fluxcdk';
import { Charts } from '../../../src/repository/charts/charts';
import { diff } from '../../../src/commands/diff/diff';
import type { JsonObject } from '../../../src/core/json';
import { tempDir, writeFiles } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { layer, yaml } from '../../support/repository';
import { commitAll } from '../../support/run';
import { errorsOf, newApp, synthesize } from '../../support/synth';
import { changes, destruction, object, release } from '../../unit/diff/clusters';

beforeAll(() => {
  isolateHelm();
  process.env.XDG_CACHE_HOME = tempDir();
});

const CRD = `{{ if .Values.crds }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
{{ end }}`;
const settings = (data: string) =>
  `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: {a: ${data} }}`;
const TEMPLATES = {
  operator: CRD,
  ledger: '{apiVersion: example.com/v1, kind: Widget, metadata: {name: ledger}}',
  plain: settings('"{{ .Values.a }}"'),
  asker: settings('"{{ .Values.a }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}"'),
};
const CHARTS = Object.fromEntries(
  Object.entries(TEMPLATES).flatMap(([name, template]) => [
    [`charts/${name}/Chart.yaml`, `{apiVersion: v2, name: ${name}, version: 1.0.0}`],
    [`charts/${name}/values.yaml`, '{crds: true, a: 1}'],
    [`charts/${name}/templates/a.yaml`, template],
  ]),
);
const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };

function fileOf(name: string, spec: JsonObject = {}): Record<string, string> {
  const dependsOn = name === 'operator' ? [] : [{ name: 'operator' }];
  const body = release(`default/${name}`, {
    interval: '5m',
    chart: { spec: { chart: `./charts/${name}`, sourceRef } },
    dependsOn,
    ...spec,
  });
  return { [`apps/${name}.yaml`]: yaml(body) };
}

const remote = (version: string) => ({
  ...fileOf('remote', {
    chart: { spec: { chart: 'remote', version, sourceRef: { kind: 'HelmRepository', name: 'far' } } },
  }),
  'apps/far.yaml': yaml(
    object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'default/far', {
      spec: { url: 'https://charts.example.com' },
    }),
  ),
});

/** The diff of an edit, and the releases that were rendered for it. */
async function edit(files: Record<string, string>) {
  const releases = Object.keys(TEMPLATES).map((name) => fileOf(name));
  const root = tempDir(
    Object.assign({ 'clusters/a/apps.yaml': yaml(layer('apps')) }, CHARTS, remote('1.0.0'), ...releases),
  );
  await commitAll(root);
  writeFiles(root, files);
  const render = jest.spyOn(Charts.prototype, 'render');
  const [cluster] = (await diff({ root })).clusters;
  const rendered = new Set(render.mock.calls.flatMap(([requests]) => requests.map((each) => each.release.id.name)));
  render.mockRestore();
  return { ...cluster!, rendered: [...rendered].sort() };
}

test('diff renders just the release that changed, and is silent on the same unlocked one', async () => {
  const result = await edit(fileOf('plain', { values: { a: 2 } }));
  expect(changes(result)).toEqual(['changed HelmRelease default/plain', 'changed ConfigMap default/plain']);
  expect(result).toMatchObject({ rendered: ['plain'], notCompared: [] });
});

test('a changed release still sees the APIs of one that is the same', async () => {
  const result = await edit(fileOf('asker', { values: { a: 2 } }));
  expect(result.changes[1]?.fields).toMatchObject([{ before: '1 true', after: '2 true' }]);
  expect(result.rendered).toEqual(['asker', 'operator']);
});

test('a CRD that goes takes the resources of other releases, which are not upgraded for that', async () => {
  const result = await edit(fileOf('operator', { values: { crds: false } }));
  expect(destruction(result)).toEqual([
    'release-pruned: delete CustomResourceDefinition widgets.example.com',
    '  recreate Widget default/ledger',
  ]);
  expect(result.changes.map((each) => (each.release ?? each.object).name)).toEqual(['operator', 'operator']);
  expect(result.notCompared).toEqual([]);
});

test('a changed release that is not locked is listed as not compared', async () => {
  expect((await edit(remote('2.0.0'))).notCompared).toMatchObject([{ release: { name: 'remote' }, side: 'both' }]);
});

test("synth refuses a chart's new version that would take a resource of the app along", async () => {
  const root = tempDir(CHARTS);
  const appOf = () => {
    const app = newApp({ root });
    const cluster = new Cluster(app, 'test', { existing: { apiGroups: ['example.com'] } });
    const [first, second] = ['a', 'b'].map((name) => new Layer(cluster, name, { namespace: 'default' }));
    new HelmApp(first!, 'operator', {
      chart: './charts/operator',
    });
    new GenericResource(second!, 'ledger', { apiVersion: 'example.com/v1', kind: 'Widget' });
    return app;
  };
  synthesize(appOf());
  await commitAll(root);
  fs.rmSync(path.join(root, 'charts/operator/templates/a.yaml'));
  writeFiles(root, { 'charts/operator/Chart.yaml': '{apiVersion: v2, name: operator, version: 2.0.0}' });
  expect(errorsOf(appOf())).toMatchObject([
    { rule: 'unprotected-move', message: expect.stringMatching(/still holds:\s+Widget/) },
  ]);
});

test('a release that Flux was told to skip still takes along what it had installed', async () => {
  const [[file, text]] = Object.entries(fileOf('plain')) as [[string, string]];
  const skipped = text.replace('metadata:\n', 'metadata:\n  annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}\n');
  expect(skipped).toContain('Ignore');
  const root = tempDir({ ...CHARTS, 'clusters/a/apps.yaml': yaml(layer('apps')), 'apps/keep.yaml': '', [file]: text });
  await commitAll(root);
  writeFiles(root, { [file]: skipped });
  await commitAll(root);
  writeFiles(root, { [file]: skipped.replace('5m', '6m'), 'charts/plain/values.yaml': 'a: 2' });
  expect((await diff({ root })).clusters[0]).toMatchObject({
    destructive: [],
    changes: [{ note: expect.stringContaining('not applied') }],
  });

  fs.rmSync(path.join(root, file));
  const cluster = (await diff({ root })).clusters[0]!;
  expect(cluster.destructive).toMatchObject([{ object: { kind: 'HelmRelease' }, certain: false }]);
  expect(cluster.changes.map((each) => `${each.change} ${each.object.kind}`)).toEqual([
    'removed HelmRelease',
    'removed ConfigMap',
  ]);
});
