import { diffClusters } from '../../../src/analysis/changes/compare';
import { deletedWithLayer } from '../../../src/analysis/changes/deletions';
import { destructiveFindings } from '../../../src/analysis/changes/findings';
import type { JsonObject } from '../../../src/core/json';
import {
  changes,
  claim,
  cluster,
  compare,
  configMap,
  destruction,
  kustomization,
  namespace,
  object,
  release,
  retained,
  switched,
  type Layers,
  type LayerSketch,
} from './clusters';

const settings = configMap('shop/settings');
const data = claim('shop/data');
const crd = (scope = 'Namespaced') =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.org', {
    spec: { group: 'example.org', names: { kind: 'Widget' }, scope },
  });

describe('an object that leaves its layer', () => {
  const gadget = (id: string) => object('example.org/v1', 'Gadget', id);

  test.each<[string, Layers[string], JsonObject[], number]>([
    ['a claim that gets the namespace it lacked', [claim('data')], [data], 0],
    ['a claim that never had one', [claim('data')], [], 0],
    ['a claim that an unread patch may have given one', { objects: [claim('data')], unseen: 'patches' }, [], 1],
    ['a claim that gets another', [claim('blog/data')], [data], 1],
    ['an unknown kind that gets one', [gadget('a')], [gadget('shop/a')], 0],
    ['an unknown kind that may need none', [gadget('a')], [gadget('shop/b')], 1],
  ])('is lost only if it can have existed: %s', (_, before, after, amount) => {
    const next = Array.isArray(before) ? after : { ...before, objects: after };
    const diff = compare({ web: before }, { web: next });
    expect(diff.destructive).toHaveLength(amount);
    expect(diff.changes.filter(({ orphaned }) => orphaned)).toEqual([]);
  });

  test('is pruned', () => {
    const diff = compare({ web: [settings, data] }, { web: [settings] });
    expect(destruction(diff)).toEqual(['pruned: delete PersistentVolumeClaim shop/data']);
    expect(diff.changes).toMatchObject([{ change: 'removed', layer: 'web', orphaned: false }]);
    expect(diff.destructive[0]?.hint).toMatch(/two commits: first retain\(\)/);
  });

  test('is left behind by a layer that does not prune', () => {
    const spec = { prune: false };
    const diff = compare({ web: { spec, objects: [data] } }, { web: { spec } });
    expect(destruction(diff)).toEqual([]);
    expect(changes(diff)).toEqual([
      'removed PersistentVolumeClaim shop/data (left in the cluster: layer web has prune: false)',
    ]);
  });

  test.each([
    ['prune', 'disabled', 'annotations'],
    ['prune', 'Disabled', 'labels'],
  ])('is left behind with %s: %s among its %s', (name, value, map) => {
    const diff = compare({ web: [switched(data, name, value, map)] }, { web: [] });
    expect(destruction(diff)).toEqual([]);
    expect(diff.changes[0]?.orphaned).toBe(true);
  });

  test.each([
    ['reconcile', 'disabled'],
    ['ssa', 'Ignore'],
  ])('may be pruned with %s: %s, which the live object never got from git', (name, value) => {
    const diff = compare({ web: [switched(data, name, value)] }, { web: [] });
    expect(destruction(diff)).toEqual(['pruned: delete? PersistentVolumeClaim shop/data']);
    expect(diff.destructive[0]?.hint).toContain('retain() on the layer');
  });

  test('is still pruned with ssa: IfNotPresent', () => {
    const diff = compare({ web: [switched(data, 'ssa', 'IfNotPresent')] }, { web: [] });
    expect(destruction(diff)).toEqual(['pruned: delete PersistentVolumeClaim shop/data']);
  });

  test.each([true, false])('is at risk when the same change sets prune to %s', (prune) => {
    const diff = compare({ web: { spec: { prune: !prune }, objects: [data] } }, { web: { spec: { prune } } });
    expect(destruction(diff)).toEqual(['pruned: delete? PersistentVolumeClaim shop/data']);
  });

  test('goes when a suspended layer is resumed', () => {
    const spec = { suspend: true };
    const diff = compare({ web: { spec, objects: [data] } }, { web: { spec, objects: [settings] } });
    expect(destruction(diff)).toEqual(['pruned: delete? PersistentVolumeClaim shop/data']);
    expect(diff.destructive[0]?.message).toContain('when it is resumed');
    expect(changes(diff)).toContain('added ConfigMap shop/settings (not applied until layer web is resumed)');
  });

  test('is the same object under another API version', () => {
    const scaler = (version: string) => object(`autoscaling/${version}`, 'HorizontalPodAutoscaler', 'shop/api');
    const diff = compare({ web: [scaler('v1')] }, { web: [scaler('v2')] });
    expect(destruction(diff)).toEqual([]);
    expect(diff.changes[0]?.fields.map(({ field }) => field)).toEqual(['apiVersion']);
  });

  test.each([
    ['its CRD', crd('Cluster'), (id: string) => object('example.org/v1', 'Widget', id)],
    ['Kubernetes', settings, (id: string) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', id)],
  ])('is the same object in another namespace, when %s says that it has none', (_, other, make) => {
    expect(destruction(compare({ web: [other, make('a/w')] }, { web: [other, make('b/w')] }))).toEqual([]);
  });

  test("is a changed object when only its generator's hash differs", () => {
    const [old, next] = [configMap('shop/env-6ct58987ht', { a: '1' }), configMap('shop/env-g9df72cd5b', { a: '2' })];
    const diff = compare({ web: [{ ...old, immutable: true }] }, { web: [{ ...next, immutable: true }] });
    expect(destruction(diff)).toEqual([]);
    expect(diff.changes[0]?.fields.map(({ field }) => field)).toEqual(['data.a', 'metadata.name']);
    expect(destruction(compare({ web: [old] }, { web: [] }))).toEqual(['pruned: delete ConfigMap shop/env-6ct58987ht']);
  });

  test('uninstalls its Helm release, unless it is suspended', () => {
    const messageFor = (suspend: boolean) =>
      compare({ web: [release('shop/db', { suspend })] }, { web: [] }).destructive[0]?.message;
    expect(messageFor(false)).toContain('uninstalls the release');
    expect(messageFor(true)).toContain('stays installed');
  });
});

describe('a pruned Namespace or CRD', () => {
  test('takes its contents from every layer, retained or not', () => {
    const others = { web: [retained(data), configMap('blog/settings')] };
    const diff = compare({ base: [settings, namespace('shop')], ...others }, { base: [], ...others });
    expect(destruction(diff)).toEqual([
      'pruned: delete Namespace shop',
      '  recreate PersistentVolumeClaim shop/data',
      '  delete ConfigMap shop/settings',
    ]);
  });

  test('takes the custom resources of its own group', () => {
    const web = [object('example.org/v1', 'Widget', 'shop/a'), object('example.com/v1', 'Widget', 'shop/b')];
    expect(destruction(compare({ crds: [crd()], web }, { crds: [], web }))).toEqual([
      'pruned: delete CustomResourceDefinition widgets.example.org',
      '  recreate Widget shop/a',
    ]);
  });

  test('leaves the objects that a layer sends to another cluster', () => {
    const edge = { spec: { kubeConfig: { secretRef: { name: 'edge' } } }, objects: [namespace('shop'), settings] };
    const diff = compare({ base: [namespace('shop')], edge }, { base: [], edge });
    expect(destruction(diff)).toEqual(['pruned: delete Namespace shop']);
  });

  test('stays when the API server never deletes it', () => {
    const diff = compare({ base: [namespace('kube-system')] }, { base: [] });
    expect(destruction(diff)).toEqual([]);
    expect(diff.changes[0]?.note).toContain('refuses');
  });
});

describe('a removed layer', () => {
  test.each<[LayerSketch['spec'], boolean]>([
    [{ prune: true }, true],
    [{ prune: false }, false],
    [{ prune: false, deletionPolicy: 'MirrorPrune' }, false],
    [{ prune: false, deletionPolicy: 'Delete' }, true],
    [{ prune: false, deletionPolicy: 'WaitForTermination' }, true],
    [{ prune: true, deletionPolicy: 'Orphan' }, false],
    [{ deletionPolicy: 'Delete', suspend: true }, false],
  ])('with %j deletes its objects: %s', (spec, deletes) => {
    const before = { web: { spec, objects: [data] } };
    const expected = [
      'layer-removed: delete Kustomization flux-system/web',
      '  delete PersistentVolumeClaim shop/data',
    ];
    expect(destruction(compare(before, {}))).toEqual(deletes ? expected : []);
    expect(deletedWithLayer(cluster(before), 'web').map(({ key }) => key)).toEqual(
      deletes ? ['PersistentVolumeClaim shop/data'] : [],
    );
  });

  test('cascades through child layers and Namespaces, and spares what is retained', () => {
    const before = {
      all: [retained(configMap('blog/kept'))],
      base: { parent: 'all', objects: [namespace('shop')] },
      orphans: { parent: 'all', spec: { prune: false }, objects: [configMap('blog/left')] },
      web: [data],
    };
    const diff = compare(before, { web: [data] });
    expect(destruction(diff)).toEqual([
      'layer-removed: delete Kustomization flux-system/all',
      '  recreate PersistentVolumeClaim shop/data',
      '  delete Namespace shop',
      '  delete Kustomization flux-system/base',
      '  delete Kustomization flux-system/orphans',
    ]);
    expect(diff.changes.filter((change) => change.orphaned).map((change) => change.object.name)).toEqual([
      'kept',
      'left',
    ]);
  });

  test('deletes nothing when its Kustomization is not pruned', () => {
    const annotations = { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };
    expect(destruction(compare({ web: { annotations, objects: [data] } }, {}))).toEqual([]);
    const entry = { 'flux-system': { spec: { prune: false } } };
    const diff = compare({ ...entry, web: [data] }, entry);
    expect(destruction(diff)).toEqual([]);
    expect(changes(diff)[1]).toContain('the Kustomization of layer web stays too');
  });

  test('may lose the account that it would delete with', () => {
    const web = { spec: { serviceAccountName: 'deployer' }, objects: [data] };
    const diff = compare({ base: [object('v1', 'ServiceAccount', 'flux-system/deployer')], web }, { base: [] });
    expect(destruction(diff)).toContain('  delete? PersistentVolumeClaim shop/data');
  });

  test('takes the whole cluster when it is the one that Flux starts from', () => {
    const diff = compare({ 'flux-system': [kustomization('flux-system')], web: [data] }, { web: [data] });
    expect(destruction(diff)).toEqual([
      'layer-removed: delete Kustomization flux-system/flux-system',
      '  recreate PersistentVolumeClaim shop/data',
      '  recreate Kustomization flux-system/web',
    ]);
    expect(diff.destructive[0]?.message).toContain("the cluster's own Kustomization");
  });

  test('is followed down a chain of 3,000 nested layers', () => {
    const chain: Layers = {};
    for (let n = 0; n < 3000; n++)
      chain[`l${n}`] = { parent: n ? `l${n - 1}` : 'flux-system', objects: [configMap(`shop/c${n}`)] };
    const { destructive } = compare(chain, {});
    expect(destructive.map(({ takes }) => takes.length)).toEqual([5999]);
  });
});

describe('a renamed layer', () => {
  test('races its successor for every object, and is told the two-commit route', () => {
    const diff = compare({ web: [data, settings] }, { site: [data] });
    expect(destruction(diff)).toEqual([
      'layer-renamed: recreate Kustomization flux-system/web',
      '  recreate? PersistentVolumeClaim shop/data',
      '  delete ConfigMap shop/settings',
    ]);
    const [finding] = destructiveFindings(diff);
    expect(finding).toMatchObject({ rule: 'layer-renamed', severity: 'warning', cluster: 'production' });
    expect(finding?.message).toMatch(/web is renamed to site[^]*PersistentVolumeClaim shop\/data/);
    expect(finding?.hint).toMatch(/two commits: first retain\(\) on the layer/);
  });

  test('is safe in two commits', () => {
    const protectedLayer = { web: { spec: { prune: false }, objects: [data] } };
    expect(destruction(compare({ web: [data] }, protectedLayer))).toEqual([]);
    expect(destruction(compare(protectedLayer, { site: [data] }))).toEqual([]);
  });

  test('is not saved by protection that arrives with the rename', () => {
    const diff = compare({ web: [data] }, { site: { spec: { prune: false }, objects: [retained(data)] } });
    expect(destruction(diff)[0]).toBe('layer-renamed: recreate? Kustomization flux-system/web');
  });

  test('may still prune from the folder that it shares with its successor', () => {
    const web = { spec: { deletionPolicy: 'Orphan' }, objects: [data, settings] };
    const diff = compare({ web }, { site: { path: 'layers/web', objects: [data] } });
    expect(destruction(diff)).toEqual(['pruned: delete? ConfigMap shop/settings']);
  });
});

describe('an object that changes owner', () => {
  test('may be deleted on its way from a parent layer to a nested one', () => {
    const diff = compare({ web: [data] }, { web: [], storage: { parent: 'web', objects: [data] } });
    expect(destruction(diff)).toEqual(['owner-changed: recreate? PersistentVolumeClaim shop/data']);
    expect(diff.destructive[0]?.message).toMatch(/from layer web to storage.*data may go with it/);
    expect(diff.changes[0]).toMatchObject({ change: 'changed', layer: 'storage', movedFrom: 'web', fields: [] });
  });

  test('is deleted for certain when the new owner waits for the old one', () => {
    const spec = { dependsOn: [{ name: 'a' }] };
    const after = { a: [], b: { spec, objects: [data] } };
    expect(destruction(compare({ a: [data], b: { spec } }, after))).toEqual([
      'owner-changed: recreate PersistentVolumeClaim shop/data',
    ]);
    expect(destruction(compare({ a: [data], b: [] }, after))).toEqual([
      'owner-changed: recreate? PersistentVolumeClaim shop/data',
    ]);
  });

  test('is deleted for certain when the new owner never relabels it', () => {
    const once = switched(data, 'ssa', 'IfNotPresent');
    expect(compare({ a: [once], b: [] }, { a: [], b: [once] }).destructive[0]?.certain).toBe(true);
  });

  test('is safe only if the live object is retained', () => {
    expect(destruction(compare({ a: [retained(data)], b: [] }, { a: [], b: [data] }))).toEqual([]);
    expect(destruction(compare({ a: [data], b: [] }, { a: [], b: [retained(data)] }))).toHaveLength(1);
  });

  test('may be pruned by one of two layers that shared it', () => {
    const diff = compare({ a: [data], b: [data] }, { a: [], b: [data] });
    expect(destruction(diff)).toEqual(['owner-changed: recreate? PersistentVolumeClaim shop/data']);
  });

  test("puts a Namespace's contents and a Kustomization's objects at risk", () => {
    const before = {
      a: [namespace('shop')],
      b: [],
      web: { parent: 'a', objects: [configMap('blog/posts')] },
      db: [data],
    };
    const after = { ...before, a: [], b: [namespace('shop')], web: { ...before.web, parent: 'b' } };
    expect(destruction(compare(before, after))).toEqual([
      'owner-changed: recreate? Namespace shop',
      '  recreate? PersistentVolumeClaim shop/data',
      'owner-changed: recreate? Kustomization flux-system/web',
      '  recreate? ConfigMap blog/posts',
    ]);
  });
});

describe('a layer that cannot be read', () => {
  const readable = { web: [data], db: { parent: 'web', objects: [settings] } };
  const broken: Layers = { web: { unseen: 'build-failed' } };

  test.each([
    ['after', readable, broken],
    ['before', broken, readable],
    ['both', broken, broken],
  ])('%s is neither deleted, added nor unchanged, and nor are its children', (side, before, after) => {
    expect(compare(before, after)).toMatchObject({
      status: 'unknown',
      destructive: [],
      changes: [],
      notCompared: [{ layer: 'web', side, cause: 'build-failed' }],
    });
  });

  test('in part still has the rest compared', () => {
    const partial = (...objects: JsonObject[]): Layers => ({ web: { unseen: 'remote-base', objects } });
    const diff = compare(partial(data), partial());
    expect(destruction(diff)).toEqual(['pruned: delete PersistentVolumeClaim shop/data']);
    expect(diff.notCompared).toMatchObject([{ side: 'both' }]);
    expect(destruction(compare({ web: [data, settings] }, partial(settings)))).toEqual([
      'pruned: delete? PersistentVolumeClaim shop/data',
    ]);
  });

  test('is still destructive to remove', () => {
    const diff = compare({ web: { unseen: 'other-source' } }, {});
    expect(destruction(diff)).toEqual(['layer-removed: delete Kustomization flux-system/web']);
    expect(diff.destructive[0]?.message).toContain('could not be read');
  });
});

describe('a cluster', () => {
  test('that is new has only additions', () => {
    const diff = diffClusters(undefined, cluster({ web: [data] }));
    expect(diff).toMatchObject({
      status: 'added',
      destructive: [],
      changes: [{ change: 'added' }, { change: 'added' }],
    });
  });

  test('whose folder is gone keeps its objects', () => {
    const diff = diffClusters(cluster({ web: [data] }), undefined);
    expect(diff).toMatchObject({
      status: 'removed',
      destructive: [],
      changes: [{ orphaned: true }, { orphaned: true }],
    });
  });
});
