import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { LIMITS } from '../../../contract/index.js';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { scratchDirOf } from '../checkout/agent-repository.js';
import type { Checkout } from '../checkout/checkout.js';
import { staysIn, thoseStayingIn } from '../checkout/links.js';
import type { Listing } from '../checkout/listing.js';
import { isTracked } from '../checkout/listing.js';
import { rewrittenByWorker } from '../checkout/made-by-setup.js';
import type { FolderStatus } from '../checkout/status.js';
import { statusOf } from '../checkout/status.js';
import type { RawPath } from '../paths.js';
import { fileAt, PathSet, rawEntries, readable } from '../paths.js';

/** What the worker changed, as its own `git status` would show it. What was provided is not among it. */
export async function workersChanges(checkout: Checkout, listing: Listing): Promise<FolderStatus> {
  await checkout.ensureFolder();
  const provided = new PathSet(checkout.provided);
  const isOwn = (path: RawPath): boolean => isTracked(listing, path) || !provided.covers(path.replace(/\/$/, ''));
  const excludesFile = (await workersGitFile(checkout, 'info/exclude')) ?? '/dev/null';

  let status = await statusOf(checkout, excludesFile);
  while (await flattenRepositories(checkout, [...status.written, ...status.deleted].filter(isOwn)))
    status = await statusOf(checkout, excludesFile);

  // What it rewrote of `setup`'s files, such as a first lock file, is to its git like any other ignored file.
  const rewritten = await rewrittenByWorker(checkout);
  const own = {
    written: status.written.filter(isOwn),
    added: status.added.filter(isOwn),
    deleted: status.deleted,
    ignored: [...status.ignored.filter(isOwn), ...rewritten],
  };
  const mayDiffer = own.ignored.length > 0 || own.written.some((path) => path.endsWith('.gitignore'));
  if (!mayDiffer) return own;
  const madeAlone = new Set(checkout.notes.madeBySetup);
  const mayAdd = (path: RawPath): boolean => isOwn(path) || (madeAlone.has(readable(path)) && rewritten.includes(path));
  return await withIndexOverrides(checkout, listing, own, mayAdd);
}

/** A file in the worker's `.git`, if that is still the one that it was given. */
async function workersGitFile({ dir }: Checkout, name: string): Promise<string | undefined> {
  const file = join(dir, '.git', name);
  const [stats, given] = await Promise.all([file, scratchDirOf(dir)].map((path) => unlessMissing(lstat(path))));
  return stats?.isFile() && given && (await staysIn(dir, `.git/${name}`)) ? file : undefined;
}

/** Scaffolding tools run `git init`. Git would record only a pointer to such a folder, and its files would be lost. */
async function flattenRepositories({ dir }: Checkout, paths: RawPath[]): Promise<boolean> {
  const flatten = async (path: RawPath): Promise<boolean> => {
    const folder = path.replace(/\/$/, '');
    if (!(await unlessMissing(lstat(fileAt(dir, `${folder}/.git`))).catch(() => undefined))) return false;
    if (!(await staysIn(dir, `${folder}/`))) return false;
    await removeFolder(fileAt(dir, `${folder}/.git`));
    return true;
  };
  // Git does not list what is in a repository, so a flood of new files has none among it.
  const candidates = paths.length > LIMITS.newFiles ? paths.filter((path) => path.endsWith('/')) : paths;
  return (await Promise.all(candidates.map(flatten))).includes(true);
}

/** Honours `git add --force` of an ignored file, and `git rm --cached` of one that is ignored now. */
async function withIndexOverrides(
  checkout: Checkout,
  listing: Listing,
  status: FolderStatus,
  mayAdd: (path: RawPath) => boolean,
): Promise<FolderStatus> {
  const index = await workersGitFile(checkout, 'index');
  if (!index) return status;
  const excludes = `--exclude-from=${(await workersGitFile(checkout, 'info/exclude')) ?? '/dev/null'}`;
  const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard', excludes];
  const [theirs, ours] = await Promise.all([checkout.withIndex(index).git(args, { allow: [128] }), checkout.git(args)]);
  if (theirs.code !== 0) return status;

  const indexed = new Set(rawEntries(theirs));
  const ignoredTops = new PathSet(status.ignored.map(readable));
  // Git takes any name that is in an index, and the worker can write that by hand.
  const forced = await thoseStayingIn(
    checkout.dir,
    [...indexed].filter((path) => !isTracked(listing, path) && mayAdd(path) && ignoredTops.covers(path)),
  );
  const untracked = new Set(rawEntries(ours).filter((path) => !indexed.has(path)));
  return {
    written: [...status.written.filter((path) => !untracked.has(path)), ...forced],
    added: [...status.added, ...forced],
    deleted: [...new Set([...status.deleted, ...untracked])],
    ignored: status.ignored,
  };
}
