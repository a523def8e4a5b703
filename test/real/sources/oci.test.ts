import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { Cluster, FluxApp, Layer, Tenant } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import { diff } from '../../../src/commands/diff/diff';
import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { programOutput } from '../../../src/core/system/run';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { startRegistry, type Registry } from '../../support/registry';
import { configMap, fluxObject, yaml } from '../../support/repository';
import { commitAll, git } from '../../support/run';
import { applied, layerFrom } from '../../support/sources';
import { documents, identities, synthesize } from '../../support/synth';

let registry: Registry;
beforeAll(async () => (registry = await startRegistry()));
afterAll(() => registry.stop());

const flux = (...args: string[]) => programOutput('flux', args);
const urlOf = (name: string) => `oci://${registry.host}/${name}`;
const source = (name: string, spec: JsonObject) =>
  fluxObject('source.toolkit.fluxcd.io/v1', 'OCIRepository', name, spec);

async function push(reference: string, folder: string): Promise<string> {
  const origin = ['--source=https://git.example.com/fleet', `--revision=main@sha1:${'0'.repeat(40)}`];
  return JSON.parse(await flux('push', 'artifact', urlOf(reference), `--path=${folder}`, ...origin, '--output=json'))
    .digest;
}

/** An artifact with a layer of each type, which holds a ConfigMap of that name. */
async function pushLayers(name: string, types: string[]): Promise<void> {
  const base = `http://${registry.host}/v2/${name}`;
  const upload = async (mediaType: string, body: Buffer<ArrayBuffer>) => {
    const digest = `sha256:${createHash('sha256').update(body).digest('hex')}`;
    await fetch(`${base}/blobs/uploads/?digest=${digest}`, { method: 'POST', body });
    return { mediaType, digest, size: body.length };
  };
  const layers = [];
  for (const type of types) {
    const archive = path.join(tempDir(), 'layer.tgz');
    await flux(
      'build',
      'artifact',
      `--path=${tempDir({ 'a/all.yaml': yaml(configMap(type)) })}`,
      `--output=${archive}`,
    );
    layers.push(await upload(`application/${type}`, fs.readFileSync(archive)));
  }
  const mediaType = 'application/vnd.oci.image.manifest.v1+json';
  const config = await upload('application/vnd.oci.image.config.v1+json', Buffer.from('{}'));
  const body = JSON.stringify({ schemaVersion: 2, mediaType, config, layers });
  await fetch(`${base}/manifests/latest`, { method: 'PUT', headers: { 'content-type': mediaType }, body });
}

test('--network pulls the artifact and the layer that a source picks', async () => {
  const version = (tag: string, name: string) => push(`shop:${tag}`, tempDir({ 'all.yaml': yaml(configMap(name)) }));
  const [digest] = await Promise.all([
    version('1.9.0', 'nine'),
    version('1.10.0', 'ten'),
    version('1.11.0-rc.1', 'candidate'),
  ]);
  await pushLayers('layered', ['first', 'second']);
  const [url, layered] = [urlOf('shop'), urlOf('layered')];
  const specs: Record<string, JsonObject> = {
    tag: { url, ref: { tag: '1.9.0' } },
    semver: { url, ref: { tag: '1.9.0', semver: '1.x' } },
    filtered: { url, ref: { semver: '>=1.0.0-0', semverFilter: '-rc' } },
    digest: { url, ref: { semver: '1.x', digest } },
    latest: { url: layered },
    first: { url: layered, layerSelector: { mediaType: 'application/first' } },
    second: { url: layered, layerSelector: { mediaType: 'application/second' } },
    third: { url: layered, layerSelector: { mediaType: 'application/third' } },
    absent: { url, ref: { tag: '2.0.0' } },
  };
  const objects = Object.entries(specs).flatMap(([name, spec]) => [
    source(name, spec),
    layerFrom(name, 'OCIRepository'),
  ]);
  expect(await applied({ root: tempDir({ 'clusters/prod/all.yaml': yaml(...objects) }), network: true })).toEqual({
    layers: {
      tag: ['nine'],
      semver: ['ten'],
      filtered: ['candidate'],
      digest: ['nine'],
      latest: ['first'],
      first: ['first'],
      second: ['second'],
      third: [],
      absent: [],
    },
    findings: [],
    unseen: [
      expect.stringContaining('it has no layer of the type application/third.'),
      expect.stringContaining('MANIFEST_UNKNOWN'),
    ],
  });
});

test('a layer is chosen in a registry that hands out tokens', async () => {
  await pushLayers('guarded', ['first', 'second']);
  const guard = http.createServer(({ url, headers }, response) => {
    const challenge = `Bearer realm="http://${headers.host}/token",scope="repository:guarded:pull"`;
    if (url === '/token?scope=repository%3Aguarded%3Apull') response.end('{"token":"pass"}');
    else if (headers.authorization !== 'Bearer pass') response.writeHead(401, { 'www-authenticate': challenge }).end();
    else response.writeHead(307, { location: `http://${registry.host}${url}` }).end();
  });
  await once(guard.listen(0, '127.0.0.1'), 'listening');
  const url = `oci://127.0.0.1:${(guard.address() as AddressInfo).port}/guarded`;
  const shop = source('shop', { url, layerSelector: { mediaType: 'application/second' } });
  const root = tempDir({ 'clusters/prod/all.yaml': yaml(shop, layerFrom('shop', 'OCIRepository')) });
  const { layers } = await applied({ root, network: true }).finally(() => guard.close().closeAllConnections());
  expect(layers).toEqual({ shop: ['second'] });
});

test('a file that flux does not push is a warning, although a .sourceignore lets it in', async () => {
  const shop = tempDir({
    '.sourceignore': '*.md',
    'logo.png': 'png',
    'kustomization.yaml': yaml({ namespace: 'default', configMapGenerator: [{ name: 'logo', files: ['logo.png'] }] }),
  });
  const url = urlOf('logo');
  const root = tempDir({ 'clusters/prod/all.yaml': yaml(source('shop', { url }), layerFrom('shop', 'OCIRepository')) });
  expect((await applied({ root, sources: { [url]: shop } })).findings).toEqual([
    'It needs logo.png, which `flux push artifact` leaves out by default.',
  ]);
  await push('logo:latest', shop);
  expect((await applied({ root, network: true })).findings).toEqual(['logo.png does not exist.']);
});

test('a cluster without Git: what synth lays out is pushed, pulled and built, and lint and diff follow it', async () => {
  const project = tempDir();
  await git(project, 'init', '--quiet');
  const deploy = path.join(project, 'deploy');
  const synth = (names: string[]) => {
    const app = new FluxApp({ root: deploy, outdir: tempDir() });
    const cluster = new Cluster(app, 'edge', {
      source: { kind: 'OCIRepository', name: 'flux-system' },
      pathPrefix: '.',
      lockdown: true,
      defaults: { layer: { serviceAccountName: 'kustomize-controller' } },
    });
    new Tenant(cluster, 'team', { source: { url: 'https://git.example.com/team' } });
    const web = new Layer(cluster, 'web', { namespace: 'default' });
    for (const name of names) new ConfigMap(web, name);
    return synthesize(app).tree;
  };
  const tree = synth(['pages', 'prices']);
  await commitAll(project);

  const pulled = tempDir();
  await push('fleet:main', deploy);
  await flux('pull', 'artifact', urlOf('fleet:main'), `--output=${pulled}`);
  expect(readFiles(pulled)).toEqual(tree);
  const layers = path.join(pulled, 'clusters/edge/layers.yaml');
  const [{ spec }] = documents(fs.readFileSync(layers, 'utf8'));
  expect(spec.sourceRef).toEqual({ kind: 'OCIRepository', name: 'flux-system' });
  const built = await flux(
    'build',
    'kustomization',
    'web',
    '--dry-run',
    `--kustomization-file=${layers}`,
    `--path=${path.join(pulled, spec.path)}`,
  );
  expect(identities(documents(built))).toEqual(['ConfigMap default/pages', 'ConfigMap default/prices']);

  const entries = [path.join(deploy, 'clusters/edge')];
  for (const options of [{ entries }, { root: pulled }]) {
    expect(await lint(options)).toMatchObject({
      findings: [],
      notChecked: [{ layer: 'team/team' }],
      clusters: [{ layers: 3 }],
    });
  }
  synth(['pages']);
  expect((await diff({ entries })).clusters[0]!.changes.map(({ object }) => object.name)).toEqual(['prices']);
});

test('a chart in another source is rendered, and one folder is not taken for two of its revisions', async () => {
  const charts = tempDir({
    'web/Chart.yaml': yaml({ apiVersion: 'v2', name: 'web', version: '1.0.0' }),
    'web/templates/all.yaml': yaml({ ...configMap('pages'), colour: 'red' }),
  });
  const sourceRef = { kind: 'GitRepository', name: 'charts' };
  const url = 'https://git.example.com/charts';
  const files = (tag: string) => ({
    'clusters/prod/all.yaml': yaml(
      fluxObject('source.toolkit.fluxcd.io/v1', 'GitRepository', 'charts', { url, ref: { tag } }),
      fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', { chart: { spec: { chart: './web', sourceRef } } }),
    ),
  });
  const options = { root: tempDir(files('v1')), sources: { [url]: charts } };
  const { findings } = await lint(options);
  expect(findings).toMatchObject([{ rule: 'unknown-field', object: { name: 'pages' }, release: { name: 'web' } }]);

  await commitAll(options.root);
  writeFiles(options.root, files('v2'));
  expect((await diff(options)).clusters[0]!.notCompared).toMatchObject([{ release: { name: 'web' }, side: 'both' }]);
});
