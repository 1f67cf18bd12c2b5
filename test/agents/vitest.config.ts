import { networkInterfaces } from 'node:os';
import { defineConfig } from 'vitest/config';

const addresses = Object.values(networkInterfaces()).flat();
if (!process.env.HOME?.startsWith('/var/tmp/lastword.') || addresses.some(({ internal }) => !internal))
  throw new Error(
    'Start this suite with test/agents/run.sh, which keeps the programs from your login and the network.',
  );

export default defineConfig({
  test: {
    include: ['test/agents/*.test.ts'],
    globalSetup: 'test/support/server.ts',
    setupFiles: 'test/support/quiet.ts',
    maxWorkers: 2,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
