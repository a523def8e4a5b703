import * as fs from 'node:fs';
import * as path from 'node:path';
import { pathToFileURL } from 'node:url';
import { once } from '../../src/core/stored-kind';
import { startChartServer } from '../support/charts';
import { PROJECT, readFiles, tempDir, writeFiles } from '../support/files';
import { isolateHelm } from '../support/helm';
import { startRegistry } from '../support/registry';
import { commitAll, git, output, run } from '../support/run';
import { expectDayTwo } from './day-two';
import { expectRenovateToBump, installRenovate } from './renovate';

isolateHelm();

const { 'spec.ts': SPEC = '', ...APP } = readFiles(path.join(__dirname, 'fixtures', 'app'));
const CRDS = path.join(PROJECT, 'examples', 'platform', 'crds');
const TEMPLATE = path.join(PROJECT, 'node_modules', 'cdk8s-cli', 'templates', 'typescript-app');
const PEERS = { cdk8s: '^2.68.0', constructs: '^10.3.0' };

const env = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_prefer_offline: 'true' };
const npm = (cwd: string, ...args: string[]) => output('npm', args, { cwd, env });
const bin = (cwd: string, name: string, ...args: string[]) =>
  output(path.join(cwd, 'node_modules', '.bin', name), args, { cwd, env });
const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), 'utf8');
const installed = (project: string) => readFiles(path.join(project, 'node_modules', 'fluxcdk'));

let source: string;
let tarball: string;
let shipped: Record<string, string>;

// It is large, so it is installed while the other tests run.
const renovate = installRenovate();
renovate.catch(() => {});

// A repository of what the work tree would commit, so that nothing left over from a build can help.
beforeAll(async () => {
  source = tempDir();
  const files = (await git(PROJECT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files.filter((name) => name && fs.existsSync(path.join(PROJECT, name)))) {
    fs.cpSync(path.join(PROJECT, file), path.join(source, file));
  }
  await commitAll(source);
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(source, 'node_modules'));
  const packed = tempDir();
  await npm(source, 'pack', '--pack-destination', packed);
  tarball = path.join(packed, fs.readdirSync(packed)[0] as string);
  await output('tar', ['-xzf', tarball], { cwd: packed });
  shipped = readFiles(path.join(packed, 'package'));
});

async function expectMainJob(project: string): Promise<void> {
  await bin(project, 'fluxcdk', 'import', CRDS);
  await bin(project, 'tsc', '--noEmit');
  expect(await bin(project, 'fluxcdk', 'synth')).toContain('layers/staging/issuers/manifests.yaml');
  expect(read(project, 'clusters/staging/layers.yaml')).toMatch(/dependsOn:\n +- name: controllers/);
}

describe('the tarball', () => {
  test('holds the build and nothing else', () => {
    const others = Object.keys(shipped).filter(
      (file) => !/^lib\/(bundle|schemas|src|imports)\/.*\.(js|js\.map|json|d\.ts)$/.test(file),
    );
    expect(others).toEqual(['LICENSE', 'NOTICE', 'README.md', 'package.json']);
  });

  test('depends on exactly the packages that its code loads', () => {
    const code = Object.entries(shipped).flatMap(([file, text]) => (file.endsWith('.js') ? text : []));
    const names = [...code.join('').matchAll(/require(?:\.resolve)?\(["']((?:@[\w-]+\/)?[\w-]+)["'/]/g)];
    const { dependencies, peerDependencies } = JSON.parse(shipped['package.json'] as string);
    const loaded = new Set([...names.map(([, name]) => name), 'tsx']);
    expect(loaded).toEqual(new Set(Object.keys({ ...dependencies, ...peerDependencies })));
  });

  test("links the command's source map, but not the library's, which tsx would read at every start", () => {
    const linked = Object.keys(shipped).filter((file) => /^\/\/# sourceMappingURL=/m.test(shipped[file] as string));
    expect(linked).toEqual(['lib/bundle/command.js']);
    expect(JSON.parse(shipped['lib/bundle/command.js.map'] as string).sources).toContain('../../src/cli/main.ts');
  });

  test('passes publint and attw', async () => {
    expect(await bin(PROJECT, 'publint', 'run', tarball, '--strict', '--level', 'warning')).toContain('All good');
    expect(await bin(PROJECT, 'attw', tarball, '--no-definitely-typed')).toContain('No problems found');
  });
});

test("from the tarball, it works in cdk8s's TypeScript template", async () => {
  const { devDependencies } = JSON.parse(read(TEMPLATE, 'package.json'));
  const { 'cdk8s-cli': _cli, ...tools } = devDependencies;
  const project = tempDir({
    ...APP,
    'app.test.ts': SPEC,
    'cdk8s.yaml': 'language: typescript\napp: npx ts-node main.ts\n',
    'tsconfig.json': read(TEMPLATE, 'tsconfig.json'),
    'jest.config.js': read(TEMPLATE, 'jest.config.js'),
    'package.json': JSON.stringify({ dependencies: { ...PEERS, fluxcdk: `file:${tarball}` }, devDependencies: tools }),
  });
  await npm(project, 'install');
  expect(await bin(project, 'jest', '--version')).toMatch(/^29\./);

  await expectMainJob(project);
  expect(await run('npx', ['jest'], { cwd: project })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('1 passed'),
  });
  const cdk8s = path.join(PROJECT, 'node_modules', '.bin', 'cdk8s');
  expect(await output(cdk8s, ['synth'], { cwd: project })).toContain('dist/staging.k8s.yaml');

  const script = "console.log(require('fluxcdk').HelmRelease.name, Object.keys(require.cache).join('\\n'))";
  const loaded = await output(process.execPath, ['-e', script], { cwd: project });
  expect(loaded).toMatch(/^HelmRelease /);
  expect(loaded).not.toMatch(/node_modules\/(ajv|commander|re2js|prettier|chokidar)\/|lib\/schemas\//);

  writeFiles(project, { 'app.ts': read(project, 'app.ts').replace('provides: [ClusterIssuer],', '') });
  expect(await run('npx', ['fluxcdk', 'synth'], { cwd: project })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('missing-crd  app.ts:18'),
  });
});

test('from a git URL, it is the same package, and works in an ES module project', async () => {
  const url = `git+${pathToFileURL(source).href}`;
  const compilerOptions = { strict: true, module: 'preserve', target: 'es2022', lib: ['es2022'], types: [] };
  const project = tempDir({
    ...APP,
    'cdk8s.yaml': 'app: npx tsx main.ts\n',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'package.json': JSON.stringify({
      type: 'module',
      dependencies: { ...PEERS, fluxcdk: url, tsx: '^4', typescript: '^5' },
    }),
  });
  await npm(project, 'install');
  expect(installed(project)).toEqual(shipped);
  await expectMainJob(project);

  // Node finds the named exports of CommonJS by reading its text, so it can miss some.
  const script = `import { createRequire } from 'node:module';
    const require = createRequire(import.meta.url);
    for (const path of Object.keys(require('fluxcdk/package.json').exports).slice(0, -1)) {
      const [name, module] = ['fluxcdk' + path.slice(1), await import('fluxcdk' + path.slice(1))];
      console.log(name, Object.keys(require(name)).filter((key) => !(key in module)).length);
    }`;
  const missing = await output(process.execPath, ['--input-type=module', '-e', script], { cwd: project });
  expect(missing).toMatch(/^(fluxcdk\S* 0\n){10}$/);

  const made = tempDir();
  await bin(project, 'fluxcdk', 'init', made, '--no-import-flux');
  const commit = (await git(source, 'rev-parse', 'HEAD')).trim();
  expect(JSON.parse(read(made, 'package.json')).dependencies.fluxcdk).toBe(`${url}#${commit}`);
});

const initialized = once(async () => {
  const parent = tempDir();
  await npm(parent, 'exec', '--yes', `--package=${tarball}`, '--', 'fluxcdk', 'init', 'my platform');
  const project = path.join(parent, 'my platform');
  await npm(project, 'install');
  return { parent, project, modules: path.join(project, 'node_modules') };
});

test('init through npx makes a project that passes its own workflow', async () => {
  const { parent, project } = await initialized();
  expect(installed(project)['lib/src/index.js']).toBe(shipped['lib/src/index.js']);
  await commitAll(project);
  expect(await git(project, 'ls-files')).toMatch(/^imports\/helm\.toolkit\.fluxcd\.io\.ts$[^]*^vendor\/fluxcdk-/m);

  expect(await npm(project, 'run', 'synth')).toContain('clusters/production/layers.yaml');
  await commitAll(project);
  expect(await output('actionlint', [], { cwd: project })).toBe('');
  const summary = path.join(parent, 'summary.md');
  const steps = read(project, '.github/workflows/fluxcdk.yaml').match(/(?<=run: ).*/g) ?? [];
  for (const step of steps)
    await output('bash', ['-ec', step], {
      cwd: project,
      env: { ...env, GITHUB_STEP_SUMMARY: summary, RUNNER_TEMP: parent },
    });
  expect(read(summary)).toContain('HelmRelease.helm.toolkit.fluxcd.io podinfo/podinfo');

  // Jest 30's other typings.
  writeFiles(project, { 'globals.ts': `import { expect } from '@jest/globals';\nexpect([]).toHaveNoFindings();\n` });
  await bin(project, 'tsc');
});

test('the commands of docs/day-two.md do what it says', async () => {
  const server = await startChartServer();
  await expectDayTwo((await initialized()).modules, server).finally(server.stop);
});

test("Renovate finds each version, and init's workflow completes its branches", async () => {
  const [program, { modules }] = await Promise.all([renovate, initialized()]);
  const [server, registry] = await Promise.all([startChartServer(), startRegistry()]);
  await expectRenovateToBump(program, modules, server, registry).finally(() => (server.stop(), registry.stop()));
});
