import { type Dirent, lstatSync } from 'node:fs';
import { chmod, readdir } from 'node:fs/promises';
import { entriesOf } from '../../../host/git/git.js';
import { capture } from '../../../host/process/capture.js';
import type { PathSet, RawPath } from '../paths.js';
import { fileAt, RAW } from '../paths.js';
import { staysIn } from './links.js';
import type { EntryKind, Listing } from './listing.js';

// `git clean` will not do: it passes over a `.git` in a tracked folder, over pipes and sockets, and
// over whatever is in a folder that was made read-only.

const FOLDER_MODE = 0o777 & ~process.umask();
const FIND_TIMEOUT_MS = 15 * 60 * 1000;

export interface Stray {
  path: RawPath;
  isFolder: boolean;
}

const inFolder = (folder: RawPath, name: RawPath): RawPath => (folder ? `${folder}/${name}` : name);

function entriesIn(dir: string, folder: RawPath): Promise<Dirent[]> {
  return readdir(fileAt(dir, folder), { withFileTypes: true, encoding: RAW });
}

function isOfKind(entry: Dirent, kind: EntryKind | undefined): boolean {
  return kind === 'file' ? entry.isFile() || entry.isSymbolicLink() : kind !== undefined && entry.isDirectory();
}

/**
 * The outermost paths in `dir` that are neither in the listing nor `spared`. On its way it gives each tracked folder
 * the permissions that a clone would. It does not look into submodules, or the checkout's own `.git`.
 */
export async function findStrays(dir: string, listing: Listing, spared: PathSet, folder = ''): Promise<Stray[]> {
  // Awaiting this would more than double the time of a walk.
  const { mode } = lstatSync(fileAt(dir, folder));
  if ((mode & 0o777) !== FOLDER_MODE) await chmod(fileAt(dir, folder), FOLDER_MODE);
  const tracked = listing.folders.get(folder);
  const strays: Stray[] = [];
  const deeper: Promise<Stray[]>[] = [];
  for (const entry of await entriesIn(dir, folder)) {
    const kind = tracked?.get(entry.name);
    const fits = isOfKind(entry, kind);
    if (fits && kind !== 'folder') continue;
    const [path, isFolder] = [inFolder(folder, entry.name), entry.isDirectory()];
    if (path === '.git' || (!kind && spared.covers(path))) continue;
    if (fits || (!kind && isFolder && spared.hasSomeIn(path))) deeper.push(findStrays(dir, listing, spared, path));
    else strays.push({ path, isFolder });
  }
  return [...strays, ...(await Promise.all(deeper)).flat()];
}

/** The files in a folder and below it, unless there are more than `most`. */
export async function filesIn(dir: string, folder: RawPath, most: number): Promise<RawPath[] | undefined> {
  if (!(await staysIn(dir, `${folder}/`))) return [];
  const files: RawPath[] = [];
  const folders = [folder];
  for (const current of folders) {
    for (const entry of await entriesIn(dir, current).catch(() => []))
      (entry.isDirectory() ? folders : files).push(inFolder(current, entry.name));
    if (files.length > most || folders.length > most) return undefined;
  }
  return files;
}

/** The files with other permissions than a clone would give. Git misses a change in the second that it wrote them in. */
export async function findOddModes(dir: string, spared: readonly string[]): Promise<RawPath[]> {
  const skipped = ['.git', ...spared].flatMap((path) => ['-path', `./${path}`, '-prune', '-o']);
  const usual = [FOLDER_MODE, FOLDER_MODE & 0o666].flatMap((mode) => ['!', '-perm', mode.toString(8)]);
  const find = ['find', '.', ...skipped, '-type', 'f', ...usual, '-print0'];
  const { stdout } = await capture(find, { cwd: dir, timeoutMs: FIND_TIMEOUT_MS });
  return entriesOf(stdout.toString(RAW)).map((path) => path.slice('./'.length));
}
