import { masked } from '../../../src/analysis/changes/secrets';
import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { tempDir } from '../../support/files';
import { fluxObject, gitRepository, layer, yaml } from '../../support/repository';

const VALUE = 'aHVudGVyMg==';
const set = (path: string, value: unknown = VALUE): string => JSON.stringify([{ op: 'add', path, value }]);
const merge = (rest: string, kind = 'Secret'): string =>
  `{apiVersion: v1, kind: ${kind}, metadata: {name: db}, ${rest}}`;
const DB = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace: 'flux-system' } };

const remote = (patch: JsonObject): JsonObject =>
  layer('apps', { sourceRef: { kind: 'GitRepository', name: 'other' }, patches: [patch] });
const release = (patch: JsonObject): JsonObject =>
  fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'db', {
    postRenderers: [{ kustomize: { patches: [patch] } }],
  });

async function findingsOn(...objects: JsonObject[]) {
  return (await lint({ root: tempDir({ 'clusters/prod/all.yaml': yaml(DB, ...objects) }) })).findings;
}

async function plainSecrets(object: JsonObject): Promise<string[]> {
  const found = (await findingsOn(object)).filter(({ rule }) => rule === 'plain-secret');
  return found.map(({ severity, field }) => `${severity} ${field}`);
}

test.each<JsonObject>([
  { patch: merge(`stringData: {password: ${VALUE}}`) },
  { patch: merge(`data: {password: ${VALUE}}`, 'Any'), target: { kind: 'Secret' } },
  { patch: set('/data/password'), target: { kind: 'ConfigMap|Secret' } },
  { patch: set('/data', { password: VALUE }), target: { name: 'db' } },
  { patch: set('/stringData/password'), target: { labelSelector: 'a=b' } },
  { patch: set('/spec/patches/-', { patch: merge(`data: {password: ${VALUE}}`) }), target: { kind: 'Kustomization' } },
])('a plain Secret in the patch %j is refused, and masked in a diff', async (patch) => {
  expect(await plainSecrets(remote(patch))).toEqual(['error spec.patches[0].patch']);
  expect(await plainSecrets(release(patch))).toEqual(['error spec.postRenderers[0].kustomize.patches[0].patch']);
  expect(JSON.stringify(masked(remote(patch), () => false))).not.toContain(VALUE);
});

test.each<JsonObject>([
  { patch: merge('type: Opaque') },
  { patch: merge('data: {password: null, $patch: replace}') },
  { patch: merge('stringData: {password: "$${PASSWORD}"}') },
  { patch: merge('data: {password: hunter2}', 'ConfigMap') },
  { patch: '[{op: remove, path: /data/password}]', target: { kind: 'Secret' } },
  { patch: set('/data/password'), target: { kind: 'SecretStore' } },
  { patch: set('/data/password'), target: { name: 'settings' } },
])('the patch %j holds no secret', async (patch) => {
  expect(await plainSecrets(remote(patch))).toEqual([]);
});

test.each([
  ['a password in a long URL', `git+https://bot:${'hunter2'.repeat(30)}@example.com/a`, {}],
  ["a copy of a Secret's value", 'hunter2'.repeat(30), { token: 'hunter2'.repeat(30) }],
])('a finding does not quote %s', async (_, url, stringData) => {
  const secret = { ...DB, metadata: { ...DB.metadata, name: 'login' }, stringData };
  const findings = await findingsOn(secret, gitRepository('other', { url }));
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'invalid-value', field: 'spec.url' }));
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

test('a value that a missing space has made a key is not shown', async () => {
  const secret = { ...DB, metadata: { ...DB.metadata, name: 'login' }, stringData: { 'password:hunter2': null } };
  const findings = await findingsOn(secret);
  expect(findings).toMatchObject([{ rule: 'invalid-value', field: 'stringData' }]);
  expect(JSON.stringify([findings, masked(secret, () => false)])).not.toContain('hunter2');
});
