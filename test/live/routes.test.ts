import { commitsOfApps } from './apps';
import { judge } from './judge';
import { CHART } from './random/objects';
import { dataLost } from './recording';
import { Rig } from './rig';
import { TIME_LIMIT } from './settings';

const TRIES = 4;

/** An app with the layers `one` and `two`, the second after the first, and the Namespace `shop` ahead of both. */
const app = (body: string, clusterProps = '{}') => `
const { Cluster, FluxApp, GenericResource, HelmRelease, Layer, Namespace, retain } = require('fluxcdk');
const app = new FluxApp({ defaults: { layer: { retryInterval: '4s', timeout: '30s' } } });
const cluster = new Cluster(app, 'prod', ${clusterProps});
const metadata = { namespace: 'shop' };
const claim = (scope, name) => new GenericResource(scope, name, {
  apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata,
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
const release = (scope, name) => new HelmRelease(scope, name, {
  metadata,
  spec: { interval: '10m', chart: { spec: { chart: './charts/store', sourceRef: { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' } } } },
});
const one = new Layer(cluster, 'one');
new Namespace(one, 'shop');
const two = new Layer(cluster, 'two');
claim(two, 'other');
${body}
app.synth();
`;

let rig: Rig;
jest.setTimeout(TIME_LIMIT);
beforeAll(async () => void (rig = await Rig.start()));
afterAll(() => rig?.stop());

const SAFE_ROUTES = {
  'a retained claim moves to a later layer': [
    app(`claim(one, 'data');`),
    app(`retain(claim(one, 'data'));`),
    app(`claim(two, 'data');`),
  ],
  'a retained release is no longer managed': [
    app(`release(two, 'store');`),
    app(`retain(release(two, 'store'));`),
    app(''),
  ],
  'a retained layer is renamed': [
    app(`claim(new Layer(cluster, 'old'), 'data');`),
    app(`const old = new Layer(cluster, 'old'); claim(old, 'data'); retain(old);`),
    app(`claim(new Layer(cluster, 'new'), 'data');`, `{ removed: ['old'] }`),
  ],
};

test.concurrent.each(Object.entries(SAFE_ROUTES))('nothing is lost when %s', async (title, apps) => {
  const recording = await rig.play({ title, safe: true, commits: await commitsOfApps(apps, CHART) }, TRIES);
  expect(
    recording.commits.flatMap(({ observed }) => [...dataLost(observed), ...Object.keys(observed.notReady ?? {})]),
  ).toEqual([]);
  expect(await judge(recording)).toEqual([]);
});

test.concurrent('a claim and a release that leave their layer unprotected are lost in every try', async () => {
  const commits = await commitsOfApps([app(`claim(two, 'data'); release(two, 'store');`), app('')], CHART);
  const recording = await rig.play({ title: 'No protection', commits }, TRIES);
  expect(recording.commits[1]?.observed).toMatchObject({
    deleted: { 'PersistentVolumeClaim shop/data': TRIES, 'HelmRelease shop/store': TRIES },
    lostWithRelease: { 'PersistentVolumeClaim shop/store-files': TRIES },
  });
  expect(await judge(recording)).toEqual([]);
});
