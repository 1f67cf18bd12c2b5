// The embedded server's worker. It is a process of its own, so that it can be replaced while the server stays up.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { folderId, followFolder } from '../../host/folder.js';
import { runningServer, type WorkerRecord, workerFile } from '../../project/embedded-record.js';
import { noteMove } from '../../project/state-claim.js';
import { homeOf } from '../../project/state-owner.js';
import { messageOf } from '../../text/index.js';
import { workerFingerprint } from './fingerprint.js';
import { OwnRecord } from './own-record.js';
import { isStillAlive, RETIRE, START_TIMEOUT_MS, until } from './processes.js';

const NAMESPACE = 'default';
/** The dev server's own retention is a day. */
const FOR_GOOD_MS = 100 * 365 * 24 * 3600 * 1000;
/** A worker that has been replaced lets its steps take as long as their own timeouts allow. */
const DRAIN_MS = 2 ** 31 - 1;
const LOOK_EVERY_MS = 500;

const [, , configPath = '', stateDir = ''] = process.argv;
const dir = followFolder(dirname(configPath));
const configNow = (): string => join(dir(), basename(configPath));
const record = new OwnRecord<WorkerRecord>(workerFile(stateDir, process.pid), {
  configPath,
  folder: folderId(dir()),
  fingerprint: workerFingerprint(),
});

const repositoryNow = (): string => folderId(homeOf(configNow()).anchor);
const repository = repositoryNow();

/** Not once its repository is gone, even if a new clone stands in its place. */
function hasRepository(): boolean {
  try {
    return existsSync(dir()) && repositoryNow() === repository;
  } catch {
    return false;
  }
}

async function serve(): Promise<void> {
  await record.write();
  const [
    { msToTs },
    { connectWorker },
    { createWorker },
    { readConfig },
    { followTokens },
    { drainOnSignal, installRuntime },
  ] = await Promise.all([
    import('@temporalio/common'),
    import('../connection.js'),
    import('../create-worker.js'),
    import('../../project/config/read.js'),
    import('./page-tokens.js'),
    import('../runtime.js'),
  ]);
  installRuntime();
  const server = await until(() => runningServer(stateDir), START_TIMEOUT_MS);
  if (!server) throw new Error('The embedded server did not start');
  const taskQueue = readConfig(configPath).taskQueue ?? 'lastword';
  const { connection } = await connectWorker({ address: server.access.address });
  const [worker] = await Promise.all([
    createWorker({
      config: configPath,
      stateDir,
      connection,
      namespace: NAMESPACE,
      taskQueue,
      drainMs: DRAIN_MS,
      heartbeatMs: 500,
    }),
    connection.workflowService.updateNamespace({
      namespace: NAMESPACE,
      config: { workflowExecutionRetentionTtl: msToTs(FOR_GOOD_MS) },
    }),
  ]);
  const working = worker.run();
  const stop = (now: boolean): void => {
    worker.shutdown({ now });
    if (!record.isRemoved) record.write({ ready: undefined }).catch(console.error);
  };
  drainOnSignal(() => stop(true));
  process.on(RETIRE, () => stop(false));
  const changedTokens = followTokens({ configPath, dir: dirname(configPath), stateDir });
  await record.write({ ready: { server: server.identity, taskQueue }, tokenDigests: changedTokens() });

  const watch = async (): Promise<void> => {
    // With no server, a step's end cannot be reported. The guardian ends the agents.
    for (let seenAt = dirname(configPath); isStillAlive(server.identity); await delay(LOOK_EVERY_MS)) {
      if (record.isRemoved || !hasRepository()) stop(true);
      else if (seenAt !== dir()) {
        seenAt = dir();
        await noteMove(stateDir, configNow()).catch(console.error);
        if (!record.isRemoved) await record.write({ movedTo: configNow() }).catch(console.error);
      }
      const tokenDigests = changedTokens();
      if (tokenDigests && !record.isRemoved) await record.write({ tokenDigests }).catch(console.error);
      await record.mend();
    }
  };
  await Promise.race([working, watch()]);
}

try {
  await serve();
  process.exit(0);
} catch (error) {
  console.error(error);
  if (!record.isRemoved) await record.write({ ready: undefined, error: messageOf(error) });
  process.exit(1);
}
