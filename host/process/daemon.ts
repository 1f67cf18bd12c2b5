import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { identityOf } from './table.js';

export interface DaemonOptions {
  cwd: string;
  /** Default: this process's. */
  env?: NodeJS.ProcessEnv;
  /** Is emptied, and then takes all that it prints. */
  logFile: string;
}

/** Starts a program that outlives this process. Returns its identity, unless it has ended already. */
export async function startDaemon(
  [file = '', ...args]: readonly string[],
  { cwd, env, logFile }: DaemonOptions,
): Promise<string | undefined> {
  const log = await open(logFile, 'w', 0o600);
  try {
    const child = spawn(file, args, { cwd, env, detached: true, stdio: ['ignore', log.fd, log.fd] });
    await once(child, 'spawn');
    child.unref();
    return identityOf(child.pid as number);
  } finally {
    await log.close();
  }
}
