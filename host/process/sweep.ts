import { setTimeout as delay } from 'node:timers/promises';
import { runErrand } from './errands.js';
import { markedProcesses } from './table.js';

const GRACE_MS = 2000;
const GIVE_UP_MS = 10_000;

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended.
  }
}

interface SweepOptions {
  /** Default: 2000. */
  graceMs?: number;
  /** A process that is not asked, because its end would kill the others at once. */
  wrapper?: number;
}

/** Ends every process that carries the mark: first by asking, then by force. */
export async function sweep(mark: string, { graceMs = GRACE_MS, wrapper }: SweepOptions = {}): Promise<void> {
  const started = performance.now();
  const asked = new Set([wrapper]);
  // The spawner may have been killed, which must not leave the others running.
  const find = (): Promise<number[]> => runErrand('markedProcesses', mark).catch(() => markedProcesses(mark));
  for (let pids = await find(); pids.length > 0; pids = await find()) {
    const elapsedMs = performance.now() - started;
    if (elapsedMs > GIVE_UP_MS) return; // Another user's process, or one stuck in the kernel.
    for (const pid of pids) {
      if (elapsedMs >= graceMs) sendSignal(pid, 'SIGKILL');
      else if (!asked.has(pid)) sendSignal(pid, 'SIGTERM');
      asked.add(pid);
    }
    await delay(20);
  }
}
