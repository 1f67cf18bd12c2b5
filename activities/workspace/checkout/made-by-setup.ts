import { lstat } from 'node:fs/promises';
import { unlessMissing } from '../../../host/files.js';
import type { RawPath } from '../paths.js';
import { fileAt, PathSet, rawEntries, rawInput, readable, toRaw } from '../paths.js';
import type { Checkout } from './checkout.js';
import { thoseStayingIn } from './links.js';
import type { Listing } from './listing.js';
import { filesIn, findStrays } from './strays.js';

/** A folder that `setup` filled with more files than this is all its own, like one that git ignores. */
const MOST_LISTED_FILES = 200;

/** Stands in for the files of an empty folder, so that the folder is spared and the worker's files in it count. */
const PLACEHOLDER = '.lastword-empty';

/** What `setup` has just made. A small folder is given file by file, since a worker may add files of its own to it. */
export async function madeBySetup(checkout: Checkout, listing: Listing): Promise<string[]> {
  const strays = await findStrays(checkout.dir, listing, new PathSet(checkout.provided));
  const input = rawInput(strays.flatMap(({ path, isFolder }) => (isFolder ? `./${path}` : [])));
  const args = ['check-ignore', '--no-index', '-z', '--stdin'];
  const ignored = new Set(input.length > 0 ? rawEntries(await checkout.git(args, { input, allow: [1] })) : []);
  const made = await Promise.all(
    strays.map(async ({ path, isFolder }) => {
      const files = isFolder && !ignored.has(`./${path}`) && (await filesIn(checkout.dir, path, MOST_LISTED_FILES));
      if (!files || files.some((file) => file.includes('/.git/'))) return [path];
      return files.length > 0 ? files : [`${path}/${PLACEHOLDER}`];
    }),
  );
  return [...made.flat().map(readable), ...(await checkout.submodules().untracked(listing.submodules))];
}

/** The files that the worker wrote among what `setup` made, large folders aside. */
export async function rewrittenByWorker({ dir, notes }: Checkout): Promise<RawPath[]> {
  const { madeBySetup: made = [], unsaved } = notes;
  const sinceMs = unsaved?.startedAtMs;
  if (!sinceMs) return [];
  const isNew = async (path: RawPath): Promise<boolean> => {
    const stats = await unlessMissing(lstat(fileAt(dir, path)));
    return !!stats?.isFile() && stats.ctimeMs >= sinceMs;
  };
  const inside = await Promise.all(made.map(toRaw).map((path) => filesIn(dir, path, MOST_LISTED_FILES)));
  const files = [...made.map(toRaw), ...inside.flatMap((some) => some ?? [])];
  const written = await Promise.all(files.map(isNew));
  return await thoseStayingIn(
    dir,
    files.filter((_, index) => written[index]),
  );
}
