import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../host/process/table.js';
import type { Project } from './project.js';

/** Where to find a project's embedded server. */
export interface Embedded {
  address: string;
  uiUrl: string;
  taskQueue: string;
}

/** What the state directory says of the background process. The ports outlast it, so that links keep working. */
export interface DaemonRecord {
  identity?: string;
  ports?: { port: number; uiPort: number };
  ready?: Embedded;
  error?: string;
}

const fileIn = (stateDir: string): string => join(stateDir, 'embedded.json');

export function readRecord(stateDir: string): DaemonRecord {
  return JSON.parse((existsSync(fileIn(stateDir)) && readFileSync(fileIn(stateDir), 'utf8')) || '{}');
}

export function writeRecord(stateDir: string, record: DaemonRecord): void {
  const temporary = `${fileIn(stateDir)}.${process.pid}`;
  writeFileSync(temporary, JSON.stringify(record));
  renameSync(temporary, fileIn(stateDir));
}

export function daemonLog(stateDir: string): string {
  return join(stateDir, 'worker.log');
}

export const isRunning = ({ identity }: DaemonRecord): boolean => identity !== undefined && isAlive(identity);

export function runningEmbedded({ stateDir }: Project): Embedded | undefined {
  const record = readRecord(stateDir);
  return isRunning(record) ? record.ready : undefined;
}
