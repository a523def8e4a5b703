import { Cluster, GenericResource, Layer, type GenericResourceProps } from 'fluxcdk';
import type { JsonObject } from '../../../src/core/json';
import { provenanceOf } from '../../../src/repository/provenance';
import { readRepositorySync } from '../../../src/repository/read';
import { tempDir } from '../../support/files';
import { configMap, fluxObject, gitRepository, layer, yaml } from '../../support/repository';
import { commitAll } from '../../support/run';
import { documents, errorsOf, newApp, newCluster, synthesize } from '../../support/synth';
import { SYNC, claim, entry, findings, instance, losses } from './fixtures';

const OCI = { ...SYNC, kind: 'OCIRepository', url: 'oci://registry.example.com/fleet', ref: 'stable' };
const APPS = { 'apps/a.yaml': yaml(claim('data')) };
const cluster = (spec: JsonObject, ...others: JsonObject[]) => ({
  ...entry(instance(spec), layer('apps'), ...others),
  ...APPS,
});

describe('the sync', () => {
  test.each<[JsonObject, JsonObject]>([
    [SYNC, { url: SYNC.url, ref: { name: 'refs/heads/main' } }],
    [OCI, { url: OCI.url, ref: { tag: 'stable' } }],
    [
      { ...SYNC, kind: 'Bucket', url: 's3.example.com', ref: 'fleet' },
      { endpoint: 's3.example.com', bucketName: 'fleet' },
    ],
  ])('becomes a source of its kind: %j', (sync, spec) => {
    const [read] = readRepositorySync({ root: tempDir(entry(instance({ sync }))) }).fleet.clusters;
    expect(provenanceOf(read!).source?.body.spec).toEqual({ interval: '1m0s', ...spec });
  });

  test.each<[JsonObject, string[]]>([
    [{ ...SYNC, ref: 'main' }, ['error invalid-ref flux-system']],
    [{ ...OCI, ref: 'refs/heads/main' }, ['error invalid-ref flux-system']],
    [{ ...SYNC, url: 'git@git.example.com:fleet' }, ['error invalid-source-url flux-system']],
    [{ ...SYNC, ref: '${REF}' }, []],
  ])('is checked as that source: %j', async (sync, expected) => {
    expect(await findings(entry(instance({ sync })))).toEqual(expected);
  });

  test("is the only source there is, so bootstrap's is missing", async () => {
    expect(await findings(cluster({ sync: OCI }))).toEqual(['error dangling-reference apps']);
  });
});

describe('diff', () => {
  const components = ['source-controller', 'kustomize-controller'];
  const release = (name: string, spec: JsonObject = {}) =>
    fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, spec);

  test.each<[string, JsonObject, JsonObject, string[]]>([
    ['no sync', { sync: SYNC }, {}, ['operator-pruned flux-system apps data flux']],
    [
      'a first name',
      { sync: SYNC },
      { sync: { ...SYNC, name: 'fleet' } },
      ['operator-pruned flux-system? apps? data? flux?'],
    ],
    ['the name that it had anyway', { sync: SYNC }, { sync: { ...SYNC, name: 'flux-system' } }, []],
    [
      'a second name',
      { sync: { ...SYNC, name: 'flux-system' } },
      { sync: { ...SYNC, name: 'b' } },
      ['immutable-field flux'],
    ],
    ['another path', { sync: SYNC }, { sync: { ...SYNC, path: 'clusters/next' } }, ['repointed flux-system?']],
    ['the same path, spelt anew', { sync: SYNC }, { sync: { ...SYNC, path: './clusters/prod/' } }, []],
    ['components that nothing uses', { sync: SYNC }, { sync: SYNC, components }, []],
  ])('%s', async (_, before, after, expected) => {
    expect(await losses(cluster(before), cluster(after))).toEqual(expected);
  });

  test('a component takes all objects of its kinds', async () => {
    const [before, after] = [
      cluster({ sync: SYNC }, release('db')),
      cluster({ sync: SYNC, components }, release('db')),
    ];
    expect(await losses(before, after)).toEqual(['operator-pruned helmreleases.helm.toolkit.fluxcd.io db']);
  });

  test("without the instance Flux's resources go, and workloads stay", async () => {
    expect(await losses(cluster({ sync: SYNC }), entry(layer('apps')))).toEqual(['pruned flux apps']);
  });

  test("the chart's values count, also from a ConfigMap", async () => {
    const chart = release('flux-instance', { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] });
    const files = (instance: JsonObject) => ({
      ...entry(chart, configMap('values', { 'values.yaml': yaml({ instance }) }), layer('apps')),
      ...APPS,
    });
    expect(await losses(files({ sync: SYNC }), files({}))).toEqual([
      'operator-pruned flux-system apps data flux-instance values',
    ]);
  });

  test("bootstrap's files can go once the operator has taken over", async () => {
    const own = [gitRepository('flux-system', { url: SYNC.url }), layer('flux-system', { path: './clusters/prod' })];
    expect(await losses(cluster({ sync: SYNC }, ...own), cluster({ sync: SYNC }))).toEqual([]);
  });

  test('in the change that adds the instance they are one doubt, and what it does not take over is sure to go', async () => {
    const account = (name: string): JsonObject => {
      const labels = { 'part-of': 'flux', instance: 'flux-system', component: name };
      const entries = Object.entries(labels).map(([key, value]) => [`app.kubernetes.io/${key}`, value]);
      const metadata = { name, namespace: 'flux-system', labels: Object.fromEntries(entries) };
      return { apiVersion: 'v1', kind: 'ServiceAccount', metadata };
    };
    const own = [gitRepository('flux-system', { url: SYNC.url }), layer('flux-system', { path: './clusters/prod' })];
    const accounts = ['source-controller', 'image-reflector-controller'].map(account);
    const before = { ...entry(...own, ...accounts, claim('cache'), layer('apps')), ...APPS };
    expect((await losses(before, cluster({ sync: SYNC }))).sort()).toEqual([
      'pruned cache',
      'pruned flux-system?',
      'pruned image-reflector-controller',
    ]);
  });
});

describe('flux.operator', () => {
  const operator = { sync: { url: OCI.url, ref: 'stable' } };
  const source = { kind: 'OCIRepository', name: 'fleet' } as const;

  test("the instance takes its sync, version and lockdown from the Cluster, and can't be pruned", () => {
    const flux = { version: '2.9', extraComponents: ['source-watcher'], operator } as const;
    const sync = { decryption: { secretRef: { name: 'sops-age' } } };
    const { app } = newCluster({ flux, source, sync, lockdown: true, path: 'clusters/eu', pathPrefix: 'deploy' });
    const { tree, stderr } = synthesize(app);
    const [{ metadata, spec }] = documents(tree['clusters/eu/manifests.yaml']);
    expect(stderr).not.toMatch(/warning|error/);
    expect(metadata).toEqual({
      name: 'flux',
      namespace: 'flux-system',
      annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' },
    });
    expect(spec).toEqual({
      distribution: { version: '2.9.x', registry: 'ghcr.io/fluxcd' },
      components: [
        'source-controller',
        'kustomize-controller',
        'helm-controller',
        'notification-controller',
        'source-watcher',
      ],
      cluster: { multitenant: true },
      sync: { ...operator.sync, ...source, path: 'deploy/clusters/eu' },
      kustomize: { patches: [{ target: { kind: 'Kustomization' }, patch: expect.any(String) }] },
    });
    expect(JSON.parse(spec.kustomize.patches[0].patch)).toEqual([
      { op: 'add', path: '/spec/decryption', value: { provider: 'sops', secretRef: { name: 'sops-age' } } },
    ]);
  });

  test.each<[object, string]>([
    [{ cluster: { multitenant: true } }, "multitenant is the Cluster's `lockdown`"],
    [{ sync: { ...operator.sync, path: 'x' } }, "follow from the Cluster's `source` and `path`"],
    [{ sync: { url: 'x' } }, 'needs `ref`'],
  ])('%j is refused', (more, message) => {
    expect(() => newCluster({ flux: { operator: { ...operator, ...more } } })).toThrow(message);
  });

  test("a layer cannot have the name of the operator's own Kustomization", () => {
    expect(() => new Layer(newCluster({ flux: { operator }, source }).cluster, 'fleet')).toThrow('would replace');
  });
});

test('synth refuses to take the sync out of an instance while the app still holds its layers', async () => {
  const root = tempDir();
  const appOf = (spec: JsonObject) => {
    const app = newApp({ root });
    const prod = new Cluster(app, 'prod');
    new GenericResource(prod, 'flux', instance(spec) as GenericResourceProps);
    new GenericResource(new Layer(prod, 'apps'), 'data', claim('data') as GenericResourceProps);
    return app;
  };
  synthesize(appOf({ sync: SYNC }));
  await commitAll(root);
  expect(errorsOf(appOf({}))).toMatchObject([
    {
      rule: 'unprotected-move',
      object: { name: 'flux' },
      message: expect.stringContaining('PersistentVolumeClaim default/data'),
    },
  ]);
});
