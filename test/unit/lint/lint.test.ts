import { lint } from '../../../src/commands/lint/lint';
import { formatLint } from '../../../src/commands/lint/report';
import type { JsonObject } from '../../../src/core/json';
import { tempDir } from '../../support/files';
import { configMap, fluxObject, gitRepository, layer, placeOf, yaml } from '../../support/repository';
import { fluxcdk } from '../../support/run';

const SOURCE = 'source.toolkit.fluxcd.io/v1';
const ISSUER = { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name: 'main' }, spec: {} };
const WITH_CRDS = { crds: { enabled: true } };

function release(chart: string, values: JsonObject, spec: JsonObject = {}): JsonObject[] {
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  return [
    fluxObject(SOURCE, 'HelmRepository', 'charts', { url: 'https://charts.example.com' }),
    fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'operator', {
      chart: { spec: { chart, version: '1.0.0', sourceRef } },
      values,
      ...spec,
    }),
  ];
}

const oneLayer = (...objects: JsonObject[]) => ({
  'clusters/prod/apps.yaml': yaml(layer('apps')),
  'apps/all.yaml': yaml(...objects),
});

async function verdicts(files: Record<string, string>, rules: RegExp = /crd|retries/): Promise<string[]> {
  const { findings } = await lint({ root: tempDir(files) });
  return findings.filter(({ rule }) => rules.test(rule)).map(({ severity, rule }) => `${severity} ${rule}`);
}

describe('what charts install', () => {
  const SETTINGS = { 'cdk8s.yaml': yaml({ fluxcdk: { charts: { 'cert-manager': ['cert-manager.io'] } } }) };

  test('a custom resource in another layer converges after retries, and at once if that layer waits its turn', async () => {
    const files = (spec: JsonObject) => ({
      'clusters/prod/layers.yaml': yaml(layer('operator', { wait: true }), layer('issuers', spec)),
      ...SETTINGS,
      'operator/all.yaml': yaml(...release('cert-manager', WITH_CRDS)),
      'issuers/all.yaml': yaml(ISSUER),
    });
    expect(await verdicts(files({}))).toEqual(['warning converges-after-retries']);
    expect(await verdicts(files({ dependsOn: [{ name: 'operator' }] }))).toEqual([]);
  });

  test('a chart is known by its OCI address too', async () => {
    const spec = {
      chartRef: { kind: 'OCIRepository', name: 'chart' },
    };
    const files = oneLayer(
      fluxObject(SOURCE, 'OCIRepository', 'chart', { url: 'oci://registry.example.com/charts/cert-manager' }),
      fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'operator', spec),
      ISSUER,
    );
    expect(await verdicts({ ...files, ...SETTINGS })).toEqual(['error crd-not-ready']);
  });

  test.each<[string, JsonObject[], string]>([
    ['is not rendered', release('cert-manager', WITH_CRDS), 'cert-manager.io'],
    ['is called like a property of every object', release('constructor', {}), 'keda.sh'],
  ])('a chart that %s gives no error', async (_, objects, group) => {
    const found = await verdicts(oneLayer(...objects, { ...ISSUER, apiVersion: `${group}/v1` }));
    expect(found).toEqual([expect.stringMatching(/^warning/)]);
  });

  test('cdk8s.yaml adds charts and sets levels', async () => {
    const files = oneLayer(...release('own', {}), ISSUER);
    const charts = { own: ['ClusterIssuer.cert-manager.io'] };
    expect(await verdicts({ ...files, 'cdk8s.yaml': yaml({ fluxcdk: { charts } }) })).toEqual(['error crd-not-ready']);
    const rules = { 'crd-not-ready': 'warning' };
    expect(await verdicts({ ...files, 'cdk8s.yaml': yaml({ fluxcdk: { charts, rules } }) })).toEqual([
      'warning crd-not-ready',
    ]);
  });
});

test('what cannot be seen softens the errors that it could cure', async () => {
  const files = { ...oneLayer(configMap('a', {}, 'shop')) };
  const other = yaml(gitRepository('far'), layer('far', { sourceRef: { kind: 'GitRepository', name: 'far' } }));
  expect(await verdicts(files, /namespace/)).toEqual(['error missing-namespace']);
  expect(await verdicts({ ...files, 'clusters/prod/far.yaml': other }, /namespace/)).not.toContain(
    'error missing-namespace',
  );
});

test('a version that an older Flux served is a doubt, and one that none did is an error', async () => {
  const source = (version: string) =>
    oneLayer({ ...gitRepository('a'), apiVersion: `source.toolkit.fluxcd.io/${version}` });
  expect(await verdicts(source('v1beta2'), /api-version/)).toEqual(['warning wrong-api-version']);
  expect(await verdicts(source('v7'), /api-version/)).toEqual(['error wrong-api-version']);
});

test("an Alert may name the kinds that the cluster adds to Flux's CRD", async () => {
  const alert = (kind: string): JsonObject => ({
    ...fluxObject('notification.toolkit.fluxcd.io/v1beta3', 'Alert', 'a', {}),
    spec: { providerRef: { name: 'p' }, eventSources: [{ kind, name: '*' }] },
  });
  const path =
    '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/eventSources/items/properties/kind/enum/-';
  const target = { kind: 'CustomResourceDefinition', name: 'alerts.notification.toolkit.fluxcd.io' };
  const patches = [{ target, patch: JSON.stringify([{ op: 'add', path, value: 'Terraform' }]) }];
  const patcher = layer('flux', { patches, sourceRef: { kind: 'OCIRepository', name: 'flux' } });
  const instance = fluxObject('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {});
  expect(await verdicts(oneLayer(alert('Terraform'), instance), /invalid/)).toEqual(['error invalid-value']);
  expect(await verdicts(oneLayer(alert('Terraform'), patcher), /invalid/)).toEqual([]);
  expect(await verdicts(oneLayer(alert('ResourceSet'), instance), /invalid/)).toEqual([]);
});

test('the page lists what was not checked, and text from the repository stays text', async () => {
  const set = fluxObject('fluxcd.controlplane.io/v1', 'ResourceSet', 'a\n::error::\u001b[2J', {
    resourcesTemplate: '<< now >>',
  });
  const result = await lint({ root: tempDir(oneLayer(set, ISSUER)) });
  expect(result.notChecked).toMatchObject([
    { cause: 'generated', cluster: 'prod', layer: `ResourceSet/a\n::error::\u001b[2J` },
  ]);
  const page = formatLint(result);
  expect(page).toContain('not checked  Objects that a controller generates');
  expect(page).toContain('  cert-manager.io: ClusterIssuer\n');
  expect(page).not.toContain('\u001b');
  expect(formatLint(result, { format: 'github' })).not.toMatch(/^\s*::error::/m);
});

test('the command exits with 0, 1 or 2, and prints JSON alone on stdout', async () => {
  const root = tempDir({ ...oneLayer(configMap('a')), 'clusters/test/apps.yaml': yaml(layer('absent')) });
  const [fine, faulty, misused] = await Promise.all([
    fluxcdk(['lint', 'clusters/prod'], { cwd: root }),
    fluxcdk(['lint', '--root', root, '--format', 'json']),
    fluxcdk(['lint', 'clusters/nope'], { cwd: root }),
  ]);
  expect(fine).toMatchObject({
    status: 0,
    stderr: 'Checked 2 objects in 2 layers of 1 cluster (prod).\nJudged by Flux 2.8 (assumed) and Kubernetes 1.34.\n',
  });
  expect(misused).toMatchObject({ status: 2, stderr: expect.stringContaining('There is no folder clusters/nope') });
  const { findings, notChecked } = JSON.parse(faulty.stdout);
  expect([faulty.status, notChecked[0].cause]).toEqual([1, 'build-failed']);
  expect(findings[0]).toMatchObject({ rule: 'build-failed', severity: 'error', cluster: 'test', layer: 'absent' });
  expect(placeOf(root, findings[0])).toMatch(/^clusters\/test\/apps.yaml:\d+$/);
});
