import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireSandbox } from '../../dist/host/sandbox/sandbox.js';
import { ensureTemporalCli } from '../../dist/host/temporal-cli.js';
import { startServerOn } from '../../dist/worker/embedded/server.js';
import { freePort } from './ports.ts';

/** One real Temporal server for the whole run, with no gate. Each test has a task queue of its own. */
export default async function setup({ provide }) {
  // Fetches bubblewrap if need be. A machine with no sandbox hears why once, and not from every test.
  await requireSandbox();
  const dir = mkdtempSync(join(tmpdir(), 'lastword-server-'));
  const stop = new AbortController();
  const cli = await ensureTemporalCli(console.log);
  const ports = { port: await freePort(), uiPort: await freePort() };
  const server = await startServerOn({ cli, database: join(dir, 'temporal.db'), signal: stop.signal }, ports);
  provide('temporal', { cli, address: server.address, uiUrl: `http://127.0.0.1:${ports.uiPort}` });
  return async () => {
    stop.abort();
    await server.ended;
    rmSync(dir, { recursive: true, force: true });
  };
}
