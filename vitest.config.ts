import { defineConfig } from 'vitest/config';

// The tests drive the built package, as a user would; only the pure rules are imported from source.
const common = {
  // Only for a test that hangs. Beside two other files on two cores, some take a minute and a half.
  testTimeout: 300_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
  server: { deps: { external: [/\/dist\//] } },
};
const onServer = {
  ...common,
  globalSetup: 'test/support/server.ts',
  setupFiles: 'test/support/quiet.ts',
  // A test's Temporal worker is gone before optimised code, or collecting its garbage, would pay.
  execArgv: ['--no-opt', '--min-semi-space-size=16', '--max-semi-space-size=64'],
};

export default defineConfig({
  test: {
    // One more than two cores, since many tests wait for a timer or a process.
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...onServer,
          name: 'core',
          // Files share a process, so that the product is loaded and its sandbox proven once.
          isolate: false,
          include: ['test/**/*.test.ts'],
          exclude: ['test/agents/**', 'test/slow/**'],
        },
      },
      { test: { ...onServer, name: 'slow', include: ['test/slow/**/*.test.ts'] } },
    ],
  },
});
