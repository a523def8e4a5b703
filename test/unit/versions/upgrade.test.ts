import { diffClusters } from '../../../src/analysis/changes/compare';
import type { JsonObject } from '../../../src/core/json';
import { readRepositorySync } from '../../../src/repository/read';
import { tempDir } from '../../support/files';
import { controllers, instance, repositoryWith } from '../../support/installed-flux';
import { configMap, fluxObject } from '../../support/repository';

type State = Parameters<typeof repositoryWith>;
const read = (state: State) => readRepositorySync({ root: tempDir(repositoryWith(...state)) }).fleet.clusters[0];
const diff = (before: State, after: State) => diffClusters(read(before), read(after));
const upgrade = (from: JsonObject[], to: JsonObject[], ...objects: JsonObject[]) =>
  diff([from, objects], [to, objects]).destructive.map(
    ({ cause, certain, object, message }) => `${cause} ${certain ? 'certain' : 'possible'} ${object.name}: ${message}`,
  );
const alert = (version: string) => fluxObject(`notification.toolkit.fluxcd.io/${version}`, 'Alert', 'chat', {});

test('an upgrade names the objects whose version it no longer serves', () => {
  expect(upgrade([instance('2.8.x')], [instance('2.9.x')], alert('v1beta2'))).toEqual([
    expect.stringMatching(/^flux-upgrade certain chat: .*2\.9 no longer serves v1beta2/),
  ]);
  expect(upgrade([instance('2.8.x')], [instance('2.x')], alert('v1beta2'))).toEqual([
    expect.stringContaining('possible chat'),
  ]);
});

test('a version that may be stored is named, unless the operator has migrated it', () => {
  const stored = [expect.stringMatching(/^flux-upgrade possible .*drop Alert v1beta2/)];
  expect(upgrade(controllers('2.8.8'), controllers('2.9.4'), alert('v1beta3'))).toEqual(stored);
  expect(upgrade([instance('2.8.x')], [instance('2.9.x', { migrateResources: false })], alert('v1beta3'))).toEqual(
    stored,
  );
  expect(upgrade([instance('2.8.x')], [instance('2.9.x')], alert('v1beta3'))).toEqual([]);
  expect(upgrade(controllers('2.8.7'), controllers('2.8.8'), alert('v1beta2'))).toEqual([]);
});

test('the operator refuses to go down a minor', () => {
  expect(upgrade([instance('2.9.x')], [instance('2.8.x')], configMap('a'))).toEqual([
    expect.stringMatching(/^flux-upgrade certain flux: .*refuses to go down/),
  ]);
});

test('on 2.9, a Namespace that cannot be pruned keeps its layer failing', () => {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } };
  const on = (release: string) =>
    diff([controllers(release), [namespace, configMap('a')]], [controllers(release), [configMap('a')]]);
  expect(on('2.8.8').destructive).toEqual([]);
  expect(on('2.9.0').destructive).toMatchObject([{ effect: 'reject', object: { name: 'default' } }]);
});

test('an edit to a field that the layer ignores is said not to arrive', () => {
  const spec = { ignore: [{ paths: ['/data/colour'], target: { name: 'a' } }] };
  const state = (data: JsonObject): State => [controllers('2.9.4'), [configMap('a', data), configMap('b', data)], spec];
  const notesOn = (data: JsonObject) => diff(state({ colour: 'red' }), state(data)).changes.map(({ note }) => note);
  expect(notesOn({ colour: 'blue' })).toEqual([
    expect.stringContaining('not applied to the live object: /data/colour'),
    undefined,
  ]);
  expect(notesOn({ colour: 'red', size: 'large' })).toEqual([undefined, undefined]);
});
