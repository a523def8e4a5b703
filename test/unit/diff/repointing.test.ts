import { diffClusters } from '../../../src/analysis/changes/compare';
import { isDestructive } from '../../../src/analysis/changes/gate';
import type { Unseen } from '../../../src/core/fleet';
import type { JsonObject } from '../../../src/core/json';
import { cluster, compare, destruction, object, type Layers } from './clusters';

const SOURCE = { url: 'https://example.com/team.git', ref: { branch: 'main' } };

function tenant(spec: JsonObject = {}, source: JsonObject = {}, name = 'team'): Layers {
  return {
    tenants: [
      object('source.toolkit.fluxcd.io/v1', 'GitRepository', `flux-system/${name}`, { spec: { ...SOURCE, ...source } }),
    ],
    team: {
      parent: 'tenants',
      unseen: 'other-source',
      spec: { path: './deploy', sourceRef: { kind: 'GitRepository', name }, ...spec },
    },
  };
}

const repointings = (before: Layers, after: Layers) =>
  destruction(compare(before, after)).filter((line) => line.startsWith('repointed'));

test.each<[JsonObject, JsonObject?]>([
  [{ path: './other' }],
  [{ targetNamespace: 'other' }],
  [{ sourceRef: { kind: 'OCIRepository', name: 'team' } }],
  [{}, { url: 'https://example.com/other' }],
  [{}, { ref: { tag: 'v1' } }],
  [{}, { ignore: '/deploy/db' }],
  [{ prune: false }, { url: 'https://example.com/other' }],
])('a Kustomization that cannot be read may delete its objects after %j %j', (spec, source = {}) => {
  expect(repointings(tenant(), tenant(spec, source))).toEqual(['repointed: delete? Kustomization flux-system/team']);
});

test('another spelling, another name for the same source, or no pruning deletes nothing', () => {
  expect(
    repointings(
      tenant(),
      tenant({ path: 'deploy/', interval: '1m' }, { url: 'ssh://git@example.com/team', interval: '1m' }),
    ),
  ).toEqual([]);
  expect(repointings(tenant(), tenant({}, {}, 'renamed'))).toEqual([]);
  expect(
    repointings(tenant({ prune: false }), tenant({ prune: false, path: './other' }, { ref: { tag: 'v1' } })),
  ).toEqual([]);
  expect(repointings({ web: { path: 'one' } }, { web: { path: 'two' } })).toEqual([]);
});

test('another remote base fails the gate, and so does a base that was refused', () => {
  const web = (cause?: Unseen['cause'], more: Partial<Unseen> = {}) => {
    const model = cluster({ web: { unseen: cause } });
    return { ...model, unseen: model.unseen.map((unseen) => ({ ...unseen, ...more })) };
  };
  const fails = (...[before, after]: Parameters<typeof diffClusters>) =>
    isDestructive({ base: { ref: 'HEAD' }, clusters: [diffClusters(before, after)] });
  expect(fails(web('remote-base'), web('remote-base', { subject: 'example.com/base?ref=v2' }))).toBe(true);
  expect(fails(web('remote-base'), web('remote-base', { description: 'Other words.' }))).toBe(false);
  expect(fails(web('build-failed', { refused: true }), web())).toBe(true);
  expect(fails(web('build-failed'), web())).toBe(false);
});
