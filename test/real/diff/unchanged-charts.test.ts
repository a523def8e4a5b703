import * as fs from 'node:fs';
import * as path from 'node:path';
import { diff } from '../../../src/commands/diff/diff';
import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { Charts } from '../../../src/repository/charts/charts';
import { chartIn, fromGit, release, source } from '../../support/charts';
import { tempDir, writeFiles } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { fluxObject, layer, yaml } from '../../support/repository';
import { commitAll } from '../../support/run';
import { object } from '../../unit/diff/clusters';

isolateHelm();

const CHARTS = {
  ...chartIn('web', {
    'templates/a.yaml': `
{apiVersion: v1, kind: Service, metadata: {name: {{ .Release.Name }}-http}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: {{ .Release.Name }} }, spec: {hostPID: true, containers: [{name: a, image: a,
  envFrom: [{configMapRef: {name: {{ print "shared" "-knobs" }} }}]}]}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: {{ print "made" "-up" }} }}`,
  }),
  ...chartIn('any', { 'templates/a.yaml': '{{ range .Values.objects }}\n---\n{{ toJson . }}\n{{ end }}' }),
};
const service = (name: string, port: JsonObject) =>
  object('v1', 'Service', `shop/${name}`, { spec: { type: port.nodePort ? 'NodePort' : 'ClusterIP', ports: [port] } });
const ingress = (name: string, backend: string, number: number) =>
  object('networking.k8s.io/v1', 'Ingress', `shop/${name}`, {
    spec: { defaultBackend: { service: { name: backend, port: { number } } } },
  });
const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const gateway = (name: string) => object(GATEWAY_API, 'Gateway', 'shop/gate', { spec: { listeners: [{ name }] } });
const fetching = (secretKey: string) =>
  object('external-secrets.io/v1', 'ExternalSecret', 'shop/fetched', { spec: { data: [{ secretKey }] } });
const env = [{ name: 'A', valueFrom: { secretKeyRef: { name: 'fetched', key: 'token' } } }];
const settings = (value: string) => object('v1', 'ConfigMap', 'shop/shared-knobs', { data: { value } });
const secret = (name: string, stringData: JsonObject) => object('v1', 'Secret', `flux-system/${name}`, { stringData });
const holding = (name: string, objects: JsonObject[], spec: JsonObject = {}) => ({
  [`apps/${name}.yaml`]: yaml(
    release(name, { ...fromGit('./any'), targetNamespace: 'shop', values: { objects }, ...spec }),
  ),
});
const loose = (name: string, body: JsonObject) => ({ [`apps/${name}.yaml`]: yaml(body) });
const variables = (tier: string, other = 'a') => ({
  'clusters/a/vars.yaml': yaml(secret('vars', { TIER: tier, OTHER: other })),
});
const valuesFrom = [
  { kind: 'Secret', name: 'values' },
  { kind: 'Secret', name: 'values', valuesKey: 'size', targetPath: 'size' },
];
const values = (more: JsonObject) =>
  loose('values', secret('values', { 'values.yaml': 'keeps: true', size: 'a', ...more }));

const composite = (tag: string) => ({
  'apps/composite.yaml': yaml(
    source('OCIRepository', 'far', { url: 'oci://registry.example.com/far', ref: { tag } }),
    fluxObject('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'composite', {
      sources: [{ alias: 'far', kind: 'OCIRepository', name: 'far' }],
      artifacts: [{ name: 'composite', copy: [{ from: '@far/', to: '@artifact/' }] }],
    }),
    release('composite', { chartRef: { kind: 'ExternalArtifact', name: 'composite' } }),
  ),
});
const dependencies = [{ name: 'far', version: '1.0.0', repository: 'https://charts.example.com' }];

const BASE = {
  ...composite('1.0.0'),
  ...chartIn('umbrella', { 'values.yaml': 'keeps: true' }, { dependencies }),
  ...loose('umbrella', release('umbrella', fromGit('./umbrella'))),
  ...CHARTS,
  'clusters/a/apps.yaml': yaml(layer('apps', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'vars' }] } })),
  ...variables('gold'),
  ...values({}),
  ...loose('namespace', object('v1', 'Namespace', 'shop')),
  ...loose('web', release('web', { ...fromGit('./web'), releaseName: 'front', targetNamespace: 'shop' })),
  ...loose('route', ingress('route', 'front-http', 80)),
  ...loose('db', service('db', { port: 5432 })),
  ...holding('edge', [ingress('edge', 'db', 5432), ingress('inner', 'store', 9000)]),
  ...holding('other', [service('store', { port: 9000 }), settings('a')]),
  ...loose('gate', gateway('https')),
  ...loose('fetched', fetching('token')),
  ...holding('user', [
    object(GATEWAY_API, 'HTTPRoute', 'shop/user', { spec: { parentRefs: [{ name: 'gate', sectionName: 'https' }] } }),
    object('v1', 'Pod', 'shop/user', { spec: { containers: [{ name: 'a', image: 'a', env }] } }),
  ]),
  ...holding('private', [], { valuesFrom }),
  ...holding('variable', [], { values: { tier: '${TIER}' } }),
};

let root: string;
beforeAll(() => commitAll((root = tempDir(BASE))));
afterEach(() => {
  jest.restoreAllMocks();
  fs.rmSync(path.join(root, 'apps'), { recursive: true });
  writeFiles(root, BASE);
});

async function edit(files: Record<string, string>) {
  writeFiles(root, files);
  return (await diff({ root })).clusters[0]!;
}

const restricted = { metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } } };

test.each<[string, string, Record<string, string>]>([
  ["a route to another port of a chart's Service", 'missing-port', loose('route', ingress('route', 'front-http', 81))],
  ["another port on a Service that a chart's route names", 'missing-port', loose('db', service('db', { port: 1 }))],
  ['the same between two charts', 'missing-port', holding('other', [service('store', { port: 1 }), settings('a')])],
  ["another name for a listener that a chart's route names", 'missing-port', loose('gate', gateway('web'))],
  ["another name for a key that a chart's Pod reads", 'missing-key', loose('fetched', fetching('TOKEN'))],
  ['an object that a chart has too', 'duplicate-owner', loose('new', service('front-http', { port: 80 }))],
  [
    'one whose name the chart computes',
    'duplicate-owner',
    loose('new', object('v1', 'ServiceAccount', 'shop/made-up')),
  ],
  ["a chart's node port", 'duplicate-node-port', loose('db', service('db', { port: 5432, nodePort: 30080 }))],
  ['a stricter namespace', 'pod-security', loose('namespace', object('v1', 'Namespace', 'shop', restricted))],
  [
    'a new object in one chart that another has',
    'duplicate-owner',
    holding('other', [service('store', { port: 9000 }), settings('a'), service('front-http', { port: 80 })]),
  ],
])('diff finds what only an unchanged chart shows: %s', async (_, rule, files) => {
  const found = await edit(files);
  expect(found.findings?.map((each) => each.rule)).toContain(rule);
  // lint renders every chart.
  const { findings } = await lint({ root, base: 'HEAD' });
  expect(found.findings?.map(({ message }) => message)).toEqual(findings.map(({ message }) => message));
});

test('an edit that nothing else can rely on leaves the other charts unrendered', async () => {
  const render = jest.spyOn(Charts.prototype, 'render');
  await edit(holding('other', [service('store', { port: 9000 }), settings('b')]));
  const rendered = render.mock.calls.flatMap(([requests]) => requests.map((each) => each.release.id.name));
  expect([...new Set(rendered)]).toEqual(['other']);
});

test('it is destructive to drop what an unchanged chart names, even by a computed name', async () => {
  expect((await edit(holding('other', [service('store', { port: 9000 })]))).destructive).toMatchObject([
    { object: { name: 'shared-knobs' }, message: expect.stringContaining('shop/front still names it') },
  ]);
});

test.each<[string, Record<string, string>, string[]]>([
  ['a value in a Secret', values({ 'values.yaml': 'keeps: false' }), ['private']],
  ['one for a targetPath', values({ size: 'b' }), ['private']],
  ['a variable from a Secret', variables('silver'), ['variable']],
  ['what no release reads', { ...values({ unused: 'a' }), ...variables('gold', 'b') }, []],
])('a release is not compared when its secret values change: %s', async (_, files, names) => {
  const { notCompared } = await edit(files);
  expect(notCompared.map((each) => each.release?.name)).toEqual(names);
});

test.each<[string, Record<string, string>]>([
  ['composite', composite('2.0.0')],
  ['umbrella', { 'umbrella/values.yaml': 'keeps: false' }],
])('a change to the chart of %s, which is only in part here, is not compared', async (name, files) => {
  expect((await edit(files)).notCompared).toMatchObject([{ release: { name } }]);
});

test('the rest of a release with other secret values is still compared', async () => {
  const files = {
    ...variables('silver'),
    ...holding('variable', [], { values: { tier: '${TIER}', objects: [service('new', { port: 1 })] } }),
  };
  const { notCompared, changes } = await edit(files);
  expect(notCompared).toMatchObject([{ release: { name: 'variable' } }]);
  expect(changes.filter((each) => each.release)).toMatchObject([{ change: 'added', object: { name: 'new' } }]);
});
