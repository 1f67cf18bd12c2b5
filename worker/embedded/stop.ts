import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tryLock, withLock } from '../../host/lock.js';
import {
  isRunning,
  readServer,
  runningWorkers,
  serverLock,
  startLock,
  stoppedFile,
} from '../../project/embedded-record.js';
import type { Project } from '../../project/project.js';
import { endProcess, until } from './processes.js';

/** A live process mends a damaged record within this time. */
const MEND_MS = 1500;

export function withStartLock<T>(stateDir: string, use: () => Promise<T>): Promise<T> {
  return withLock(startLock(stateDir), {}, use);
}

/** The workers first, so that they can tell the server which steps they gave up. */
export async function endAll(stateDir: string): Promise<boolean> {
  const workers = runningWorkers(stateDir);
  await Promise.all(workers.map(({ identity }) => endProcess(identity)));
  const server = readServer(stateDir);
  const wasUp = isRunning(server);
  if (wasUp) await endProcess(server.identity);
  return wasUp || workers.length > 0;
}

/** Returns whether there was anything to stop. */
export async function stop({ stateDir }: Project): Promise<boolean> {
  if (!existsSync(stateDir)) return false;
  return await withStartLock(stateDir, async () => {
    // On a full disk they are stopped all the same.
    await writeFile(stoppedFile(stateDir), '').catch(() => {});
    await until(async () => isRunning(readServer(stateDir)) || (await isVacant(stateDir)), MEND_MS);
    return await endAll(stateDir);
  });
}

/** Whether no server of this version has the database. */
export async function isVacant(stateDir: string): Promise<boolean> {
  const lock = await tryLock(serverLock(stateDir));
  await lock?.release();
  return lock !== undefined;
}
