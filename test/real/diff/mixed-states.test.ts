import type { JsonObject } from '../../../src/core/json';
import { configMap, destruction } from '../../unit/diff/clusters';
import { diffOf, volume, web, type Tree } from '../../unit/diff/histories';

const [data, other] = [volume('shop/data'), configMap('shop/other')];
const LOST = ['mixed-state: recreate? PersistentVolumeClaim shop/data'];
const lost = async (...trees: Tree[]) => destruction(await diffOf(...trees));
const rename = (name: string) => ({
  patches: [{ target: { name }, patch: '- { op: replace, path: /metadata/name, value: data }' }],
});

test('an object that only the new patches name is pruned by the old ones', async () => {
  expect(await lost(web({}, [data]), web(rename('generic'), [volume('shop/generic')]))).toEqual(LOST);
});

test('an old patch that no longer finds its object fails the build', async () => {
  const patch = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: other, namespace: shop }\ndata: { a: b }';
  const after = web(rename('generic'), [volume('shop/generic')]);
  expect(await lost(web({ patches: [{ patch }] }, [data, other]), after)).toEqual([
    'pruned: delete ConfigMap shop/other',
  ]);
});

test('an object that moves into a new component is pruned without it', async () => {
  const component = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', resources: ['all.yaml'] };
  const part = { 'layers/part/kustomization.yaml': [component], 'layers/part/all.yaml': [data] };
  expect(await lost(web({}, [data, other]), { ...web({ components: ['../part'] }, [other]), ...part })).toEqual(LOST);
});

test('a generated ConfigMap with another hash on the way is no loss', async () => {
  const tree = (spec: JsonObject, value: string): Tree => ({
    ...web(spec, [other]),
    'layers/web/kustomization.yaml': [
      { resources: ['all.yaml'], configMapGenerator: [{ name: 'env', namespace: 'shop', literals: [`a=${value}`] }] },
    ],
  });
  const patch = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: env, namespace: shop }\ndata: { a: one }';
  expect(await lost(tree({}, 'one'), tree({ patches: [{ patch }] }, 'two'))).toEqual([]);
});
