const { availableParallelism } = require('node:os');

const common = {
  testEnvironment: 'node',
  setupFilesAfterEnv: ['<rootDir>/test/support/own-cache.ts'],
  transform: { '\\.ts$': '<rootDir>/test/support/transform.js' },
  roots: ['<rootDir>/src', '<rootDir>/imports', '<rootDir>/test'],
  moduleNameMapper: {
    '^fluxcdk$': '<rootDir>/src/index.ts',
    '^fluxcdk/k8s$': '<rootDir>/imports/k8s.ts',
    '^fluxcdk/imports/(.*)$': '<rootDir>/imports/$1.ts',
    '^fluxcdk/resource$': '<rootDir>/src/cdk/resource/index.ts',
    '^fluxcdk/testing$': '<rootDir>/src/testing/index.ts',
  },
};
const withTools = { ...common, globalSetup: '<rootDir>/test/support/install-tools.js' };

module.exports = {
  globalSetup: '<rootDir>/test/support/prepare-run.js',
  // Only a hang should reach this: speed is the benchmark's business.
  testTimeout: 600_000,
  // Many tests wait for a server, so it takes more workers than cores to keep those busy.
  maxWorkers: Math.min(availableParallelism() + 2, 8),
  testSequencer: '<rootDir>/test/support/sequencer.js',
  projects: [
    { ...common, displayName: 'unit', testMatch: ['<rootDir>/test/unit/**/*.test.ts'] },
    { ...withTools, displayName: 'real', testMatch: ['<rootDir>/test/real/**/*.test.ts'] },
    { ...withTools, displayName: 'corpus', testMatch: ['<rootDir>/test/corpus/**/*.test.ts'] },
    { ...withTools, displayName: 'package', testMatch: ['<rootDir>/test/package/**/*.test.ts'] },
    { ...withTools, displayName: 'live', testMatch: ['<rootDir>/test/live/**/*.test.ts'] },
  ],
};
