const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { measure } = require('./measure');
const { commitAll, fluxcdk, lacks } = require('./programs');
const { faster, within } = require('./targets');

const [RELEASES, CHARTS] = [50, 10];
const indexes = (length) => Array.from({ length }, (_, index) => index);
const chartOf = (index) => `charts/chart-${index % CHARTS}`;
const valuesOf = (index, replicas = 2) => ({
  replicas,
  host: `app-${index}.example.com`,
  settings: { SHARD: `${index}` },
});
const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };

function write(folder, file, content) {
  fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
  fs.writeFileSync(path.join(folder, file), typeof content === 'string' ? content : JSON.stringify(content));
}

function writeRelease(root, index, values) {
  write(root, `apps/app-${index}.yaml`, {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: `app-${index}`, namespace: 'default' },
    spec: { interval: '10m', chart: { spec: { chart: `./${chartOf(index)}`, sourceRef } }, values },
  });
}

/** A committed repository in `repository/`, and beside it a helm that counts its renders. */
function makeRepository(folder) {
  const root = path.join(folder, 'repository');
  for (const index of indexes(CHARTS)) {
    fs.cpSync(path.join(__dirname, 'chart'), path.join(root, chartOf(index)), { recursive: true });
    write(root, `${chartOf(index)}/Chart.yaml`, { apiVersion: 'v2', name: `chart-${index}`, version: '1.0.0' });
  }
  for (const index of indexes(RELEASES)) writeRelease(root, index, valuesOf(index));
  write(root, 'clusters/production/apps.yaml', {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: 'apps', namespace: 'flux-system' },
    spec: { interval: '10m', path: './apps', prune: true, sourceRef },
  });
  commitAll(root);

  const helm = execFileSync('sh', ['-c', 'command -v helm'], { encoding: 'utf8' }).trim();
  fs.mkdirSync(path.join(folder, 'bin'));
  fs.symlinkSync(helm, path.join(folder, 'bin/helm.real'));
  fs.writeFileSync(
    path.join(folder, 'bin/helm'),
    '#!/bin/sh\n[ "$1" = version ] || echo >>"$0.log"\nexec "$0.real" "$@"\n',
    { mode: 0o755 },
  );
  return root;
}

/** Keeps a command to the folder's own helm, settings and cache. */
function inFolder(folder, command) {
  const homes = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME'].map((name) => [name, `${folder}/home`]);
  const env = { ...Object.fromEntries(homes), KUBECONFIG: `${folder}/none`, PATH: `${folder}/bin:${process.env.PATH}` };
  return { ...command, env };
}

const onRepository = (folder, name, prints) => inFolder(folder, { ...fluxcdk(name, '--root', 'repository'), prints });

function chartsCase() {
  const title = `${RELEASES} releases of ${CHARTS} charts, against as many runs of helm template, ${os.availableParallelism()} at a time`;
  const skipped = lacks('helm');
  if (skipped) return { title, skipped };
  const counts = {};
  const side = (name, commandOf) => ({
    maxRuns: 3,
    prepare(folder) {
      const command = commandOf(folder, makeRepository(folder));
      write(folder, 'bin/helm.log', '');
      return [command];
    },
    verify: (folder) => (counts[name] = fs.statSync(path.join(folder, 'bin/helm.log')).size),
  });
  const processes = (name, expected) => () => ({
    what: `helm renders of ${name}`,
    result: `${counts[name]}`,
    target: `${expected}`,
    met: counts[name] === expected,
  });
  // Each release has five objects, so a lint that rendered none would not pass for a fast one.
  const lint = (folder) => onRepository(folder, 'lint', new RegExp(`Checked ${RELEASES * 6 + 1} objects`));
  const commands = {
    helm(folder) {
      for (const index of indexes(RELEASES)) write(folder, `values/${index}.json`, valuesOf(index));
      const lines = indexes(RELEASES).map(
        (index) => `app-${index} repository/${chartOf(index)} -f values/${index}.json\n`,
      );
      write(folder, 'calls', lines.join(''));
      const args = ['-a', 'calls', '-L1', `-P${os.availableParallelism()}`, 'helm', 'template'];
      return inFolder(folder, { program: 'xargs', args });
    },
    'lint-cold': lint,
    'lint-edit'(folder, root) {
      measure([lint(folder)], folder);
      writeRelease(root, 0, valuesOf(0, 3));
      return lint(folder);
    },
    'diff-cold'(folder, root) {
      writeRelease(root, 0, valuesOf(0, 3));
      return onRepository(folder, 'diff', / spec\.replicas: 2 -> 3/);
    },
  };
  return {
    title,
    sides: Object.fromEntries(Object.entries(commands).map(([name, commandOf]) => [name, side(name, commandOf)])),
    targets: [
      within('lint-cold', 'helm', 1.3),
      within('lint-cold', 'helm', 1.3, 'wall'),
      faster('lint-edit', 'lint-cold', 5),
      processes('lint-cold', RELEASES),
      processes('lint-edit', 1),
      processes('diff-cold', 2),
    ],
  };
}

module.exports = { charts: chartsCase };
