import { Testing } from 'cdk8s';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { importSources } from '../../../src/commands/import/import';
import { validateObject } from '../../../src/kubernetes/validate';
import { loadModule } from '../../support/compile';
import { crd, crdVersion, stream } from '../../support/crds';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { fluxcdk } from '../../support/run';

const MODULE = 'imports/example.org.ts';
const A = stream(crd('Alpha', { size: { type: 'integer', description: 'How many there are.' } }));
const B = stream(crd('Beta'));

async function imported(...documents: object[]) {
  const cwd = tempDir({ 'crds.yaml': stream(...documents) });
  const { findings } = await importSources(['crds.yaml'], { cwd });
  return { findings, files: readFiles(cwd), exports: loadModule(path.join(cwd, MODULE)) };
}

describe('a generated class', () => {
  it('knows its type, and writes what it is given', async () => {
    const { exports } = await imported(crd('Widget', { skipCRDs: { type: 'boolean' } }, { scope: 'Cluster' }));
    const { type } = exports.Widget;
    expect(type).toMatchObject({ group: 'example.org', version: 'v1', plural: 'widgets', scope: 'Cluster' });
    expect(type.schema().properties.spec.properties).toEqual({ skipCRDs: { type: 'boolean' } });
    expect(new exports.Widget(Testing.chart(), 'a', { spec: { skipCRDs: true } }).toJson()).toEqual({
      apiVersion: 'example.org/v1',
      kind: 'Widget',
      metadata: { name: 'a' },
      spec: { skipCRDs: true },
    });
  });

  it('has the plain name for the storage version, and a suffixed one for each', async () => {
    const old = crdVersion('v1alpha1', {}, { storage: false, deprecated: true, deprecationWarning: 'Use v1.' });
    const versions = [old, crdVersion('v1'), crdVersion('v2', {}, { storage: false })];
    const { exports, files } = await imported(crd('Widget', {}, { versions }));
    const found = Object.keys(exports).map((name) => `${name} ${exports[name].type.version}`);
    expect(found.sort()).toEqual(['Widget v1', 'WidgetV1 v1', 'WidgetV1alpha1 v1alpha1', 'WidgetV2 v2']);
    expect(files[MODULE]).toContain('@deprecated Use v1.\n */\nexport class WidgetV1alpha1 ');
  });

  it('holds a pattern as Go reads it', async () => {
    const { exports } = await imported(crd('Widget', { color: { type: 'string', pattern: '^(?i)(red)$' } }));
    const { definition } = exports.Widget.type;
    const violations = (color: string) => {
      const body = new exports.Widget(Testing.chart(), 'a', { spec: { color } }).toJson();
      return validateObject(body, definition, definition.versions[0]).map(({ field }) => field);
    };
    expect([violations('RED'), violations('blue')]).toEqual([[], [['spec', 'color']]]);
  });

  it('documents descriptions, defaults and patterns', async () => {
    const mode = { type: 'string', description: 'How it runs.\n@internal', default: 'a', pattern: '^a*/$' };
    const { files } = await imported(crd('Widget', { mode }));
    expect(files[MODULE]).toContain(
      '  /**\n   * How it runs.\n   * \\@internal\n   *\n   * @default "a"\n   * @pattern ^a*\\/$\n   */\n  readonly mode?: string;',
    );
  });
});

describe('sources', () => {
  it('may be Lists, JSON and folders, among other documents', async () => {
    const cwd = tempDir({
      'crds/list.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [crd('Alpha')] }),
      'crds/more/all.yml': stream({ apiVersion: 'v1', kind: 'Namespace' }, ['a list'], crd('Beta')),
      'crds/README.md': 'not: [yaml',
    });
    const { modules, findings } = await importSources(['crds'], { cwd });
    expect(modules).toEqual([{ file: path.join(cwd, MODULE), kinds: ['Alpha', 'Beta'], changed: true }]);
    expect(findings).toEqual([]);
  });

  it('may hold a broken schema, which gets a warning', async () => {
    const broken = crd('Widget', { list: { type: 'array', properties: { a: { type: 'string' } } } });
    const { findings, files } = await imported(broken);
    expect(Object.keys(files)).toEqual(['crds.yaml', MODULE]);
    expect(files[MODULE]).toContain('readonly list?: unknown;');
    expect(findings.map(({ severity, field }) => `${severity} ${field}`)).toEqual([
      'warning spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.list',
    ]);
  });

  it.each([
    ['does not parse', `${B}\n---\nkind: CustomResourceDefinition\nspec: [`],
    ['lacks its separator', 'kind: CustomResourceDefinition\nkind: CustomResourceDefinition\n'],
    ['is cut off', 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n'],
    ['has a group that leaves the folder', stream(crd('Escape', {}, { group: '../../evil.org' }))],
    ['is UTF-16', Buffer.from(`\ufeff${B}`, 'utf16le')],
  ])('fail if a CRD %s, and the imports stay as they were', async (_, text) => {
    const cwd = tempDir({ 'cdk8s.yaml': 'app: x\n', 'crds/a.yaml': A, 'crds/b.yaml': text });
    const before = readFiles(cwd);
    await expect(importSources(['crds'], { cwd })).rejects.toThrow(/nothing is imported[^]*b\.yaml/);
    expect(readFiles(cwd)).toEqual(before);
  });

  it('may hold a patch of a CRD, one that is no longer served, and other YAML that does not parse', async () => {
    const alpha: any = crd('Alpha');
    const cwd = tempDir({
      'crds/a.yaml': stream(alpha, { ...alpha, spec: { conversion: { strategy: 'None' } } }),
      'crds/old.yaml': stream(crd('Old', {}, { versions: [crdVersion('v1', {}, { served: false })] })),
      'crds/other.yaml': 'a: [',
    });
    const { modules, findings } = await importSources(['crds'], { cwd });
    expect([modules[0]?.kinds, findings.map(({ severity }) => severity)]).toEqual([['Alpha'], ['warning', 'warning']]);
  });

  it('give the same bytes together, one after another and in any order', async () => {
    const results = [];
    for (const runs of [[['a.yaml', 'b.yaml']], [['a.yaml'], ['b.yaml']], [['b.yaml'], ['a.yaml'], ['b.yaml']]]) {
      const cwd = tempDir({ 'a.yaml': A, 'b.yaml': B });
      for (const sources of runs) await importSources(sources, { cwd });
      results.push(readFiles(cwd)[MODULE]);
    }
    expect(results[0]).toMatch(/class Alpha .*How many there are.*class Beta /s);
    expect(new Set(results).size).toBe(1);
  });

  it('that disagree get a warning, and the last one wins', async () => {
    const cwd = tempDir({ 'a.yaml': A, 'b.yaml': stream(crd('Alpha', { other: { type: 'string' } })) });
    const { findings } = await importSources(['a.yaml', 'b.yaml'], { cwd });
    expect(findings).toMatchObject([{ message: expect.stringContaining('Alpha.example.org in a.yaml and b.yaml') }]);
    expect(readFiles(cwd)[MODULE]).toContain('readonly other?');
  });

  it.each([
    ['missing.yaml', /no file or folder .*missing.yaml/],
    ['k8s@1.30.0', /fluxcdk\/k8s/],
    ['empty.yaml', /empty.yaml holds no CustomResourceDefinition/],
    ['bad.yaml', /bad.yaml:\d+: /],
  ])('such as %s fail, and nothing is written', async (source, message) => {
    const cwd = tempDir({ 'a.yaml': A, 'empty.yaml': '', 'bad.yaml': 'a: [' });
    await expect(importSources(['a.yaml', source], { cwd })).rejects.toThrow(message);
    expect(fs.existsSync(path.join(cwd, 'imports'))).toBe(false);
  });

  it('lose their descriptions on request, but not a field of that name', async () => {
    const cwd = tempDir({ 'a.yaml': stream(crd('A', { description: { type: 'string', description: 'Prose.' } })) });
    await importSources(['a.yaml'], { cwd, descriptions: false });
    expect(readFiles(cwd)[MODULE]).toContain('readonly description?: string');
    expect(readFiles(cwd)[MODULE]).not.toContain('Prose');
  });
});

describe('a module that is already there', () => {
  async function projectWith(edit: (code: string) => string) {
    const cwd = tempDir({ 'a.yaml': A, 'b.yaml': B + '---\n' + stream(crd('C', {}, { group: 'another.org' })) });
    await importSources(['a.yaml'], { cwd });
    fs.rmSync(path.join(cwd, 'a.yaml'));
    writeFiles(cwd, { [MODULE]: edit(readFiles(cwd)[MODULE]!) });
    return cwd;
  }

  it('keeps its kinds when their source is gone, also with Windows line endings', async () => {
    const cwd = await projectWith((code) => code.replaceAll('\n', '\r\n'));
    const { modules } = await importSources(['b.yaml'], { cwd });
    expect(modules.map(({ kinds }) => kinds)).toEqual([['C'], ['Alpha', 'Beta']]);
  });

  it.each([
    ['lacks the header', () => 'export const mine = 1;\n', /was not written by/],
    ['is of a newer format', (code: string) => code.replace('format 1', 'format 2'), /newer fluxcdk/],
    ['cannot be read back', (code: string) => code.replace('defineKind({', 'defineKind({\n'), /cannot be kept/],
  ])('stops the whole import if it %s', async (_, edit, message) => {
    const cwd = await projectWith(edit);
    const before = readFiles(cwd);
    await expect(importSources(['b.yaml'], { cwd })).rejects.toThrow(message);
    expect(readFiles(cwd)).toEqual(before);
  });
});

describe('cdk8s.yaml', () => {
  const SETTINGS = '# The app.\napp: tsx main.ts # here\nfluxcdk:\n  importDirectory: gen\n  imports:\n    - a.yaml\n';

  it('gains a source once, relative to itself, and keeps its comments', async () => {
    const root = tempDir({ 'cdk8s.yaml': SETTINGS, 'a.yaml': A, 'flux/b.yaml': B });
    const cwd = path.join(root, 'flux');
    expect((await importSources(['.', '../a.yaml'], { cwd })).saved).toEqual(['./flux']);
    expect((await importSources(['.'], { cwd })).saved).toEqual([]);
    expect(readFiles(root)['cdk8s.yaml']).toBe(`${SETTINGS}    - ./flux\n`);

    fs.rmSync(path.join(root, 'gen'), { recursive: true });
    const { modules } = await importSources([], { cwd });
    expect(modules).toMatchObject([{ file: path.join(root, 'gen', 'example.org.ts'), kinds: ['Alpha', 'Beta'] }]);
  });

  it('stays a link, and keeps its mode', async () => {
    const cwd = tempDir({ 'shared.yaml': SETTINGS, 'b.yaml': B });
    fs.chmodSync(path.join(cwd, 'shared.yaml'), 0o640);
    fs.symlinkSync('shared.yaml', path.join(cwd, 'cdk8s.yaml'));
    await importSources(['b.yaml'], { cwd });
    expect(readFiles(cwd)['shared.yaml']).toBe(`${SETTINGS}    - ./b.yaml\n`);
    expect(fs.statSync(path.join(cwd, 'shared.yaml')).mode & 0o777).toBe(0o640);
  });

  it.each([{ output: 'elsewhere' }, { save: false }])('is left alone with %j', async (options) => {
    const cwd = tempDir({ 'cdk8s.yaml': SETTINGS, 'b.yaml': B });
    await importSources(['b.yaml'], { cwd, ...options });
    expect(readFiles(cwd)['cdk8s.yaml']).toBe(SETTINGS);
  });
});

describe('a URL', () => {
  const server = http.createServer((request, response) => {
    const route = request.url?.split('?')[0];
    if (route === '/crds.yaml') response.end(A);
    else if (route === '/latest') response.writeHead(302, { location: '/crds.yaml' }).end();
    else if (route === '/page') response.setHeader('content-type', 'text/html').end('<!DOCTYPE html>');
    else if (route === '/large') response.end('#'.repeat(100_000));
    else if (route === '/stalled') response.write('a: ');
    else response.writeHead(404).end();
  });
  const url = (route: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}${route}`;
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => server.close().closeAllConnections());

  it('is followed, and saved unless its query may be a token', async () => {
    const cwd = tempDir({ 'cdk8s.yaml': 'app: x\n' });
    const { modules, saved } = await importSources([url('/latest'), url('/crds.yaml?token=hunter2')], { cwd });
    expect([modules[0]?.kinds, saved]).toEqual([['Alpha'], [url('/latest')]]);
  });

  it.each(['hunter2', 'hun/ter2', 'hun#ter2', 'hun?ter2', 'hun@ter2'])(
    'is refused without its password %s',
    async (word) => {
      const importing = importSources([url('/crds.yaml').replace('//', `//me:${word}@`)], { cwd: tempDir() });
      await expect(importing).rejects.toThrow(`${url('/crds.yaml')} cannot be downloaded: it holds credentials`);
    },
  );

  it.each([
    ['/gone', {}, 'the server answered 404 Not Found'],
    ['/page', {}, "it is a web page. Give the raw file's URL"],
    ['/large', { maxBytes: 1000 }, 'it is larger than 1,000 bytes'],
    ['/stalled', { timeoutSeconds: 0.1 }, 'it took longer than 0.1 s'],
  ])('%s fails with its cause, and without its query', async (route, limits, cause) => {
    const importing = importSources([url(`${route}?token=hunter2`)], { cwd: tempDir(), ...limits });
    await expect(importing).rejects.toThrow(`${url(route)} cannot be downloaded: ${cause}.`);
  });
});

describe('the command', () => {
  it('reads standard input', async () => {
    const cwd = tempDir();
    const ran = await fluxcdk(['import', '-', '--output', 'out'], { cwd, input: A });
    expect(ran).toEqual({ status: 0, stdout: 'out/example.org.ts: Alpha\n', stderr: '' });
  });

  it('exits with 2 when there is nothing to import', async () => {
    const ran = await fluxcdk(['import'], { cwd: tempDir() });
    expect(ran).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to import') });
  });
});
