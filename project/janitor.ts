import { lstat, readdir, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder, unlessMissing } from '../host/files.js';
import { readNotes } from './checkout-notes.js';
import { basesDir, checkoutsDir, leaseCheckout, logsDir } from './state-directory.js';

/** A checkout is only a cache. One that a long hold or another host's ending left behind is made again if needed. */
const IDLE_CHECKOUT_MS = 24 * 3600 * 1000;

export async function tidyStateDir(stateDir: string, keepLogsMs: number): Promise<void> {
  await tidyEachTask(logsDir(stateDir), async (file) => {
    if ((await ageMs(file)) > keepLogsMs) await removeFolder(file);
  });
  await tidyEachTask(basesDir(stateDir), async (file) => {
    if ((await ageMs(file)) > IDLE_CHECKOUT_MS) await removeFolder(file);
  });
  await tidyEachTask(checkoutsDir(stateDir), async (home) => {
    const idleMs = await ageMs(home);
    // Work that is nowhere else yet lasts as long as its patch would have.
    if (idleMs <= IDLE_CHECKOUT_MS || (idleMs <= keepLogsMs && (await readNotes(home)).unsaved)) return;
    if (!(await unlessMissing(lstat(home)))?.isDirectory()) return await removeFolder(home);
    const lease = await leaseCheckout(home);
    if (!lease) return;
    // The lease goes last, so that no run takes a checkout that is half removed.
    for (const path of await pathsIn(home)) if (path !== lease.path) await removeFolder(path);
    await lease.release();
    await removeIfEmpty(home);
  });
}

async function tidyEachTask(root: string, tidy: (path: string) => Promise<void>): Promise<void> {
  for (const taskDir of await pathsIn(root)) {
    const paths = await pathsIn(taskDir);
    for (const path of paths) await tidy(path);
    // A new, empty folder is about to be used.
    if (paths.length > 0 || (await ageMs(taskDir)) > IDLE_CHECKOUT_MS) await removeIfEmpty(taskDir);
  }
}

async function pathsIn(dir: string): Promise<string[]> {
  return ((await unlessMissing(readdir(dir))) ?? []).map((name) => join(dir, name));
}

async function ageMs(path: string): Promise<number> {
  const stats = await unlessMissing(lstat(path));
  return stats ? Date.now() - stats.mtimeMs : 0;
}

const removeIfEmpty = (dir: string): Promise<void> => rmdir(dir).catch(() => {});
