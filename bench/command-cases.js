const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { measure } = require('./measure');
const { assertSameObjects, filesIn } = require('./objects');
const { PROJECT, commitAll, fluxcdk, git, lacks, node } = require('./programs');
const { faster } = require('./targets');
const { plainObjectsOf } = require('./workload');

const MODULES = path.join(PROJECT, 'node_modules');

const cdk8s = (...args) => node(path.join(MODULES, 'cdk8s-cli/bin/cdk8s'), ...args, '--no-check-upgrade');

/** A project in which fluxcdk is installed as its package has it. */
function makeProject(folder, files) {
  const modules = path.join(folder, 'node_modules');
  fs.cpSync(path.join(PROJECT, 'lib'), path.join(modules, 'fluxcdk/lib'), { recursive: true });
  fs.copyFileSync(path.join(PROJECT, 'package.json'), path.join(modules, 'fluxcdk/package.json'));
  for (const name of fs.readdirSync(MODULES)) fs.symlinkSync(path.join(MODULES, name), path.join(modules, name));
  const compilerOptions = { target: 'es2020', module: 'commonjs', strict: true, types: ['node'] };
  const all = { 'package.json': '{}', 'tsconfig.json': JSON.stringify({ compilerOptions }), ...files };
  for (const [name, text] of Object.entries(all)) fs.writeFileSync(path.join(folder, name), text);
}

/** Four apps of five objects. The two sides differ only in where `App` comes from. */
function mainOf(appImport) {
  const charts = [0, 1, 2, 3].map((index) => {
    const objects = plainObjectsOf(index, []).map(
      (object) => `new ApiObject(chart${index}, '${object.kind}', ${JSON.stringify(object, undefined, 2)});`,
    );
    return [`const chart${index} = new Chart(app, 'app-${index}');`, ...objects].join('\n');
  });
  return [
    `import { ApiObject, Chart } from 'cdk8s';`,
    appImport,
    'const app = new App();',
    ...charts,
    'app.synth();',
  ].join('\n');
}

function synthSide(app, appImport, command) {
  return {
    prepare(folder) {
      makeProject(folder, { 'cdk8s.yaml': `language: typescript\napp: ${app}\n`, 'main.ts': mainOf(appImport) });
      return [command];
    },
  };
}

function synthCase() {
  return {
    title: 'the synth command on 20 objects in TypeScript (ts-node checks types, tsx does not)',
    sides: {
      'cdk8s-ts-node': synthSide('npx ts-node main.ts', "import { App } from 'cdk8s';", cdk8s('synth')),
      'cdk8s-tsx': synthSide('npx tsx main.ts', "import { App } from 'cdk8s';", cdk8s('synth')),
      fluxcdk: synthSide('npx tsx main.ts', "import { FluxApp as App } from 'fluxcdk';", fluxcdk('synth')),
    },
    check: (folderOf) =>
      assertSameObjects(
        ['cdk8s-ts-node', 'fluxcdk'].map((side) => path.join(folderOf(side), 'dist')),
        20,
      ),
    targets: [faster('fluxcdk', 'cdk8s-ts-node', 5), faster('fluxcdk', 'cdk8s-tsx')],
  };
}

function importCase() {
  const skipped = lacks('flux');
  if (skipped) return { title: "importing Flux's CRDs", skipped };
  const args = ['install', '--export', '--components-extra=image-reflector-controller,image-automation-controller'];
  const documents = execFileSync('flux', args, { encoding: 'utf8', maxBuffer: Infinity }).split(/^---\n/m);
  const crds = documents.filter((text) => /^kind: CustomResourceDefinition$/m.test(text));
  const side = (command) => ({
    prepare(folder) {
      fs.writeFileSync(path.join(folder, 'crds.yaml'), crds.join('---\n'));
      fs.writeFileSync(path.join(folder, 'cdk8s.yaml'), 'language: typescript\n');
      return [command];
    },
    verify(folder) {
      const imports = path.join(folder, 'imports');
      const code = filesIn(imports)
        .map((name) => fs.readFileSync(path.join(imports, name), 'utf8'))
        .join('\n');
      for (const text of crds) {
        const [, kind] = /^ {4}kind: (\w+)$/m.exec(text);
        assert.match(code, new RegExp(`export class ${kind} `, 'i'), `${imports} has no class ${kind}.`);
      }
    },
  });
  return {
    title: `importing Flux's ${crds.length} CRDs`,
    sides: {
      cdk8s: side(cdk8s('import', 'crds.yaml', '--no-save')),
      fluxcdk: side(fluxcdk('import', 'crds.yaml', '--no-save')),
    },
    targets: [faster('fluxcdk', 'cdk8s', 1.5)],
  };
}

const [CLUSTERS, LAYERS] = [20, 200];

/** A committed project, synthesized as it is and after a change to one app that all its clusters run. */
function clusterCase(scratch) {
  const cwd = path.join(scratch, 'project');
  const app = `node ${JSON.stringify(require.resolve('./fleet'))} ${CLUSTERS} ${LAYERS}`;
  fs.mkdirSync(cwd);
  fs.writeFileSync(path.join(cwd, 'cdk8s.yaml'), JSON.stringify({ language: 'typescript', app }));
  fs.writeFileSync(path.join(cwd, '.gitignore'), 'dist\n');
  measure([fluxcdk('synth')], cwd);
  commitAll(cwd);
  const side = (replicas, changed, ...args) => ({
    prepare() {
      git(cwd, 'checkout', '--', '.');
      return [{ ...fluxcdk('synth', ...args), cwd, env: { BENCH_REPLICAS: replicas } }];
    },
    verify: () => assert.strictEqual(git(cwd, 'diff', '--name-only', '--', 'layers').split('\n').length - 1, changed),
  });
  const one = ['--cluster', 'cluster-0'];
  return {
    title: `synth --cluster for 1 of ${CLUSTERS} clusters of ${LAYERS} layers, against all`,
    sides: {
      all: side('2', 0),
      one: side('2', 0, ...one),
      'all-edit': side('3', CLUSTERS),
      'one-edit': side('3', 1, ...one),
    },
    targets: [faster('one', 'all', 4), faster('one-edit', 'all-edit', 4)],
  };
}

module.exports = { cluster: clusterCase, command: synthCase, import: importCase };
