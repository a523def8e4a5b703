import { diffClusters } from '../../../src/analysis/changes/compare';
import type { JsonObject } from '../../../src/core/json';
import {
  changes,
  claim,
  cluster,
  compare,
  configMap,
  destruction,
  object,
  release,
  retained,
  switched,
} from './clusters';

const deployment = (app: string) =>
  object('apps/v1', 'Deployment', 'shop/api', { spec: { selector: { matchLabels: { app } } } });

describe('an immutable field', () => {
  test('blocks its layer', () => {
    const diff = compare({ web: [deployment('a')] }, { web: [deployment('b')] });
    expect(destruction(diff)).toEqual(['immutable-field: reject Deployment shop/api']);
    expect(diff.destructive[0]).toMatchObject({
      field: 'spec.selector',
      message: expect.stringContaining('layer web fails'),
    });
  });

  test.each([
    ["the layer's force", [retained(deployment('a'))], { spec: { force: true }, objects: [deployment('b')] }],
    ["the new object's", [deployment('a')], [switched(deployment('b'), 'force', 'Enabled')]],
    ["the live object's", [switched(deployment('a'), 'force', 'enabled')], [deployment('b')]],
  ])('has the object recreated under %s', (_, before, after) => {
    expect(destruction(compare({ web: before }, { web: after }))).toEqual([
      'immutable-field: recreate Deployment shop/api',
    ]);
  });

  test.each<[JsonObject, JsonObject, string[]]>([
    [{ ttlSecondsAfterFinished: 300 }, {}, []],
    [{ ttlSecondsAfterFinished: 300 }, { force: true }, ['recreate']],
    [{ ttlSecondsAfterFinished: 300, suspend: true }, {}, ['reject']],
    [{ ttlSecondsAfterFinished: 86400 }, {}, ['reject']],
    [{}, {}, ['reject']],
  ])('of a Job with %j, in a layer with %j, has the effects %j', (own, spec, effects) => {
    const layers = (image: string) => {
      const template = { spec: { containers: [{ name: 'seed', image }] } };
      return { web: { spec, objects: [object('batch/v1', 'Job', 'shop/seed', { spec: { ...own, template } })] } };
    };
    expect(compare(layers('a'), layers('b')).destructive.map(({ effect }) => effect)).toEqual(effects);
  });

  test('is found without working out the fields too', () => {
    const diff = diffClusters(cluster({ web: [deployment('a')] }), cluster({ web: [deployment('b')] }), {
      fields: false,
    });
    expect(diff).toMatchObject({ destructive: [{ cause: 'immutable-field' }], changes: [{ fields: [] }] });
  });

  test('does not matter in an object that Flux never updates', () => {
    const once = (app: string) => switched(deployment(app), 'ssa', 'IfNotPresent');
    const diff = compare({ web: [once('a')] }, { web: [once('b')] });
    expect(destruction(diff)).toEqual([]);
    expect(changes(diff)).toEqual(['changed Deployment shop/api (not applied: it has ssa: IfNotPresent)']);
  });

  test('is in doubt when the cluster chose the old value', () => {
    const diff = compare({ web: [claim('shop/data')] }, { web: [claim('shop/data', { storageClassName: 'fast' })] });
    expect(destruction(diff)).toEqual(['immutable-field: reject? PersistentVolumeClaim shop/data']);
  });

  test('is in doubt when it is ciphertext', () => {
    const secret = (token: string) =>
      object('v1', 'Secret', 'shop/key', {
        immutable: true,
        data: { token: `ENC[AES256_GCM,data:${token}]` },
        sops: { mac: token },
      });
    expect(destruction(compare({ web: [secret('a')] }, { web: [secret('b')] }))).toEqual([
      'immutable-field: reject? Secret shop/key',
    ]);
  });

  test("is found in the rules of the repository's CRDs", () => {
    const region = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };
    const openAPIV3Schema = { properties: { spec: { properties: { region, size: { type: 'integer' } } } } };
    const crds = [
      object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'disks.example.org', {
        spec: {
          group: 'example.org',
          names: { kind: 'Disk' },
          versions: [{ name: 'v1', schema: { openAPIV3Schema } }],
        },
      }),
    ];
    const withDisk = (spec: JsonObject) => ({ crds, web: [object('example.org/v1', 'Disk', 'shop/d', { spec })] });
    const before = withDisk({ region: 'north', size: 1 });
    expect(compare(before, withDisk({ region: 'south', size: 1 })).destructive).toMatchObject([
      { field: 'spec.region' },
    ]);
    expect(compare(before, withDisk({ region: 'north', size: 2 })).destructive).toEqual([]);
  });
});

test('an invalid edit may delete the live object, but only under force', () => {
  const edit = (spec: JsonObject) =>
    diffClusters(
      cluster({ web: { spec, objects: [configMap('shop/a')] } }),
      cluster({ web: { spec, objects: [configMap('shop/a', { 'bad key': '' })] } }),
      { judge: () => 'invalid-value' },
    );
  expect(destruction(edit({ force: true }))).toEqual(['forced-invalid: delete? ConfigMap shop/a']);
  expect(destruction(edit({}))).toEqual([]);
});

describe('a HelmRelease', () => {
  const chart = (name: string, kind = 'HelmRepository') => ({
    chart: { spec: { chart: name, sourceRef: { kind, name: 'charts' } } },
  });
  const edit = (before: JsonObject, after: JsonObject) =>
    compare({ web: [release('shop/db', before)] }, { web: [release('shop/db', after)] }).destructive;

  test.each<[JsonObject, JsonObject, string]>([
    [{}, { releaseName: 'store' }, 'release name changes from db to store'],
    [{}, { targetNamespace: 'shop' }, 'release name changes from db to shop-db'],
    [
      { releaseName: 'db' },
      { releaseName: 'db', targetNamespace: 'data' },
      'target namespace changes from shop to data',
    ],
    [{}, { storageNamespace: 'helm' }, 'storage namespace changes from shop to helm'],
    [chart('redis'), chart('valkey'), 'chart changes from redis to valkey'],
  ])('is reinstalled from %j to %j', (before, after, text) => {
    expect(edit(before, after)).toMatchObject([
      { cause: 'release-replaced', effect: 'recreate', certain: true, message: expect.stringContaining(text) },
    ]);
  });

  test.each<[JsonObject, JsonObject]>([
    [{}, { releaseName: 'db', targetNamespace: 'shop', storageNamespace: 'shop' }],
    [chart('redis'), chart('./charts/redis/', 'GitRepository')],
    [chart('redis'), { ...chart('valkey'), upgrade: { chartNameChangeStrategy: 'InPlaceUpdate' } }],
  ])('stays installed from %j to %j', (before, after) => {
    expect(edit(before, after)).toEqual([]);
  });

  test('may be reinstalled when its source points at another chart', () => {
    const from = (url: string) => ({
      web: [
        object('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'shop/db', { spec: { url } }),
        release('shop/db', { chartRef: { kind: 'OCIRepository', name: 'db' } }),
      ],
    });
    const before = from('oci://example.org/redis');
    expect(destruction(compare(before, from('oci://example.org/valkey')))).toEqual([
      'release-replaced: recreate? HelmRelease shop/db',
    ]);
    expect(destruction(compare(before, from('oci://example.com/mirror/redis')))).toEqual([]);
  });
});
