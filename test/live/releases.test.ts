// What `build --charts` and lint say of a release, against what helm-controller does with it.
import * as path from 'node:path';
import { stringify } from 'yaml';
import { build, lint } from '../../src';
import { tempDir } from '../support/files';
import { startGitServer } from '../support/git-server';
import { SOURCE, configMap, draft, namespace } from './random/objects';
import { commitBetween, nameOf, type Observed } from './recording';
import { MIRROR } from './releases/chart';
import { SAMPLES, randomSamples } from './releases/samples';
import { LiveCluster } from './rig/cluster';
import { Isolation } from './rig/isolation';
import { playOnce } from './rig/try';
import { FIRST_SEED, RELEASES, TIME_LIMIT } from './settings';

const ALL = { ...SAMPLES, ...randomSamples(RELEASES, FIRST_SEED) };

function filesOf(names: string[]): Record<string, string> {
  const objects = names.flatMap((name) => {
    const { chart, given, ...rest } = ALL[name]!;
    const spec = { chart: './charts/mirror', sourceRef: { ...SOURCE, namespace: 'flux-system' }, ...chart };
    const release = { spec: { interval: '10m', chart: { spec }, ...rest } };
    return [
      draft('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, 'shop', release),
      ...(given ? [configMap(name, 'shop', given)] : []),
    ];
  });
  const documents = [namespace('shop'), namespace('depot'), ...objects].map((each) =>
    stringify(each, { version: '1.1' }),
  );
  return { ...MIRROR, 'clusters/prod/all.yaml': documents.join('---\n') };
}

let observed: Observed;
let live: any[];

beforeAll(async () => {
  const [repositories, commits] = [tempDir(), [commitBetween('Releases', {}, filesOf(Object.keys(ALL)))]];
  const [git, cluster] = [await startGitServer(repositories), await LiveCluster.start()];
  try {
    const remote = { serial: 1, folder: path.join(repositories, '1'), url: `${git.url}/1` };
    [observed] = await playOnce(cluster, remote, commits, async () => {
      const lists = [await cluster.api.list('ConfigMap'), await cluster.api.list('CustomResourceDefinition')];
      live = new Isolation(commits, 1).outward(lists.flat());
    });
  } finally {
    git.stop();
    await cluster.stop();
  }
}, TIME_LIMIT);

/** By name, the labels, annotations and data of objects. The server stores a null among them as empty text. */
function essenceOf(bodies: any[]): Record<string, unknown> {
  const parts = ({ metadata, data }: any) => [metadata.labels ?? {}, metadata.annotations ?? {}, data ?? {}];
  const named = Object.fromEntries(bodies.map((body) => [nameOf(body.kind, body.metadata), parts(body)]));
  return JSON.parse(JSON.stringify(named, (_, value) => value ?? ''));
}

// Each is judged by itself, since a chart that fails leaves doubts about what the others lack.
test.each(Object.keys(ALL))('release %s', async (name) => {
  const root = tempDir(filesOf([name]));
  const errors = (await lint({ root })).findings.filter(({ severity }) => severity === 'error');
  const failure = observed.notReady?.[`HelmRelease shop/${name}`]?.why;
  expect({ failure, errors }).toEqual({ failure, errors: failure ? expect.arrayContaining([expect.anything()]) : [] });
  if (failure) return;

  const { objects } = await build({ root, charts: true, showSecrets: true });
  const built = essenceOf(objects.filter(({ release }) => release).map(({ body }) => body));
  // A hook has no label that names its release.
  const hooks = ['pre-install', 'post-install', 'test', 'odd'].map((end) => `${name}-${end}`);
  const isOwn = ({ kind, metadata }: any) =>
    metadata.labels?.['helm.toolkit.fluxcd.io/name'] === name ||
    hooks.includes(metadata.name) ||
    nameOf(kind, metadata) in built;
  expect(observed.ready).toHaveProperty([`HelmRelease shop/${name}`]);
  expect(built).toEqual(essenceOf(live.filter(isOwn)));
});
