import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';

/** Starts the mark of everything that this process runs. */
export const OWN_MARK = String(randomInt(1e7, 1e8));
const active = new Set<string>();
let count = 0;
let guardian: ChildProcess | undefined;

/** A shell that waits on a pipe from this process. The pipe closes however this process ends, SIGKILL included. */
function startGuardian(): ChildProcess {
  const script = createRequire(import.meta.url).resolve('#guardian');
  const child = spawn('/bin/sh', ['-c', 'read _; exec "$@"', 'lastword-guardian', process.execPath, script, OWN_MARK], {
    cwd: '/',
    // A module that Node is told to load first may not be found from here.
    env: { ...process.env, NODE_OPTIONS: '' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const forget = (): void => {
    guardian = undefined;
  };
  child.on('exit', forget).on('error', forget).unref();
  (child.stdin as Socket).unref();
  return child;
}

process.on('exit', () => {
  if (active.size === 0) guardian?.kill('SIGKILL');
});

/** Gives `use` a mark of its own, under the guardian's watch. */
export async function withMark<T>(use: (mark: string) => Promise<T>): Promise<T> {
  guardian ??= startGuardian();
  const mark = `${OWN_MARK}${String(++count).padStart(9, '0')}`;
  active.add(mark);
  try {
    return await use(mark);
  } finally {
    active.delete(mark);
  }
}
