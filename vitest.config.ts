import { defineConfig } from 'vitest/config';

// The tests drive the built package, as a user would; only the pure rules are imported from source.
const common = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
  server: { deps: { external: [/\/dist\//] } },
};
const onServer = { ...common, globalSetup: 'test/support/server.ts', setupFiles: 'test/support/quiet.ts' };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...onServer,
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: ['test/agents/**', 'test/slow/**'],
        },
      },
      { test: { ...onServer, name: 'slow', include: ['test/slow/**/*.test.ts'] } },
    ],
  },
});
