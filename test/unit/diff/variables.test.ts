import type { JsonObject } from '../../../src/core/json';
import { configMap, layer, yaml } from '../../support/repository';
import { entry, instance, losses } from '../operator/fixtures';

const inline = (substitute: JsonObject) => ({ postBuild: { substitute } });
const SHARED = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } };
const OPEN = { postBuild: { substitute: { OTHER: 'x' }, substituteFrom: [{ kind: 'Secret', name: 'by-hand' }] } };

const files = (spec: JsonObject, host = 'shop.${DOMAIN}', ...others: JsonObject[]) => ({
  ...entry(instance(), layer('web', spec), ...others),
  'web/a.yaml': yaml(configMap('site', { host })),
});
const BASE = { DOMAIN: 'example.com', OTHER: 'x' };

test.each<[string, JsonObject, string[]]>([
  ['is taken out', inline({ OTHER: 'x' }), ['variable-lost site']],
  ['goes with all the others', {}, ['variable-lost site']],
  ['is taken out of a suspended layer', { ...inline({ OTHER: 'x' }), suspend: true }, ['variable-lost site?']],
  ['is set to nothing on purpose', inline({ DOMAIN: '' }), []],
  ['may come from a Secret that is made by hand', OPEN, []],
])('a variable in use that %s', async (_, spec, expected) => {
  expect(await losses(files(inline(BASE)), files(spec))).toEqual(expected);
});

test('a key that leaves a shared ConfigMap is lost to its users', async () => {
  const withKeys = (data: JsonObject) => files(SHARED, undefined, configMap('vars', data));
  expect(await losses(withKeys(BASE), withKeys({ OTHER: 'x' }))).toEqual(['variable-lost site']);
});

test('a default is meant to be fallen back on, and a use that goes too loses nothing', async () => {
  const [before, after] = [inline(BASE), inline({ OTHER: 'x' })];
  expect(await losses(files(before, '${DOMAIN:=local}'), files(after, '${DOMAIN:=local}'))).toEqual([]);
  expect(await losses(files(before), files(after, 'shop.local'))).toEqual([]);
});
