// Each route that the manual or a hint calls safe.
import { stringify } from 'yaml';
import { commitsOfApps } from './apps';
import { judge } from './judge';
import { CHART, SOURCE, claim, configMap, draft, namespace, widget, widgetCrd } from './random/objects';
import { commitBetween, dataLost, type Commit } from './recording';
import { Rig } from './rig';
import { TIME_LIMIT } from './settings';

const TRIES = 3;

/** An app whose entry has the Namespace `shop`. No layer is ever empty. */
const app = (body: string, clusterProps = '{}') => `
const { Cluster, FluxApp, GenericResource, HelmRelease, Layer, Namespace, retain, retainAll, variables, variablesFrom } = require('fluxcdk');
const app = new FluxApp({ defaults: { layer: { retryInterval: '4s', timeout: '30s' } } });
const cluster = new Cluster(app, 'prod', ${clusterProps});
new Namespace(cluster, 'shop');
const object = (scope, id, kind, metadata, rest) =>
  new GenericResource(scope, id, { apiVersion: 'v1', kind, metadata: { namespace: 'shop', ...metadata }, ...rest });
const layer = (name, props, parent = cluster) => {
  const made = new Layer(parent, name, props);
  object(made, 'in-' + name, 'ConfigMap');
  return made;
};
const claim = (scope, metadata) => object(scope, 'data', 'PersistentVolumeClaim', metadata, {
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
const switched = (name, value) => ({ annotations: { ['kustomize.toolkit.fluxcd.io/' + name]: value } });
const chart = { spec: { chart: './charts/store', sourceRef: { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' } } };
const release = (scope, name, spec, namespace = 'shop') =>
  new HelmRelease(scope, name, { metadata: { namespace }, spec: { interval: '10m', chart, ...spec } });
${body}
app.synth();
`;

const ONE_THEN_TWO = `const one = layer('one'); const two = layer('two', { dependsOn: [one] });`;
const ONCE = `switched('ssa', 'IfNotPresent')`;
const depot = (scope: string, more = '') =>
  app(`${ONE_THEN_TWO} const depot = new Namespace(${scope}, 'depot'); ${more}
    claim(depot, { namespace: 'depot' }); release(depot, 'store', {}, 'depot');`);
const inner = (parent: string, more = '') =>
  app(`${ONE_THEN_TWO} const inner = layer('inner', {}, ${parent}); claim(inner); release(inner, 'store'); ${more}`);
const RELEASE_NAME = `variables(cluster, { NAME: 'store' }).NAME`;
const named = (layers: string, name = `'store'`) => app(`release(${layers}, 'store', { releaseName: ${name} });`);
const AFTER_ENTRY = `layer('web', { dependsOn: ['flux-system'] })`;
const AFTER_TEAM = `layer('web', { dependsOn: ['team'] }, layer('team', { spec: { wait: false } }))`;
const fromSettings = (web: string, values: string, name: string) =>
  app(`const settings = object(cluster, 'settings', 'ConfigMap', { namespace: 'flux-system' }, { data: ${values} });
    const { HEAD, TAIL } = variablesFrom(cluster, settings, { HEAD: String, TAIL: String });
    claim(${web}, { name: ${name} });`);

const APP_ROUTES = {
  'a retained release is no longer managed': [
    app(`release(layer('web'), 'store');`),
    app(`retain(release(layer('web'), 'store'));`),
    app(`layer('web');`),
  ],
  'a retained layer is renamed': [
    app(`claim(layer('old'));`),
    app(`const old = layer('old'); claim(old); retain(old);`),
    app(`claim(layer('next'));`, `{ removed: ['old'] }`),
  ],
  'a whole app is retained, and moves': [
    depot('one'),
    depot('one', 'retainAll(depot);'),
    depot('two', 'retainAll(depot);'),
    depot('two'),
  ],
  'a whole app moves to a layer that the old one waits for': [depot('two'), depot('one')],
  'a layer moves to a parent that the old one waits for': [inner('two'), inner('one')],
  'a retained layer moves to another parent': [
    inner('one'),
    inner('one', 'retain(inner);'),
    inner('two', 'retain(inner);'),
    inner('two'),
  ],
  'a retained layer is removed': [
    inner('one'),
    inner('one', 'retain(inner);'),
    app(ONE_THEN_TWO, `{ removed: ['inner'] }`),
  ],
  'an IfNotPresent claim moves out of a retained layer': [
    app(`${ONE_THEN_TWO} claim(one, ${ONCE});`),
    app(`${ONE_THEN_TWO} claim(one, ${ONCE}); retain(one);`),
    app(`${ONE_THEN_TWO} claim(two, ${ONCE}); retain(one);`),
    app(`${ONE_THEN_TWO} claim(two, ${ONCE});`),
  ],
  'an IfNotPresent claim that was retained from the start moves': [
    app(`${ONE_THEN_TWO} retain(claim(one, ${ONCE}));`),
    app(`${ONE_THEN_TWO} retain(claim(two, ${ONCE}));`),
  ],
  'a claim that Flux ignores leaves a retained layer': [
    app(`claim(layer('web'));`),
    app(`const web = layer('web'); claim(web, switched('reconcile', 'disabled')); retain(web);`),
    app(`retain(layer('web'));`),
    app(`layer('web');`),
  ],
  'a release gets a targetNamespace, with its name pinned': [
    app(`release(layer('web'), 'store');`),
    app(`release(layer('web'), 'store', { releaseName: 'store', targetNamespace: 'shop', storageNamespace: 'shop' });`),
  ],
  'a layer that waits for the entry gets its first variable, and loses it': [
    named(`layer('web')`),
    named(AFTER_ENTRY),
    named(AFTER_ENTRY, RELEASE_NAME),
    named(`layer('web')`),
  ],
  'a nested layer that waits for its parent gets its first variable': [
    named(`layer('web', {}, layer('team'))`),
    named(AFTER_TEAM),
    named(AFTER_TEAM, RELEASE_NAME),
  ],
  'a layer that waits for its ConfigMap uses a new variable of it': [
    fromSettings(`layer('web')`, `{ HEAD: 'data', TAIL: '' }`, 'HEAD'),
    fromSettings(AFTER_ENTRY, `{ HEAD: 'data', TAIL: '' }`, 'HEAD'),
    fromSettings(AFTER_ENTRY, `{ HEAD: 'da', TAIL: 'ta' }`, 'HEAD + TAIL'),
  ],
};

type Tree = Record<string, object[]>;

function commitsOfTrees(trees: Tree[]): Commit[] {
  const texts = trees.map((tree) =>
    Object.fromEntries(
      Object.entries(tree).map(([file, objects]) => [file, objects.map((object) => stringify(object)).join('---\n')]),
    ),
  );
  return texts.map((text, index) => commitBetween(`Tree ${index + 1}`, texts[index - 1] ?? {}, text));
}

/** A tree with the one layer `web`. */
function web(spec: object, folders: Tree): Tree {
  const usual = { interval: '10m', retryInterval: '4s', prune: true, path: './web', sourceRef: SOURCE };
  const layer = draft('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'web', 'flux-system', {
    spec: { ...usual, ...spec },
  });
  return { 'clusters/prod/all.yaml': [namespace('shop'), layer], ...folders };
}

const [data, other] = [claim('data', 'shop'), configMap('other', 'shop')];
const WHOLE = { 'web/all.yaml': [data, other] };
const SPLIT = { 'web/all.yaml': [other], 'next/all.yaml': [data, other] };
const ownVariables = (values: object, name: string) =>
  web(
    { postBuild: { substitute: { HEAD: 'da' }, substituteFrom: [{ kind: 'ConfigMap', name: 'own', optional: true }] } },
    { 'web/all.yaml': [configMap('own', 'flux-system', values), claim(name, 'shop')] },
  );
function retiring(isRetired: boolean): Tree {
  const crd = widgetCrd('shop.example.com');
  const [v1] = crd.spec.versions;
  if (isRetired)
    crd.spec.versions = [
      { ...v1, served: false, storage: false },
      { ...v1, name: 'v2' },
    ];
  const resource = {
    ...widget('shop.example.com', 'first', 'shop'),
    apiVersion: `shop.example.com/${isRetired ? 'v2' : 'v1'}`,
  };
  return web({}, { 'web/all.yaml': [crd, resource] });
}

const TREE_ROUTES = {
  'a suspended layer gets another path': [
    web({}, WHOLE),
    web({ suspend: true }, WHOLE),
    web({ suspend: true, path: './next' }, SPLIT),
    web({ path: './next' }, SPLIT),
  ],
  'a layer that does not prune is pointed at other files': [
    web({}, WHOLE),
    web({ prune: false }, WHOLE),
    web({ prune: false, path: './next' }, { 'next/all.yaml': [other] }),
    web({ path: './next' }, { 'next/all.yaml': [other] }),
  ],
  'a layer applies its own variable a commit before it uses it': [
    ownVariables({ A: 'b' }, 'data'),
    ownVariables({ TAIL: 'ta' }, 'data'),
    ownVariables({ TAIL: 'ta' }, '${HEAD}${TAIL}'),
  ],
  "a CRD's old version stays listed, but is not served": [retiring(false), retiring(true)],
};

let rig: Rig;
jest.setTimeout(TIME_LIMIT);
beforeAll(async () => void (rig = await Rig.start()));
afterAll(() => rig?.stop());

/** What was lost, or not ready, after any commit; and where diff said otherwise. */
async function troubleOf(title: string, commits: Commit[]) {
  const recording = await rig.play({ title, safe: true, commits }, TRIES);
  const trouble = recording.commits.flatMap(({ observed }) => [
    ...dataLost(observed),
    ...Object.keys({ ...observed.lostWithRelease, ...observed.notReady }),
  ]);
  return [...trouble, ...(await judge(recording))];
}

test.concurrent.each(Object.entries(APP_ROUTES))('nothing is lost when %s', async (title, apps) => {
  expect(await troubleOf(title, await commitsOfApps(apps, CHART))).toEqual([]);
});

test.concurrent.each(Object.entries(TREE_ROUTES))('nothing is lost when %s', async (title, trees) => {
  expect(await troubleOf(title, commitsOfTrees(trees))).toEqual([]);
});

test.concurrent('a suspended HelmRelease hands its release to another, and only the object goes', async () => {
  const apps = [`'store'`, `'store', { suspend: true }`, `'successor', { releaseName: 'store' }`].map((rest) =>
    app(`release(layer('web'), ${rest});`),
  );
  expect(await troubleOf('Hand-over', await commitsOfApps(apps, CHART))).toEqual(['HelmRelease shop/store']);
});
