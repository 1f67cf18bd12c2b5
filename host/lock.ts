import { mkdir, readdir, readlink, rename, rm, rmdir, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode, unlessMissing } from './files.js';
import { runErrand } from './process/errands.js';
import { identityOf } from './process/table.js';

// A lock is a folder with one file in it, named for the process that holds it. It is taken by
// renaming such a folder into place, which the system refuses unless the place is free or empty.
// A dead holder's file is removed by its name, so a rival that comes late cannot remove the winner's.
// No lock expires: a frozen process may wake and write, so it holds its locks until it ends.

const POLL_MS = 25;
const SELF = identityOf(process.pid) as string;
let count = 0;

export interface Lock {
  readonly path: string;
  /** Does nothing the second time, or if the lock's folder has been removed. */
  release(): Promise<void>;
}

/** Takes the lock at `path`, unless a live process has it, this one included. */
export async function tryLock(path: string): Promise<Lock | undefined> {
  const name = `${SELF}@${++count}`;
  const draft = `${path}.${process.pid}-${count}`;
  await mkdir(draft, { recursive: true, mode: 0o700 });
  try {
    await writeFile(join(draft, name), '');
    while (!(await moveIntoPlace(draft, path))) {
      const holder = await holderOf(path);
      if (holder?.alive) {
        await rm(draft, { recursive: true, force: true });
        return undefined;
      }
      if (holder) await unlink(holder.file).catch(unlessTakenOver);
    }
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    throw error;
  }
  return {
    path,
    async release() {
      await unlessMissing(unlink(join(path, name)));
      await rmdir(path).catch(unlessTakenOver);
    },
  };
}

/** Waits until the lock is this caller's, and holds it while `use` runs. The signal ends the wait. */
export async function withLock<T>(
  path: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?(): void },
  use: () => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  let lock = await tryLock(path);
  if (!lock) onWait?.();
  while (!lock) {
    await delay(POLL_MS);
    signal?.throwIfAborted();
    if (!(await holderOf(path))?.alive) lock = await tryLock(path);
  }
  try {
    return await use();
  } finally {
    await lock.release();
  }
}

async function moveIntoPlace(draft: string, path: string): Promise<boolean> {
  try {
    await rename(draft, path);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR')) return false;
    throw error;
  }
}

async function holderOf(path: string): Promise<{ file: string; alive: boolean } | undefined> {
  // Version 0.1 left a link to its identity in the folder's place.
  const linked = await readlink(path).catch(() => undefined);
  const name = linked ?? (await readdir(path).catch(unlessGone))?.[0];
  if (name === undefined) return undefined;
  const [identity = ''] = name.split('@');
  return { file: linked ? path : join(path, name), alive: identity === SELF || (await runErrand('isAlive', identity)) };
}

function unlessGone(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
}

/** What was to be removed is gone, or is now the folder of another holder. */
function unlessTakenOver(error: unknown): void {
  const isFolder = process.platform === 'linux' ? 'EISDIR' : 'EPERM';
  if (!hasCode(error, 'ENOENT', 'ENOTEMPTY', 'EEXIST', isFolder)) throw error;
}
