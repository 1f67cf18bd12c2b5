import { copyFile, link, lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { copyTree } from '../../../host/copy.js';
import { unlessMissing } from '../../../host/files.js';
import { overlappingPieces, type Secrets } from '../../../host/secrets/secrets.js';
import type { Job } from '../../../project/settings.js';
import { scratchDirOf } from '../checkout/agent-repository.js';
import type { Checkout } from '../checkout/checkout.js';
import { thoseStayingIn } from '../checkout/links.js';
import type { FolderStatus } from '../checkout/status.js';
import { filesIn } from '../checkout/strays.js';
import type { RawPath } from '../paths.js';
import { fileAt, PathSet, readable } from '../paths.js';

// The checks wipe a checkout, so what the worker wrote and the commit lacks would be gone for good.

const MOST_FILES_IN_FOLDER = 200;
const MOST_NAMED_IN_FOLDER = 10;
const LARGE_BYTES = 256 * 1024;
/** A larger file would take too long to search for secrets. */
const MOST_BYTES = 1024 ** 3;

export interface IgnoredFiles {
  /** For people and prompts. */
  names: string[];
  /** Those of them that are not in a large folder. */
  files: RawPath[];
}

/** The worker's new files among the paths that git ignores. */
export async function ignoredFilesOf(checkout: Checkout, { ignored, added }: FolderStatus): Promise<IgnoredFiles> {
  const [provided, committed] = [new PathSet(checkout.provided), new Set(added)];
  const found = await Promise.all(
    ignored.map(async (path) => {
      const inside = path.endsWith('/') ? await filesIn(checkout.dir, path.slice(0, -1), MOST_FILES_IN_FOLDER) : [path];
      const files = inside?.filter((file) => (file === path || !provided.covers(file)) && !committed.has(file));
      return { names: files && files.length <= MOST_NAMED_IN_FOLDER ? files : [path], files: files ?? [] };
    }),
  );
  return { names: found.flatMap(({ names }) => names.map(readable)), files: found.flatMap(({ files }) => files) };
}

/**
 * Copies them into `folder`, with secrets hidden, and returns whether there were any. A large one takes the place of
 * its copy in the folder of the `earlier` run, so that a build is not kept once for each round.
 */
export async function keepFiles(
  { secrets }: Job,
  dir: string,
  paths: RawPath[],
  folder: string,
  earlier?: string,
): Promise<boolean> {
  let isAnyKept = false;
  for (const path of await thoseStayingIn(dir, paths)) {
    const [source, target] = [fileAt(dir, path), fileAt(folder, path)];
    const stats = await unlessMissing(lstat(source));
    if (!stats?.isFile() || stats.size > MOST_BYTES) continue;
    const isLarge = stats.size > LARGE_BYTES;
    const hasSecret = await holdsSecret(secrets, dir, path).catch(() => 'unreadable' as const);
    // Hiding them in a large file would hold up every other step of this process.
    if (hasSecret === 'unreadable' || (hasSecret && isLarge)) continue;
    await mkdir(fileAt(folder, dirname(path)), { recursive: true, mode: 0o700 });
    // An earlier try at this may have left a link to the source.
    await rm(target, { force: true });
    if (isLarge) {
      // A link takes no time or room, but the checkouts may be on another disk.
      await link(source, target).catch(() => copyFile(source, target));
      if (earlier) await rm(fileAt(earlier, path)).catch(() => {});
    } else {
      const content = await readFile(source);
      const safe = hasSecret ? secrets.redact(content.toString().replaceAll('\0', '')) : content;
      await writeFile(target, safe, { mode: stats.mode & 0o700 });
    }
    isAnyKept = true;
  }
  return isAnyKept;
}

async function holdsSecret(secrets: Secrets, dir: string, path: RawPath): Promise<boolean> {
  for await (const content of overlappingPieces(fileAt(dir, path)))
    if ((await secrets.findIn({ path: readable(path), content })).length > 0) return true;
  return false;
}

/** Puts what was kept of the run that made `commit` where the next worker can read it, and returns that folder. */
export async function offerKeptFiles({ notes, dir }: Checkout, commit: string): Promise<string | undefined> {
  if (notes.kept?.commit !== commit || !(await unlessMissing(lstat(notes.kept.folder)))) return undefined;
  const offered = join(scratchDirOf(dir), 'kept');
  await copyTree(notes.kept.folder, offered);
  return offered;
}
