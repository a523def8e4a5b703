import { lint } from '../../../src/commands/lint/lint';
import { formatLint } from '../../../src/commands/lint/report';
import type { JsonObject } from '../../../src/core/json';
import { groupFindings } from '../../../src/core/report/group';
import { tempDir } from '../../support/files';
import { configMap, fluxObject, gitRepository, layer, yaml } from '../../support/repository';

/** The causes that lint reports for these layers, each with its spec and its objects. */
async function causes(layers: Record<string, [JsonObject, ...JsonObject[]]>, files: Record<string, string> = {}) {
  const all = Object.entries(layers);
  const root = tempDir({
    'clusters/prod/layers.yaml': yaml(...all.map(([name, [spec]]) => layer(name, spec))),
    ...Object.fromEntries(all.map(([name, [, ...objects]]) => [`${name}/all.yaml`, yaml(...objects)])),
    ...files,
  });
  const { findings } = await lint({ root });
  const groups = groupFindings(findings.filter(({ noSchema }) => !noSchema));
  return groups.map((group) => `${group[0].finding.severity} ${group[0].finding.rule} ${group.length}`);
}

const crd = (group: string, kind: string): JsonObject => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});
const custom = (group: string, kind: string, name: string): JsonObject => ({
  apiVersion: `${group}/v1`,
  kind,
  metadata: { name, namespace: 'flux-system' },
});

describe('copies in several layers', () => {
  const copy = configMap('shared', { a: '1' });
  const stamped = (app: string) => ({ commonMetadata: { labels: { app } } });

  test('are one warning while they differ only by what their layers stamp on them', async () => {
    const layers = { a: [stamped('a'), copy], b: [stamped('b'), copy], c: [{}, copy] } satisfies Parameters<
      typeof causes
    >[0];
    expect(await causes(layers)).toEqual(['warning duplicate-owner 2']);
  });

  test('are an error once one differs', async () => {
    const found = await causes({ a: [{}, copy], b: [{}, copy], c: [{}, configMap('shared', { a: '2' })] });
    expect(found).toEqual(['error duplicate-owner 1', 'warning duplicate-owner 1']);
  });

  test('are a warning if one is encrypted, and so may be the same', async () => {
    const sealed = { ...configMap('shared', { a: 'ENC[AES256_GCM,data:eA==,type:str]' }), sops: { mac: 'x' } };
    const found = await causes({ a: [{}, copy], b: [{ decryption: { provider: 'sops' } }, sealed] });
    expect(found).toEqual(['warning duplicate-owner 1']);
  });

  test('are a warning if only their own labels differ', async () => {
    const namespace = (labels: JsonObject) => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: 'n', labels },
    });
    const found = await causes({ a: [{}, namespace({ team: 'a' })], b: [{}, namespace({})] });
    expect(found).toEqual(['warning duplicate-owner 1']);
  });

  test.each([
    [{}, 'warning nested-path 1'],
    [{ postBuild: { substitute: { A: 'b' } } }, 'error nested-path 1'],
  ])('from a folder inside another, with %j', async (spec, expected) => {
    const files = { 'clusters/prod/inner/a.yaml': yaml(configMap('a', { a: '${A:=c}' })) };
    expect(await causes({ inner: [{ ...spec, path: './clusters/prod/inner' }] }, files)).toContain(expected);
  });
});

test.each([
  ['external-secrets.io', 'ExternalSecret', ['warning converges-after-retries 2']],
  ['onepassword.com', 'OnePasswordItem', []],
  ['example.com', 'Other', ['warning dangling-reference 1', 'warning dangling-reference 1']],
])('layers that wait for Secrets from %s have one cause at most', async (group, kind, expected) => {
  const after = (name: string) => ({ wait: true, dependsOn: [{ name }] });
  const user = (name: string) => ({ ...after(name), postBuild: { substituteFrom: [{ kind: 'Secret', name }] } });
  const found = await causes({
    crds: [{}, crd(group, kind)],
    one: [after('crds'), custom(group, kind, 'one')],
    two: [after('crds'), custom(group, kind, 'two')],
    web: [user('one')],
    shop: [user('two')],
  });
  expect(found).toEqual(expected);
});

describe('a Secret that no manifest names', () => {
  const DANGLING = ['warning dangling-reference 1'];
  const needs = (name: string) => ({ postBuild: { substituteFrom: [{ kind: 'Secret', name }] } });
  const ofMaker = async (layers: Parameters<typeof causes>[0]) =>
    (await causes(layers)).filter((cause) => !cause.includes('missing-crd'));

  test.each([
    ['example.com', 'SqlUser', 'login-shop', []],
    ['example.com', 'SqlUser', 'login-shopping', DANGLING],
    ['example.com', 'Dashboard', 'login-shop', DANGLING],
    ['external-secrets.io', 'ClusterExternalSecret', 'shop', []],
    ['external-secrets.io', 'ClusterExternalSecret', 'shop-login', DANGLING],
  ])('beside %s %s shop: %s', async (group, kind, secret, expected) => {
    expect(await ofMaker({ a: [{}, custom(group, kind, 'shop')], b: [needs(secret)] })).toEqual(expected);
  });

  const policy = (generate: JsonObject) => ({
    ...custom('kyverno.io', 'ClusterPolicy', 'copy'),
    spec: { rules: [{ name: 'check' }, { generate }] },
  });
  const original = (annotations: JsonObject) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'shop', namespace: 'default', annotations },
  });

  test.each([
    [policy({ cloneList: { kinds: ['v1/Secret'] } }), []],
    [policy({ cloneList: { kinds: ['v1/ConfigMap'] } }), DANGLING],
    [policy({ kind: 'Secret', name: 'shop' }), []],
    [policy({ kind: 'Secret', name: 'other' }), DANGLING],
    [original({ 'replicator.v1.mittwald.de/replicate-to': 'flux-system' }), []],
    [original({}), DANGLING],
  ])('may be a copy from another namespace (%#)', async (maker, expected) => {
    expect(await ofMaker({ a: [{}, maker], b: [needs('shop')] })).toEqual(expected);
  });

  test('cannot come from a layer that needs it first', async () => {
    const maker = custom('external-secrets.io', 'ClusterExternalSecret', 'shop');
    expect(await ofMaker({ a: [needs('shop'), maker] })).toEqual(DANGLING);
  });
});

test.each([
  ['disks.widgets.io', ['warning unknown-kind 1']],
  ['storage.wigdets.io', ['warning unknown-kind 1']],
  ['storage.example.com', []],
])('a Bucket of %s is pointed to a namesake only if the groups are akin', async (group, expected) => {
  const found = await causes({ a: [{}, crd('storage.widgets.io', 'Bucket'), custom(group, 'Bucket', 'b')] });
  expect(found.filter((cause) => cause.includes('unknown-kind'))).toEqual(expected);
});

test('an unknown field is said to be dropped only where Flux drops it', async () => {
  const role = { ...custom('rbac.authorization.k8s.io', 'Role', 'r'), colour: 'red' };
  const objects = [{ ...configMap('c'), colour: 'red' }, role, gitRepository('g', { colour: 'red' })];
  const { findings } = await lint({ root: tempDir({ 'clusters/prod/a.yaml': yaml(...objects) }) });
  const unknown = findings.filter(({ rule }) => rule === 'unknown-field');
  const dropped = Object.fromEntries(unknown.map(({ object, message }) => [object!.kind, message.includes('drops')]));
  expect(dropped).toEqual({ ConfigMap: true, Role: false, GitRepository: false });
});

describe('a health check', () => {
  const check = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', name, namespace: 'flux-system' });

  test.each([
    ['own', []],
    ['other', ['warning ignored-health-check 1']],
  ])('beside wait: true matters only if it is on another object: %s', async (name, expected) => {
    const spec = { wait: true, healthChecks: [check(name)] };
    expect(await causes({ a: [spec, configMap('own')], b: [{}, configMap('other')] })).toEqual(expected);
  });

  test('without the namespace of its Deployment is one error', async () => {
    const spec = { healthChecks: [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }] };
    expect(await causes({ a: [spec, configMap('own')] })).toEqual(['error invalid-health-check 1']);
  });

  test('without the namespace of its custom resource is a doubt', async () => {
    const spec = { healthChecks: [{ apiVersion: 'example.com/v1', kind: 'Pool', name: 'p' }] };
    expect(await causes({ a: [spec, custom('example.com', 'Pool', 'p')] })).toContain('warning invalid-health-check 1');
  });
});

test.each([
  ['./web', []],
  ['./elsewhere', ['warning image-marker 1']],
])("a marker is updated by another cluster's automation on %s", async (path, expected) => {
  const image = (kind: string, spec: JsonObject) => fluxObject('image.toolkit.fluxcd.io/v1', kind, 'web', spec);
  const automation = yaml(
    image('ImageRepository', { image: 'registry.example.com/web' }),
    image('ImagePolicy', {
      imageRepositoryRef: { name: 'web' },
      policy: { semver: { range: '1.x' } },
      digestReflectionPolicy: 'Always',
    }),
    image('ImageUpdateAutomation', {
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
      git: { commit: { author: { email: 'flux@example.com' } } },
      update: { path },
    }),
  );
  const marked = yaml(configMap('web', { tag: 'v1' })).replace(
    'tag: v1',
    '$& # {"$$imagepolicy": "flux-system:web:tag"}',
  );
  expect(await causes({ web: [{}] }, { 'web/all.yaml': marked, 'clusters/tools/a.yaml': automation })).toEqual(
    expected,
  );
});

describe('a layer that was not read', () => {
  const unread = (...names: string[]) => ({
    sourceRef: { kind: 'GitRepository', name: 'other' },
    dependsOn: names.map((name) => ({ name })),
  });
  const source = { 'clusters/prod/source.yaml': yaml(gitRepository('other', { url: 'https://example.com/other' })) };
  const waiting = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });

  test.each<[string, Parameters<typeof causes>[0], string[]]>([
    ['may hold what another waits for', { a: [unread()], b: [waiting('x')] }, ['warning']],
    ['cannot if it waits for the same', { a: [unread('x')], b: [waiting('x')] }, ['error']],
    ['cannot if it waits in vain', { a: [unread('y')], b: [waiting('x')] }, ['error', 'error']],
    [
      'cannot if each would have to bring what the other lacks',
      { a: [unread('x')], b: [unread('y')] },
      ['error', 'error'],
    ],
    ['may if a third can free it', { a: [unread('y')], b: [waiting('x')], c: [unread()] }, ['warning', 'warning']],
  ])('%s', async (_, layers, severities) => {
    const expected = severities.map((severity) => expect.stringContaining(`${severity} dangling-reference`) as string);
    expect(await causes(layers, source)).toEqual(expected);
  });

  test('is taken to hold what its own health checks name, and only that', async () => {
    const release = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', name: 'web', namespace: 'default' };
    const checks = { healthChecks: [release] };
    expect(await causes({ a: [{ ...unread(), ...checks }] }, source)).toEqual([]);
    expect(await causes({ a: [unread()], b: [checks] }, source)).toEqual(['warning dangling-reference 1']);
  });

  test('makes one doubt of all the CRDs that it may hold', async () => {
    const objects = ['a.example.com', 'b.example.com', 'talos.dev'].map((group) => custom(group, 'Pool', 'p'));
    expect(await causes({ a: [unread()], b: [{}, ...objects] }, source)).toEqual(['warning missing-crd 2']);
  });
});

test('a line that several layers build is one finding, whatever namespace it lands in', async () => {
  const provider = gitRepository('app', { url: 'https://example.com/app', secretRef: { name: 'token' } });
  const into = (targetNamespace: string) => ({ path: './base', targetNamespace });
  const found = await causes({ a: [into('default')], b: [into('kube-system')] }, { 'base/a.yaml': yaml(provider) });
  expect(found).toEqual(['warning dangling-reference 2']);
});

test("the tag of Flux's own artifact says which Flux runs", async () => {
  const spec = { url: 'oci://mirror.example.com/fluxcd/flux-manifests', ref: { tag: 'v2.9.4' } };
  const source = fluxObject('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'flux', spec);
  const { clusters } = await lint({ root: tempDir({ 'clusters/prod/a.yaml': yaml(source) }) });
  expect(clusters[0]!.flux).toMatchObject({ version: '2.9.4', from: 'manifests' });
});

test('API versions that an old Flux still serves are one finding', async () => {
  const old = (kind: string, spec: JsonObject) => fluxObject('source.toolkit.fluxcd.io/v1beta2', kind, 'a', spec);
  const flux = old('OCIRepository', { url: 'oci://ghcr.io/fluxcd/flux-manifests', ref: { tag: 'v2.4.0' } });
  const found = await causes({ a: [{}, flux, old('HelmRepository', { url: 'https://example.com' })] });
  expect(found).toEqual(['warning wrong-api-version 2']);
});

test('in a version that Flux has dropped, a wrong type or choice is an error, and nothing else is', async () => {
  const old = (spec: JsonObject) =>
    fluxObject('source.toolkit.fluxcd.io/v1beta1', 'HelmRepository', 'charts', { url: 'https://example.com', ...spec });
  const outdated = 'warning wrong-api-version 1';
  expect(await causes({ a: [{}, old({ secretRef: 'auth' })] })).toEqual(['error invalid-value 1', outdated]);
  expect(await causes({ a: [{}, old({ type: 'git' })] })).toEqual(['error invalid-value 1', outdated]);
  expect(await causes({ a: [{}, old({ timeout: '1h', gone: true })] })).toEqual([outdated]);
});

test.each([
  ['oci://ghcr.io/fluxcd/flux-manifests', 'error'],
  ['oci://ghcr.io/example/platform', 'warning'],
])('beside the unread artifact %s, a missing dependency gives the severity %s', async (url, severity) => {
  const source = fluxObject('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'other', { url, ref: { tag: 'v2.8.8' } });
  const unread = layer('flux', { sourceRef: { kind: 'OCIRepository', name: 'other' } });
  const found = await causes(
    { a: [{ dependsOn: [{ name: 'gone' }] }, configMap('a', {})] },
    { 'clusters/prod/flux.yaml': yaml(source, unread) },
  );
  expect(found).toEqual([`${severity} dangling-reference 1`]);
});

test.each([
  ['widgets', './config/crd/experimental', 'error'],
  ['widgets', './deploy/crds', 'error'],
  ['widgets', './config/crds-and-more', 'warning'],
  ['widgets', './crds', 'warning'],
  ['fleet', './config/crd', 'warning'],
])('beside the unread repository %s at %s, a missing namespace gives the severity %s', async (name, path, severity) => {
  const spec = { url: `https://example.com/acme/${name}`, ref: { tag: 'v1' } };
  const source = fluxObject('source.toolkit.fluxcd.io/v1', 'GitRepository', 'other', spec);
  const unread = layer('crds', { path, sourceRef: { kind: 'GitRepository', name: 'other' } });
  const found = await causes(
    { a: [{}, configMap('a', {}, 'nowhere')] },
    { 'clusters/prod/crds.yaml': yaml(source, unread) },
  );
  expect(found).toEqual([`${severity} missing-namespace 1`]);
});

test.each([
  ['https://example.com/acme/widgets/releases/download/v1.0.0/install.yaml', 'error'],
  ['https://example.com/acme/widgets/config/crd?ref=v1.0.0', 'error'],
  ['https://example.com/acme/fleet/releases/download/v1.0.0/layers.yaml', 'warning'],
  ['https://example.com/acme/platform/layers?ref=main', 'warning'],
])('beside the remote base %s, a missing dependency gives the severity %s', async (url, severity) => {
  const found = await causes(
    { a: [{ dependsOn: [{ name: 'gone' }] }, configMap('a', {})], b: [{}, configMap('b', {})] },
    { 'b/kustomization.yaml': `resources: [all.yaml, '${url}']` },
  );
  expect(found).toEqual([`${severity} dangling-reference 1`]);
});

test('an error lists ten of its places on the screen, and the rest on request', async () => {
  const objects = Array.from({ length: 14 }, (_, n) => configMap(`c${n}`, {}, 'nowhere'));
  const result = await lint({ root: tempDir({ 'clusters/prod/a.yaml': yaml(...objects) }) });
  const placesIn = (text: string) => text.match(/ConfigMap nowhere/g)?.length;
  expect(formatLint(result)).toContain('and 4 more (--all lists them)');
  expect([formatLint(result), formatLint(result, { detail: 'all' })].map(placesIn)).toEqual([10, 14]);
});

test('the hint for a namespace that is made outside Git clears that one, and no other', async () => {
  const objects = [configMap('a', {}, 'outside'), configMap('b', {}, 'nowhere')];
  const { findings } = await lint({ root: tempDir({ 'clusters/prod/all.yaml': yaml(...objects) }) });
  const [, key = '', value = ''] = /annotation (\S+): (\w+)/.exec(findings[0]?.hint ?? '') ?? [];
  expect([key, value]).toEqual(['kustomize.toolkit.fluxcd.io/ssa', 'IfNotPresent']);
  const outside = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'outside', annotations: { [key]: value } } };
  expect(await causes({ a: [{}, ...objects] })).toHaveLength(2);
  expect(await causes({ a: [{}, outside, ...objects] })).toEqual(['error missing-namespace 1']);
});
