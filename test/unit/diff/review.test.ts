import { diffClusters } from '../../../src/analysis/changes/compare';
import { reviewed } from '../../../src/analysis/changes/review/review';
import { formatDiff } from '../../../src/commands/diff/format';
import { clusterOf, type ClusterModel } from '../../../src/core/fleet';
import type { JsonObject } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { cluster, configMap, namespace, object, release, type Layers } from './clusters';

function reviewOf(...pairs: [ClusterModel, ClusterModel][]) {
  const clusters = reviewed(
    pairs.map((sides) => ({ sides, diff: diffClusters(...sides) })),
    {},
  );
  return { base: { ref: 'main', commit: 'main' }, clusters };
}
const review = (before: Layers, after: Layers) => reviewOf([cluster(before), cluster(after)]).clusters[0]!;
const edit = (before: JsonObject[], after: JsonObject[]) => review({ apps: before }, { apps: after });

const web = (container: JsonObject, pod: JsonObject = {}, name = 'web', replicas = 1) =>
  object('apps/v1', 'Deployment', `default/${name}`, {
    spec: {
      replicas,
      selector: { matchLabels: { app: 'web' } },
      template: {
        metadata: { labels: { app: 'web' } },
        spec: { containers: [{ name: 'app', image: 'web:1.0.0', ...container }], ...pod },
      },
    },
  });
const chart = (version: string, values: JsonObject = {}) =>
  release('default/shop', {
    interval: '1h',
    chart: { spec: { chart: 'shop', version, sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
    values,
  });
const RBAC = 'rbac.authorization.k8s.io';
const role = (name: string, ...rules: [string, string][]) =>
  object(`${RBAC}/v1`, 'ClusterRole', name, {
    rules: rules.map(([verbs, resource]) => ({ apiGroups: [''], verbs: verbs.split(' '), resources: [resource] })),
  });
const binding = (name: string, to: string, ...users: string[]) =>
  object(`${RBAC}/v1`, name.includes('/') ? 'RoleBinding' : 'ClusterRoleBinding', name, {
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: to },
    subjects: users.map((user) => ({ apiGroup: RBAC, kind: 'User', name: user })),
  });

describe('versions', () => {
  test.each([
    ['web:1.9.0', 'web:1.10.0', { before: '1.9.0', after: '1.10.0' }],
    ['web:v1.9.0', 'web:v2.0.0', { before: 'v1.9.0', after: 'v2.0.0', jump: 'major' }],
    ['web:17-alpine', 'web:16-alpine', { before: '17-alpine', after: '16-alpine', jump: 'downgrade' }],
    ['web:2024.12.1', 'web:2025.1.0', { before: '2024.12.1', after: '2025.1.0' }],
    ['web:1@sha256:aa', 'web:1@sha256:bb', { before: '1@sha256:aa', after: '1@sha256:bb' }],
    ['host:5000/web:1', 'host:5000/web', { before: '1', after: 'latest' }],
    ['old/web:1.0', 'new/web:2.0', { before: 'old/web:1.0', after: '2.0', jump: 'major' }],
  ])('image %s to %s', (old, next, expected) => {
    const { versions = [] } = edit([web({ image: old })], [web({ image: next })]);
    expect(versions.map(({ before, after, jump }) => ({ before, after, jump }))).toEqual([expected]);
  });

  test("a chart's range, and a tag in its values", () => {
    const [old, next] = [chart('1.x', { image: { tag: '3.1' } }), chart('^2.0.0', { image: { tag: '3.0' } })];
    expect(edit([old], [next]).versions).toMatchObject([
      { type: 'chart', name: 'shop', before: '1.x', after: '^2.0.0', jump: 'major' },
      { type: 'image', name: 'spec.values.image', before: '3.1', after: '3.0', jump: 'downgrade' },
    ]);
  });

  test('a chart that moves through its source alone is told once', () => {
    const source = (tag: string) =>
      object('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'default/shop', {
        spec: { interval: '1h', url: 'oci://example.com/charts/store', ref: { tag } },
      });
    const shop = release('default/shop', { interval: '1h', chartRef: { kind: 'OCIRepository', name: 'shop' } });
    expect(edit([source('2.0.0'), shop], [source('1.0.0'), shop]).versions).toMatchObject([
      { type: 'chart', name: 'store', before: '2.0.0', after: '1.0.0', jump: 'downgrade' },
    ]);
  });
});

test("a chart's own objects count, but only where both sides were rendered", () => {
  function rendered(version: string, ...bodies: JsonObject[]): ClusterModel {
    const { layers } = cluster({ apps: [chart('*')] });
    const own = layers[1]!.objects[0]!;
    const helm = { release: own.id, from: 'templates', file: 'all.yaml' } as const;
    const objects = bodies.map((body) => ({ ...manifestOf(body, NO_ORIGIN), layer: 'apps', helm }));
    const facts = { name: 'shop', version, digest: version, isLocked: true, files: () => new Map() };
    const releases = new Map([[own.key, { release: own, chart: facts, objects, isUncertain: false }]]);
    return clusterOf('production', layers, { releases });
  }
  const pod = web({ image: 'web:2.0.0' }, { hostPID: true }, 'renamed');
  const after = rendered('1.1.0', pod, binding('admin', 'cluster-admin', 'shop'));
  expect(reviewOf([rendered('1.0.0', web({})), after]).clusters[0]).toMatchObject({
    versions: [
      { type: 'chart', before: '1.0.0', after: '1.1.0' },
      { type: 'image', before: '1.0.0', after: '2.0.0', jump: 'major' },
    ],
    rights: [{ release: { name: 'shop' }, subjects: ['shop'], sensitive: true }],
    privileged: [{ release: { name: 'shop' }, settings: ['hostPID: true'] }],
  });
  const unrendered = cluster({ apps: [chart('*')] });
  expect(reviewOf([unrendered, after]).clusters[0]).toMatchObject({ versions: [], rights: [], privileged: [] });
});

describe('rights', () => {
  const reader = role('reader', ['get', 'pods']);

  test('that a role gains are told once, however many are bound to it', () => {
    const bindings = [binding('a/read', 'reader', 'a'), binding('b/read', 'reader', 'b')];
    const wider = role('reader', ['get list', 'pods'], ['get', 'secrets']);
    expect(edit([reader, ...bindings], [wider, ...bindings]).rights).toMatchObject([
      { object: { name: 'reader' }, subjects: ['a', 'b'], rights: ['get on secrets', 'list on pods'], sensitive: true },
    ]);
  });

  test('go to a new subject, or from one namespace to the cluster', () => {
    const before = [reader, binding('a/read', 'reader', 'a')];
    expect(edit(before, [reader, binding('a/read', 'reader', 'a', 'b')]).rights).toMatchObject([
      { subjects: ['b'], namespace: 'a', rights: ['get on pods'] },
    ]);
    const [wide] = edit(before, [reader, binding('read', 'reader', 'a')]).rights!;
    expect([wide?.subjects, wide?.namespace]).toEqual([['a'], undefined]);
  });

  test('are not new after a rename or a narrowing, and are said to be unknown for a role from elsewhere', () => {
    const before = [role('reader', ['*', 'pods']), binding('read', 'reader', 'a')];
    expect(edit(before, [role('viewer', ['get', 'pods']), binding('view', 'viewer', 'a')]).rights).toEqual([]);
    expect(edit([], [binding('x', 'elsewhere', 'a')]).rights).toMatchObject([{ subjects: ['a'], rights: [] }]);
  });
});

test('only the privileges that a Pod lacked are new', () => {
  const context = (add: string[], more = {}) => ({ securityContext: { capabilities: { add }, ...more } });
  const volumes = [{ name: 'root', hostPath: { path: '/' } }];
  const after = web(context(['SYS_ADMIN', 'NET_ADMIN', 'CHOWN'], { privileged: true }), { volumes });
  expect(edit([web(context(['NET_ADMIN']))], [after]).privileged).toMatchObject([
    { settings: ['volumes.hostPath: /', 'privileged: true in app', 'capabilities.add: SYS_ADMIN in app'] },
  ]);
});

test('suspending a layer and scaling to zero stand out', () => {
  const after = { apps: { spec: { suspend: true }, objects: [web({}, {}, 'web', 0)] } };
  expect(review({ apps: [web({})] }, after).switches?.map(({ change }) => change)).toEqual([
    'suspended',
    'scaled to zero',
  ]);
});

test('a new wait comes with its reason, and the layers that wait on a change are counted', () => {
  const waiting = (on: string, ...objects: JsonObject[]) => ({ objects, spec: { dependsOn: [{ name: on }] } });
  const fixed = {
    base: [],
    monitoring: waiting('base', namespace('metrics')),
    web: waiting('apps'),
    jobs: waiting('web'),
  };
  expect(
    review({ ...fixed, apps: [] }, { ...fixed, apps: waiting('monitoring', configMap('metrics/a')) }),
  ).toMatchObject({
    waits: [{ layer: 'apps', on: 'monitoring', indirect: ['base'], reasons: [expect.stringContaining('metrics')] }],
    waiting: ['jobs', 'web'],
  });
});

test('only the findings that the change adds are listed', () => {
  const old = web({ colour: 'red' }, {}, 'old');
  expect(edit([old], [old, web({ colour: 'red' })]).findings).toMatchObject([
    { rule: 'unknown-field', object: { name: 'web' } },
  ]);
});

describe.each(['text', 'markdown'] as const)('%s', (format) => {
  test('shows once what is equal in ten clusters, and apart what is not', () => {
    const pairs = Array.from({ length: 10 }, (_, n): [ClusterModel, ClusterModel] => [
      cluster({ apps: [web({}), configMap('default/gone')] }, `edge-${n}`),
      cluster({ apps: [web({ image: 'web:2.0.0' }), ...(n === 3 ? [configMap('default/own')] : [])] }, `edge-${n}`),
    ]);
    const text = formatDiff(reviewOf(...pairs), { format });
    for (const once of [/will delete/g, /! Deployment/g, /major\W+image/g, /default\/own/g])
      expect(text.match(once)).toHaveLength(1);
    expect(text).toMatch(/edge-3`?: 1 added\n/);
    expect(text).toContain('10 destructive changes, 1 major upgrade');
  });

  test('keeps a default role to a line that starts with what matters', () => {
    const text = formatDiff(reviewOf([cluster({ apps: [] }), cluster({ apps: [binding('a/edit', 'edit', 'a')] })]), {
      format,
    });
    expect(text).toMatch(/sensitive.* on secrets, pods\/exec, .* and \d+ more.* in namespace/);
    expect(text).not.toMatch(/.{900}/);
  });

  test('gives a tenant a line only when the change touches it', () => {
    const withTenant = (image: string, path: string): ClusterModel => {
      const model = cluster({ apps: [web({ image })], team: { path, unseen: 'other-source' } });
      return { ...model, unseen: model.unseen.map((part) => ({ ...part, isElsewhere: true })) };
    };
    const textFor = (path: string) =>
      formatDiff(reviewOf([withTenant('web:1', 'a'), withTenant('web:2', path)]), { format });
    expect(textFor('a')).not.toMatch(/team|not compared/);
    expect(textFor('b')).toMatch(/not compared.*team/);
  });

  test("keeps users' text from becoming markup or a line", () => {
    const odd = '`<b>@team\n# x';
    const after = [
      chart(odd),
      role(odd, [odd, odd]),
      binding('b', odd, odd),
      web({ name: odd, securityContext: { privileged: true } }),
    ];
    const text = formatDiff(reviewOf([cluster({ apps: [chart('1.0.0')] }), cluster({ apps: after })]), { format });
    expect(text).not.toMatch(/^# x/m);
    const open = text.replace(/^(`{3,})diff\n[^]*?\n\1$/gm, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
    expect(format === 'markdown' ? open : '').not.toMatch(/<b>|@team|`/);
  });
});

test('a label that passes rules on to a bound role is a grant to its holders', () => {
  const reader = (labels: Record<string, string>) => ({
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRole',
    metadata: { name: 'reader', labels },
    rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }],
  });
  const viewers = binding('viewers', 'view', 'ann');
  const [plain, gathered] = [reader({}), reader({ [`${RBAC}/aggregate-to-view`]: 'true' })];
  const grant = { subjects: ['ann'], role: { name: 'view' }, rights: ['get on secrets'], sensitive: true };
  expect(edit([plain, viewers], [gathered, viewers]).rights).toMatchObject([grant]);
  expect(edit([viewers], [gathered, viewers]).rights).toMatchObject([grant]);
  expect(edit([gathered, viewers], [reader({ team: 'a' }), viewers]).rights).toEqual([]);
});
