import { looseObjects } from '../../../src/core/fleet';
import { NO_ORIGIN } from '../../../src/core/origin';
import { runRules } from '../../../src/analysis/rules/run';
import { validationRules } from '../../../src/analysis/rules/validation';
import { waiversOf } from '../../../src/core/waivers';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { brief, findingsOf, flux, manifest, wordsOf } from './objects';

const check = (...objects: object[]) => findingsOf(validationRules, objects);
const checkFiles = (...objects: object[]) => findingsOf(validationRules, objects, 'files');
const bare = (apiVersion: string, kind: string, metadata?: object) => ({
  apiVersion,
  kind,
  metadata: { name: 'a', ...metadata },
});

const chartRef = { kind: 'OCIRepository', name: 'app' };
const chart = { spec: { chart: 'app', sourceRef: { kind: 'HelmRepository', name: 'app' } } };
const release = (spec: object) => flux('HelmRelease', { interval: '1h', chartRef, ...spec });

function deployment(metadata: object, spec: object = {}, app = 'web') {
  const template = { metadata: { labels: { app } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
  return {
    ...bare('apps/v1', 'Deployment', metadata),
    spec: { selector: { matchLabels: { app: 'web' } }, template, ...spec },
  };
}

describe('everyday mistakes', () => {
  test('a bad name and a long label value are two errors, each with its construct and field', () => {
    const body = deployment({ name: 'My_App', labels: { note: 'a'.repeat(64) } });
    expect(check(manifest(body, { origin: { locate: () => undefined, construct: 'shop/web' } }))).toMatchObject([
      { severity: 'error', field: 'metadata.labels.note', construct: 'shop/web' },
      { severity: 'error', field: 'metadata.name', construct: 'shop/web' },
    ]);
  });

  test('a HelmRelease needs exactly one of chart and chartRef', () => {
    expect(check(release({}))).toEqual([]);
    expect(brief(check(flux('HelmRelease', { interval: '1h' })))).toEqual(['error failed-rule spec']);
    expect(brief(check(release({ chart })))).toEqual(['error failed-rule spec']);
  });

  test('a misspelt spec is an unknown field', () => {
    const { spec, ...rest } = deployment({});
    expect(check({ ...rest, sepc: spec })[0]).toMatchObject({
      rule: 'unknown-field',
      severity: 'error',
      field: 'sepc',
      hint: 'Did you mean "spec"?',
    });
  });

  test.each([
    ['2d', '48h'],
    ['5 minutes', '5m'],
  ])('the interval %s is an error that suggests %s', (interval, suggestion) => {
    const findings = check(release({ interval }));
    expect(brief(findings)).toEqual(['error invalid-value spec.interval']);
    expect(wordsOf(findings[0]!)).toContain(suggestion);
  });

  test('a field or a choice that the bundled Flux lacks says how to use a newer Flux', () => {
    const git = flux('GitRepository', { interval: '1h', url: 'https://example.org/a', provider: 'other' });
    const findings = check(release({ fromTheFuture: true }), git);
    expect(brief(findings)).toEqual(['error unknown-field spec.fromTheFuture', 'error invalid-value spec.provider']);
    for (const { hint } of findings) expect(hint).toMatch(/Flux up to 2\.9.*`fluxcdk import flux`.*--crds/);
  });

  test('a generated name is fine for the server, but not in a layer', () => {
    const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'a-' } };
    expect(check(body)).toEqual([]);
    expect(brief(check(manifest(body, { layer: 'apps' })))).toEqual(['error missing-field metadata.name']);
  });

  test('a null that a create drops is refused in a layer, which Flux applies server-side', () => {
    const body = release({ timeout: null });
    expect(check(body)).toEqual([]);
    expect(brief(check(manifest(body, { layer: 'apps' })))).toEqual(['error invalid-value spec.timeout']);
  });

  test('a part of an object that Flux merges into an existing one is only a doubt', () => {
    const annotations = { 'kustomize.toolkit.fluxcd.io/ssa': 'Merge' };
    const patch = { ...bare('apps/v1', 'Deployment', { annotations }), spec: { replicas: 2 } };
    expect(brief(check(patch))).toEqual(['warning missing-field spec.selector', 'warning missing-field spec.template']);
  });

  test('a missing field is only a doubt in a layer whose patches cannot be applied offline', () => {
    const objects = ['patched', 'plain'].map((layer) => manifest(flux('HelmRelease', { chartRef }), { layer }));
    const unseen = [{ layer: 'patched', cause: 'patches', description: '', origin: NO_ORIGIN }] as const;
    expect(runRules(validationRules, { ...looseObjects(objects), unseen }, { catalog: catalogFor([]) })).toMatchObject([
      { layer: 'patched', severity: 'warning', field: 'spec.interval' },
      { layer: 'plain', severity: 'error', field: 'spec.interval' },
    ]);
  });

  test("Flux Operator's kinds in an Alert are a doubt, unless that operator is in view", () => {
    const alert = flux('Alert', { providerRef: { name: 'a' }, eventSources: [{ kind: 'ResourceSet', name: '*' }] });
    expect(brief(check(alert))).toEqual(['warning invalid-value spec.eventSources[0].kind']);
    expect(brief(check(alert, bare('fluxcd.controlplane.io/v1', 'FluxInstance')))).toEqual([
      'warning unknown-kind kind',
    ]);
  });
});

describe('apiVersion and kind', () => {
  test.each([
    [
      'source.toolkit.fluxcd.io/v1beta2',
      'OCIRepository',
      'after Flux 2.7. Use apiVersion: source.toolkit.fluxcd.io/v1.',
    ],
    ['helm.toolkit.fluxcd.io/v3', 'HelmRelease', 'Use apiVersion: helm.toolkit.fluxcd.io/v2.'],
    ['notification.toolkit.fluxcd.io/v1', 'Alert', 'Use apiVersion: notification.toolkit.fluxcd.io/v1beta3.'],
    ['v2', 'HelmRelease', 'no group for the kind HelmRelease. Use apiVersion: helm.toolkit.fluxcd.io/v2.'],
    ['source.toolkit.fluxcd.io/v1', 'HelmRelease', 'Use apiVersion: helm.toolkit.fluxcd.io/v2.'],
    ['helm.fluxcd.io/v2', 'HelmRelease', 'Use apiVersion: helm.toolkit.fluxcd.io/v2.'],
    ['helm.toolkit.fluxdc.io/v2', 'HelmRelease', 'Use apiVersion: helm.toolkit.fluxcd.io/v2.'],
    ['v1', 'Deployment', 'Use apiVersion: apps/v1.'],
    ['apps', 'Deployment', 'has no version. Use apiVersion: apps/v1.'],
    ['core/v1', 'Service', 'Use apiVersion: v1.'],
    ['rbac.k8s.io/v1', 'Role', 'Use apiVersion: rbac.authorization.k8s.io/v1.'],
    [
      'extensions/v1beta1',
      'Ingress',
      'Kubernetes 1.22 removed Ingress from extensions/v1beta1. Use apiVersion: networking.k8s.io/v1.',
    ],
    ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 'Use apiVersion: autoscaling/v2.'],
    ['policy/v1beta1', 'PodSecurityPolicy', 'It has no successor.'],
    ['cert-manager.io', 'Certificate', 'must be a group and a version'],
  ])('%s %s is an error that names the right one', (apiVersion, kind, says) => {
    const findings = check(bare(apiVersion, kind));
    expect(brief(findings)).toEqual(['error wrong-api-version apiVersion']);
    expect(findings[0]!.message).toContain(says);
  });

  test.each([
    ['cluster.loft.sh/v1', 'HelmRelease'],
    ['helm.fluxcd.io/v1', 'HelmRelease'],
    ['serving.knative.dev/v1', 'Service'],
    ['kustomize.config.k8s.io/v1beta1', 'Kustomization'],
    ['pkg.crossplane.io/v1', 'Provider'],
    ['helm.cattle.io/v1', 'HelmChart'],
    ['projectcalico.org/v3', 'NetworkPolicy'],
    ['ipam.cluster.x-k8s.io/v1beta1', 'IPAddress'],
    ['storage.k8s.io/v1', 'SomethingNew'],
  ])('%s %s may exist, so it is a warning', (apiVersion, kind) => {
    expect(brief(check(bare(apiVersion, kind)))).toEqual(['warning unknown-kind kind']);
  });

  test.each([
    ['apps/v1', 'Deploymnet', 'Did you mean "Deployment"?'],
    ['helm.toolkit.fluxcd.io/v2', 'Helmrelease', 'Did you mean "HelmRelease"?'],
    ['v1', 'Certificate', 'whole group'],
  ])('%s %s cannot exist, so it is an error', (apiVersion, kind, says) => {
    expect(check(bare(apiVersion, kind))).toMatchObject([
      { rule: 'unknown-kind', severity: 'error', hint: expect.stringContaining(says) },
    ]);
  });

  test('a kind with no schema gets one warning that says how to import it, and its metadata is still checked', () => {
    const findings = check(
      manifest(bare('example.org/v1', 'Widget'), { waivers: [{ rule: 'unknown-kind', reason: 'Known.' }] }),
      bare('example.org/v1', 'Widget', { name: 'b', labels: { n: 1 } }),
      bare('example.org/v2', 'Widget', { name: 'c' }),
    );
    expect(brief(findings)).toEqual(['error invalid-value metadata.labels.n', 'warning unknown-kind kind']);
    expect(findings[1]).toMatchObject({ object: { name: 'b' }, hint: expect.stringMatching(/fluxcdk import.*--crds/) });
  });

  test("a wrong group for a CRD's kind is an error only where no other vendor can own it", () => {
    const names = { kind: 'Route', plural: 'routes' };
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const crd = {
      ...bare('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { name: 'routes.ecs.my-cloud.example' }),
      spec: { group: 'ecs.my-cloud.example', scope: 'Cluster', names, versions },
    };
    const groups = [
      'v1',
      'networking.k8s.io/v1',
      'ecs.mycloud.example/v1',
      'ecs.my-cloud.example/v2',
      'eks.my-cloud.example/v1',
    ];
    const findings = groups.flatMap((apiVersion) => check(crd, bare(apiVersion, 'Route')));
    expect(findings.map(({ severity }) => severity)).toEqual(['error', 'error', 'error', 'error', 'warning']);
    for (const finding of findings) expect(wordsOf(finding)).toContain('apiVersion: ecs.my-cloud.example/v1.');
  });

  test('a deprecated version is a warning', () => {
    const provider = { ...flux('Provider', { type: 'slack' }), apiVersion: 'notification.toolkit.fluxcd.io/v1beta2' };
    expect(check(provider)).toMatchObject([
      {
        rule: 'deprecated-api-version',
        severity: 'warning',
        hint: 'Use apiVersion: notification.toolkit.fluxcd.io/v1beta3.',
      },
    ]);
  });

  test('a missing or misspelt header is named', () => {
    expect(check({ apiversion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } })).toMatchObject([
      { rule: 'missing-field', field: 'apiVersion', hint: 'Rename "apiversion" to apiVersion.' },
    ]);
  });
});

describe('values that only the cluster knows', () => {
  const cipher = 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]';
  const sealed = { ...bare('v1', 'Secret'), type: 'kubernetes.io/dockerconfigjson', sops: { mac: cipher } };

  test('a SOPS document is checked without its ciphertext', () => {
    expect(check({ ...sealed, data: { '.dockerconfigjson': cipher } })).toEqual([]);
    expect(brief(check({ ...sealed, date: { '.dockerconfigjson': cipher } }))).toEqual([
      'error unknown-field date',
      'error missing-field data[".dockerconfigjson"]',
    ]);
    expect(check({ apiVersion: cipher, kind: cipher, metadata: { name: cipher }, sops: { mac: cipher } })).toEqual([]);
  });

  test('an unknown field is never blamed, nor what is compared with it', () => {
    const unknown = [
      ['spec', 'replicas'],
      ['spec', 'template', 'metadata', 'labels', 'app'],
    ];
    expect(check(manifest(deployment({}, { replicas: '${N}' }, '${APP}'), { unknown }))).toEqual([]);
  });

  test('a variable is a doubt in loose files, and an error where nothing will substitute it', () => {
    const body = deployment({}, { replicas: '${N}' });
    expect(brief(checkFiles(body))).toEqual(['warning unchecked-variable spec.replicas']);
    expect(brief(check(body))).toEqual(['error invalid-value spec.replicas']);
  });

  test('a variable does not excuse the faults around it', () => {
    expect(brief(checkFiles(release({ chart, values: { host: '${HOST}' }, timout: '${T}' })))).toEqual([
      'error unknown-field spec.timout',
      'error failed-rule spec',
    ]);
  });

  test("no finding holds a Secret's value", () => {
    const value = 'hunter2!';
    const secret = { ...bare('v1', 'Secret'), type: 'kubernetes.io/dockerconfigjson' };
    const findings = check(
      { ...secret, data: { '.dockerconfigjson': value, 'a b': value }, stringData: { pin: 271828 } },
      { ...secret, stringData: { '.dockerconfigjson': value }, data: value, password: value },
      { ...secret, stringData: [value] },
    );
    expect(findings.length).toBeGreaterThan(5);
    expect(JSON.stringify(findings)).not.toMatch(/hunter2|271828/);
  });
});

test('an annotation waives a rule only with a reason', () => {
  const annotations = {
    'waive.fluxcdk/unknown-field': ' A fork has it. ',
    'waive.fluxcdk/invalid-value': '',
    other: 'x',
  };
  const body = { ...bare('v1', 'ConfigMap', { name: 'A', annotations }), extra: 1 };
  expect(waiversOf({ body })).toEqual([{ rule: 'unknown-field', reason: 'A fork has it.' }]);
  expect(brief(check(body))).toEqual([
    'error invalid-value metadata.name',
    'warning waiver-without-reason metadata.annotations["waive.fluxcdk/invalid-value"]',
  ]);
});
