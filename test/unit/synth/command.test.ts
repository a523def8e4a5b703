import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { parseAppCommand } from '../../../src/output/app/app-command';
import { BUILT, PROJECT, readFiles, tempDir, writeFiles } from '../../support/files';
import { FROM_SOURCE, newProject } from '../../support/project';
import { COMMAND, fluxcdk, run, runTypeScript } from '../../support/run';
import { documents, identities } from '../../support/synth';

const appWith = (body: string) => `import { Cluster, FluxApp, HelmApp, Layer, waive } from 'fluxcdk';
import { ConfigMap, Secret } from 'fluxcdk/k8s';
const app = new FluxApp();
const cluster = new Cluster(app, 'staging');
const layer = new Layer(cluster, 'apps', { namespace: 'default' });
${body}
app.synth();
`;
const ONE = appWith(`console.log('noise'); new ConfigMap(layer, 'a', { data: { colour: 'red' } });`);
const synth = (cwd: string, ...args: string[]) => fluxcdk(['synth', ...args], { cwd });

test('it writes the bytes that `cdk8s synth` writes, from any folder of the project, and wipes nothing', async () => {
  const [ours, theirs] = [newProject(ONE, { 'dist/mine.txt': 'kept', 'sub/x': '' }), newProject(ONE)];
  const ran = await synth(`${ours}/sub`);
  expect(ran).toMatchObject({
    status: 0,
    stderr: 'noise\n',
    stdout: expect.stringContaining('layers/staging/apps/manifests.yaml'),
  });
  const cdk8s = await run(`${PROJECT}/node_modules/.bin/cdk8s`, ['synth'], { cwd: theirs, env: FROM_SOURCE });
  expect(cdk8s.stdout).toContain('dist/staging.k8s.yaml');
  expect(readFiles(ours)).toEqual({ ...readFiles(theirs), 'dist/mine.txt': 'kept', 'sub/x': '' });
});

test('--check prints the drift without a Secret, exits with 1, and writes nothing', async () => {
  const withSecret = (password: string) =>
    `waive(new Secret(new Layer(cluster, 's', { namespace: 'default' }), 's', { stringData: { p: '${password}' } }), 'plain-secret', 'test');`;
  const project = newProject(ONE.replace('app.synth', `${withSecret('hunter1')}app.synth`));
  await synth(project);
  fs.rmSync(`${project}/dist`, { recursive: true });
  expect(await synth(project, '--check')).toMatchObject({ status: 0, stdout: 'Everything is up to date.\n' });

  writeFiles(project, {
    'main.ts': ONE.replace('red', 'blue').replace('app.synth', `${withSecret('hunter2')}app.synth`),
  });
  const before = readFiles(project);
  const { status, stdout, stderr } = await synth(project, '--check', '--format', 'github');
  expect(status).toBe(1);
  expect(stdout).toMatch(/::error file=layers\/staging\/apps\/manifests.yaml[^]*- +colour: red\n +\+ +colour: blue/);
  expect(stdout + stderr).not.toContain('hunter');
  expect(readFiles(project)).toEqual(before);
});

test('--stdout prints one cluster and nothing else, and writes nothing', async () => {
  const project = newProject(ONE.replace('app.synth', `new Cluster(app, 'production'); app.synth`));
  const before = readFiles(project);
  const { stdout } = await synth(project, '--stdout', 'staging');
  expect(identities(documents(stdout))).toEqual(['ConfigMap default/a', 'Kustomization flux-system/apps']);
  expect(await synth(project, '--stdout')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('production, staging'),
  });
  expect(readFiles(project)).toEqual(before);
});

test('an app without clusters has its output folder checked, and its stale files removed', async () => {
  const charts = (name: string) =>
    `import { Chart } from 'cdk8s'; import { FluxApp } from 'fluxcdk'; const app = new FluxApp(); new Chart(app, '${name}'); app.synth();`;
  const project = newProject(charts('old'));
  await synth(project);
  writeFiles(project, { 'main.ts': charts('new') });
  expect((await synth(project, '--check')).status).toBe(1);
  await synth(project);
  expect(fs.readdirSync(`${project}/dist`)).toEqual(['new.k8s.yaml']);
});

describe('findings point at the line of TypeScript, with no stack trace', () => {
  const BAD = appWith(
    `type Padding = { shiftsLines: true };\n\nnew HelmApp(layer, 'web', { chart: 'oci://example.com/web', version: '1.x', spec: { interval: '2d' } });`,
  );

  test.each([
    ['tsx', ['-r', 'tsx/cjs']],
    ['ts-node', ['-r', './paths.js', '-r', 'ts-node/register/transpile-only']],
  ])('under %s', async (_, args) => {
    const paths = `const Module = require('module'), resolve = Module._resolveFilename;
      const own = { fluxcdk: '${BUILT}/lib/src/index.js', 'fluxcdk/k8s': '${BUILT}/lib/imports/k8s.js' };
      Module._resolveFilename = (name, ...rest) => resolve(own[name] ?? name, ...rest);`;
    const project = newProject(BAD, { 'paths.js': paths });
    const env = { ...FROM_SOURCE, TS_NODE_PROJECT: `${PROJECT}/tsconfig.json` };
    const { status, stderr } = await run(process.execPath, [...args, 'main.ts'], { cwd: project, env });
    expect(status).toBe(1);
    expect(stderr).toMatch(/^error +invalid-value +main\.ts:8\n[^]*48h/);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(Object.keys(readFiles(project))).toEqual(['cdk8s.yaml', 'main.ts', 'paths.js']);
  });

  test('as JSON, at the level that cdk8s.yaml sets', async () => {
    const settings = 'app: npx tsx main.ts\nfluxcdk:\n  rules:\n    invalid-value: warning\n';
    const { status, stdout } = await synth(newProject(BAD, { 'cdk8s.yaml': settings }), '--format', 'json');
    expect(JSON.parse(stdout).findings).toMatchObject([
      { severity: 'warning', file: 'main.ts', line: 8, field: 'spec.interval' },
    ]);
    expect(status).toBe(0);
  });

  test('for wrong use of a construct', async () => {
    const { status, stderr } = await synth(newProject(appWith(`new Layer(app, 'loose');`)));
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^error +main\.ts:6\n +Layer loose has to be inside a Cluster.*\nerror: The app.*\n$/),
    ]);
  });
});

test.each([
  ['output: .\napp: node x.js\n', 'holds the project'],
  ['output: layers\napp: node -r tsx/cjs main.ts\n', 'output-overlap'],
  ['language: typescript\n', 'names no app'],
  ['app: node --eval 0\n', 'synthesized no FluxApp'],
  ['app: no-such-program\n', '`no-such-program`, which is not on PATH'],
])('cdk8s.yaml %j is refused', async (settings, message) => {
  const ran = await synth(newProject(ONE, { 'cdk8s.yaml': settings }));
  expect(ran).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});

test("the app's command is taken apart without a shell", () => {
  expect(parseAppCommand(`npm run build && MODE="a b" node 'my app.js'`, tempDir())).toEqual([
    { program: 'npm', args: ['run', 'build'], env: expect.anything() },
    { program: 'node', args: ['my app.js'], env: expect.objectContaining({ MODE: 'a b' }) },
  ]);
  for (const line of ['a | b', 'a > b', 'a; b', 'a $(b)', 'a `b`', 'cd a && b', 'node *.js']) {
    expect(() => parseAppCommand(line, tempDir())).toThrow('needs a shell');
  }
});

test('--watch runs again after a change, also after an error, but not after its own writes', async () => {
  const project = newProject(appWith('throw new Error("not yet");'));
  const args = [COMMAND, 'synth', '--watch'];
  const child = spawn(process.execPath, args, { cwd: project, env: { ...process.env, ...FROM_SOURCE } });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const runs = () => stderr.split('Watching for changes').length - 1;
  try {
    for (const [index, main] of [ONE, ONE.replace('red', 'blue'), undefined].entries()) {
      while (runs() <= index) await once(child.stderr, 'data');
      if (main) writeFiles(project, { 'main.ts': main });
    }
    expect(readFiles(project)['layers/staging/apps/manifests.yaml']).toContain('blue');
    expect(runs()).toBe(3);
  } finally {
    child.kill();
  }
});

describe('processes', () => {
  const many = `for (let i = 0; i < 40; i++) new ConfigMap(new Layer(cluster, process.argv[2] + i, { namespace: 'default' }), 'm' + i);`;

  test('one that is killed while it writes holds nobody up, and the next repairs the tree', async () => {
    const kill = `const fs = require('fs'), rename = fs.renameSync; let left = Number(process.argv[3]);
      fs.renameSync = (...args) => (--left === 0 ? process.kill(process.pid, 'SIGKILL') : rename(...args));`;
    const [project, fresh] = [newProject(appWith(kill + many)), newProject(appWith(kill + many))];
    expect((await runTypeScript('main.ts', ['a', '30'], { cwd: project })).status).toBeNull();
    expect(fs.readdirSync(project).join()).toContain('.fluxcdk-lock');
    await Promise.all([project, fresh].map((cwd) => runTypeScript('main.ts', ['b'], { cwd })));
    expect(readFiles(project)).toEqual(readFiles(fresh));
  });

  test('one that is interrupted while it writes finishes the tree, and leaves nothing else', async () => {
    const interrupt = `const fs = require('fs'), rename = fs.renameSync; let left = Number(process.argv[3]);
      fs.renameSync = (...args) => { if (--left === 0) process.kill(process.pid, 'SIGINT'); rename(...args); };`;
    const cwd = newProject(appWith(interrupt + many));
    expect((await runTypeScript('main.ts', ['a', '30'], { cwd })).status).toBeNull();
    expect(fs.readdirSync(cwd).filter((name) => name.startsWith('.'))).toEqual(['.fluxcdk.json']);
    expect(fs.readdirSync(`${cwd}/layers/staging`)).toHaveLength(41);
  });

  test('two at once do not interleave', async () => {
    // Each waits for the other to be ready, and then dawdles between its files.
    const race = `const fs = require('fs'), rename = fs.renameSync, nap = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
      fs.renameSync = (...args) => { fs.appendFileSync('log', process.argv[2]); nap(3); rename(...args); };
      fs.writeFileSync(process.argv[2], ''); while (!fs.existsSync('a') || !fs.existsSync('b')) nap(5);`;
    const project = newProject(appWith(many + race));
    const runs = await Promise.all(['a', 'b'].map((name) => runTypeScript('main.ts', [name], { cwd: project })));
    const files = readFiles(project);
    expect(runs.map(({ status }) => status)).toEqual([0, 0]);
    expect(files.log).toMatch(/^(a+b+|b+a+)$/);
    expect(Object.keys(files).filter((file) => /^(layers|clusters)\//.test(file))).toEqual(
      JSON.parse(files['.fluxcdk.json']!).clusters.staging.files,
    );
  });
});
