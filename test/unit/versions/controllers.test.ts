import { ImageRepository, type ClusterProps } from 'fluxcdk';
import { withValue, type JsonObject } from '../../../src/core/json';
import { controller, controllers, instance, repositoryWith, verdictsOn } from '../../support/installed-flux';
import { configMap, fluxObject, gitRepository, layer } from '../../support/repository';
import { newLayer, rulesOf } from '../../support/synth';

const brief = async (rules: RegExp, ...args: Parameters<typeof repositoryWith>) =>
  (await verdictsOn(repositoryWith(...args), rules)).map((verdict) => verdict.split(':')[0]);
const gated = (release: string, gates: string) =>
  controllers(release, { 'kustomize-controller': [`--feature-gates=${gates}`] });
const patch = (name: string, flag: string) => ({
  kustomize: {
    patches: [
      {
        target: { kind: 'Deployment', name },
        patch: `- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: ${flag}\n`,
      },
    ],
  },
});
type Row = [string, JsonObject[], string[]];

describe('a controller that is not installed', () => {
  const images = fluxObject('image.toolkit.fluxcd.io/v1', 'ImageRepository', 'web', { image: 'example.com/web' });
  const chart = (spec: JsonObject) =>
    fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'flux-instance', {
      values: { instance: { cluster: {} } },
      ...spec,
    });

  test.each<Row>([
    ['the usual manifests', controllers('2.8.8'), ['error missing-controller']],
    ['manifests that have it', controllers('2.8.8', { 'image-reflector-controller': [] }), []],
    ['the usual instance', [instance('2.x')], ['error missing-controller']],
    [
      'an instance that lists it',
      [instance('2.x', { components: ['kustomize-controller', 'image-reflector-controller'] })],
      [],
    ],
    ["the instance's chart", [chart({})], ['error missing-controller']],
    ['that chart with values from elsewhere', [chart({ valuesFrom: [{ kind: 'Secret', name: 'more' }] })], []],
    ['a repository that does not hold Flux', [], []],
  ])('with %s', async (_, flux, verdicts) => {
    expect(await brief(/missing-controller/, flux, [images])).toEqual(verdicts);
  });

  test('is not missed by what goes to another cluster', async () => {
    const remote = { kubeConfig: { secretRef: { name: 'edge' } } };
    expect(await brief(/missing-controller/, controllers('2.8.8'), [images], remote)).toEqual([]);
  });

  test.each<[ClusterProps, string[]]>([
    [{}, []],
    [{ flux: { version: '2.9' } }, ['missing-controller']],
    [{ flux: { extraComponents: ['image-reflector-controller'] } }, []],
  ])('in an app with %j', (props, rules) => {
    const { app, layer: main } = newLayer(props);
    new ImageRepository(main, 'web', { spec: { image: 'example.com/web', interval: '1h' } });
    expect(rulesOf(app.preview().findings)).toEqual(rules);
  });
});

test.each<Row>([
  ['2.8', controllers('2.8.8'), ['warning undefined-variable']],
  ['2.8 with the gate on', gated('2.8.8', 'StrictPostBuildSubstitutions=true'), ['error undefined-variable']],
  ['2.9', controllers('2.9.0'), ['error undefined-variable']],
  [
    '2.9 with the gate off',
    gated('2.9.0', 'GroupChangeLog=true,StrictPostBuildSubstitutions=false'),
    ['warning undefined-variable'],
  ],
  ['a range that may be 2.8', [instance('2.x')], ['warning undefined-variable']],
  [
    'an instance that turns the gate off',
    [instance('2.9.x', patch('kustomize-controller', '--feature-gates=StrictPostBuildSubstitutions=false'))],
    ['warning undefined-variable'],
  ],
])('an undefined variable on %s', async (_, flux, verdicts) => {
  const objects = [configMap('a', { text: 'in ${ZONE}' }), configMap('b', { text: 'in ${TIER:=basic}' })];
  expect(await brief(/undefined/, flux, objects, { postBuild: { substitute: { REGION: 'eu' } } })).toEqual(verdicts);
});

test.each<Row>([
  ['manifests without it', controllers('2.9.4'), ['error feature-gate-off']],
  ['manifests with it', gated('2.9.4', 'ObjectLevelWorkloadIdentity=true'), []],
  ['a variable', gated('2.9.4', '${GATES}'), []],
  ['an instance without it', [instance('2.x')], ['error feature-gate-off']],
  ['an instance with its field', [instance('2.x', { cluster: { objectLevelWorkloadIdentity: true } })], []],
  ['nothing that shows the flags', [], []],
])('a gate that an object needs, under %s', async (_, flux, verdicts) => {
  const decryption = { provider: 'sops', serviceAccountName: 'kms' };
  expect(await brief(/gate/, flux, [configMap('a')], { decryption })).toEqual(verdicts);
});

test.each<Row>([
  ["another controller's", gated('2.9.4', 'OOMWatch=true'), ['error unknown-feature-gate']],
  ['one of a later patch', gated('2.8.5', 'MigrateAPIVersion=true'), ['error unknown-feature-gate']],
  ['one that has come', gated('2.8.6', 'MigrateAPIVersion=true'), []],
  ['any on a Flux that we do not know', gated('2.10.0', 'Anything=true'), []],
])('a gate that is %s', async (_, flux, verdicts) => {
  expect(await brief(/gate/, flux, [configMap('a')])).toEqual(verdicts);
});

describe('what no controller watches', () => {
  const KEY = 'sharding.fluxcd.io/key';
  const inShard = (shard: string) => withValue(gitRepository(shard), ['metadata', 'labels'], { [KEY]: shard });
  const main = controllers('2.9.4', { 'source-controller': [`--watch-label-selector=!${KEY}`] });
  const shard = controller('source-controller-one', '2.9.4', [
    `--watch-label-selector=${KEY} in (one, three)`,
    '--log-level=info',
  ]);

  test.each([
    ['Deployments', [...main, shard]],
    ['an instance', [instance('2.x', { sharding: { shards: ['one'] } })]],
  ])('is found among the shards of %s', async (_, flux) => {
    expect(await brief(/unwatched/, flux, [gitRepository('plain'), inShard('one')])).toEqual([]);
    expect(await brief(/unwatched/, flux, [inShard('two')])).toEqual(['error unwatched-object']);
  });

  test("is found outside the controller's own namespace", async () => {
    const flux = controllers('2.9.4', {
      'source-controller': ['--watch-all-namespaces=true', '--watch-all-namespaces=false'],
    });
    const elsewhere = withValue(gitRepository('a'), ['metadata', 'namespace'], 'default');
    expect(await brief(/unwatched/, flux, [gitRepository('a')])).toEqual([]);
    expect(await brief(/unwatched/, flux, [elsewhere])).toEqual(['error unwatched-object']);
  });
});

test("with AdditiveCELDependencyCheck, a readyExpr no longer stands in for the dependency's readiness", async () => {
  const dependsOn = [{ name: 'inner', readyExpr: 'dep.metadata.name != ""' }];
  const layers = [
    layer('inner', { path: './none', dependsOn: [{ name: 'outer' }] }),
    layer('outer', { path: './none', dependsOn }),
  ];
  const cycles = (flux: JsonObject[]) => verdictsOn({ ...repositoryWith(flux, layers), 'none/a.yaml': '' }, /cycle/);
  expect(await cycles(controllers('2.9.4'))).toEqual([]);
  expect(await cycles(gated('2.9.4', 'AdditiveCELDependencyCheck=true'))).toEqual([expect.stringMatching(/^error/)]);
});

test("from 2.9 on, a gcr Receiver's Secret needs an email and an audience", async () => {
  const spec = { type: 'gcr', secretRef: { name: 'hook' }, resources: [] };
  const objects = [
    fluxObject('notification.toolkit.fluxcd.io/v1', 'Receiver', 'push', spec),
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'hook', namespace: 'flux-system' },
      stringData: { token: 'a', email: 'b' },
    },
  ];
  expect(await brief(/missing-key/, [instance('2.x')], objects)).toEqual([]);
  expect(await verdictsOn(repositoryWith([instance('2.9.x')], objects), /missing-key/)).toEqual([
    expect.stringContaining('"audience"'),
  ]);
});
