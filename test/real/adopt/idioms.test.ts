import { Rehearsal } from '../../../src/commands/adopt/proof/rehearsal';
import type { JsonObject } from '../../../src/core/json';
import { filesOnDisk } from '../../../src/repository/files';
import { adoptFiles } from '../../support/adoption';
import { typeErrors } from '../../support/compile';
import { isolateHelm } from '../../support/helm';
import { configMap, fluxObject, gitRepository, layer, yaml } from '../../support/repository';

isolateHelm();

const layerSelector = { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' };
const source = (kind: string, name: string, spec: JsonObject) =>
  fluxObject('source.toolkit.fluxcd.io/v1', kind, name, spec);
const release = (name: string, spec: JsonObject) =>
  fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { install: { crds: 'Create' }, ...spec });
const fromOci = (name: string, spec: JsonObject) => [
  source('OCIRepository', name, { url: `oci://example.invalid/${name}`, ...spec }),
  release(name, { chartRef: { kind: 'OCIRepository', name } }),
];
const fromChart = (name: string, spec: JsonObject, more = {}) =>
  release(name, { chart: { spec: { chart: name, ...spec } }, ...more });
const pod = (name: string, ...maps: string[]): JsonObject => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: 'flux-system' },
  spec: { containers: [{ name, image: name, envFrom: maps.map((map) => ({ configMapRef: { name: map } })) }] },
});

const filesOf = (name: string, isLive: boolean) => ({
  [`clusters/${name}/sync.yaml`]: yaml(
    layer('releases', { path: `./releases/${name}`, timeout: '3m' }),
    layer('maps', { path: `./maps/${name}`, timeout: '3m', dependsOn: [{ name: 'releases' }] }),
    gitRepository('team', { url: 'https://example.invalid/team' }),
    layer('team', { path: './deploy', sourceRef: { kind: 'GitRepository', name: 'team' } }),
    ...(isLive ? [layer('pager', { dependsOn: [{ name: 'releases' }] })] : []),
  ),
  [`releases/${name}/all.yaml`]: yaml(
    ...fromOci('pinned', { layerSelector, ref: { tag: '1.2.3' } }),
    ...fromOci('ranged', { layerSelector, ref: { semver: isLive ? '1.x' : '2.x' } }),
    ...fromOci('exact', { layerSelector, ref: { semver: '1.0.0' } }),
    ...fromOci('bare', { ref: { tag: '1.0.0' } }),
    source('HelmRepository', 'cache', { url: 'https://example.invalid' }),
    fromChart('cache', { version: '7.0.0', interval: '1m', sourceRef: { kind: 'HelmRepository', name: 'cache' } }),
    fromChart('local', {
      chart: './charts/local',
      reconcileStrategy: 'Revision',
      sourceRef: { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' },
    }),
    fromChart('named', { sourceRef: { kind: 'HelmRepository', name: 'cache', namespace: 'flux-system' } }),
    fromChart('versioned', { sourceRef: { kind: 'GitRepository', name: 'team' } }),
  ).replace(/tag: "?1.2.3"?/, '$& # renovate: pinned'),
  [`maps/${name}/kustomization.yaml`]: yaml({
    namespace: 'flux-system',
    resources: ['pods.yaml'],
    configMapGenerator: [
      { name: 'site', files: ['site.conf'], literals: [`STAGE=${name}`] },
      { name: 'odd', literals: ['A=b'] },
    ],
  }),
  [`maps/${name}/site.conf`]: 'listen 80;\n',
  [`maps/${name}/pods.yaml`]: yaml(pod('web', 'site'), pod('job', 'odd', ...(isLive ? ['odd'] : []))),
});

let project: Record<string, string>;
let result: Awaited<ReturnType<typeof adoptFiles>>['result'];
beforeAll(async () => {
  ({ project, result } = await adoptFiles({
    ...filesOf('live', true),
    ...filesOf('test', false),
    'pager/map.yaml': yaml(configMap('pager')),
    'charts/local/Chart.yaml': 'apiVersion: v2\nname: local\nversion: 1.0.0\n',
    'charts/local/templates/map.yaml': yaml(configMap('inside')),
    'clusters/live/flux-system/gotk-components.yaml': yaml({ ...configMap('broken'), dat: {} }),
    'cdk8s.yaml': 'fluxcdk:\n  rules: {plain-secret: off}\n',
  }));
});

const flat = (file: string): string => (project[file] ?? '').replace(/\s+/g, ' ');

test('the project is proven equal and compiles', () => {
  expect(result.differences).toEqual([]);
  expect(result.carried.map((note) => note.layer)).toEqual(['team', 'team']);
  expect(typeErrors(result.output)).toEqual([]);
});

test.each([
  "'pinned', { chart: 'oci://example.invalid/pinned', version: '1.2.3', // renovate: pinned }",
  "'ranged', { chart: 'oci://example.invalid/ranged', version: props.semver }",
  "'exact', { chart: 'oci://example.invalid/exact', source: { ref: { semver: '1.0.0' } } }",
  "'bare', { chart: bareRepository }",
  "'cache', { chart: { repository: 'https://example.invalid', name: 'cache' }, version: '7.0.0', spec: { chart: { spec: { interval: '1m' } } }, }",
  "'named', { chart: { repository: { kind: 'HelmRepository', name: 'cache', namespace: 'flux-system' }, name: 'named', }, }",
  "'local', { chart: './charts/local' }",
])('a release becomes the HelmApp %s', (props) => {
  expect(flat('src/layers/releases.ts')).toContain(`new HelmApp(layer, ${props})`);
});

test('a release to which a HelmApp would add something stays a HelmRelease', () => {
  expect(flat('src/layers/releases.ts')).toContain("new HelmRelease(layer, 'versioned'");
});

test("another source's Kustomization becomes a Layer", () => {
  expect(flat('src/layers/entry.ts')).toContain(
    "new Layer(cluster, 'team', { source: teamRepository, path: './deploy' })",
  );
});

test('only what all have becomes a default', () => {
  expect(flat('src/defaults.ts')).toContain(
    "layer: { interval: '10m', prune: true }, release: { interval: '10m', install: { crds: 'Create' } }",
  );
});

test('the set-up is written once, and a cluster adds its own layer to it', () => {
  expect(Object.values(project).filter((text) => text.includes('new Cluster('))).toHaveLength(1);
  expect(flat('src/clusters/live.ts')).toMatch(
    /const \{ cluster, releases \} = addCluster\(app, 'live', .*addPager\(cluster, releases\);/,
  );
  expect(project['main.ts']).toContain("addCluster(app, 'test', {");
});

test("the repository's settings are kept", () => {
  expect(flat('cdk8s.yaml')).toMatch(/rules: plain-secret: "?off"? language/);
});

/** Runs the project with some files changed. */
async function synthWith(edits: Record<string, string>) {
  const rehearsal = new Rehearsal(filesOnDisk(result.output), result.output);
  try {
    return await rehearsal.run(new Map(Object.entries({ 'cdk8s.yaml': project['cdk8s.yaml']!, ...edits })), []);
  } finally {
    rehearsal.close();
  }
}

test("the fault in Flux's own folder is waived, and a new one of its rule is still an error", async () => {
  expect(result.waived.map(({ rule, object }) => [rule, object?.name])).toEqual([['unknown-field', 'broken']]);
  const [own, code] = ['clusters/live/flux-system/gotk-components.yaml', 'src/layers/pager.ts'];
  const { findings } = await synthWith({
    [own]: `${project[own]}---\n${yaml({ ...configMap('beside'), dat: {} })}`,
    [code]: project[code]!.replace(/(new ConfigMap\(layer, 'pager').*;/, '$1, { dat: {} });'),
  });
  const errors = findings.filter(({ severity }) => severity === 'error');
  expect(errors.map(({ rule, object }) => `${rule} ${object?.name}`).sort()).toEqual([
    'unknown-field beside',
    'unknown-field pager',
  ]);
});

test("an edit of a generated ConfigMap's file changes its name, and the Pod that uses it", async () => {
  const { written } = await synthWith({ 'src/layers/maps/site.conf': 'listen 81;\n' });
  const file = 'layers/live/maps/manifests.yaml';
  const [before, after] = [project[file], Buffer.from(written.get(file)!)].map((text) =>
    String(text).match(/site-\w{10}/g),
  );
  expect(after).toEqual([after?.[0], after?.[0]]);
  expect(before).toHaveLength(2);
  expect(before).not.toContain(after?.[0]);
});

test('a name that has to be passed as text does not change', () => {
  expect(flat('src/layers/maps.ts')).toMatch(/no longer follows the content\. new ConfigMap\(layer, 'odd-\w{10}'/);
});
