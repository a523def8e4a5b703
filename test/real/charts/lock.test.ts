import { once } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { gzipSync } from 'node:zlib';
import { importSources } from '../../../src/commands/import/import';
import { lock } from '../../../src/commands/lock/lock';
import type { JsonObject } from '../../../src/core/json';
import { readLock } from '../../../src/repository/charts/lock';
import { chartIn, dataOf, fromGit, fromRepository, packChart, release, renderAll, showing } from '../../support/charts';
import { source, startChartServer, withEnv, withoutHelm, type ChartServer } from '../../support/charts';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { FROM_SOURCE, newProject } from '../../support/project';
import { startRegistry, type Registry } from '../../support/registry';
import { gitRepository, yaml } from '../../support/repository';
import { fluxcdk, output } from '../../support/run';

isolateHelm();

let server: ChartServer;
let registry: Registry;
let manifest: string;

beforeAll(async () => {
  [server, registry] = await Promise.all([startChartServer(), startRegistry()]);
  const files = chartIn('web', {
    'values.yaml': 'size: small',
    'large.yaml': 'size: large',
    'values.schema.json': JSON.stringify({ $ref: `${server.url}/schema.json` }),
    'templates/a.yaml': showing({ version: '.Chart.Version', size: '.Values.size' }),
  });
  const [first] = await Promise.all(
    ['1.0.0', '1.1.0', '2.0.0'].map((version) => packChart(files, version, server.folder)),
  );
  await output('helm', ['repo', 'index', server.folder]);
  await output('helm', ['push', first!, `oci://${registry.host}/charts`, '--plain-http']);
  await output('crane', ['tag', `${registry.host}/charts/web:1.0.0`, '3.0.0']);
  manifest = (await output('crane', ['digest', `${registry.host}/charts/web:1.0.0`])).trim();
});
afterAll(async () => {
  server.stop();
  await registry.stop();
});

const cluster = (...objects: JsonObject[]) =>
  yaml(source('HelmRepository', 'charts', { url: `${server.url}/` }), ...objects);
const web = (version: string, name = 'web') => release(name, fromRepository('web', version));
const repository = (...objects: JsonObject[]) => tempDir({ 'clusters/prod/all.yaml': cluster(...objects) });
const versionsIn = (root: string) =>
  Object.fromEntries(readLock(path.join(root, 'fluxcdk.lock')).map(({ user, version }) => [user, version]));
const withEmptyCache = <Result>(work: () => Promise<Result>) => withEnv('XDG_CACHE_HOME', tempDir(), work);
const fromOci = (name: string, ref: JsonObject) => [
  source('OCIRepository', name, { url: `oci://${registry.host}/charts/web`, insecure: true, ref }),
  release(name, { chartRef: { kind: 'OCIRepository', name } }),
];

it('locks every kind of source, which then renders without the network', async () => {
  const root = repository(
    web('1.x', 'http'),
    release('files', fromRepository('web', '2.0.0', 'charts', { valuesFiles: ['values.yaml', './large.yaml'] })),
    source('HelmRepository', 'oci', { type: 'oci', url: `oci://${registry.host}/charts` }),
    release('oci', fromRepository('web', '1.x', 'oci')),
    ...fromOci('range', { semver: '1.x' }),
    ...fromOci('digest', { digest: manifest }),
    ...fromOci('tag', { tag: '1.0.0' }),
    release('umbrella', fromGit('./top')),
  );
  writeFiles(root, chartIn('top', {}, { dependencies: [{ name: 'web', version: '~1.0.0', repository: server.url }] }));
  expect((await renderAll({ root })).http).toMatchObject({ cause: 'not-locked', isLocked: false });
  await lock({ root });

  server.requests.length = 0;
  const all = await renderAll({ root });
  const tracked = `1.0.0+${manifest.slice(7, 19)}`;
  expect(Object.fromEntries(Object.entries(all).map(([name, result]) => [name, dataOf(result)]))).toEqual({
    http: { version: '1.1.0', size: 'small' },
    files: { version: '2.0.0+1', size: 'large' },
    oci: { version: '1.0.0', size: 'small' },
    range: { version: tracked, size: 'small' },
    digest: { version: tracked, size: 'small' },
    tag: { version: tracked, size: 'small' },
    umbrella: { version: '1.0.0', size: 'small' },
  });
  expect(Object.values(all).every(({ model }) => model.chart.isLocked)).toBe(true);
  expect(await withoutHelm(() => lock({ root }))).toMatchObject({ wasCurrent: true, changes: [] });
  expect(server.requests).toEqual([]);
});

it('keeps a version for each cluster while it fits, and drops what nothing uses', async () => {
  const root = repository(web('1.0.0'), web('1.0.0', 'old'));
  await lock({ root });
  writeFiles(root, {
    'clusters/prod/all.yaml': cluster(web('>=1.0.0')),
    'clusters/test/all.yaml': cluster(web('2.x')),
  });
  const before = readFiles(root)['fluxcdk.lock'];
  expect(await lock({ root, check: true })).toMatchObject({
    wasCurrent: false,
    missing: [{ subject: expect.stringContaining('clusters/test') }],
  });
  expect(readFiles(root)['fluxcdk.lock']).toBe(before);

  await lock({ root, entries: ['clusters/test'] });
  expect(Object.keys(versionsIn(root))).toHaveLength(3);
  await lock({ root });
  expect(versionsIn(root)).toEqual({
    'clusters/prod flux-system/web': '1.0.0',
    'clusters/test flux-system/web': '2.0.0',
  });
  expect(await withEmptyCache(() => lock({ root, check: true }))).toMatchObject({ wasCurrent: true });

  fs.rmSync(path.join(root, 'clusters/test'), { recursive: true });
  expect((await lock({ root })).changes).toMatchObject([{ change: 'removed', before: '2.0.0' }]);
});

it('fetches a chart once for all its releases, and with --network without a lock', async () => {
  const root = repository(web('1.x', 'a'), web('1.x', 'b'));
  server.requests.length = 0;
  const { b } = await renderAll({ root, network: true });
  expect([b.model.chart.version, b.model.chart.isLocked]).toEqual(['1.1.0', false]);
  expect(server.requests.filter((url) => url === '/index.yaml')).toHaveLength(1);
  expect(Object.keys(readFiles(root))).toEqual(['clusters/prod/all.yaml']);
});

it('refills the cache, and refuses an archive whose digest differs', async () => {
  const root = repository(web('1.0.0'));
  await lock({ root });
  const locked = readFiles(root)['fluxcdk.lock']!;
  await withEmptyCache(async () => {
    expect((await renderAll({ root })).web).toMatchObject({ cause: 'not-cached', isLocked: true });
    await lock({ root });
    const folder = path.join(process.env.XDG_CACHE_HOME!, 'fluxcdk/charts');
    fs.appendFileSync(path.join(folder, fs.readdirSync(folder)[0]!), 'more');
    expect((await renderAll({ root })).web).toMatchObject({ status: 'failed', stage: 'lock', isCertain: true });
    await lock({ root });
    expect((await renderAll({ root })).web.status).toBe('rendered');
  });
  writeFiles(root, { 'fluxcdk.lock': locked.replace(/sha256:\w+/, `sha256:${'0'.repeat(64)}`) });
  await expect(lock({ root })).rejects.toThrow(
    /web 1\.0\.0 has the digest sha256:\w+, but fluxcdk\.lock has sha256:0+\./,
  );
});

it('says why a chart cannot be had, and leaves the lock as it was', async () => {
  const [broken, closed] = [await startChartServer(), await startChartServer()];
  closed.stop();
  const entry = (name: string) => [name, [{ apiVersion: 'v2', name, version: '1.0.0', urls: [`${name}.tgz`] }]];
  const mebibyte = gzipSync(Buffer.alloc(2 ** 20));
  writeFiles(broken.folder, {
    'index.yaml': JSON.stringify({ apiVersion: 'v1', entries: Object.fromEntries(['torn', 'huge'].map(entry)) }),
    'torn.tgz': 'no archive',
    'huge.tgz': Buffer.concat(Array.from({ length: 101 }, () => mebibyte)),
  });
  const root = repository(web('1.0.0'));
  await lock({ root });
  const before = readFiles(root)['fluxcdk.lock'];
  const more = yaml(
    ...Object.entries({ broken, closed }).map(([name, { url }]) => source('HelmRepository', name, { url })),
    ...['torn', 'huge'].map((name) => release(name, fromRepository(name, '1.0.0', 'broken'))),
    release('away', fromRepository('web', '1.0.0', 'closed')),
    web('9.x', 'future'),
    web('2.0.0', 'fine'),
    ...fromOci('mistagged', { tag: '3.0.0' }),
  );
  writeFiles(root, { 'clusters/prod/more.yaml': more });
  const message = await lock({ root }).catch(String).finally(broken.stop);
  expect(message).toMatch(/torn .*more\.yaml:\d+\)\n.*is not a gzipped archive/);
  expect(message).toMatch(/huge .*\n.*more than 100 MiB/);
  expect(message).toMatch(/away .*\n.*connection refused/);
  expect(message).toMatch(/future .*\n.*"9\.x" not found/);
  expect(message).toMatch(/mistagged .*\n.*tag 3\.0\.0 holds version 1\.0\.0/);
  await expect(withoutHelm(() => lock({ root }))).rejects.toThrow('This needs `helm`, which is not on PATH.');
  expect(readFiles(root)['fluxcdk.lock']).toBe(before);
});

it('locks a moving tag, a filtered range and an artifact from flux, and fetches the same again', async () => {
  const url = `oci://${registry.host}/moving/web`;
  const charts = (folder: string) => chartIn(folder, { 'templates/a.yaml': showing({ version: '.Chart.Version' }) });
  for (const version of ['1.0.0-rc.1', '1.0.0']) {
    const archive = await packChart(charts('web'), version, tempDir());
    await output('helm', ['push', archive, path.dirname(url), '--plain-http']);
  }
  const tag = (version: string) => output('crane', ['tag', `${url.slice('oci://'.length)}:${version}`, 'latest']);
  const push = (name: string, folder: string) =>
    output('flux', ['push', 'artifact', `${url}-${name}:1.0.0`, `--path=${folder}`, '--source=a', '--revision=b']);
  const files = tempDir({ ...charts('web'), [`web/${'long/'.repeat(60)}notes.txt`]: 'a' });
  await Promise.all([tag('1.0.0'), push('flux', files)]);
  // Not at the same time: flux makes a temporary file beside the folder that it packs.
  await push('bare', path.join(files, 'web'));
  const from = (name: string, address: string, ref: JsonObject) => [
    source('OCIRepository', name, { url: address, insecure: true, ref }),
    release(name, { chartRef: { kind: 'OCIRepository', name } }),
  ];
  const root = repository(
    ...from('latest', url, {}),
    ...from('filtered', url, { semver: '>=1.0.0-0', semverFilter: '-rc' }),
    ...from('flux', `${url}-flux`, { semver: '1.x' }),
  );
  expect((await lock({ root })).leftOut).toEqual([]);
  await tag('1.0.0-rc.1');
  await withEmptyCache(async () => {
    expect(await lock({ root, check: true })).toMatchObject({ wasCurrent: true });
    expect((await lock({ root })).changes).toEqual([]);
    const versions = Object.values(await renderAll({ root })).map((each) => dataOf(each).version.split('+')[0]);
    expect(versions).toEqual(['1.0.0', '1.0.0-rc.1', '1.0.0']);
  });
  const bare = repository(...from('bare', `${url}-bare`, { tag: '1.0.0' }));
  await expect(lock({ root: bare })).rejects.toThrow('Helm wants the chart in a folder');
});

it("reaches a private registry with helm's own login", async () => {
  const guard = http.createServer((request, response) => {
    const { url, method, headers } = request;
    if (headers.authorization !== `Basic ${btoa('me:hunter2')}`)
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="charts"' }).end();
    const forward = http.request(`http://${registry.host}${url}`, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(forward);
  });
  await once(guard.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(guard.address() as AddressInfo).port}`;
  const root = repository(
    source('HelmRepository', 'private', { type: 'oci', url: `oci://${host}/charts`, insecure: true }),
    release('a', fromRepository('web', '1.x', 'private')),
  );
  try {
    await expect(lock({ root })).rejects.toThrow('run `helm registry login` first');
    const login = ['registry', 'login', host, '--plain-http', '--username=me', '--password-stdin'];
    await output('helm', login, { input: 'hunter2' });
    expect((await lock({ root })).changes).toMatchObject([{ after: '1.0.0' }]);
  } finally {
    guard.close().closeAllConnections();
  }
});

it("reaches a private repository with helm's own login", async () => {
  const url = `${server.url}/private`;
  const root = repository(
    source('HelmRepository', 'private', { url }),
    release('a', fromRepository('web', '1.x', 'private')),
  );
  await expect(lock({ root })).rejects.toThrow(/401[^]*run `helm repo add` first/);
  await output('helm', ['repo', 'add', 'ours', url, '--username=me', '--password-stdin'], { input: 'hunter2' });
  expect((await lock({ root })).changes).toMatchObject([{ chart: `${url}/web`, after: '1.1.0' }]);
});

it('holds the files of a chart from another source', async () => {
  const other = tempDir(chartIn('web', { 'templates/a.yaml': showing({ a: '1' }) }));
  const spec = fromGit('./web', { sourceRef: { kind: 'GitRepository', name: 'other' } });
  const root = repository(gitRepository('other', { url: 'https://git.example.com/other' }), release('a', spec));
  const sources = { 'https://git.example.com/other': other };
  await lock({ root, sources });
  expect(await lock({ root })).toMatchObject({ changes: [], leftOut: [{ message: expect.stringContaining('other') }] });
  expect((await renderAll({ root })).a).toMatchObject({ cause: 'other-source', isLocked: true });
  writeFiles(other, { 'web/templates/a.yaml': showing({ a: '1' }).replaceAll('\n', '\r\n') });
  expect((await renderAll({ root, sources })).a.status).toBe('rendered');
  writeFiles(other, { 'web/values.yaml': 'a: 1' });
  expect((await renderAll({ root, sources })).a).toMatchObject({ status: 'failed', stage: 'lock' });
  expect((await lock({ root, sources })).changes).toMatchObject([{ change: 'changed' }]);
});

it('has the chart that was imported, for any release that it fits', async () => {
  const root = repository(web('1.x'));
  writeFiles(root, { 'cdk8s.yaml': 'language: typescript\n' });
  await importSources([`helm:${server.url}/web@1.0.0`], { cwd: root });
  expect((await renderAll({ root })).web.model.chart).toMatchObject({ version: '1.0.0', isLocked: true });
  expect(await lock({ root, check: true })).toMatchObject({ wasCurrent: true });
  await lock({ root });
  expect(versionsIn(root)).toEqual({ import: '1.0.0', 'clusters/prod flux-system/web': '1.0.0' });
});

it('is made from the app, before any tree is written', async () => {
  const cwd = newProject(`
    import { Cluster, FluxApp, HelmApp, Layer } from 'fluxcdk';
    const app = new FluxApp();
    const apps = new Layer(new Cluster(app, 'production'), 'apps', { namespace: 'default' });
    new HelmApp(apps, 'web', { chart: { repository: '${server.url}', name: 'web' }, version: '1.x' });
    app.synth();`);
  expect(await fluxcdk(['lock'], { cwd, env: FROM_SOURCE })).toEqual({
    status: 0,
    stdout: `added    ${server.url}/web 1.1.0  (clusters/production default/web)\n`,
    stderr: '',
  });
  expect(fs.readdirSync(cwd).sort()).toEqual(['cdk8s.yaml', 'fluxcdk.lock', 'main.ts', 'node_modules']);
});
