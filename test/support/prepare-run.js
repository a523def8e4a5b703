// Runs once before all tests. What it puts into the environment reaches every test, and every program that one starts.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const PROJECT = path.join(__dirname, '..', '..');

/** The source as it is now, bundled: a process starts from it in a third of the time that tsx takes. */
function buildPackage(folder) {
  fs.cpSync(path.join(PROJECT, 'package.json'), path.join(folder, 'package.json'));
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(folder, 'node_modules'), 'junction');
  execFileSync(process.execPath, [path.join(PROJECT, 'scripts', 'build.js'), folder], { stdio: 'inherit' });
  const exported = Object.entries(require('../../package.json').exports);
  const paths = Object.fromEntries(exported.map(([name, file]) => [path.posix.join('fluxcdk', name), [file]]));
  fs.writeFileSync(path.join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions: { paths } }));
}

module.exports = function prepareRun() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fluxcdk-run-')));
  process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  const built = path.join(folder, 'package');
  buildPackage(built);

  // None of the developer's clusters, caches, chart repositories or logins.
  const home = path.join(folder, 'home');
  for (const name of Object.keys(process.env)) if (name.startsWith('HELM_')) delete process.env[name];
  Object.assign(process.env, {
    FLUXCDK_TEST_BUILD: built,
    CDK8S_CHECK_UPGRADE: 'false',
    KUBECONFIG: path.join(home, 'no-such-kubeconfig'),
    KUBECACHEDIR: path.join(home, 'kube'),
    XDG_CACHE_HOME: path.join(home, 'cache'),
    DOCKER_CONFIG: path.join(home, 'docker'),
    HELM_CACHE_HOME: path.join(home, 'helm'),
    HELM_CONFIG_HOME: path.join(home, 'helm'),
    HELM_DATA_HOME: path.join(home, 'helm'),
  });
  // The real tools are written in Go, and most runs of them are too short for collecting garbage to pay.
  process.env.GOGC ??= '400';
};
