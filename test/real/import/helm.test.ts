import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { importSources } from '../../../src/commands/import/import';
import type { JsonObject } from '../../../src/core/json';
import { loadModule, typeErrors } from '../../support/compile';
import { crd, stream } from '../../support/crds';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { helmAccepts, isolateHelm, randomValues, valueProblems } from '../../support/helm';
import { output } from '../../support/run';

isolateHelm();

const chartYaml = (name: string, more: object = {}) => stream({ apiVersion: 'v2', name, version: '1.0.0', ...more });
const when = (condition: string, kind: string) =>
  `{{- if ${condition} }}\nkind: CustomResourceDefinition\n${Object.entries(crd(kind))
    .filter(([key]) => key !== 'kind')
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join('')}{{- end }}\n`;

async function importChart(files: Record<string, string>) {
  const cwd = tempDir();
  const folder = path.join(cwd, 'chart');
  writeFiles(folder, { 'Chart.yaml': chartYaml('shop'), ...files });
  const { findings } = await importSources(['helm:chart'], { cwd });
  return { cwd, folder, findings, chart: loadModule(path.join(cwd, 'imports/charts/shop.ts')).shopChart };
}

describe("a local chart's module", () => {
  const MODULE = 'imports/charts/my-db.ts';
  const charts = () =>
    tempDir({
      'cdk8s.yaml': 'app: x\n',
      'ours/Chart.yaml': chartYaml('my-db'),
      'theirs/Chart.yaml': chartYaml('my-db'),
      'alike/Chart.yaml': chartYaml('My.db'),
    });

  it('is replaced by a new version, and by no other chart', async () => {
    const cwd = charts();
    await expect(importSources(['helm:ours', 'helm:theirs'], { cwd })).rejects.toThrow(/ours, not .*theirs/);
    await importSources(['helm:ours'], { cwd });
    for (const other of ['theirs', 'alike'])
      await expect(importSources([`helm:${other}`], { cwd })).rejects.toThrow(/describes my-db from .*ours, not/);
    writeFiles(cwd, { 'ours/Chart.yaml': chartYaml('my-db', { version: '2.0.0' }) });
    await importSources(['helm:.'], { cwd: path.join(cwd, 'ours') });
    expect(readFiles(cwd)[MODULE]).toContain('Chart my-db 2.0.0');
  });

  it('from 0.1.0, which names no source, is replaced only by a chart that cdk8s.yaml lists', async () => {
    const cwd = charts();
    await importSources(['helm:ours'], { cwd });
    const code = readFiles(cwd)[MODULE]!;
    writeFiles(cwd, { [MODULE]: code.replace('// Source: "../../ours"\n', '') });
    await expect(importSources(['helm:theirs'], { cwd })).rejects.toThrow('describes a local chart my-db');
    await importSources([], { cwd });
    expect(readFiles(cwd)[MODULE]).toBe(code);
  });
});

describe("a chart's CRDs", () => {
  it.each(['crds', 'templates'])('fail the import when one in %s/ does not parse', async (folder) => {
    const importing = importChart({ [`${folder}/a.yaml`]: 'kind: CustomResourceDefinition\nspec: [\n' });
    await expect(importing).rejects.toThrow(/nothing is imported[^]*a\.yaml/);
  });

  it('become classes, and are promised only for values that install them', async () => {
    const { cwd, folder, chart } = await importChart({
      'Chart.yaml': chartYaml('shop', {
        dependencies: [{ name: 'db', version: '1.0.0', alias: 'store', condition: 'store.enabled' }],
      }),
      'values.yaml': stream({
        crds: { enabled: false, keep: true },
        installCRDs: false,
        mode: 'full',
        a: true,
        b: true,
      }),
      'crds/always.yaml': stream(crd('Always')),
      'templates/opt-in.yaml': when('or .Values.crds.enabled .Values.installCRDs', 'OptIn'),
      'templates/mode.yaml': when('eq (toString .Values.mode) "full"', 'Mode'),
      'templates/either.yaml': when('or .Values.a .Values.b', 'Either'),
      'charts/db/Chart.yaml': chartYaml('db'),
      'charts/db/crds/db.yaml': stream(crd('Database')),
    });
    expect(Object.keys(loadModule(path.join(cwd, 'imports/example.org.ts')))).toEqual(
      expect.arrayContaining(['Always', 'Database', 'Either', 'Mode', 'OptIn']),
    );

    for (const values of [
      {},
      { crds: { enabled: true, keep: false } },
      { installCRDs: true, mode: 'small', a: false },
      { crds: { enabled: null }, a: false, b: false },
      { store: { enabled: false }, mode: null },
    ]) {
      const rendered = await output('helm', ['template', folder, '--include-crds', '--values=-'], {
        input: JSON.stringify(values),
      });
      const installed = ['Always', 'Database', 'Either', 'Mode', 'OptIn'].filter((kind) =>
        rendered.includes(`"${kind}"`),
      );
      expect([
        values,
        chart
          .provides(values)
          .map(({ kind }: any) => kind)
          .sort(),
      ]).toEqual([values, installed]);
    }
  });

  it('are found though the rest of the chart wants a value', async () => {
    const { chart, findings } = await importChart({
      'templates/secret.yaml': '{{ required "Give a password" .Values.password }}',
      'templates/types.yaml': when('true', 'Widget'),
    });
    expect([findings, chart.provides({})]).toEqual([[], [{ group: 'example.org', kind: 'Widget' }]]);
  });

  it('come from crds/ alone, with a warning, if the chart cannot be rendered', async () => {
    const { chart, findings } = await importChart({
      'crds/a.yaml': stream(crd('Widget')),
      'templates/crd.yaml': '{{ fail "no way" }}',
    });
    expect(findings).toMatchObject([{ message: expect.stringContaining('no way') }]);
    expect(chart.provides({})).toEqual([{ group: 'example.org', kind: 'Widget' }]);
  });
});

describe("a chart's values", () => {
  const closed = (properties: object, more: object = {}) => ({
    type: 'object',
    additionalProperties: false,
    properties,
    ...more,
  });
  const FILES = {
    'Chart.yaml': chartYaml('shop', { dependencies: [{ name: 'db', version: '1.0.0', condition: 'db.enabled' }] }),
    'values.yaml': stream({ replicas: 1, image: { tag: 'a', digest: null }, note: null, db: { size: 2 } }),
    'values.schema.json': JSON.stringify({
      $schema: 'http://json-schema.org/draft-07/schema#',
      definitions: {
        text: { type: 'string' },
        tree: closed({ children: { type: 'array', items: { $ref: '#/definitions/tree' } } }),
      },
      ...closed(
        {
          replicas: { type: 'integer', minimum: 1, description: 'How many. */' },
          image: closed(
            { tag: { $ref: '#/definitions/text', maxLength: 1 }, digest: { type: 'string' } },
            { required: ['tag'] },
          ),
          note: { oneOf: [{ type: 'string' }, { type: 'array', items: [{ type: 'string' }] }] },
          policy: { enum: ['text', 'other'] },
          tree: { $ref: '#/definitions/tree' },
          db: { type: 'object' },
        },
        { required: ['replicas'], dependencies: { policy: ['note'] } },
      ),
    }),
    'charts/db/Chart.yaml': chartYaml('db'),
    'charts/db/values.yaml': stream({ size: 1 }),
    'charts/db/values.schema.json': JSON.stringify({ required: ['global'], properties: { size: { type: 'integer' } } }),
  };

  it('get the verdict that helm gives them', async () => {
    const { folder, chart } = await importChart(FILES);
    const example = { ...chart.defaults(), policy: 1, tree: { children: 1 }, db: { size: 1, enabled: 1 } };
    const verdicts = new Set<boolean>();
    for (const values of randomValues(example, process.env.FLUXCDK_FULL ? 600 : 40)) {
      // Helm refuses this before it looks at any schema.
      if (values.db !== undefined && values.db?.constructor !== Object) continue;
      const accepted = await helmAccepts(folder, values as JsonObject);
      verdicts.add(accepted);
      const problems = valueProblems(chart, { values });
      expect({ values, accepted: problems.length === 0 }).toEqual({ values, accepted });
      // The one doubt here: before 4.2, Helm counted the default of null as a note.
      const doubts = problems.filter(({ severity }) => severity === 'warning');
      expect(doubts.filter(({ message }) => !message.includes('note is required'))).toEqual([]);
    }
    expect(verdicts.size).toBe(2);
  });

  it('are typed by the schema, or else by the defaults', async () => {
    const { cwd } = await importChart(FILES);
    writeFiles(cwd, {
      'plain/Chart.yaml': chartYaml('2-plain'),
      'plain/values.yaml': stream({ replicas: 1, limits: { cpu: '1' }, list: [], any: null, 'a.b/c': true }),
      'use.ts': `
        import type { ShopValues } from './imports/charts/shop';
        import type { Helm2PlainValues } from './imports/charts/2-plain';
        export const shop: ShopValues[] = [
          { image: { digest: null }, policy: 'other', note: ['a'], tree: { children: [{ children: [] }] } },
          // @ts-expect-error
          { replicsa: 1 },
          // @ts-expect-error
          { policy: 'third' },
          // @ts-expect-error
          { tree: { children: [{ leaf: 1 }] } },
        ];
        export const plain: Helm2PlainValues[] = [
          { replicas: null, limits: { cpu: 2, memory: '1Gi' }, list: [{}], any: [], other: 1, 'a.b/c': false },
          // @ts-expect-error
          { replicas: 'two' },
        ];`,
    });
    await importSources(['helm:./plain'], { cwd });
    expect(typeErrors(cwd)).toEqual([]);
  });
});

describe('a chart', () => {
  const served = tempDir();
  const requests: string[] = [];
  const digestOf = (bytes: Buffer) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  const blobs = new Map<string, Buffer>();
  const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

  /** A Helm repository at the root, and as much of an OCI registry as a pull needs. */
  const server = http.createServer(({ url = '' }, response) => {
    requests.push(url);
    const file = path.join(served, path.basename(url));
    const body = url.startsWith('/v2/') ? blobs.get(path.basename(url)) : fs.existsSync(file) && fs.readFileSync(file);
    if (!body) return response.writeHead(404).end();
    if (url.includes('/manifests/')) response.setHeader('content-type', MANIFEST);
    return response
      .writeHead(200, { 'content-length': body.length, 'docker-content-digest': digestOf(body) })
      .end(body);
  });
  const host = () => `127.0.0.1:${(server.address() as AddressInfo).port}`;

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const source = tempDir({
      'Chart.yaml': chartYaml('shop'),
      'values.yaml': 'replicas: 1',
      [`crds/${'long'.repeat(40)}.yaml`]: stream(crd('Widget')),
    });
    for (const version of ['1.0.0', '2.0.0'])
      await output('helm', ['package', source, `--version=${version}`, `--destination=${served}`]);
    await output('helm', ['repo', 'index', served]);
    await output('helm', ['repo', 'add', 'mine', `http://${host()}`]);

    const add = (mediaType: string, bytes: Buffer) => {
      blobs.set(digestOf(bytes), bytes);
      return { mediaType, digest: digestOf(bytes), size: bytes.length };
    };
    const config = add('application/vnd.cncf.helm.config.v1+json', Buffer.from(chartYaml('shop')));
    const layers = [
      add('application/vnd.cncf.helm.chart.content.v1.tar+gzip', fs.readFileSync(path.join(served, 'shop-1.0.0.tgz'))),
    ];
    const manifest = Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType: MANIFEST, config, layers }));
    add(MANIFEST, manifest);
    blobs.set('1.0.0', manifest).set('list', Buffer.from('{ "tags": ["1.0.0"] }'));
  });
  afterAll(() => server.close().closeAllConnections());

  const REPOSITORY = { repository: 'http://HOST', name: 'shop' };
  it.each([
    ['shop.tgz', '1.0.0', undefined, './shop.tgz'],
    ['http://HOST/shop-2.0.0.tgz', '2.0.0', undefined, 'http://HOST/shop-2.0.0.tgz'],
    ['http://HOST/shop', '2.0.0', REPOSITORY, 'http://HOST/shop@2.0.0'],
    ['mine/shop@1.x', '1.0.0', REPOSITORY, 'http://HOST/shop@1.0.0'],
    ['oci://HOST/charts/shop', '1.0.0', 'oci://HOST/charts/shop', 'oci://HOST/charts/shop@1.0.0'],
    ['oci://HOST/charts/shop:1.0.0', '1.0.0', 'oci://HOST/charts/shop', 'oci://HOST/charts/shop@1.0.0'],
  ])('is imported from %s', async (source, version, location, entry) => {
    const cwd = tempDir({ 'cdk8s.yaml': 'app: x\n', 'shop.tgz': fs.readFileSync(path.join(served, 'shop-1.0.0.tgz')) });
    const { saved } = await importSources([`helm:${source.replace('HOST', host())}`], { cwd });
    const chart = loadModule(path.join(cwd, 'imports/charts/shop.ts')).shopChart;
    const found = {
      saved,
      version: chart.version,
      location: chart.location,
      defaults: chart.defaults(),
      provides: chart.provides({}),
    };
    expect(JSON.parse(JSON.stringify(found).replaceAll(host(), 'HOST'))).toEqual({
      saved: [`helm:${entry}`],
      version,
      location,
      defaults: { replicas: 1 },
      provides: [{ group: 'example.org', kind: 'Widget' }],
    });
  });

  it('replaces its other version, but not a namesake', async () => {
    const cwd = tempDir({ 'cdk8s.yaml': 'app: x\n' });
    for (const version of ['2.0.0', '1.0.0']) await importSources([`helm:http://${host()}/shop@${version}`], { cwd });
    expect(readFiles(cwd)['cdk8s.yaml']?.match(/shop@.*/g)).toEqual(['shop@1.0.0']);
    expect((await importSources([], { cwd })).modules.filter(({ changed }) => changed)).toEqual([]);
    await expect(importSources([`helm:oci://${host()}/charts/shop`], { cwd })).rejects.toThrow(
      /describes http:.*, not oci:/,
    );
  });

  it('makes nothing download what its schema refers to', async () => {
    const schema = { properties: { pod: { $ref: `http://${host()}/pod.json` } } };
    const { findings } = await importChart({
      'values.schema.json': JSON.stringify(schema),
      'crds/a.yaml': stream(crd('A')),
    });
    expect(findings).toMatchObject([{ message: expect.stringContaining('pod.json, which is not in the chart') }]);
    expect(requests).not.toContain('/pod.json');
  });

  it.each([
    ['http://HOST/shop@9.0.0', /helm cannot read the chart .*9\.0\.0.*not found/],
    ['http://me:hunter2@HOST/shop', /^(?!.*hunter2).*holds credentials/],
    ['other/shop', /no repository called other/],
    ['./nowhere', /no such file or folder/],
    ['empty', /unable to detect chart/],
    ['empty/notes.txt', /not a gzipped archive/],
  ])('at %s fails with the cause', async (source, message) => {
    const cwd = tempDir({ 'empty/notes.txt': 'text' });
    await expect(importSources([`helm:${source.replace('HOST', host())}`], { cwd })).rejects.toThrow(message);
  });
});
