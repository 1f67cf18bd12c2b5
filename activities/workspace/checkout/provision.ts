import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Place, ShellResult } from '../../../contract/index.js';
import { allFinished } from '../../../host/abort.js';
import { unlessMissing } from '../../../host/files.js';
import { resetPackageCache, sharePackageCache } from '../../../project/package-cache.js';
import { recipeId } from '../../../project/recipes.js';
import type { RunLog } from '../../../project/run-log.js';
import type { Job } from '../../../project/settings.js';
import { PathSet, readable } from '../paths.js';
import { runLine } from '../shell.js';
import { nameOrigin } from './agent-repository.js';
import type { Checkout } from './checkout.js';
import { copyInto, requireUntracked } from './copy.js';
import type { Listing } from './listing.js';
import { listingOf } from './listing.js';
import { filesIn, findStrays } from './strays.js';

/** A folder that `setup` filled with more files than this is all its own. */
const MOST_LISTED_FILES = 200;

/** Stands in for the files of an empty folder, so that the folder is spared and the worker's files in it count. */
const PLACEHOLDER = '.lastword-empty';

/** A checkout, with all that it takes to run a line of the recipe in it. */
export interface Workspace {
  job: Job;
  place: Place;
  checkout: Checkout;
  log: Pick<RunLog, 'write'>;
}

/** Readies a checkout as CI would: exactly the commit's files, then `copy`, then `setup`, whose result it returns. */
export async function provision(workspace: Workspace, commit: string): Promise<ShellResult | null> {
  const { job, place, checkout } = workspace;
  const { store, dir } = checkout;
  const { setup, copy, cache } = job.settings;
  if (copy.length + cache.length > 0)
    requireUntracked(job.settings, await listingOf(store, place.position.base.commit));
  await checkout.note({ provision: undefined, provided: [...copy, ...cache] });
  const kept = await realFolders(dir, cache);
  await allFinished([checkout.openExactly(commit, kept), resetPackageCache(job, dir)]);
  await copyInto(dir, job);
  if (!setup) return null;

  const listing = await listingOf(store, commit);
  if (Object.keys(listing.submodules).length > 0) await nameOrigin(dir, await store.origin());
  const result = await runLine(workspace, 'setup', setup);
  // No agent's code or leftovers have run here yet.
  const isTrusted = commit === place.position.base.commit && kept.length === 0;
  if (isTrusted && !result.failure) await sharePackageCache(job, dir, provisionKey(job, commit));
  await checkout.ensureFolder();
  const made = await madeBySetup(checkout, listing);
  // What it did to tracked files, such as a lock file, is no part of the commit that is judged.
  await checkout.restoreTracked(commit);
  await checkout.note({
    provided: [...checkout.provided, ...made],
    provision: { key: provisionKey(job, commit), result: { ...result, output: result.failure ? result.output : '' } },
  });
  return result;
}

/** The same for the worker, which can go on from the `setup` that the checks ran on that commit. */
export async function provisionOnce(workspace: Workspace, commit: string): Promise<ShellResult | null> {
  const { job, checkout } = workspace;
  await checkout.ensureFolder();
  const done = checkout.notes.provision;
  if (done?.key === provisionKey(job, commit)) {
    await checkout.reopen(commit);
    await copyInto(checkout.dir, job, { filesOnly: true });
    return done.result;
  }
  const result = await provision(workspace, commit);
  // Its git has yet to learn what `setup` made.
  if (result) await checkout.reopen(commit);
  return result;
}

function provisionKey({ settings }: Job, commit: string): string {
  return `${commit} ${recipeId(settings)}`;
}

/** A link in a cache's place would carry whatever it points at into the checks. */
async function realFolders(dir: string, paths: string[]): Promise<string[]> {
  const stats = await Promise.all(paths.map((path) => unlessMissing(lstat(join(dir, path)))));
  return paths.filter((_, index) => stats[index]?.isDirectory());
}

/** A small folder is given file by file, since a worker may add files of its own to it. */
async function madeBySetup(checkout: Checkout, listing: Listing): Promise<string[]> {
  const strays = await findStrays(checkout.dir, listing, new PathSet(checkout.provided));
  const made = await Promise.all(
    strays.map(async ({ path, isFolder }) => {
      const files = isFolder ? await filesIn(checkout.dir, path, MOST_LISTED_FILES) : undefined;
      if (files?.length === 0) return [`${path}/${PLACEHOLDER}`];
      return !files || files.some((file) => file.includes('/.git/')) ? [path] : files;
    }),
  );
  return [...made.flat().map(readable), ...(await checkout.submodules().untracked(listing.submodules))];
}
