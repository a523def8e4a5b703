// Turns TypeScript into CommonJS for jest. It checks no types, and does not hoist `jest.mock`.
const esbuild = require('esbuild');

const OPTIONS = {
  loader: 'ts',
  format: 'cjs',
  target: 'node20',
  supported: { 'dynamic-import': false },
  sourcemap: 'external',
  sourcesContent: false,
};

module.exports = { process: (source, sourcefile) => esbuild.transformSync(source, { ...OPTIONS, sourcefile }) };
