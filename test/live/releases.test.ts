// What `build --charts` and lint say of a release, against what helm-controller does with it.
import { stringify } from 'yaml';
import { build, lint } from '../../src';
import { tempDir } from '../support/files';
import { SOURCE, configMap, draft, namespace } from './random/objects';
import { nameOf, type Observed } from './recording';
import { MIRROR } from './releases/chart';
import { SAMPLES, randomSamples } from './releases/samples';
import { essenceOf, survey } from './rig/survey';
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
beforeAll(async () => void ({ observed, live } = await survey(filesOf(Object.keys(ALL)))), TIME_LIMIT);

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
