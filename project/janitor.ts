import { lstat, readdir, rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { removeFolder, unlessMissing } from '../host/files.js';
import { addNotes, readNotes } from './checkout-notes.js';
import { basesDir, checkoutsDir, leaseCheckout, logsDir } from './state-directory.js';

/** A checkout is only a cache. One that a long hold or another host's ending left behind is made again if needed. */
const IDLE_CHECKOUT_MS = 24 * 3600 * 1000;

/** When a task ended: `Infinity` if it is open, and 0 if nobody knows of it. */
export type EndOfTask = (taskId: string) => Promise<number>;

export async function tidyStateDir(stateDir: string, keepLogsMs: number, endOf: EndOfTask): Promise<void> {
  const ends = new Map<string, number>();
  /** A hold can last for months, and may name a patch that is the only copy of a run's work. */
  const hasExpired = async (path: string): Promise<boolean> => {
    if ((await ageMs(path)) <= keepLogsMs) return false;
    const taskId = basename(dirname(path));
    const endMs = ends.get(taskId) ?? (await endOf(taskId));
    ends.set(taskId, endMs);
    return Date.now() - endMs > keepLogsMs;
  };
  await tidyEachTask(logsDir(stateDir), async (file) => {
    if (await hasExpired(file)) await removeFolder(file);
  });
  await tidyEachTask(basesDir(stateDir), async (file) => {
    if ((await ageMs(file)) > IDLE_CHECKOUT_MS) await removeFolder(file);
  });
  await tidyEachTask(checkoutsDir(stateDir), async (home) => {
    if ((await ageMs(home)) <= IDLE_CHECKOUT_MS) return;
    // Work that is nowhere else yet lasts as long as its patch would have.
    const { unsaved, kept } = await readNotes(home);
    if (unsaved && !(await hasExpired(home))) return;
    if (!(await unlessMissing(lstat(home)))?.isDirectory()) return await removeFolder(home);
    const lease = await leaseCheckout(home);
    if (!lease) return;
    // The lease goes last, so that no run takes a checkout that is half removed.
    for (const path of await pathsIn(home)) if (path !== lease.path) await removeFolder(path);
    // The next worker is given these files, however long the task has been held.
    if (kept && (await unlessMissing(lstat(kept.folder)))) await addNotes(home, { kept });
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
