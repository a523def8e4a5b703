import { clusterGraph } from '../../../src/commands/graph/layers';
import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { readRepositorySync } from '../../../src/repository/read';
import { adoptFiles } from '../../support/adoption';
import { tempDir } from '../../support/files';
import { configMap, layer, namesOf, yaml } from '../../support/repository';
import { ENTRY, claim, entry, findings, instance, losses, provider, resourceSet, type Files } from './fixtures';

const OPERATOR = 'fluxcd.controlplane.io';
const teams = (...names: string[]) => names.map((team) => ({ team }));
const withSet = (spec: JsonObject, ...others: JsonObject[]) => entry(instance(), resourceSet(spec), ...others);
const read = (files: Files) => readRepositorySync({ root: tempDir(files) }).fleet.clusters[0]!;
const madeBy = (files: Files) => read(files).layers.find(({ name }) => name === 'ResourceSet/teams')!.objects;
const each = configMap('<< inputs.team >>');

describe('expansion', () => {
  test('a value gets the type that its rendered text has, and the first object of a name wins', () => {
    const data = { count: '<< inputs.n >>', quoted: '<< inputs.n | quote >>', slug: '<< slugify "A & b\'s/C_" >>' };
    const inputs = [
      { team: 'a', n: 20_000_000 },
      { team: 'a', n: 1 },
    ];
    const spec = { inputs, resources: [{ ...each, data }], commonMetadata: { labels: { by: 'set' } } };
    expect(madeBy(withSet(spec)).map(({ body }) => body)).toMatchObject([
      {
        metadata: { name: 'a', labels: { by: 'set' } },
        data: { count: 20_000_000, quoted: '20000000', slug: 'a-and-bs-c' },
      },
    ]);
  });

  test('inline inputs come first, then providers by name, wherever they are applied', () => {
    const inputsFrom: JsonObject[] = [{ name: 'z' }, { selector: { matchLabels: { role: 'team' } } }];
    const files = withSet(
      { inputs: teams('own'), inputsFrom, resources: [each] },
      provider('z', { team: 'last' }),
      layer('late'),
    );
    const late = { 'late/a.yaml': yaml(layer('later')), 'later/a.yaml': yaml(provider('b', { team: 'next' })) };
    expect(namesOf(madeBy({ ...files, ...late }))).toEqual(['own', 'next', 'last']);
  });

  test('Permute nests the inputs by provider', () => {
    const resourcesTemplate = yaml(configMap('<< inputs.teams.team >>-<< inputs.eu_west.zone >>-<< inputs.id >>'));
    const spec = {
      inputStrategy: { name: 'Permute' },
      inputs: teams('a', 'b'),
      inputsFrom: [{ name: 'eu-west' }],
      resourcesTemplate,
    };
    // The Adler-32 of "teams=0/eu_west=0" and of "teams=1/eu_west=0".
    expect(namesOf(madeBy(withSet(spec, provider('eu-west', { zone: 'z' }))))).toEqual([
      'a-z-951453216',
      'b-z-952174113',
    ]);
  });

  test('an object opts out by the annotation reconcile: disabled', () => {
    const annotations = { [`${OPERATOR}/reconcile`]: '<< if eq inputs.team "b" >>disabled<< else >>enabled<< end >>' };
    const resources = [claim('<< inputs.team >>', { annotations })];
    expect(namesOf(madeBy(withSet({ inputs: teams('a', 'b'), resources })))).toEqual(['a']);
  });

  test('a Kustomization that it makes is followed, with variables that are copied', () => {
    const copy = {
      ...configMap('copy'),
      metadata: {
        name: 'copy',
        namespace: 'flux-system',
        annotations: { [`${OPERATOR}/copyFrom`]: 'default/settings' },
      },
    };
    const own = layer('<< inputs.team >>', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'copy' }] } });
    const files = withSet(
      { inputs: teams('shop'), resources: [copy, own] },
      configMap('settings', { REGION: 'eu' }, 'default'),
    );
    const { layers } = read({ ...files, 'shop/a.yaml': yaml(claim('data-${REGION}')) });
    expect(layers.at(-1)).toMatchObject({
      name: 'shop',
      parent: 'ResourceSet/teams',
      objects: [{ id: { name: 'data-eu' } }],
    });
  });

  test.each<[string, JsonObject, string]>([
    ['a function outside the subset', { resourcesTemplate: '<< if false >><< semver "1" >><< end >>' }, '"semver"'],
    [
      'a provider that asks a server',
      { inputsFrom: [{ name: 'pulls' }], resources: [configMap('<< inputs.id >>')] },
      'asks a server',
    ],
    [
      'a test of the live id',
      { inputsFrom: [{ name: 'fixed' }], resourcesTemplate: '<< eq inputs.id "1" >>' },
      'only the cluster',
    ],
    ['a map that holds itself', { resourcesTemplate: '<< $d := dict >><< set $d "d" $d >>' }, 'too many levels'],
    [
      'a list that doubles',
      { resourcesTemplate: '<< $l := list >><< range until 60 >><< $l = list $l $l >><< end >><< $l >>' },
      'too many steps',
    ],
    [
      'loops without end',
      {
        resourcesTemplate: '<< $l := until 999 >><< range $l >><< range $l >><< range $l >><< end >><< end >><< end >>',
      },
      'too many steps',
    ],
  ])('%s is not checked', (_, spec, reason) => {
    const { unseen } = read(withSet(spec, provider('pulls', {}, 'GitHubPullRequest'), provider('fixed', {})));
    expect(unseen).toMatchObject([
      { cause: 'generated', layer: 'ResourceSet/teams', description: expect.stringContaining(reason) },
    ]);
  });

  test("a field with a Secret's variable is unknown, and the rest is checked", () => {
    const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'hidden' }] };
    const set = resourceSet({
      inputs: [{ host: '${HOST}' }],
      resources: [configMap('a', { host: '<< inputs.host >>', port: 'p' })],
    });
    const [made] = madeBy({ ...entry(instance(), layer('sets', { postBuild })), 'sets/a.yaml': yaml(set) });
    expect([...new Set(made!.unknown!.map(String))]).toEqual(['data,host']);
  });
});

describe('lint', () => {
  const dependsOn = (name: string, ready: boolean) => [
    { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', namespace: 'flux-system', name, ready },
  ];
  const web = { 'web/a.yaml': yaml(configMap('web')) };

  test.each<[string, JsonObject, string[]]>([
    ['a missing key', { inputs: [{ team: 'a' }, {}], resources: [each] }, ['error build-failed teams']],
    ['a provider of another kind', { inputsFrom: [{ kind: 'ConfigMap', selector: {} }] }, ['error build-failed teams']],
    ['inputs that are no list', { inputs: { team: 'a' } }, ['error build-failed teams']],
    [
      'a copyFrom without a namespace',
      { resources: [{ ...configMap('a'), metadata: { name: 'a', annotations: { [`${OPERATOR}/copyFrom`]: 'b' } } }] },
      ['error build-failed teams'],
    ],
    ['a here-document', { resources: [configMap('a', { script: 'cat <<EOF' })] }, ['error build-failed teams']],
    [
      'an object in two steps',
      { steps: ['a', 'b'].map((name) => ({ name, resources: [configMap('a')] })) },
      ['error build-failed teams'],
    ],
    ['a missing namespace', { resources: [configMap('a', {}, 'nowhere')] }, ['warning missing-namespace a']],
    ['a missing dependency', { dependsOn: dependsOn('gone', false) }, ['error dangling-reference teams']],
    [
      "a dependency on one of Flux's CRDs",
      {
        dependsOn: [
          {
            apiVersion: 'apiextensions.k8s.io/v1',
            kind: 'CustomResourceDefinition',
            name: 'helmreleases.helm.toolkit.fluxcd.io',
          },
        ],
      },
      [],
    ],
    [
      'a readyExpr that does not parse',
      { dependsOn: [{ apiVersion: 'v1', kind: 'Namespace', name: 'default', ready: true, readyExpr: 'status.' }] },
      ['error invalid-expression teams'],
    ],
    ['a missing account', { serviceAccountName: 'nobody' }, ['warning dangling-reference teams']],
    ["the operator's own account", { serviceAccountName: 'flux-operator' }, []],
  ])('%s', async (_, spec, expected) => {
    expect(await findings(withSet(spec))).toEqual(expected);
  });

  test.each<[type: string, template: string, fault: string]>([
    ['GitHubBranch', 'name: << inputs.author >>', 'There is no "author" for inputs.author.'],
    ['OCIArtifactTag', 'name: << inputs.tag | slugify | trunc 20 >>-<< inputs.sha >>', 'There is no "sha"'],
    ['GitHubPullRequest', '<< if inputs.author >><< set (dict) "a" inputs.id >><< end >>', 'not an object'],
    ['GitLabTag', 'name: [<< inputs.slug >>', 'not YAML'],
    ['GitHubBranch', '<< if hasKey inputs "author" >><< inputs.author >><< end >>', ''],
    ['GitHubBranch', '<< if ne inputs.branch "main" >><< inputs.author >><< end >>', ''],
    ['GitHubBranch', '<< if trimPrefix "main" inputs.branch >><< inputs.author >><< end >>', ''],
    [
      'GitHubPullRequest',
      'kind: A\nlabels:\n<< toYaml inputs.labels >>\nteams: [<< inputs.team >>, << inputs.id >>]',
      '',
    ],
    ['ExternalService', 'name: << inputs.anything >>', ''],
  ])('a template is tried with the keys that a %s gives: %s', async (type, resourcesTemplate, fault) => {
    const set = { inputsFrom: [{ name: 'server' }], resourcesTemplate };
    const { findings: all } = await lint({ root: tempDir(withSet(set, provider('server', { team: 'a' }, type))) });
    const errors = all.filter(({ severity }) => severity === 'error').map(({ message }) => message);
    expect(errors).toEqual(fault ? [expect.stringContaining(fault)] : []);
  });

  test('dependsOn waits for readiness only when it asks for that', async () => {
    const cluster = (ready: boolean) => ({
      ...withSet(
        { dependsOn: dependsOn('web', ready), resources: [layer('db')] },
        layer('web', { dependsOn: [{ name: 'db' }] }),
      ),
      ...web,
      'db/a.yaml': yaml(configMap('db')),
    });
    expect(await findings(cluster(false))).toEqual([]);
    expect(await findings(cluster(true))).toEqual([expect.stringMatching(/^error dependency-cycle/)]);
  });

  test('a later step can use the namespace that the Kustomization of an earlier one makes', async () => {
    const [first, second] = [layer('web'), configMap('a', {}, 'web')];
    const folder = { 'web/a.yaml': yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'web' } }) };
    const steps = [first, second].map((resource, index) => ({ name: `s${index}`, resources: [resource] }));
    expect(await findings({ ...withSet({ steps }), ...folder })).toEqual([]);
    expect(await findings({ ...withSet({ resources: [first, second] }), ...folder })).toEqual([
      expect.stringContaining('namespace-not-ready'),
    ]);
  });

  test('the graph shows what a set waits for', () => {
    const cluster = read({ ...withSet({ dependsOn: dependsOn('web', true) }, layer('web')), ...web });
    const { layers } = clusterGraph(cluster, catalogFor(cluster.objects));
    expect(layers.at(-1)).toMatchObject({ name: 'ResourceSet/teams', parent: 'flux-system', edges: [{ on: 'web' }] });
  });
});

test('adopt keeps a set with its templates, the folder of its Kustomization, and their faults', async () => {
  const broken = { ...claim('<< inputs.team >>'), spec: { accessModes: ['Everyone'] } };
  const files = withSet({ inputs: teams('shop'), resources: [broken, layer('<< inputs.team >>')] });
  const { result } = await adoptFiles({ ...files, 'shop/a.yaml': yaml(configMap('a', { port: 80 })) });
  expect(result.differences).toEqual([]);
  expect(result.carried).toMatchObject([
    { layer: 'shop', message: expect.stringContaining('comes from a ResourceSet') },
  ]);
  expect(result.files.obsolete).toEqual([ENTRY]);
});

describe('diff', () => {
  const claims = (names: string[], annotations: JsonObject = {}) => ({
    inputs: teams(...names),
    resources: [claim('<< inputs.team >>', { annotations })],
  });

  test.each<[string, JsonObject, string[]]>([
    ['nothing', {}, ['pruned b']],
    ["kustomize-controller's annotation", { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' }, ['pruned b']],
    ["the operator's annotation", { [`${OPERATOR}/prune`]: 'disabled' }, []],
  ])('a dropped input, with %s on its object', async (_, annotations, expected) => {
    expect(await losses(withSet(claims(['a', 'b'], annotations)), withSet(claims(['a'], annotations)))).toEqual(
      expected,
    );
  });

  test('a removed set takes its objects along, unless it is paused', async () => {
    expect(await losses(withSet(claims(['a'])), entry(instance()))).toEqual(['layer-removed teams a']);
    const paused = resourceSet(claims(['a']), { annotations: { [`${OPERATOR}/reconcile`]: 'disabled' } });
    expect(await losses(entry(instance(), paused), entry(instance()))).toEqual([]);
  });

  test('the last provider takes all with it, through the Kustomization that it made', async () => {
    const spec = { inputsFrom: [{ selector: {} }], resources: [layer('<< inputs.team >>')] };
    const before = { ...withSet(spec, provider('p', { team: 'shop' })), 'shop/a.yaml': yaml(claim('data')) };
    expect(await losses(before, withSet(spec))).toEqual(['layer-removed shop data', 'pruned p']);
  });

  test('an input that moves to a new provider may be pruned on the way, unless the set waits for that', async () => {
    const next = { ...claims(['a']), inputsFrom: [{ name: 'p' }] };
    const dependsOn = [
      {
        apiVersion: `${OPERATOR}/v1`,
        kind: 'ResourceSetInputProvider',
        namespace: 'flux-system',
        name: 'p',
        ready: true,
      },
    ];
    const [before, moved] = [withSet(claims(['a', 'b'])), provider('p', { team: 'b' })];
    expect(await losses(before, withSet(next, moved))).toEqual(['mixed-state b?']);
    expect(await losses(before, withSet({ ...next, dependsOn }, moved))).toEqual([]);
    expect(await losses(withSet(next, moved), withSet(next, provider('p', { team: 'c' })))).toEqual(['pruned b']);
  });

  test('a Kustomization cannot take an object over from a set', async () => {
    const after = withSet(claims(['a']), claim('b'));
    expect(await losses(withSet(claims(['a', 'b'])), after)).toEqual(['owner-changed b']);
  });

  test('a set that cannot be expanded is never safe to shrink', async () => {
    const spec = (...names: string[]) => ({ inputs: teams(...names), resourcesTemplate: '<< semver "1" >>' });
    expect(await losses(withSet(spec('a', 'b')), withSet(spec('a')))).toEqual(['repointed teams?']);
    expect(await losses(withSet(spec('a')), entry(instance()))).toEqual(['layer-removed teams']);
  });
});
