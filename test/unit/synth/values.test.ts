import { ApiObject, Chart, Include, JsonPatch, Lazy } from 'cdk8s';
import { k8s } from 'cdk8s-plus-34';
import { HelmRelease, YamlFile } from 'fluxcdk';
import { ConfigMap, Deployment, Pod, Secret } from 'fluxcdk/k8s';
import { readFiles, tempDir } from '../../support/files';
import { documents, errorsOf, newApp, rulesOf, synthesize } from '../../support/synth';

const RELEASE = { interval: '10m', chartRef: { kind: 'OCIRepository', name: 'chart' } } as const;
const DEPLOYMENT = {
  selector: { matchLabels: { app: 'a' } },
  template: { metadata: { labels: { app: 'a' } }, spec: { containers: [{ name: 'a', image: 'a' }] } },
};

function newChart() {
  const app = newApp();
  const chart = new Chart(app, 'chart', { namespace: 'shop' });
  const text = () => synthesize(app).output['chart.k8s.yaml']!;
  return { app, chart, text, written: () => documents(text())[0] };
}

const plainRelease = (chart: Chart, values: unknown) =>
  new ApiObject(chart, 'plain', {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'app' },
    spec: { ...RELEASE, values },
  });
const typedRelease = (chart: Chart, values: unknown) => new HelmRelease(chart, 'app', { spec: { ...RELEASE, values } });

describe.each([
  ['a generated class', typedRelease],
  ['a plain ApiObject', plainRelease],
])('%s', (_, release) => {
  test('keeps nulls, empty values and the order of keys', () => {
    const { chart, written } = newChart();
    const values = { z: { limits: null }, m: {}, a: [], list: [null, {}], text: '', no: false, zero: 0 };
    release(chart, { ...values, unset: undefined });
    expect(JSON.stringify(written().spec.values)).toBe(JSON.stringify(values));
  });

  test('writes keys named constructor, __proto__ and resolve', () => {
    const { chart, text } = newChart();
    release(chart, JSON.parse('{"constructor": {"name": "x"}, "__proto__": {"a": 1}, "resolve": "dns"}'));
    expect(text()).toContain('    constructor:\n      name: x\n    __proto__:\n      a: 1\n    resolve: dns\n');
  });

  test('writes a bigint exactly', () => {
    const { chart, text } = newChart();
    release(chart, { id: 9223372036854775807n, small: 5n });
    expect(text()).toContain('id: 9223372036854775807\n    small: 5\n');
  });

  const circular: any = { inner: {} };
  circular.inner.back = circular;
  test.each([
    ['NaN', NaN, 'spec.values.bad', /NaN/],
    ['Infinity', [Infinity], 'spec.values.bad[0]', /Infinity/],
    ['a function', () => 1, 'spec.values.bad', /function/],
    ['a symbol', Symbol('x'), 'spec.values.bad', /symbol/],
    ['a Map', new Map([['a', 1]]), 'spec.values.bad', /Map/],
    ['a Date', new Date(0), 'spec.values.bad', /Date/],
    ['a promise', Promise.resolve(1), 'spec.values.bad', /Promise/],
    ['a circular object', circular, 'spec.values.bad.inner.back', /contains itself/],
    ['an unsafe integer', 2 ** 53, 'spec.values.bad', /rounded/],
    ['a bigint beyond int64', 2n ** 63n, 'spec.values.bad', /64 bits/],
  ])('refuses %s with the path of the field, and writes nothing', (_name, bad, field, message) => {
    const { app, chart } = newChart();
    release(chart, { bad });
    expect(errorsOf(app)).toMatchObject([{ rule: 'unwritable-value', field, message: expect.stringMatching(message) }]);
    expect(readFiles(app.outdir)).toEqual({});
  });

  test('writes a value that occurs twice without being circular', () => {
    const { chart, written } = newChart();
    const shared = { a: 1 };
    release(chart, { one: shared, two: shared });
    expect(written().spec.values).toEqual({ one: { a: 1 }, two: { a: 1 } });
  });

  test('resolves and checks the values of JSON patches', () => {
    const { app, chart, written } = newChart();
    const object = release(chart, {});
    object.addJsonPatch(JsonPatch.add('/spec/values/a', Lazy.any({ produce: () => ({ b: null }) })));
    expect(written().spec.values).toEqual({ a: { b: null } });
    object.addJsonPatch(JsonPatch.add('/spec/values/c', NaN));
    expect(errorsOf(app)).toMatchObject([{ field: 'spec.values.c' }]);
  });
});

test('a field that is patched on, or misspelt in a variable, is reported rather than dropped', () => {
  const { app, chart } = newChart();
  const install = { skipCRDs: true, createNamespce: true };
  const release = new HelmRelease(chart, 'app', { spec: { ...RELEASE, install } });
  release.addJsonPatch(JsonPatch.add('/spec/extra', 1));
  expect(release.toJson().spec).toMatchObject({ install, extra: 1 });
  expect(
    errorsOf(app)
      .map(({ rule, field }) => `${rule} ${field}`)
      .sort(),
  ).toEqual(['unknown-field spec.extra', 'unknown-field spec.install.createNamespce']);
});

test('an int-or-string needs no wrapper, and takes the one of cdk8s too', () => {
  const { chart, written } = newChart();
  const rollingUpdate = { maxUnavailable: k8s.IntOrString.fromString('10%') as any };
  const deployment = new Deployment(chart, 'a', { spec: { ...DEPLOYMENT, strategy: { rollingUpdate } } });
  deployment.addJsonPatch(JsonPatch.add('/spec/strategy/rollingUpdate/maxSurge', 2));
  expect(written().spec.strategy.rollingUpdate).toEqual({ maxUnavailable: '10%', maxSurge: 2 });
});

test('an empty emptyDir, an empty list and empty labels survive', () => {
  const { chart, written } = newChart();
  const spec = { containers: [{ name: 'a', image: 'a', args: [] }], volumes: [{ name: 'v', emptyDir: {} }] };
  new Pod(chart, 'a', { metadata: { labels: {} }, spec });
  expect(written()).toEqual({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'a', namespace: 'shop', labels: {} },
    spec,
  });
});

test('a patch that fails names itself, and not the Secret', () => {
  const { app, chart } = newChart();
  new Secret(chart, 'a', { stringData: { key: 'hunter2' } }).addJsonPatch(JsonPatch.test('/stringData/key', 'other'));
  new ConfigMap(chart, 'b').addJsonPatch(JsonPatch.add('/data/missing/key', 'x'));
  const errors = errorsOf(app);
  expect(errors.map(({ message }) => message)).toEqual([
    expect.stringContaining('"test /stringData/key"'),
    expect.stringContaining('"add /data/missing/key"'),
  ]);
  expect(JSON.stringify(errors)).not.toContain('hunter2');
});

const RAW = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: app, creationTimestamp: null }
spec:
  interval: 10m
  chartRef: { kind: OCIRepository, name: chart }
  values: { z: null, m: {}, a: [] }
`;

test('an Include keeps nulls, empty values and the order of keys', () => {
  const { chart, written } = newChart();
  new Include(chart, 'raw', { url: `${tempDir({ 'a.yaml': RAW })}/a.yaml` });
  expect(JSON.stringify(written().spec.values)).toBe('{"z":null,"m":{},"a":[]}');
});

test('a YamlFile also keeps what YAML 1.1 would misread, and its findings point into the file', () => {
  const { app, chart, text } = newChart();
  const folder = tempDir({
    'a.yaml': RAW.replace('z: null', 'time: 12:30:45, id: 9007199254740993'),
    'b.yaml': RAW.replace('app', 'other').replace('interval', 'intervall'),
  });
  new YamlFile(chart, 'good', { path: `${folder}/a.yaml` });
  expect(text()).toMatch(/time: ["']12:30:45["']\n +id: 9007199254740993\n/);
  new YamlFile(chart, 'bad', { path: `${folder}/b.yaml` });
  expect(errorsOf(app)).toContainEqual(
    expect.objectContaining({ rule: 'unknown-field', file: `${folder}/b.yaml`, line: 5 }),
  );
});

test('a YamlFile that does not parse says where', () => {
  const folder = tempDir({ 'a.yaml': 'kind: A\nkind: B\n' });
  expect(() => new YamlFile(newChart().chart, 'raw', { path: folder })).toThrow(/a\.yaml:2/);
});

test('a class of `cdk8s import` that drops a null or a patched field is reported', () => {
  const { app, chart } = newChart();
  const spec = { ...DEPLOYMENT, replicas: null as any };
  new k8s.KubeDeployment(chart, 'a', { metadata: { name: 'a' }, spec }).addJsonPatch(JsonPatch.add('/spec/extra', 1));
  const { findings } = app.preview();
  expect(rulesOf(findings)).toEqual(['dropped-value', 'dropped-value']);
  expect(findings.map(({ field }) => field)).toEqual(['spec.replicas', 'spec.extra']);
  expect(findings.map(({ severity }) => severity)).toEqual(['warning', 'error']);
});

test('a null that a foreign class drops from Helm values is refused, unless a patch has the last word', () => {
  class Release extends ApiObject {
    override toJson() {
      return super.toJson();
    }
  }
  const { app, chart } = newChart();
  const spec = { interval: '1m', chartRef: { kind: 'OCIRepository', name: 'web' }, values: { probe: null } };
  const [, patched] = ['a', 'b'].map(
    (name) =>
      new Release(chart, name, {
        apiVersion: 'helm.toolkit.fluxcd.io/v2',
        kind: 'HelmRelease',
        metadata: { name },
        spec,
      }),
  );
  patched!.addJsonPatch(
    JsonPatch.add('/spec/values/old', 1),
    JsonPatch.replace('/spec/values', { new: 1 }),
    JsonPatch.add('/spec/timeout', undefined),
  );
  expect(errorsOf(app)).toMatchObject([{ rule: 'dropped-value', object: { name: 'a' }, field: 'spec.values.probe' }]);
});
