const { execFileSync, spawnSync } = require('node:child_process');
const path = require('node:path');

const PROJECT = path.dirname(__dirname);

const node = (script, ...args) => ({ program: process.execPath, args: [script, ...args] });
const fluxcdk = (...args) => node(path.join(PROJECT, require('../package.json').bin.fluxcdk), ...args);
const lacks = (program) => (spawnSync(program, ['--help']).error ? `${program} is not on PATH` : undefined);

function git(cwd, ...args) {
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'commit.gpgsign=false', 'gc.auto=0'];
  const flags = settings.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...flags, ...args], { cwd, stdio: 'pipe', encoding: 'utf8' });
}

function commitAll(cwd) {
  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message=base']]) git(cwd, ...args);
}

module.exports = { PROJECT, commitAll, fluxcdk, git, lacks, node };
