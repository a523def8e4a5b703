import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Cluster, HelmApp, Layer, importSources, lint, lock, promote, synth, update } from 'fluxcdk';
import { formatLock, readLock } from '../../../src/repository/charts/lock';
import { chartIn, fromRepository, packChart, release, showing, source } from '../../support/charts';
import { startChartServer, type ChartServer } from '../../support/charts';
import { typeErrors } from '../../support/compile';
import { PROJECT, readFiles, tempDir, writeFiles } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { FROM_SOURCE, newProject } from '../../support/project';
import { startRegistry } from '../../support/registry';
import { yaml } from '../../support/repository';
import { commitAll, output } from '../../support/run';
import { documents, newApp, synthesize } from '../../support/synth';

isolateHelm();
Object.assign(process.env, FROM_SOURCE);
afterEach(() => process.chdir(PROJECT));

const crd = (kind: string, ...fields: string[]): string => {
  const spec = { type: 'object', properties: Object.fromEntries(fields.map((key) => [key, { type: 'string' }])) };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  const names = { kind, plural: `${kind.toLowerCase()}s` };
  return JSON.stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${names.plural}.example.com` },
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names,
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
};
const web = (value: string, crds: Record<string, string>) =>
  chartIn('web', {
    'values.schema.json': JSON.stringify({
      additionalProperties: false,
      properties: { [value]: { $ref: '#/$defs/n' } },
      $defs: { n: { type: value === 'count' ? 'integer' : 'string' } },
    }),
    'templates/a.yaml': showing({ version: '.Chart.Version', value: `.Values.${value}` }),
    ...crds,
  });
const FIRST = { 'crds/a.yaml': crd('Widget', 'size'), 'crds/b.yaml': crd('Gadget') };
const VERSIONS = {
  '1.0.0': web('count', FIRST),
  '1.1.0': web('count', FIRST),
  '2.0.0': web('scale', { 'crds/a.yaml': crd('Widget', 'size', 'colour') }),
};

let server: ChartServer;
beforeAll(async () => {
  server = await startChartServer();
  await Promise.all(Object.entries(VERSIONS).map(([version, files]) => packChart(files, version, server.folder)));
  await output('helm', ['repo', 'index', server.folder]);
});
afterAll(() => server.stop());

const versionsIn = (root: string) => readLock(path.join(root, 'fluxcdk.lock')).map(({ version }) => version);

const main = (body: string, range = "'>=1.0.0'") => `import { Cluster, FluxApp, HelmApp, Layer } from 'fluxcdk';
import { webChart, type WebValues } from './imports/charts/web';
import { Gadget, Widget } from './imports/example.com';
const app = new FluxApp({ defaults: { pinVersions: true } });
for (const name of ['staging', 'production']) {
  const cluster = new Cluster(app, name);
  const widgets = new Layer(cluster, 'widgets');
  let values: WebValues = { count: 2 };
  ${body}
  new HelmApp(new Layer(cluster, 'web', { namespace: 'flux-system' }), 'web', { chart: webChart, version: ${range}, values });
}
app.synth();
`;

describe('an app', () => {
  let project: string;
  beforeAll(async () => {
    project = newProject(main(''));
    process.chdir(project);
    await importSources([`helm:${server.url}/web@1.0.0`]);
    await lock();
    await synth();
    await commitAll(project);
  });
  beforeEach(() => process.chdir(project));

  test('stays as it was when the new version refuses its values, or drops a CRD in use', async () => {
    writeFiles(project, { 'main.ts': main("new Gadget(widgets, 'a');") });
    const before = readFiles(project);
    const { findings, diff } = await update({ cluster: 'staging' });
    const errors = findings.filter(({ severity }) => severity === 'error');
    expect(errors.map(({ rule, cluster }) => `${rule} ${cluster}`).sort()).toEqual([
      'helm-values staging',
      'missing-crd staging',
    ]);
    expect([diff, readFiles(project)]).toEqual([undefined, before]);
  });

  test('stays as it was when an update is interrupted', async () => {
    const stop = "if (JSON.parse(process.env.FLUXCDK_REQUEST!).trial) process.kill(process.ppid, 'SIGINT');";
    writeFiles(project, { 'main.ts': main(stop) });
    const before = readFiles(project);
    const args = ['-r', require.resolve('tsx/cjs'), `${PROJECT}/src/cli/main.ts`, 'update', 'web@1.1.0'];
    const [, signal] = await once(spawn(process.execPath, args, { env: process.env, stdio: 'ignore' }), 'close');
    expect([signal, readFiles(project)]).toEqual(['SIGINT', before]);
  });

  test('runs two versions, each with its own values and fields, and ends on one', async () => {
    const staged = `if (name === 'staging') values = { scale: 'wide' };
      new Widget(widgets, 'a', { spec: { size: 's', colour: name === 'staging' ? 'red' : undefined } });`;
    writeFiles(project, { 'main.ts': main(staged) });
    const { diff } = await update({ charts: ['web'], cluster: 'staging' });
    expect(
      diff!.clusters.flatMap(({ cluster, versions }) => versions!.map(({ after }) => `${cluster} ${after}`)),
    ).toEqual(['staging 2.0.0']);
    expect(versionsIn(project)).toEqual(['1.0.0', '2.0.0', '1.0.0']);
    expect(typeErrors(tempDir(readFiles(project)))).toEqual([]);

    // Lint and the lock find in the tree what they found in the app.
    expect((await lock({ entries: ['clusters/staging', 'clusters/production'] })).changes).toEqual([]);
    expect((await lint()).findings).toEqual([]);

    const shared = "values = { scale: 'wide' }; new Widget(widgets, 'a', { spec: { colour: 'red' } });";
    writeFiles(project, { 'main.ts': main(shared) });
    const { findings } = await synth({ mode: 'print' });
    expect(findings.map(({ rule, cluster }) => `${rule} ${cluster}`).sort()).toEqual([
      'helm-values production',
      'unknown-field production',
    ]);

    await promote({ from: 'staging', to: 'production' });
    expect(versionsIn(project)).toEqual(['2.0.0', '2.0.0', '2.0.0']);
    expect(readFiles(project)['cdk8s.yaml']).toContain('/web@2.0.0');
    expect(readFiles(project)['imports/charts/web.ts']).not.toContain('count');
    expect((await importSources([], { check: true })).modules.filter(({ changed }) => changed)).toEqual([]);
  });
});

describe('a repository of YAML', () => {
  async function repository(staging: string, production: string): Promise<string> {
    const cluster = (version: string) =>
      yaml(
        source('HelmRepository', 'charts', { url: server.url }),
        release('site', { ...fromRepository('web', version), values: { count: 1 } }),
      );
    const root = tempDir({
      'clusters/staging/a.yaml': cluster(staging),
      'clusters/production/a.yaml': cluster(production),
    });
    process.chdir(root);
    await lock();
    await commitAll(root);
    return root;
  }

  test('moves its lock within the range, unless that adds an error', async () => {
    const root = await repository('>=1.0.0', '1.0.0');
    await update({ charts: ['flux-system/site@1.0.0'] });
    expect((await update()).findings).toMatchObject([{ rule: 'helm-values', cluster: 'staging' }]);
    expect((await update({ charts: ['web@1.1.0'], cluster: 'staging', dryRun: true })).changes).toMatchObject([
      { after: '1.1.0' },
    ]);
    expect(versionsIn(root)).toEqual(['1.0.0', '1.0.0']);
    await expect(update({ charts: ['web@1.1.0'] })).rejects.toThrow('1.1.0 of http');
    await expect(update({ charts: ['wbe'] })).rejects.toThrow('is called wbe. Those with versions are: web.');
    await expect(update({ cluster: 'dev' })).rejects.toThrow('There are: production, staging.');

    await update({ charts: ['web@1.1.0'], cluster: 'clusters/staging' });
    await expect(promote({ from: 'staging', to: 'production' })).rejects.toThrow('site asks for 1.0.0, not 1.1.0.');
    expect(versionsIn(root)).toEqual(['1.0.0', '1.1.0']);
  });

  test('does not take another archive under a locked version', async () => {
    const file = path.join(await repository('1.x', '1.x'), 'fluxcdk.lock');
    fs.writeFileSync(file, formatLock(readLock(file).map((pin) => ({ ...pin, digest: `sha256:${'0'.repeat(64)}` }))));
    await expect(update()).rejects.toThrow('published again');
  });
});

test("an OCI chart's range becomes its locked version", async () => {
  const registry = await startRegistry();
  try {
    await output('helm', ['push', `${server.folder}/web-1.1.0.tgz`, `oci://${registry.host}/charts`, '--plain-http']);
    const root = tempDir();
    const refIn = () => {
      const app = newApp({ root, defaults: { pinVersions: true } });
      const layer = new Layer(new Cluster(app, 'staging'), 'apps', { namespace: 'flux-system' });
      new HelmApp(layer, 'web', { chart: `oci://${registry.host}/charts/web`, version: '1.x' });
      const objects = documents(synthesize(app).tree['layers/staging/apps/manifests.yaml']);
      return objects.find(({ kind }) => kind === 'OCIRepository').spec.ref;
    };
    expect(refIn()).toEqual({ semver: '1.x' });
    await lock({ root });
    expect(refIn()).toEqual({ semver: '1.1.0' });
    expect(await lock({ root, check: true })).toMatchObject({ wasCurrent: true });
  } finally {
    await registry.stop();
  }
});
