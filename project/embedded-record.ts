// What the state directory says of the background processes: one server, and its workers.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type ServerAccess, serverFile, workersDir } from '../client/embedded.js';
import { readJsonFile } from '../host/json.js';
import { isAlive } from '../host/process/table.js';
import type { Project } from './project.js';

interface ProcessRecord {
  identity?: string;
  /** Why it could not start. */
  error?: string;
}

export interface ServerRecord extends ProcessRecord {
  /** Version 0.1 wrote none. */
  format?: 2;
  /** They outlast the server, so that its address stays the same. */
  ports?: { port: number; uiPort: number; webPort?: number };
  ready?: ServerAccess;
  /** Why it has no network namespace, so that Temporal's own ports are open to the machine's other users. */
  exposed?: string;
}

export interface WorkerRecord extends ProcessRecord {
  configPath: string;
  /** Where the configuration is now, if its folder has been moved. */
  movedTo?: string;
  /** The `folderId` of the configuration's folder. */
  folder: string;
  /** Stands for its code and its environment. */
  fingerprint: string;
  /** Of `web.tokens`, as its variables fill them in, for the page. */
  tokenDigests?: Record<string, string>;
  /** Set while it takes new steps. */
  ready?: { server: string; taskQueue: string };
}

export interface Embedded extends ServerAccess {
  taskQueue: string;
}

export const databaseFile = (stateDir: string): string => join(stateDir, 'temporal.db');
export const daemonLog = (stateDir: string): string => join(stateDir, 'worker.log');
/** The server holds it for as long as it lives, so that a database never has two. */
export const serverLock = (stateDir: string): string => join(stateDir, 'server.lock');
/** One process at a time starts or stops anything. */
export const startLock = (stateDir: string): string => join(stateDir, 'start.lock');
/** There from `down` until the next start. */
export const stoppedFile = (stateDir: string): string => join(stateDir, 'stopped');
export const workerFile = (stateDir: string, pid: number): string => join(workersDir(stateDir), `${pid}.json`);

export function isRunning<T extends ProcessRecord>(record: T | undefined): record is T & { identity: string } {
  return typeof record?.identity === 'string' && isAlive(record.identity);
}

/** A damaged record counts as none. A live process writes its own again. */
export function readServer(stateDir: string): ServerRecord {
  return readJsonFile<ServerRecord>(serverFile(stateDir)) ?? {};
}

export function runningServer(
  stateDir: string,
): { identity: string; access: ServerAccess; exposed?: string } | undefined {
  const record = readServer(stateDir);
  if (!record.format || !record.ready || !isRunning(record)) return undefined;
  return { identity: record.identity, access: record.ready, exposed: record.exposed };
}

/** Those that are starting or draining too. */
export function runningWorkers(stateDir: string): (WorkerRecord & { identity: string })[] {
  const dir = workersDir(stateDir);
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => readJsonFile<WorkerRecord>(join(dir, name)))
    .filter(isRunning);
}

/** The server and the workers that take its steps, if there are both. */
export function runningEmbedded({ stateDir }: Project): { embedded: Embedded; workers: WorkerRecord[] } | undefined {
  const server = runningServer(stateDir);
  const workers = runningWorkers(stateDir).filter(({ ready }) => ready && ready.server === server?.identity);
  const taskQueue = workers[0]?.ready?.taskQueue;
  return server && taskQueue ? { embedded: { ...server.access, taskQueue }, workers } : undefined;
}
