import { mkdir, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Recipe } from '../../../contract/index.js';
import { copyTree } from '../../../host/copy.js';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { copySource } from '../../../project/secrets.js';
import type { Job } from '../../../project/settings.js';
import { toRaw } from '../paths.js';
import { obstacleTo } from './links.js';
import type { Listing } from './listing.js';
import { isTracked } from './listing.js';

/** A fault in `copy`, `cache` or `setup` that is not the worker's to mend. */
export class SetupError extends Error {}

/** A path of either would hide the worker's new files in it from the commit. */
export function requireUntracked({ copy, cache }: Recipe, base: Listing): void {
  for (const [key, paths] of Object.entries({ copy, cache })) {
    const tracked = paths.find((path) => isTracked(base, toRaw(path)));
    if (tracked) throw new SetupError(`${key}: ${tracked} is tracked by git, so every checkout has it already`);
  }
}

/** Puts what `copy` names in a checkout. With `filesOnly`, folders are left as they are. */
export async function copyInto(dir: string, { settings, signal }: Job, { filesOnly = false } = {}): Promise<void> {
  for (const path of settings.copy) {
    const [named, target] = [copySource(settings, path), join(dir, path)];
    // The path itself may be a link out of the repository, which would lead nowhere from the checkout.
    const source = await unlessMissing(realpath(named));
    if (!source) throw new SetupError(`copy: ${named} does not exist`);
    if (filesOnly && (await stat(source)).isDirectory()) continue;
    // Through a link, a copy would land outside the checkout, or where it would be committed.
    if (await obstacleTo(dir, toRaw(path)))
      throw new SetupError(`copy: ${path} cannot be put in the checkout, where its folder is a link or a file`);
    await removeFolder(target);
    await mkdir(dirname(target), { recursive: true });
    await copyTree(source, target, signal);
  }
}
