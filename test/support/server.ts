import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureTemporalCli } from '../../dist/host/temporal-cli.js';
import { startServer } from '../../dist/worker/embedded/server.js';

/** One real Temporal server for the whole run. Each test has a task queue of its own. */
export default async function setup({ provide }) {
  const dir = mkdtempSync(join(tmpdir(), 'lastword-server-'));
  const stop = new AbortController();
  const cli = await ensureTemporalCli(console.log);
  const server = await startServer({ cli, database: join(dir, 'temporal.db'), preferred: {}, signal: stop.signal });
  provide('temporal', { cli, address: server.address, uiUrl: server.uiUrl });
  return async () => {
    stop.abort();
    await server.ended;
    rmSync(dir, { recursive: true, force: true });
  };
}
