import { once } from 'node:events';
import { readdir, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { createServer, type Server } from 'node:net';
import { join } from 'node:path';
import pRetry from 'p-retry';
import { type ServerAccess, workersDir } from '../../client/embedded.js';
import { stateRoot } from '../../client/state-root.js';
import { LOOPBACK, listenForFreshOrigins } from '../../host/access/origins.js';
import { unlessMissing } from '../../host/files.js';
import { readJsonFile } from '../../host/json.js';
import { startDaemon } from '../../host/process/daemon.js';
import { isAlive, pidOf } from '../../host/process/table.js';
import { type Namespace, networkNamespace } from '../../host/sandbox/network-namespace.js';
import {
  daemonLog,
  isRunning,
  readServer,
  runningServer,
  type WorkerRecord,
  workerFile,
} from '../../project/embedded-record.js';
import type { Project } from '../../project/project.js';
import type { Say } from './control.js';
import { cliForDatabase } from './database.js';
import { START_TIMEOUT_MS, until } from './processes.js';

const USUAL_PORTS = { port: 7233, uiPort: 8233, webPort: 8244 };

export interface Launched<T> {
  identity?: string;
  /** Throws why it did not start. */
  ready(): Promise<T>;
}

export interface ServerPrograms {
  cli: string;
  namespace: Namespace;
}

const script = (name: string): string[] => [process.execPath, createRequire(import.meta.url).resolve(name)];

export async function serverPrograms(stateDir: string, say: Say): Promise<ServerPrograms> {
  const [cli, namespace] = await Promise.all([cliForDatabase(stateDir, say), networkNamespace(say)]);
  return { cli, namespace };
}

const newSocket = (): Server => createServer((early) => early.destroy());

async function listenOnLoopback(port: number): Promise<Server[]> {
  const socket = newSocket();
  await once(socket.listen({ port, host: LOOPBACK }), 'listening');
  return [socket];
}

const listenForBrowsers = (port: number): Promise<Server[]> => listenForFreshOrigins(port, newSocket);

/** On that port if it is free. Even one that the system chooses may be taken at another address. */
function preferring(port: number, listen: (port: number) => Promise<Server[]>): Promise<Server[]> {
  return listen(port).catch(() => pRetry(() => listen(0), { retries: 2, minTimeout: 0 }));
}

export async function launchServer(
  stateDir: string,
  { cli, namespace }: ServerPrograms,
): Promise<Launched<ServerAccess>> {
  const [before, daemon] = [readServer(stateDir), script('#daemon')];
  const { port, uiPort, webPort } = { ...USUAL_PORTS, ...before.ports };
  const groups = [
    await preferring(port, listenOnLoopback),
    await preferring(uiPort, listenForBrowsers),
    await preferring(webPort, listenForBrowsers),
  ];
  const [sockets, counts] = [groups.flat(), groups.map(({ length }) => length).join()];
  const logFile = daemonLog(stateDir);
  await rm(logFile, { force: true });
  const command = [...namespace.prefix, ...daemon, stateDir, cli, counts, namespace.problem ?? ''];
  const identity = await startDaemon(command, { cwd: stateDir, logFile, sockets }).finally(() => {
    for (const socket of sockets) socket.close();
  });
  return launched('The embedded server', identity, stateDir, () => {
    const { identity: writer, error } = readServer(stateDir);
    return { ready: runningServer(stateDir)?.access, error: writer === before.identity ? undefined : error };
  });
}

export async function launchWorker({ configPath, stateDir }: Project): Promise<Launched<{ taskQueue: string }>> {
  for (const name of (await unlessMissing(readdir(workersDir(stateDir)))) ?? []) {
    const file = join(workersDir(stateDir), name);
    const record = readJsonFile<WorkerRecord>(file);
    if (record && !isRunning(record)) await rm(file, { force: true });
  }
  // This and other variables may be relative paths.
  const env = { ...process.env, LASTWORD_STATE_DIR: stateRoot(), PWD: process.cwd() };
  const command = [...script('#background-worker'), configPath, stateDir];
  const identity = await startDaemon(command, { cwd: stateDir, env, logFile: daemonLog(stateDir) });
  const read = (): Partial<WorkerRecord> => (identity && readJsonFile(workerFile(stateDir, pidOf(identity)))) || {};
  return launched('The background worker', identity, stateDir, read);
}

function launched<T>(
  name: string,
  identity: string | undefined,
  stateDir: string,
  read: () => { ready?: T; error?: string },
): Launched<T> {
  const look = (): T | undefined => {
    if (identity && isAlive(identity)) return read().ready;
    throw new Error(read().error ?? `${name} stopped as it started. See ${daemonLog(stateDir)}`);
  };
  return {
    identity,
    async ready() {
      const found = await until(look, START_TIMEOUT_MS);
      if (!found) throw new Error(`${name} did not start in a minute. See ${daemonLog(stateDir)}`);
      return found;
    },
  };
}
