import { Cluster, Layer } from 'fluxcdk';
import { lint } from '../../../src/commands/lint/lint';
import { summarize } from '../../../src/commands/lint/report';
import { withValue, type JsonObject } from '../../../src/core/json';
import { releasesOf } from '../../../src/flux/releases';
import { tempDir } from '../../support/files';
import { controllers, instance, repositoryWith } from '../../support/installed-flux';
import { configMap, fluxObject, layer, yaml } from '../../support/repository';
import { newApp, newCluster, synthesize } from '../../support/synth';

test.each([
  ['2.8', ['2.8.8']],
  ['v2.9.1', ['2.9.1']],
  ['2.9.x', ['2.9.4']],
  ['2.x', ['2.8.8', '2.9.4']],
  ['>=2.8.2 <2.9.3', ['2.8.8', '2.9.2']],
  ['2.10.x', ['2.10.0']],
  ['2.6', ['2.6.0']],
])('%s stands for %j', (version, releases) => {
  expect(releasesOf(version)).toEqual(releases);
});

const fluxIn = async (files: Record<string, string>) => (await lint({ root: tempDir(files) })).clusters[0]?.flux;
const IMAGE = ['spec', 'template', 'spec', 'containers', 0, 'image'];
const withImage = (tag: string) =>
  controllers('2.9.0').map((body, index) =>
    index === 1 ? withValue(body, IMAGE, `ghcr.io/fluxcd/kustomize-controller:${tag}`) : body,
  );
const chart = (values: JsonObject) =>
  fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'flux-instance', { values: { instance: values } });

test.each<[string, JsonObject[], string, string]>([
  ['nothing', [], '2.8', 'default'],
  ["the controllers' label", controllers('2.9.1'), '2.9.1', 'manifests'],
  ['the label of a Flux before 2.0', controllers('0.41.2'), '0.41.2', 'manifests'],
  ['an image that is newer than its label', withImage('v1.9.4'), '2.9.4', 'manifests'],
  ['an instance', [instance('2.9.x')], '2.9.x', 'instance'],
  ['an instance with a variable', [instance('${FLUX}')], '2.x', 'instance'],
  ["the instance's chart", [chart({ cluster: {} })], '2.x', 'instance'],
])('the version is read from %s', async (_, flux, version, from) => {
  expect(await fluxIn(repositoryWith(flux, [configMap('a')]))).toMatchObject({ version, from });
});

test('an instance that is sent to another cluster says nothing of this one', async () => {
  const files = repositoryWith(controllers('2.8.8'), [instance('2.9.x')], {
    kubeConfig: { secretRef: { name: 'edge' } },
  });
  expect(await fluxIn(files)).toEqual({ version: '2.8.8', releases: ['2.8.8'], from: 'manifests' });
});

test('lint judges a written tree by what the app said, and names it', async () => {
  const app = newApp();
  const staging = new Cluster(app, 'staging', { kubernetes: 'v1.35.2+k3s1', flux: { version: '2.9' } });
  new Layer(staging, 'apps', { spec: { ignore: [{ paths: ['/spec/replicas'] }] } });
  new Layer(new Cluster(app, 'production'), 'apps');
  synthesize(app);
  const result = await lint({ root: app.root });
  expect(result.findings).toEqual([]);
  expect(summarize(result)).toContain(
    'Flux 2.8 (assumed) and Kubernetes 1.34 for production; Flux 2.9 (as 2.9.4) and Kubernetes 1.35.2 for staging',
  );
});

test("an app whose version is not that of the entry's files is told so", () => {
  const findingsWith = (version: string) => {
    const root = tempDir({
      'clusters/test/flux.yaml': yaml(...controllers('2.8.5'), layer('other')),
      'other/a.yaml': '',
    });
    const { app } = newCluster({ flux: { version } }, { root });
    return app.preview().findings.filter(({ rule }) => rule === 'version-mismatch');
  };
  expect(findingsWith('2.8')).toEqual([]);
  expect(findingsWith('2.9')).toMatchObject([{ message: expect.stringContaining('installs Flux 2.8.5') }]);
});

test.each([
  [{ kubernetes: 'latest' }, "such as '1.34'"],
  [{ kubernetes: 1.3 }, 'has to be a string'],
  [{ flux: '2.9' }, 'has to be an object'],
  [{ flux: { version: '1.25' } }, "not '1.25'"],
  [{ flux: { version: 'two' } }, "not 'two'"],
  [{ flux: { extraComponents: ['image-reflector'] } }, 'takes image-reflector-controller'],
])('%j is refused', (props, message) => {
  expect(() => newCluster(props as never)).toThrow(message);
});
