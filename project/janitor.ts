import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isLeased } from '../host/lease.js';
import { readNotes } from './checkout-notes.js';
import { checkoutsDir, logsDir } from './state-directory.js';

/** A checkout is only a cache. One that a long hold or another host's ending left behind is made again if needed. */
const IDLE_CHECKOUT_MS = 24 * 3600 * 1000;

function foldersIn(dir: string): string[] {
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(dir, name));
}

/** Tools such as Go leave read-only folders, which cannot be emptied as they are. */
function unlock(dir: string): void {
  chmodSync(dir, 0o700);
  foldersIn(dir).forEach(unlock);
}

function olderThan(ms: number, path: string): boolean {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > ms;
}

async function removeWhere(root: string, isStale: (path: string) => boolean): Promise<void> {
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
  for (const taskDir of foldersIn(root)) {
    const entries = existsSync(taskDir) ? readdirSync(taskDir).map((name) => join(taskDir, name)) : [];
    const stale = entries.filter(isStale);
    const all = stale.length === entries.length && (entries.length > 0 || olderThan(IDLE_CHECKOUT_MS, taskDir));
    for (const path of all ? [taskDir] : stale) {
      await remove(path).catch(() => {
        unlock(path);
        return remove(path);
      });
    }
  }
}

export async function tidyStateDir(stateDir: string, keepLogsMs: number): Promise<void> {
  await removeWhere(logsDir(stateDir), (file) => olderThan(keepLogsMs, file));
  await removeWhere(checkoutsDir(stateDir), (home) => {
    if (!olderThan(IDLE_CHECKOUT_MS, home) || isLeased(home)) return false;
    // Work that is nowhere else yet lasts as long as its patch would have.
    return !readNotes(home).unsaved || olderThan(keepLogsMs, home);
  });
}
