import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { checkoutsDir } from '../activities/git/checkout.js';
import { isLeased } from '../activities/git/lease.js';
import { logsDir } from '../activities/run-log.js';

/** A checkout is only a cache. One that a long hold or another host's ending left behind is made again if needed. */
const IDLE_CHECKOUT_MS = 24 * 3600 * 1000;

const inside = (dir: string): string[] => (existsSync(dir) ? readdirSync(dir).map((name) => join(dir, name)) : []);

export async function tidyStateDir(stateDir: string, keepLogsMs: number): Promise<void> {
  const olderThan = (ms: number, path: string): boolean => Date.now() - statSync(path).mtimeMs > ms;
  const removeWhere = async (root: string, isStale: (path: string) => boolean): Promise<void> => {
    for (const taskDir of inside(root)) {
      const entries = inside(taskDir);
      const stale = entries.filter(isStale);
      const all = stale.length === entries.length && (entries.length > 0 || olderThan(IDLE_CHECKOUT_MS, taskDir));
      for (const path of all ? [taskDir] : stale) await rm(path, { recursive: true, force: true });
    }
  };
  await removeWhere(logsDir(stateDir), (file) => olderThan(keepLogsMs, file));
  await removeWhere(checkoutsDir(stateDir), (checkout) => olderThan(IDLE_CHECKOUT_MS, checkout) && !isLeased(checkout));
}
