// Builds lib/ from nothing. Checking the types is left to `npm run typecheck`.
// The library is one file and the command another, since finding hundreds of modules takes longer than a small synth does.
const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');
const { ROOT, declarations, entryPoints } = require('./declarations');

/** The tests give a folder of their own to build in, and need no declarations. */
const [ELSEWHERE] = process.argv.slice(2);
const LIB = path.resolve(ELSEWHERE ?? ROOT, 'lib');
// call-site.ts knows this folder.
const BUNDLE = 'bundle/index.js';
const COMMAND = 'src/cli/main';
const MODULES = entryPoints().map(([, module]) => module);

/** Each entry point runs only when it is asked for. The bundler renames some classes, which get their names back. */
const ENTRY = `
function named(exports) {
  for (const [key, value] of Object.entries(exports)) {
    const isRenamed = value?.name !== key && value?.name?.replace(/^_|\\d+$/g, '') === key;
    if (isRenamed) Object.defineProperty(value, 'name', { value: key });
  }
  return exports;
}
module.exports = { ${MODULES.map((module) => `'${module}': () => named(require('./${module}'))`).join(', ')} };`;

/** Schemas stay files of their own, so that only those in use are read. */
const schemasApart = {
  name: 'schemas-apart',
  setup(build) {
    build.onLoad({ filter: /\.json$/ }, ({ path: file }) => ({
      contents: `module.exports = require('../schemas/${path.basename(file)}');`,
    }));
    build.onResolve({ filter: /^\.\.\/schemas\// }, () => ({ external: true }));
  },
};

function write(name, text) {
  const file = path.join(LIB, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}

const loadingOf = (module) => `require('${path.posix.relative(path.posix.dirname(module), BUNDLE)}')['${module}']()`;

async function main() {
  const types = ELSEWHERE ? [] : declarations();
  const options = {
    absWorkingDir: ROOT,
    bundle: true,
    platform: 'node',
    target: 'node20',
    packages: 'external',
    plugins: [schemasApart],
    sourcesContent: false,
    // Every start has Node scan all of it. Names stay, and lines stay short enough for Node to print one.
    minifyWhitespace: true,
    lineLimit: 120,
    write: false,
  };
  const bundles = await Promise.all([
    // The library does not name its map: under tsx, Node would read it at every start, and call sites would leave lib/.
    esbuild.build({
      ...options,
      stdin: { contents: ENTRY, resolveDir: ROOT },
      outfile: path.join(LIB, BUNDLE),
      sourcemap: 'external',
    }),
    // The command does, so `node --enable-source-maps` gives its stack traces in src/.
    esbuild.build({
      ...options,
      entryPoints: [`${COMMAND}.ts`],
      outfile: path.join(LIB, 'bundle/command.js'),
      sourcemap: 'linked',
    }),
  ]);
  const outputFiles = bundles.flatMap((bundle) => bundle.outputFiles);

  fs.rmSync(LIB, { recursive: true, force: true });
  for (const { path: file, text } of outputFiles) write(path.relative(LIB, file), text);
  fs.cpSync(path.join(ROOT, 'imports', 'schemas'), path.join(LIB, 'schemas'), { recursive: true });
  fs.cpSync(path.join(ROOT, 'src/core/system/pool-child.js'), path.join(LIB, 'bundle/pool-child.js'));
  for (const [module, text] of types) write(`${module}.d.ts`, text);
  write(`${COMMAND}.js`, `#!/usr/bin/env node\nrequire('../../bundle/command.js');\n`);
  for (const module of MODULES) {
    const names = Object.keys(require(path.join(LIB, BUNDLE))[module]());
    const hint = `// Never runs. From it, Node learns the names that ES modules may import.\n0 && (module.exports = { ${names.join(', ')} });`;
    write(`${module}.js`, `module.exports = ${loadingOf(module)};\n${hint}\n`);
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
