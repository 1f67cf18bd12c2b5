import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { lstat, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Lock, tryLock } from '../host/lock.js';
import { userDirs } from '../host/user-dirs.js';

/** It holds prompts, transcripts and copies of the code, so only its owner may look in. */
export function makeStateDir(stateDir: string): void {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
}

export function logsDir(stateDir: string, taskId = ''): string {
  return join(stateDir, 'logs', taskId);
}

/** How each base fared under each recipe. */
export function basesDir(stateDir: string, commit = ''): string {
  return join(stateDir, 'bases', commit);
}

const hasSpace = (path: string): boolean => /\s/.test(path);

/**
 * Many build tools break on a path with a space, so checkouts leave a state directory that has one.
 * node-gyp is one: https://github.com/nodejs/gyp-next/issues/180
 */
function checkoutsParent(stateDir: string): string {
  if (!hasSpace(stateDir)) return stateDir;
  const cache = hasSpace(userDirs.cache) ? `/var/tmp/lastword-${process.getuid?.()}` : userDirs.cache;
  return join(cache, 'projects');
}

export function checkoutsDir(stateDir: string, taskId = ''): string {
  const parent = checkoutsParent(stateDir);
  const name = parent === stateDir ? 'checkouts' : createHash('sha256').update(stateDir).digest('hex').slice(0, 16);
  return join(parent, name, taskId);
}

/** Outside the state directory, another user could have made the folder first. */
export async function makeCheckoutsRoot(stateDir: string): Promise<void> {
  const parent = checkoutsParent(stateDir);
  if (parent === stateDir) return;
  await mkdir(parent, { recursive: true, mode: 0o700 });
  for (const folder of [dirname(parent), parent]) {
    if ((await lstat(folder)).uid !== process.getuid?.())
      throw new Error(`${folder} is another user's. Set LASTWORD_STATE_DIR to a path with no space in it.`);
  }
}

/** Takes a checkout's folder for one run, unless another has it. */
export function leaseCheckout(home: string): Promise<Lock | undefined> {
  return tryLock(join(home, 'lease'));
}
