import picocolors from 'picocolors';
import { FLUX_KINDS, KUSTOMIZATION } from '../../../src/flux/kinds';
import { formatStatus } from '../../../src/commands/status/status-text';
import { statusTree, type Scope } from '../../../src/commands/status/status-tree';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { object } from '../../real/kube/objects';

const ready = (is: boolean, rest = {}) => ({
  conditions: [{ type: 'Ready', status: is ? 'True' : 'False', message: 'said' }],
  ...rest,
});
const on = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });

function layer(name: string, isReady: boolean, spec = {}, parent?: string) {
  const labels = parent && { [`${KUSTOMIZATION.group}/name`]: parent, [`${KUSTOMIZATION.group}/namespace`]: 'a' };
  return object(`${KUSTOMIZATION.group}/v1`, 'Kustomization', `a/${name}`, {
    metadata: { labels },
    spec,
    status: ready(isReady),
  });
}

function treeOf(bodies: any[], scope: Scope = { kinds: FLUX_KINDS }) {
  return statusTree(
    bodies.map((body) => manifestOf(body, NO_ORIGIN)),
    scope,
    catalogFor([]),
  );
}

function causesOf(bodies: any[], scope?: Scope): string[] {
  return treeOf(bodies, scope).rootCauses.map(({ type, object: id, blocks }) =>
    [type, id.name, ...blocks.map(({ name }) => name)].join(' '),
  );
}

function textOf(bodies: any[]): string {
  const context = { name: 'test', server: 's', namespace: 'a' };
  const result = { context, ready: false, kinds: FLUX_KINDS, hidden: [], ...treeOf(bodies) };
  return formatStatus(result, picocolors.createColors(false), Date.parse('2025-01-03T01:00:00Z'));
}

test('the start of the longest chain comes first, in the causes and in the tree', () => {
  const layers = [
    layer('root', true, {}, 'root'),
    layer('alone', false, {}, 'root'),
    layer('apps', false, on('configs', 'fine'), 'root'),
    layer('configs', false, on('zero'), 'root'),
    layer('fine', true, {}, 'root'),
    layer('zero', false, {}, 'root'),
  ];
  expect(causesOf(layers)).toEqual(['not-ready zero configs apps', 'not-ready alone']);
  expect(treeOf(layers).objects.map((entry) => entry.object.name)).toEqual([
    'root',
    'zero',
    'alone',
    'apps',
    'configs',
    'fine',
  ]);
});

test('a release is traced through its HelmChart to the repository', () => {
  const source = 'source.toolkit.fluxcd.io/v1';
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  const bodies = [
    object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a/db', { status: ready(false, { helmChart: 'a/a-db' }) }),
    object(source, 'HelmChart', 'a/a-db', { spec: { sourceRef }, status: ready(false) }),
    object(source, 'HelmRepository', 'a/charts', { spec: { secretRef: { name: 'unlisted' } }, status: ready(false) }),
  ];
  expect(causesOf(bodies)).toEqual(['not-ready charts a-db db']);
  expect(treeOf(bodies).objects.find((entry) => entry.object.kind === 'HelmChart')?.parent?.name).toBe('db');
});

test('a child blocks its parent only if the parent waits', () => {
  const child = layer('child', false, {}, 'parent');
  expect(causesOf([layer('parent', false, { wait: true }), child])).toEqual(['not-ready child parent']);
  expect(causesOf([layer('parent', false), child])).toEqual(['not-ready child', 'not-ready parent']);
});

test('an object counts as missing only where it was looked for', () => {
  const apps = layer('apps', false, { dependsOn: [{ name: 'gone', namespace: 'b' }] });
  expect(causesOf([apps])).toEqual(['missing gone apps']);
  expect(causesOf([apps], { kinds: FLUX_KINDS, namespace: 'a' })).toEqual(['not-ready apps']);
  expect(causesOf([apps], { kinds: [] })).toEqual(['not-ready apps']);
});

test('a cycle is a cause, and a loop of owners loses no object', () => {
  const layers = [layer('x', false, on('y'), 'y'), layer('y', false, on('x'), 'x'), layer('behind', false, on('x'))];
  expect(causesOf(layers)).toEqual(['cycle x behind y']);
  expect(treeOf(layers).rootCauses[0]?.message).toMatch(/a\/x -> .*a\/y -> .*a\/x$/);
  expect(treeOf(layers).objects).toHaveLength(3);
});

test('a suspended object is a cause of its own', () => {
  const layers = [layer('first', false), layer('paused', false, { suspend: true, ...on('first') })];
  expect(treeOf(layers).rootCauses.map(({ message }) => message)).toEqual(['said', 'It is suspended. said']);
});

test('a chain of 5,000 nested layers has one cause', () => {
  const layers = Array.from({ length: 5000 }, (_, i) => layer(`l${i}`, false, { wait: true }, `l${i - 1}`));
  expect(treeOf(layers).rootCauses).toMatchObject([{ object: { name: 'l4999' }, blocks: { length: 4999 } }]);
});

test('unknown fields, enum values, reasons and conditions are shown, as text that cannot steer a terminal', () => {
  const body = layer('new', true, { deletionPolicy: 'Vanish', novelty: { a: 1 } });
  body.metadata.creationTimestamp = '2025-01-01T00:00:00Z';
  body.status.conditions[0].reason = 'Lucky';
  body.status.conditions.push({ type: 'MadeUp', status: 'Perhaps', message: '\u001b[2J' });
  body.status.mood = 'calm';
  expect(textOf([body]).split('\n').slice(1, -3)).toEqual([
    'Kustomization.kustomize.toolkit.fluxcd.io a/new  ready (Lucky)  -         2d',
    '   MadeUp=Perhaps \\u001b[2J',
    '   spec.deletionPolicy: "Vanish"',
    '   spec.novelty: {"a":1}',
    '   status.conditions[1].status: "Perhaps"',
    '   status.mood: "calm"',
  ]);
});
