import type { JsonObject } from '../../../src/core/json';
import { changes, claim, compare, destruction, retained, switched, type Layers } from './clusters';

const data = claim('shop/data');
const after = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });
const MAY_MOVE = ['owner-changed: recreate? PersistentVolumeClaim shop/data'];

describe('a move from layer a to layer b', () => {
  const move = (specs: [JsonObject, JsonObject], others: [Layers, Layers] = [{}, {}], object = data) =>
    compare(
      { a: { spec: specs[0], objects: [object] }, b: [], ...others[0] },
      { a: { spec: specs[1] }, b: [object], ...others[1] },
    );

  test('is safe when a waits for b, and says so', () => {
    const diff = move([after('b'), after('b')]);
    expect(destruction(diff)).toEqual([]);
    expect(changes(diff)).toEqual([
      'changed PersistentVolumeClaim shop/data (safe: layer a waits for b, which takes it over first)',
    ]);
  });

  test('is safe when a waits through another layer, unless that one starts or stops waiting', () => {
    const [waiting, free] = [{ mid: { spec: after('b') } }, { mid: [] }];
    const through = (...others: [Layers, Layers]) => destruction(move([after('mid'), after('mid')], others));
    expect([through(waiting, waiting), through(free, waiting), through(waiting, free)]).toEqual([
      [],
      MAY_MOVE,
      MAY_MOVE,
    ]);
  });

  test.each<[string, JsonObject, JsonObject]>([
    ['comes with the move', {}, after('b')],
    ['goes with the move', after('b'), {}],
    ['has a readyExpr', ...Array(2).fill({ dependsOn: [{ name: 'b', readyExpr: 'true' }] })] as never,
    [
      'is on another source',
      ...Array(2).fill({ ...after('b'), sourceRef: { kind: 'GitRepository', name: 'x' } }),
    ] as never,
  ])('is a race when the wait %s', (_, old, next) => {
    expect(destruction(move([old, next]))).toEqual(MAY_MOVE);
  });

  test('is safe when the wait comes with the move, if a cannot run before it has that', () => {
    expect(destruction(move([after('flux-system'), after('b')]))).toEqual([]);
    expect(destruction(move([{ suspend: true }, after('b')]))).toEqual([]);
  });

  test('is lost all the same when b does not update the object', () => {
    expect(destruction(move([after('b'), after('b')], [{}, {}], switched(data, 'ssa', 'IfNotPresent')))).toEqual([
      'owner-changed: recreate PersistentVolumeClaim shop/data',
    ]);
  });

  test('is lost for good when it gets reconcile: disabled on the way', () => {
    const diff = compare({ a: [data], b: [] }, { a: [], b: [switched(data, 'reconcile', 'disabled')] });
    expect(destruction(diff)).toEqual(['owner-changed: delete PersistentVolumeClaim shop/data']);
  });

  test('is lost for certain when b waits for a through another layer', () => {
    const rest = { mid: { spec: after('a') } };
    const diff = compare(
      { a: [data], b: { spec: after('mid') }, ...rest },
      { a: [], b: { spec: after('mid'), objects: [data] }, ...rest },
    );
    expect(destruction(diff)).toEqual(['owner-changed: recreate PersistentVolumeClaim shop/data']);
  });

  test('is a race among layers that wait in a ring', () => {
    const ring = { mid: { spec: after('a') } };
    expect(destruction(move([after('mid'), after('mid')], [ring, ring]))).toEqual(MAY_MOVE);
  });
});

describe('a layer that moves from parent a to parent b', () => {
  const move = (order: Layers, old: JsonObject, next: JsonObject, object = data) =>
    destruction(
      compare(
        { a: [], b: [], ...order, web: { parent: 'a', spec: old, objects: [data] } },
        { a: [], b: [], ...order, web: { parent: 'b', spec: next, objects: [object] } },
      ),
    );
  const later = { b: { spec: after('a') } };
  const lost = (mark: string) => [
    `owner-changed: recreate${mark} Kustomization flux-system/web`,
    `  recreate${mark} PersistentVolumeClaim shop/data`,
  ];

  test('is safe when a waits for b', () => expect(move({ a: { spec: after('b') } }, {}, {})).toEqual([]));

  test('is lost when b waits for a', () => expect(move(later, {}, {})).toEqual(lost('')));

  test('may be lost when its protection comes or goes with the move', () => {
    const kept = { prune: false };
    expect(move(later, {}, kept)).toEqual(lost('?'));
    expect(move(later, kept, {})).toEqual(lost('?'));
    expect(move(later, {}, {}, retained(data))).toEqual(lost('?'));
    expect(move(later, kept, kept)).toEqual([]);
  });
});

test('a layer that waits for its parent prunes by its new setting alone', () => {
  const switchTo = (prune: boolean) =>
    destruction(
      compare(
        { web: { spec: { ...after('flux-system'), prune: !prune }, objects: [data] } },
        { web: { spec: { ...after('flux-system'), prune } } },
      ),
    );
  expect([switchTo(false), switchTo(true)]).toEqual([[], ['pruned: delete PersistentVolumeClaim shop/data']]);
});

test('force that is turned off with an edit may still act on it', () => {
  const diff = compare(
    { web: { spec: { force: true }, objects: [claim('shop/data', { storageClassName: 'slow' })] } },
    { web: [claim('shop/data', { storageClassName: 'fast' })] },
  );
  expect(destruction(diff)).toContain('mixed-state: recreate? PersistentVolumeClaim shop/data');
});

test('a Kustomization that Flux never updates may not have got prune: false', () => {
  const web = { spec: { prune: false }, annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } };
  const before = { web: { ...web, objects: [data] } };
  expect(destruction(compare(before, { web }))).toEqual(['pruned: delete? PersistentVolumeClaim shop/data']);
  expect(destruction(compare(before, {}))).toContain('  delete? PersistentVolumeClaim shop/data');
});

test('protection in a suspended layer may not have reached the object', () => {
  const before = { web: { spec: { suspend: true }, objects: [retained(data)] } };
  const diff = compare(before, { web: [] });
  expect(destruction(diff)).toEqual(['pruned: delete? PersistentVolumeClaim shop/data']);
  expect(diff.destructive[0]?.hint).toContain('retain() on the layer');
  expect(destruction(compare(before, {}))).toEqual([]);
});
