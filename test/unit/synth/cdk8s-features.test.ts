import { ApiObject, Chart, JsonPatch, Lazy, Testing, type ApiObjectProps } from 'cdk8s';
import * as kplus from 'cdk8s-plus-34';
import { Layer, Namespace, retain, waive } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import {
  documents,
  errorsOf,
  identities,
  newApp,
  newCluster,
  newLayer,
  rulesOf,
  synthesize,
} from '../../support/synth';

test('Testing.synth on a plain chart changes nothing for the rest of the app', () => {
  const { app, cluster, layer } = newLayer();
  const settings = new ConfigMap(new Namespace(layer, 'shop'), 'settings');
  new ConfigMap(new Layer(cluster, 'later', { namespace: 'default' }), 'user').addDependency(settings);
  const chart = new Chart(app, 'plain');
  new ConfigMap(chart, 'a');
  const { files } = app.preview();

  expect(identities(Testing.synth(chart))).toEqual(['ConfigMap a']);
  expect(app.preview()).toMatchObject({ files, findings: [] });
});

describe('a List', () => {
  const item = (kind: string, name: string, rest = {}) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace: 'default' },
    ...rest,
  });

  test('is written as its items, in order', () => {
    const app = newApp();
    const items = [item('ConfigMap', 'a'), item('ServiceAccount', 'b')];
    retain(new ApiObject(new Chart(app, 'chart'), 'list', { apiVersion: 'v1', kind: 'List', items }));
    const { output, stderr } = synthesize(app);
    const written = documents(output['chart.k8s.yaml']);
    expect([identities(written), stderr]).toEqual([['ServiceAccount default/b', 'ConfigMap default/a'], '']);
    expect(written[0].metadata.annotations).toEqual({ 'kustomize.toolkit.fluxcd.io/prune': 'disabled' });
  });

  test('gives its items the namespace and labels that they would get on their own', () => {
    const written = (wrap: (items: object[]) => object[]) => {
      const { app, cluster } = newCluster();
      const layer = new Layer(cluster, 'main', { namespace: 'default', labels: { team: 'a', tier: 'a' } });
      for (const scope of [layer, new Namespace(layer, 'shop')]) {
        const name = scope.node.id.replace(/\W/g, '-').toLowerCase();
        const items = [
          { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels: { tier: 'b' } } },
          { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'kube-system' } },
          { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name } },
        ];
        wrap(items).forEach((props, index) => new ApiObject(scope, `object${index}`, props as ApiObjectProps));
      }
      const { tree, stderr } = synthesize(app);
      expect(stderr).toBe('');
      return documents(tree['layers/test/main/manifests.yaml']);
    };
    const list = (items: object[]) => [{ apiVersion: 'v1', kind: 'List', items }];
    const alone = written((items) => items);
    expect(identities(alone)).toEqual(
      expect.arrayContaining(['ConfigMap default/main', 'ConfigMap shop/namespace-shop', 'ClusterRole main']),
    );
    expect(written(list)).toEqual(alone);
    expect(written((items) => list(list(items)))).toEqual(alone);
  });

  test('hides nothing from the rules', () => {
    const { app, layer } = newLayer();
    const items = [item('ConfigMap', 'a'), item('Secret', 'b', { stringData: { password: 'hunter2' } })];
    new ApiObject(layer, 'list', { apiVersion: 'v1', kind: 'List', items });
    expect(rulesOf(errorsOf(app))).toEqual(['plain-secret']);
  });
});

test.each([JsonPatch.test('/type', 'Opaque'), JsonPatch.add('/a/b/c', 1)])(
  'a patch that fails on a class of another library is one finding, without the Secret',
  (patch) => {
    const { app, layer } = newLayer();
    const secret = new kplus.Secret(layer, 'a', { metadata: { name: 'a' }, stringData: { password: 'hunter2' } });
    ApiObject.of(secret).addJsonPatch(patch);
    const { findings } = app.preview();
    expect(rulesOf(findings)).toEqual(['unwritable-value']);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  },
);

test('a Lazy may look at the objects of a layer', () => {
  const { app, cluster, layer } = newLayer();
  const other = new Layer(cluster, 'other', { namespace: 'default' });
  new ConfigMap(other, 'b', { data: { region: 'eu' } });
  const count = Lazy.any({ produce: () => String(layer.apiObjects.length) });
  const copy = Lazy.any({ produce: () => JSON.stringify(other.toJson()[0]!.data) });
  new ConfigMap(layer, 'a', { data: { count, copy } });
  const [written] = documents(synthesize(app).tree['layers/test/main/manifests.yaml']);
  expect(written.data).toEqual({ count: '1', copy: '{"region":"eu"}' });
});

test("a chart's own toJson, which is not called inside a cluster, is refused", () => {
  class Filtered extends Chart {
    override toJson() {
      return [];
    }
  }
  const { app, layer } = newLayer();
  new Chart(layer, 'plain');
  new Filtered(layer, 'filtered');
  waive(new Filtered(layer, 'waived'), 'dropped-value', 'It only serves tests.');
  expect(errorsOf(app)).toMatchObject([{ rule: 'dropped-value', construct: 'test/main/filtered' }]);
});

test('annotations that cdk8s would spread into nothing are an error', () => {
  const { app, layer } = newLayer();
  new ConfigMap(layer, 'a', { metadata: { annotations: new Map([['team', 'shop']]) as any } });
  expect(errorsOf(app)).toMatchObject([{ rule: 'unwritable-value', field: 'metadata.annotations' }]);
});

test('a value that cannot be written is not also a kept null', () => {
  const app = newApp();
  new ApiObject(new Chart(app, 'chart'), 'a', { apiVersion: 'v1', kind: 'ConfigMap', data: { a: NaN } });
  expect(rulesOf(app.preview().findings)).toEqual(['unwritable-value']);
});
