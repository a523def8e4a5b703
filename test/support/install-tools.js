// Puts the pinned real tools on PATH: those already there, or else a copy from conda-forge in .tools/.
const { spawnSync } = require('node:child_process');
const path = require('node:path');

const PREFIX = path.join(__dirname, '..', '..', '.tools');

/** Each tool's package, its pinned version, and the command that prints that version. */
const TOOLS = [
  ['kubernetes-server', '1.34.3', 'kube-apiserver', '--version'],
  ['kubernetes-client', '1.34.3', 'kubectl', 'version', '--client'],
  ['etcd', '3.4.16', 'etcd', '--version'],
  ['flux', '2.8.8', 'flux', '--version'],
  ['kustomize', '5.8.1', 'kustomize', 'version'],
  ['kubernetes-helm', '4.2', 'helm', 'version'],
  ['crane', '0.21.6', 'crane', 'version'],
  ['go-sops', '3.13.1', 'sops', '--version', '--disable-version-check'],
  ['age', '1.3.1', 'age', '--version'],
  ['actionlint', '1.7.12', 'actionlint', '--version'],
];

function missing() {
  return TOOLS.filter(([, version, command, ...args]) => {
    const { stdout } = spawnSync(command, args, { encoding: 'utf8', env: process.env });
    // conda-forge's age is built without its version number.
    return !stdout?.includes(version) && !(command === 'age' && stdout?.trim());
  });
}

module.exports = function installTools() {
  process.env.PATH = path.join(PREFIX, 'bin') + path.delimiter + process.env.PATH;
  if (missing().length === 0) return;

  const packages = TOOLS.map(([name, version]) => `${name}=${version}`);
  const args = ['create', '--yes', '--quiet', '--prefix', PREFIX, '--override-channels', '-c', 'conda-forge'];
  for (const installer of ['micromamba', 'mamba', 'conda']) {
    if (!spawnSync(installer, [...args, ...packages], { stdio: 'inherit' }).error) break;
  }

  const absent = missing().map(([, version, command]) => `${command} ${version}`);
  if (absent.length > 0) {
    throw new Error(`These tests need ${absent.join(', ')}. Put them on PATH, or install micromamba to fetch them.`);
  }
};
