const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { measure } = require('./measure');
const { filesIn } = require('./objects');
const { commitAll, fluxcdk, lacks } = require('./programs');
const { faster, within } = require('./targets');

const REPOSITORY = 'onedr0p-home-ops';
const INTERVAL = /^ {2}interval: \w+$/m;

/** The folders that the repository's layers build, once for each cluster, but for those that need the network. */
async function builtFolders(root) {
  const { graph, lint } = require('fluxcdk');
  const [{ clusters }, { notChecked }] = [await graph({ root }), await lint({ root })];
  const remote = notChecked.filter(({ cause }) => cause.startsWith('remote-'));
  return clusters.flatMap(({ cluster, layers }) =>
    layers
      .filter((layer) => layer.path && !remote.some((gap) => gap.cluster === cluster && gap.layer === layer.name))
      .map((layer) => path.join(root, layer.path))
      .filter((folder) => fs.existsSync(path.join(folder, 'kustomization.yaml'))),
  );
}

async function lintCase(scratch) {
  const corpus = process.env.FLUXCDK_CORPUS;
  const skipped = corpus ? lacks('kustomize') : 'FLUXCDK_CORPUS is not set';
  if (skipped) return { title: `lint and diff on ${REPOSITORY}`, skipped };
  const root = path.join(scratch, 'repository');
  fs.cpSync(path.resolve(corpus, 'repos', REPOSITORY), root, { recursive: true });
  commitAll(root);
  const folders = await builtFolders(root);
  const build = (folder) => ({
    program: 'kustomize',
    args: ['build', '--load-restrictor', 'LoadRestrictionsNone', folder],
  });

  const release = filesIn(root)
    .sort((a, b) => a.localeCompare(b))
    .find((file) => file.endsWith('/helmrelease.yaml'));
  const text = fs.readFileSync(path.join(root, release), 'utf8');
  assert.match(text, INTERVAL);
  const warm = { XDG_CACHE_HOME: path.join(scratch, 'warm') };
  // Status 1 means findings, or a crash. Only a lint that ran to its end prints the summary.
  const lint = { ...fluxcdk('lint', '--root', root), statuses: [0, 1], prints: /^Checked \d+ objects/m };
  const diff = { ...fluxcdk('diff', '--root', root), prints: / spec\.interval: \w+ -> \d+s/ };
  measure([{ ...lint, env: warm }], scratch);
  // Each run has an edit that no cache has seen.
  let seconds = 600;
  const side = (command, env) => ({
    prepare() {
      fs.writeFileSync(path.join(root, release), text.replace(INTERVAL, `  interval: ${++seconds}s`));
      return [{ ...command, env }];
    },
  });
  return {
    title: `lint and diff on ${REPOSITORY}, against ${folders.length} runs of kustomize build`,
    sides: {
      kustomize: { prepare: () => folders.map(build) },
      'lint-cold': side(lint),
      'lint-edit': side(lint, warm),
      'diff-cold': side(diff),
      'diff-edit': side(diff, warm),
    },
    targets: [
      within('lint-cold', 'kustomize', 1.2),
      within('lint-cold', 'kustomize', undefined, 'wall'),
      faster('lint-edit', 'lint-cold', 5),
      faster('diff-edit', 'diff-cold', 5),
    ],
  };
}

module.exports = { lint: lintCase };
