import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { tempDir } from '../../support/files';
import { configMap, layer, yaml } from '../../support/repository';

async function found(rule: string, files: Record<string, string>, entries?: string[]) {
  const { findings } = await lint({ root: tempDir(files), entries });
  return findings.filter((finding) => finding.rule === rule);
}

const inLayer = (objects: JsonObject[], spec?: JsonObject) => ({
  'clusters/prod/apps.yaml': yaml(layer('apps', spec)),
  'apps/all.yaml': yaml(...objects),
});

const object = (apiVersion: string, kind: string, rest: JsonObject, annotations: JsonObject = {}): JsonObject => ({
  apiVersion,
  kind,
  metadata: { name: 'web', namespace: 'default', annotations },
  ...rest,
});

describe('autoscaled-replicas', () => {
  const web = (replicas: number | null, annotations?: JsonObject) =>
    object('apps/v1', 'Deployment', { spec: { replicas } }, annotations);
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  const hpa = (spec: JsonObject = {}) =>
    object('autoscaling/v2', 'HorizontalPodAutoscaler', { spec: { scaleTargetRef, maxReplicas: 5, ...spec } });
  const keda = (annotations?: JsonObject) =>
    object('keda.sh/v1alpha1', 'ScaledObject', { spec: { scaleTargetRef: { name: 'web' } } }, annotations);
  const ignoring = (name: string) => ({ ignore: [{ paths: ['/spec/replicas'], target: { name } }] });

  test.each<[string, number, JsonObject[], JsonObject?]>([
    ['an HPA', 1, [web(2), hpa()], {}],
    ["KEDA's default target, even at zero", 1, [web(0), keda()], {}],
    ['an ignore rule for another object', 1, [web(2), hpa()], ignoring('other')],
    ['an ignore rule', 0, [web(2), hpa()], ignoring('web')],
    ['no replicas', 0, [web(null), hpa()], {}],
    ['a workload that is paused at zero', 0, [web(0), hpa()], {}],
    ['limits that pin the same number', 0, [web(5), hpa({ minReplicas: 5 })], {}],
    [
      'a namesake of another kind',
      0,
      [web(2), hpa({ scaleTargetRef: { ...scaleTargetRef, kind: 'StatefulSet' } })],
      {},
    ],
    ['a workload that is only created', 0, [web(2, { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' }), hpa()], {}],
    ['a paused ScaledObject', 0, [web(2), keda({ 'autoscaling.keda.sh/paused': 'true' })], {}],
  ])('%s gives %i', async (_, amount, objects, spec) => {
    const fields = (await found('autoscaled-replicas', inLayer(objects, spec))).map(({ field }) => field);
    expect(fields).toEqual(Array(amount).fill('spec.replicas'));
  });
});

test.each<[JsonObject, number]>([
  [{ ttlSecondsAfterFinished: 0 }, 1],
  [{ ttlSecondsAfterFinished: null }, 0],
  [{ ttlSecondsAfterFinished: 60, suspend: true }, 0],
])('recurring-job: %j gives %i', async (spec, amount) => {
  expect(await found('recurring-job', inLayer([object('batch/v1', 'Job', { spec })]))).toHaveLength(amount);
});

describe('encoded-variable', () => {
  const secret = (text: string) => [object('v1', 'Secret', { data: { key: Buffer.from(text).toString('base64') } })];
  const inline = { postBuild: { substitute: { HOST: 'db' } } };
  const hidden = { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'elsewhere' }] } };

  test.each<[string, JsonObject, string[]]>([
    ['postgres://${HOST}/shop', inline, ['${HOST}']],
    ['${hunter2}', hidden, ['${…}']],
    ['echo ${HOME}', inline, []],
    ['echo ${HOME}', hidden, []],
    ['${HOST}', {}, []],
  ])('%s with %j names %j', async (text, spec, names) => {
    const findings = await found('encoded-variable', inLayer(secret(text), spec));
    expect(findings.map(({ message }) => /\$\{.*\}/.exec(message)?.[0])).toEqual(names);
  });
});

describe('unlisted-app', () => {
  const files = (more = '') => ({
    'clusters/prod/apps.yaml': yaml(layer('apps')),
    'apps/kustomization.yaml': `resources:\n  - wiki.yaml\n${more}`,
    'apps/wiki.yaml': yaml(configMap('wiki')),
    'apps/login/ks.yaml': yaml(layer('login', { path: './apps/login/app' }), layer('login-db')),
    'apps/login/app/a.yaml': yaml(configMap('login')),
    'apps/values.yaml': 'apiVersion: v1\nreplicas: 2\n',
    'apps/catalog-info.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: { name: wiki }\n',
    'apps/skeleton/ks.yaml': yaml(layer('${{ values.name }}', { path: './new' })),
    'apps/patch.yaml': yaml({ ...layer('patch'), spec: { prune: false } }),
  });

  test('names a forgotten folder once, and no other stray file', async () => {
    expect(await found('unlisted-app', files())).toMatchObject([
      { severity: 'warning', object: { name: 'login' }, file: expect.stringMatching(/apps\/login\/ks.yaml$/), line: 1 },
    ]);
  });

  test('names a forgotten manifest beside the list, unless a comment or a patch names it', async () => {
    const withNotes = (more: string) => ({
      ...files(`  # - login\n${more}`),
      'apps/notes.yaml': yaml(configMap('wiki')),
    });
    expect(await found('unlisted-app', withNotes(''))).toMatchObject([{ file: expect.stringMatching(/notes.yaml$/) }]);
    for (const line of ['  # - notes.yaml\n', 'patches:\n  - path: notes.yaml\n'])
      expect(await found('unlisted-app', withNotes(line))).toEqual([]);
  });

  test.each(['  # - login/ks.yaml\n', '#- ./login\n', '  # login/ks.yaml: off until May\n'])(
    'an entry that is switched off is meant: %j',
    async (line) => {
      expect(await found('unlisted-app', files(line))).toEqual([]);
    },
  );

  test.each<Record<string, string>>([
    { 'clusters/test/kustomization.yaml': 'resources: [../../apps/login/ks.yaml]\n' },
    { 'clusters/test/apps.yaml': yaml(layer('apps/login')) },
    { 'clusters/test/apps.yaml': yaml(layer('any', { path: './apps/${APP}' })) },
    { '.sourceignore': '/apps/login/\n' },
  ])('what another cluster may use, or Flux never sees, is left alone: %j', async (more) => {
    expect(await found('unlisted-app', { ...files(), ...more }, ['clusters/prod'])).toEqual([]);
  });
});
