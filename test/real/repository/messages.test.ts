import { readRepository } from '../../../src/repository/read';
import { tempDir } from '../../support/files';
import { configMap, layer, yaml } from '../../support/repository';

const VALUE = 'correct-horse';
const SECRET = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { login: VALUE } };
const replace = (source: string, target = 'fieldPaths: [data.user]'): string =>
  `replacements: [{source: {kind: Secret, ${source}}, targets: [{select: {kind: ConfigMap}, ${target}}]}]`;
const OUT_OF_BOUNDS = 'options: {delimiter: "@", index: 1}';

test.each([
  `resources: [map.yaml, secret.yaml]\n${replace(`fieldPath: stringData.login, ${OUT_OF_BOUNDS}`)}`,
  `resources: [map.yaml, secret.yaml]\n${replace('fieldPath: stringData.login.deeper')}`,
  `resources: [map.yaml]\nsecretGenerator: [{name: db, envs: [db.env]}]\n${replace(`fieldPath: data.login, ${OUT_OF_BOUNDS}`)}`,
  `secretGenerator: [{name: db, literals: [${VALUE}]}]`,
  `secretGenerator: [{name: db, literals: [a=${VALUE}, a=${VALUE}]}]`,
  `secretGenerator: [{name: db, behavior: merge, literals: [a=${VALUE}]}]`,
  `resources: [secret.yaml]\npatches: [{target: {kind: Secret}, patch: '[{op: test, path: /stringData/login, value: ${VALUE}2}]'}]`,
  `resources: [secret.yaml]\npatches: [{target: {kind: Secret}, patch: 'stringData: {login: *${VALUE}}'}]`,
  `resources: [secret.yaml]\npatches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: [${VALUE}]}'}]`,
  'resources: [secret.yaml]\npatches: [{path: broken.yaml}]',
  'resources: [secret.yaml]\npatchesStrategicMerge: [broken.yaml]',
  'resources: [broken.yaml]\nnamePrefix: a',
])("kustomize's refusal of %j quotes no secret", async (settings) => {
  const root = tempDir({
    'clusters/prod/apps.yaml': yaml(layer('apps')),
    'apps/kustomization.yaml': settings,
    'apps/map.yaml': yaml(configMap('web', { user: 'unset' })),
    'apps/secret.yaml': yaml(SECRET),
    'apps/broken.yaml': yaml(SECRET).replace(VALUE, `*${VALUE}`),
    'apps/db.env': `login=${VALUE}\n`,
  });
  const { findings } = await readRepository({ root });
  expect(findings).toMatchObject([{ severity: 'error' }]);
  expect(JSON.stringify(findings)).not.toMatch(new RegExp(`${VALUE}|${Buffer.from(VALUE).toString('base64url')}`));
});
