import { setTimeout as delay } from 'node:timers/promises';
import { sendSignal } from '../../host/process/sweep.js';
import { isAlive, pidOf } from '../../host/process/table.js';

export const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 20_000;

/** Has a background worker take no new step, and end when its running ones have. */
export const RETIRE = 'SIGUSR2';

/** The first thing that `look` finds, or nothing once time is up. */
export async function until<T>(look: () => T | Promise<T>, timeoutMs: number): Promise<T | undefined> {
  for (const deadline = performance.now() + timeoutMs; performance.now() < deadline; await delay(20)) {
    const found = await look();
    if (found) return found;
  }
  return undefined;
}

export async function endProcess(identity: string): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (isAlive(identity)) sendSignal(pidOf(identity), signal);
    await until(() => !isAlive(identity), STOP_TIMEOUT_MS);
  }
}

/** For a process that was alive a moment ago, whose id cannot have been reused. It starts no `ps`. */
export function isStillAlive(identity: string): boolean {
  if (process.platform === 'linux') return isAlive(identity);
  try {
    return process.kill(pidOf(identity), 0);
  } catch {
    return false;
  }
}
