import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { copyTree } from '../host/copy.js';
import { removeFolder, unlessMissing } from '../host/files.js';
import { withLock } from '../host/lock.js';
import { ENVIRONMENTS, INSTALLED, linkPackageSettings, removeLinks } from '../host/sandbox/package-caches.js';
import type { Job } from './settings.js';

// Most package managers trust what they find in their caches, so a cache that an agent's code has
// written in is never used again. Each `setup` gets a copy of the project's, which holds only what
// `setup` downloaded on a base commit.

/** The project's cache only grows, so now and then it starts afresh. */
const KEEP_MS = 30 * 24 * 3600 * 1000;

/** The package managers' caches for the checkout at `cwd`. */
export const packageCacheOf = (cwd: string): string => join(dirname(cwd), 'packages');

export async function makePackageCache(cwd: string): Promise<void> {
  const dir = packageCacheOf(cwd);
  if (await mkdir(dir, { recursive: true })) await linkPackageSettings(dir);
}

/**
 * Throws away what earlier runs left in a checkout's cache, and starts it from the project's. Tools that were installed
 * there stay only if that is from `sameSetup`, the key of a `setup` that does what this one will.
 */
export async function resetPackageCache(job: Job, cwd: string, sameSetup: string | null): Promise<void> {
  const dir = packageCacheOf(cwd);
  await removeFolder(dir);
  if (!job.settings.setup || !job.settings.sandbox) return;
  await withShared(job, async (shared) => {
    const born = await unlessMissing(stat(join(shared, 'born')));
    if (born && born.mtimeMs < Date.now() - KEEP_MS) return await removeFolder(shared);
    const key = await unlessMissing(readFile(join(shared, 'key'), 'utf8'));
    if (!key) return;
    await copyTree(join(shared, 'packages'), dir, job.signal);
    await removeLinks(dir);
    if (key !== sameSetup) for (const name of INSTALLED) await removeFolder(join(dir, name));
    await linkPackageSettings(dir);
  }).catch(() => removeFolder(dir));
}

/** Makes a checkout's cache the project's, unless that is from the same `key` already. */
export async function sharePackageCache(job: Job, cwd: string, key: string): Promise<void> {
  if (!job.settings.sandbox) return;
  await withShared(job, async (shared) => {
    const [keyFile, packages] = [join(shared, 'key'), join(shared, 'packages')];
    if ((await unlessMissing(readFile(keyFile, 'utf8'))) === key) return;
    // Without its key, a copy that was cut short counts for nothing.
    await removeFolder(keyFile);
    await removeFolder(packages);
    await mkdir(shared, { recursive: true });
    await writeFile(join(shared, 'born'), '', { flag: 'a' });
    await copyTree(packageCacheOf(cwd), packages, job.signal);
    await removeFolder(join(packages, ENVIRONMENTS));
    await writeFile(keyFile, key);
  }).catch(() => {
    // It only saves downloads.
  });
}

function withShared(job: Job, use: (shared: string) => Promise<void>): Promise<void> {
  const shared = join(job.settings.stateDir, 'package-cache');
  return withLock(`${shared}.lock`, { signal: job.signal }, () => use(shared));
}
