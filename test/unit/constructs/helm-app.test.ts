import { GitRepository, HelmApp, HelmRepository, OCIRepository, variables, type HelmAppProps } from 'fluxcdk';
import { defineChart } from 'fluxcdk/resource';
import { errorsOf, newLayer, rulesOf } from '../../support/synth';

function specsOf(props: HelmAppProps) {
  const { app, layer } = newLayer();
  const { source, release } = new HelmApp(layer, 'web', props);
  expect(app.preview().findings.filter(({ rule }) => rule !== 'unpinned-chart')).toEqual([]);
  return { kind: source.kind, source: source.toJson().spec, release: release.toJson().spec as any };
}

test('an OCI chart gets a source that picks the chart layer, and a release that retries', () => {
  const { kind, source, release } = specsOf({ chart: 'oci://example.com/web', values: { limits: null } });
  expect([kind, source.url, source.layerSelector.operation]).toEqual([
    'OCIRepository',
    'oci://example.com/web',
    'copy',
  ]);
  expect(release).toEqual({
    chartRef: { kind: 'OCIRepository', name: 'web' },
    interval: '10m',
    install: { remediation: { retries: -1 } },
    upgrade: { remediation: { retries: 3 } },
    values: { limits: null },
  });
});

test.each([
  [undefined, { semver: '*' }],
  ['1.x', { semver: '1.x' }],
  ['1.2', { semver: '1.2' }],
  ['>=1.0.0 <2', { semver: '>=1.0.0 <2' }],
  ['1.0.0 - 2.0.0', { semver: '1.0.0 - 2.0.0' }],
  ['v1.2.3', { tag: 'v1.2.3' }],
  ['1.2.3-rc.1+up4', { tag: '1.2.3-rc.1_up4' }],
  ['latest', { tag: 'latest' }],
  [`sha256:${'a'.repeat(64)}`, { digest: `sha256:${'a'.repeat(64)}` }],
])('the OCI version %s becomes %j', (version, ref) => {
  expect(specsOf({ chart: 'oci://example.com/web', version }).source.ref).toEqual(ref);
});

test('a Helm repository gets a HelmRepository, unless it is an OCI one', () => {
  const http = specsOf({ chart: { repository: 'https://example.com', name: 'chart' }, version: '2.x' });
  expect(http.release.chart.spec).toEqual({
    chart: 'chart',
    version: '2.x',
    sourceRef: { kind: 'HelmRepository', name: 'web' },
  });
  expect(specsOf({ chart: { repository: 'oci://example.com/charts/', name: 'chart' } }).source.url).toBe(
    'oci://example.com/charts/chart',
  );
});

test('a Git chart follows every commit of its branch, or a tag', () => {
  const chart = { git: 'https://example.com/repo', path: './chart' };
  const { source, release } = specsOf({ chart });
  expect([source.ref, release.chart.spec.reconcileStrategy]).toEqual([{ branch: 'main' }, 'Revision']);
  expect(specsOf({ chart: { ...chart, branch: 'next' } }).source.ref).toEqual({ branch: 'next' });
  expect(specsOf({ chart, version: 'v1.0.0' }).source.ref).toEqual({ tag: 'v1.0.0' });
});

test('a source construct is used as it is', () => {
  const { layer } = newLayer();
  const helm = new HelmRepository(layer, 'shared', { spec: { url: 'https://example.com' } });
  const oci = new OCIRepository(layer, 'shared', { spec: { url: 'oci://example.com/a', interval: '1h' } });
  const git = new GitRepository(layer, 'shared', { spec: { url: 'https://example.com/a', interval: '1h' } });
  new HelmApp(layer, 'a', { chart: helm, version: '1.x' });
  new HelmApp(layer, 'b', { chart: oci });
  new HelmApp(layer, 'c', { chart: { git, path: './c' } });
  expect(layer.toJson().slice(3)).toMatchObject([
    {
      spec: { chart: { spec: { chart: 'a', version: '1.x', sourceRef: { kind: 'HelmRepository', name: 'shared' } } } },
    },
    { spec: { chartRef: { kind: 'OCIRepository', name: 'shared' } } },
    { spec: { chart: { spec: { chart: './c', sourceRef: { kind: 'GitRepository', name: 'shared' } } } } },
  ]);
  expect(() => new HelmApp(layer, 'd', { chart: oci, version: '1.x' })).toThrow('its source decides the version');
  expect(() => new HelmApp(layer, 'e', { chart: oci, source: { interval: '1m' } })).toThrow('your own source');
});

test("a chart of this repository is read from the cluster's source, below the app's place in it", () => {
  const { layer } = newLayer({ pathPrefix: 'deploy' });
  const app = new HelmApp(layer, 'a', { chart: './charts/web/' });
  const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
  expect(layer.toJson()).toMatchObject([
    { spec: { chart: { spec: { chart: './deploy/charts/web', reconcileStrategy: 'Revision', sourceRef } } } },
  ]);
  expect(() => app.source).toThrow("the cluster's source");
  expect(() => new HelmApp(layer, 'b', { chart: '../../web' })).toThrow('outside the repository');
  expect(() => new HelmApp(layer, 'c', { chart: './web', version: '1.x' })).toThrow('neither `version`');
  const gitless = newLayer({ source: { kind: 'OCIRepository', name: 'fleet' } }).layer;
  expect(() => new HelmApp(gitless, 'd', { chart: './web' })).toThrow('only from a GitRepository or a Bucket');
});

test('createNamespace keeps the retries', () => {
  expect(
    specsOf({ chart: 'oci://example.com/web', targetNamespace: 'shop', createNamespace: true }).release,
  ).toMatchObject({
    targetNamespace: 'shop',
    install: { createNamespace: true, remediation: { retries: -1 } },
  });
});

test('a misspelt prop is reported, and a chart that is no URL is refused', () => {
  const { app, layer } = newLayer();
  const props = { chart: 'oci://example.com/web', targetNamspace: 'shop' };
  new HelmApp(layer, 'a', props);
  expect(rulesOf(errorsOf(app))).toEqual(['unknown-field']);
  expect(() => new HelmApp(layer, 'b', { chart: 'bitnami/nginx' })).toThrow('{ repository, name }');
});

test.each([
  ['2024-01-02', { tag: '2024-01-02' }],
  ['1.x-0', { semver: '1.x-0' }],
  ['1.0.0 - 2', { semver: '1.0.0 - 2' }],
  ['a1'.repeat(20), { commit: 'a1'.repeat(20) }],
])('a Git chart at %s', (version, ref) => {
  const { source } = specsOf({ chart: { git: 'https://example.com/web', path: 'chart' }, version });
  expect(source.ref).toEqual(ref);
});

test('an imported chart keeps its name in a repository construct, and its version gives way to a ref', () => {
  const chart = defineChart({ name: 'shop', version: '1.2.3', apis: [] }, '{"defaults":{}}');
  const { layer } = newLayer();
  const from = new HelmRepository(layer, 'charts', { spec: { url: 'https://example.com' } });
  expect(new HelmApp(layer, 'web', { chart, from }).release.toJson().spec).toMatchObject({
    chart: { spec: { chart: 'shop', version: '1.2.3' } },
  });
  const { source } = specsOf({ chart, from: 'oci://example.com/shop', source: { ref: { semver: '1.x' } } });
  expect(source.ref).toEqual({ semver: '1.x' });
});

test('a variable as the version may hold a range', () => {
  const { layer } = newLayer();
  const { VERSION } = variables(layer, { VERSION: '1.x' });
  const { source } = new HelmApp(layer, 'web', { chart: 'oci://example.com/web', version: VERSION });
  expect(source.toJson().spec.ref).toEqual({ semver: '${VERSION}' });
});

test('`install` beside the props is not dropped', () => {
  const props = { chart: 'oci://example.com/web', install: { crds: 'Skip' } };
  expect(specsOf(props).release.install.crds).toBe('Skip');
});
