import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import type { Server } from 'node:net';
import { identityOf } from './table.js';

export interface DaemonOptions {
  cwd: string;
  /** Default: this process's. */
  env?: NodeJS.ProcessEnv;
  /** All that it prints is added to this file. */
  logFile: string;
  /** Listening sockets, which it gets as descriptors 3 and up. */
  sockets?: Server[];
}

/** Starts a program that outlives this process. Returns its identity, unless it has ended already. */
export async function startDaemon(
  [file = '', ...args]: readonly string[],
  { cwd, env, logFile, sockets = [] }: DaemonOptions,
): Promise<string | undefined> {
  const log = await open(logFile, 'a', 0o600);
  try {
    const child = spawn(file, args, {
      cwd,
      env,
      detached: true,
      stdio: ['ignore', log.fd, log.fd, ...sockets.map(descriptorOf)],
    });
    await once(child, 'spawn');
    child.unref();
    return identityOf(child.pid as number);
  } finally {
    await log.close();
  }
}

/** Node can listen on a descriptor, but has no public way to ask a server for its own. */
function descriptorOf(server: Server & { _handle?: { fd: number } }): number {
  if (!server._handle) throw new Error('The socket is not listening');
  return server._handle.fd;
}
