import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Place, ShellResult } from '../../../contract/index.js';
import { allFinished } from '../../../host/abort.js';
import { unlessMissing } from '../../../host/files.js';
import { resetPackageCache, sharePackageCache } from '../../../project/package-cache.js';
import { recipeId } from '../../../project/recipes.js';
import type { RunLog } from '../../../project/run-log.js';
import type { Job } from '../../../project/settings.js';
import { runLine } from '../shell.js';
import { nameOrigin } from './agent-repository.js';
import type { Checkout } from './checkout.js';
import { copyInto, requireUntracked } from './copy.js';
import { listingOf } from './listing.js';
import { madeBySetup } from './made-by-setup.js';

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
  await checkout.note({ provision: undefined, provided: [...copy, ...cache], madeBySetup: [] });
  const kept = await realFolders(dir, cache);
  const { base, head } = place.position;
  const isSetupAsOnBase = commit === base.commit || head.touchedChecks.length === 0;
  await allFinished([
    checkout.openExactly(commit, kept),
    resetPackageCache(job, dir, isSetupAsOnBase ? provisionKey(job, base.commit) : null),
  ]);
  await copyInto(dir, job);
  if (!setup) return null;

  const listing = await listingOf(store, commit);
  if (Object.keys(listing.submodules).length > 0) await nameOrigin(dir, await store.origin());
  const result = await runLine(workspace, 'setup', setup);
  // No agent's code or leftovers have run here yet.
  const isTrusted = commit === base.commit && kept.length === 0;
  if (isTrusted && !result.failure) await sharePackageCache(job, dir, provisionKey(job, commit));
  await checkout.ensureFolder();
  const made = await madeBySetup(checkout, listing);
  await checkout.note({
    provided: [...checkout.provided, ...made],
    madeBySetup: made,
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
  // What `setup` did to tracked files is no part of the worker's change, and its git has yet to learn what it made.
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
