import { once } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as os from 'node:os';
import * as path from 'node:path';
import { parse } from 'yaml';
import { chartIn, packChart, type ChartServer } from '../support/charts';
import { readFiles, tempDir, writeFiles } from '../support/files';
import type { Registry } from '../support/registry';
import { commitAll, git, output } from '../support/run';
import { publish, shell, starter, versionsIn } from './day-two';

/** The last major that runs on Node 20. */
const VERSION = '39.264.0';

/** Installs Renovate once for all runs, and gives its program. */
export async function installRenovate(): Promise<string> {
  const folder = path.join(os.homedir(), '.cache', 'fluxcdk-tests', `renovate-${VERSION}`);
  // npm writes this file last.
  if (!fs.existsSync(path.join(folder, 'node_modules', '.package-lock.json'))) {
    writeFiles(folder, { 'package.json': JSON.stringify({ dependencies: { renovate: VERSION } }) });
    const flags = ['--ignore-scripts', '--omit=optional', '--no-audit', '--no-fund', '--prefer-offline'];
    await output('npm', ['install', ...flags], { cwd: folder });
  }
  return path.join(folder, 'node_modules', '.bin', 'renovate');
}

/**
 * Runs Renovate on a bare repository, and gives what it asked of other hosts. Its forge is as much of Gitea's API as it
 * takes to push branches. That server is its proxy too, and refuses all.
 */
async function renovate(program: string, remote: string, registry: Registry): Promise<string[]> {
  const strays: string[] = [];
  const user = { id: 1, login: 'renovate', username: 'renovate', full_name: 'Renovate', email: 'renovate@example.com' };
  const repository = {
    id: 1,
    full_name: 'team/platform',
    owner: user,
    default_branch: 'main',
    ssh_url: remote,
    allow_rebase: true,
    permissions: { admin: false, pull: true, push: true },
  };
  const answers = new Map<string, object>([
    ['user', user],
    ['version', { version: '1.22.0' }],
    ['platform', repository],
    ['status', { state: 'pending', statuses: [] }],
  ]);
  const forge = http.createServer(({ url = '' }, response) => {
    if (!url.startsWith('/')) strays.push(url);
    const answer = answers.get(path.posix.basename(url.split('?')[0]!)) ?? [];
    response
      .writeHead(url.startsWith('/') ? 200 : 403, { 'content-type': 'application/json' })
      .end(JSON.stringify(answer));
  });
  forge.on('connect', ({ url = '' }, socket) => (strays.push(url), socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')));
  await once(forge.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${(forge.address() as AddressInfo).port}`;
  const config = {
    platform: 'gitea',
    endpoint,
    token: 'none',
    gitUrl: 'ssh',
    repositories: ['team/platform'],
    baseDir: tempDir(),
    hostRules: [{ matchHost: `https://${registry.host}`, insecureRegistry: true }],
    // The managers for npm and for the workflows would ask public registries.
    enabledManagers: ['custom.regex', 'flux', 'kubernetes', 'kustomize', 'helm-values'],
    force: { prCreation: 'approval', dependencyDashboard: false, fetchChangeLogs: 'off', prHourlyLimit: 0 },
  };
  const proxies = { HTTP_PROXY: endpoint, HTTPS_PROXY: endpoint, NO_PROXY: '127.0.0.1' };
  const env = {
    PATH: process.env.PATH,
    HOME: tempDir(),
    RENOVATE_CONFIG: JSON.stringify(config),
    RENOVATE_X_IGNORE_RE2: 'true',
    ...proxies,
  };
  try {
    // Nothing of the developer's environment, such as a token, reaches it.
    await output('env', ['-i', ...Object.entries(env).map(([name, value]) => `${name}=${value}`), program], {
      cwd: tempDir(),
    });
  } finally {
    forge.close().closeAllConnections();
  }
  return strays;
}

const extras = (host: string): string => `import { HelmApp, Namespace, type Layer } from 'fluxcdk';
import { Pod } from 'fluxcdk/k8s';
import { cacheChart } from './imports/charts/cache';

// renovate: datasource=docker depName=${host}/worker
const workerTag = '1.0.0';

export function extras(layer: Layer): void {
  const shop = new Namespace(layer, 'shop');
  new HelmApp(shop, 'cache', { chart: cacheChart, values: { image: { tag: workerTag } } });
  new HelmApp(shop, 'web', {
    chart: 'oci://${host}/charts/cache',
    releaseName: 'site',
    version: '1.0.0',
    values: { image: { repository: '${host}/web', pullPolicy: 'Always', tag: '1.0.0' } },
  });
  new Pod(shop, 'tool', { spec: { containers: [{ name: 'tool', image: '${host}/tool:1.0.0' }] } });
}
`;

export async function expectRenovateToBump(
  program: string,
  modules: string,
  server: ChartServer,
  registry: Registry,
): Promise<void> {
  const { host } = registry;
  const push = async (version: string): Promise<void> => {
    const archive = await packChart(chartIn('cache', { 'values.yaml': 'image: {}' }), version, tempDir());
    await output('helm', ['push', archive, `oci://${host}/charts`, '--plain-http']);
    for (const image of ['web', 'worker', 'tool'])
      await output('crane', ['append', '--oci-empty-base', '-f', archive, '-t', `${host}/${image}:${version}`]);
  };
  await Promise.all([publish(server, '6.9.1'), push('1.0.0')]);
  const project = await starter(modules, server);
  const app = readFiles(project)['app.ts']!.replace('    new HelmApp(', "    extras(new Layer(cluster, 'shop'));\n$&");
  writeFiles(project, { 'app.ts': `import { extras } from './extras';\n${app}`, 'extras.ts': extras(host) });
  await shell(
    project,
    `for command in 'import helm:oci://${host}/charts/cache' lock synth; do node_modules/.bin/fluxcdk $command; done`,
  );
  await commitAll(project);
  const remote = tempDir();
  await git(remote, 'clone', '--quiet', '--bare', project, '.');
  await git(project, 'remote', 'add', 'origin', remote);

  await publish(server, '6.9.2');
  await Promise.all([publish(server, '7.0.0'), push('1.1.0')]);
  expect(await renovate(program, remote, registry)).toEqual([]);

  const branches = (await git(remote, 'branch', '--list', 'renovate/*', '--format=%(refname:short)'))
    .trim()
    .split('\n');
  const touched = await Promise.all(branches.map((branch) => git(remote, 'diff', '--name-only', 'main', branch)));
  expect(
    Object.fromEntries(
      branches.map((name, at) => [/\w+-\d+\.x$/.exec(name)?.[0] ?? name, touched[at]!.trim().split('\n')]),
    ),
  ).toEqual({
    'podinfo-6.x': ['fluxcdk.lock'],
    'podinfo-7.x': ['app.ts', 'fluxcdk.lock'],
    'cache-1.x': ['cdk8s.yaml', 'extras.ts', 'fluxcdk.lock'],
    'web-1.x': ['extras.ts'],
    'worker-1.x': ['extras.ts'],
    'tool-1.x': ['extras.ts'],
  });

  // The workflow's own scripts, with an empty cache and each job on a clean checkout.
  const { jobs } = parse(readFiles(project)['.github/workflows/fluxcdk-renovate.yaml']!);
  const scriptOf = (job: string): string =>
    jobs[job].steps.flatMap(({ run }: { run?: string }) => (run === 'npm ci' ? [] : (run ?? []))).join('\n');
  const complete = async (branch: string): Promise<void> => {
    const scratch = tempDir();
    const env = { BRANCH: branch, RUNNER_TEMP: scratch, GITHUB_OUTPUT: `${scratch}/output`, XDG_CACHE_HOME: scratch };
    const checkout = 'git fetch --quiet origin\ngit checkout --quiet --force --detach "origin/$BRANCH"';
    const steps = [
      scriptOf('complete'),
      scriptOf('push'),
      'for command in lock import synth; do node_modules/.bin/fluxcdk $command --check; done',
    ];
    await shell(project, steps.map((step) => `${checkout}\n${step}`).join('\n'), env);
  };
  await complete('renovate/podinfo-6.x');
  expect(versionsIn(project)).toEqual(['6.9.2', '6.9.2']);
  await complete('renovate/cache-1.x');
  expect(readFiles(project)['layers/production/shop/manifests.yaml']!.match(/tag: 1\.1\.0/g)).toHaveLength(2);
}
