import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { linkPackageSettings } from '../host/sandbox/package-caches.js';

/** The package managers' caches for the checkout at `cwd`. They lie beside it, and go when it goes. */
export async function packageCacheOf(cwd: string): Promise<string> {
  const dir = join(dirname(cwd), 'packages');
  if (await mkdir(dir, { recursive: true })) await linkPackageSettings(dir);
  return dir;
}
