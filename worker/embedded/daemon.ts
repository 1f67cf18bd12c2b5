// The background process: one project's embedded server, and its worker.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { msToTs } from '@temporalio/common';
import { identityOf } from '../../host/process/table.js';
import { type DaemonRecord, readRecord, writeRecord } from '../../project/embedded-record.js';
import { type Server, type ServerOptions, startServer, startServerOn } from './server.js';

const NAMESPACE = 'default';
/** The dev server's own retention is a day. */
const FOR_GOOD_SECONDS = 100 * 365 * 24 * 3600;

const [, , config = '', stateDir = '', cli = ''] = process.argv;
const stopServer = new AbortController();
const options: ServerOptions = {
  cli,
  database: join(stateDir, 'temporal.db'),
  preferred: readRecord(stateDir).ports ?? { port: 7233, uiPort: 8233 },
  signal: stopServer.signal,
};
let server: Server | undefined;

function record(news: DaemonRecord): void {
  const { port, uiPort } = server ?? options.preferred;
  writeRecord(stateDir, { identity: identityOf(process.pid), ports: { port, uiPort }, ...news });
}

/** Tasks run for hours with nobody watching, so a server that dies is started again where the worker expects it. */
async function keepServerUp(first: Server): Promise<void> {
  for (server = first; ; await delay(200)) {
    const how = await server.ended;
    if (stopServer.signal.aborted) return;
    console.error(JSON.stringify({ time: new Date(), level: 'error', message: how }));
    server = await startServerOn(options, first);
  }
}

async function serve(): Promise<void> {
  // The server starts while the worker's code loads.
  const [first, { NativeConnection }, { createWorker }, { readConfig }, { drainOnSignal, installRuntime }] =
    await Promise.all([
      startServer(options),
      import('@temporalio/worker'),
      import('../create-worker.js'),
      import('../../project/config/read.js'),
      import('../runtime.js'),
    ]);
  const serving = keepServerUp(first);
  installRuntime();
  const { address, uiUrl } = first;
  const taskQueue = readConfig(config).taskQueue ?? 'lastword';
  const connection = await NativeConnection.connect({ address });
  const [worker] = await Promise.all([
    createWorker({ config, stateDir, connection, namespace: NAMESPACE, taskQueue, drainMs: 0 }),
    connection.workflowService.updateNamespace({
      namespace: NAMESPACE,
      config: { workflowExecutionRetentionTtl: msToTs(FOR_GOOD_SECONDS * 1000) },
    }),
  ]);
  const working = worker.run();
  drainOnSignal(() => {
    record({});
    worker.shutdown();
  });
  // With its repository or its state removed, `down` could no longer find it.
  setInterval(() => [dirname(config), stateDir].every(existsSync) || worker.shutdown(), 5000);
  record({ ready: { address, uiUrl, taskQueue } });
  await Promise.race([working, serving]);
}

let status = 0;
try {
  await serve();
} catch (error) {
  console.error(error);
  record({ error: (error as Error).message });
  status = 1;
}
stopServer.abort();
await server?.ended;
process.exit(status);
