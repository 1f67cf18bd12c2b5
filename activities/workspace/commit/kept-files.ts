import { lstat, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { copyTree } from '../../../host/copy.js';
import { unlessMissing } from '../../../host/files.js';
import type { Job } from '../../../project/settings.js';
import { scratchDirOf } from '../checkout/agent-repository.js';
import type { Checkout } from '../checkout/checkout.js';
import type { FolderStatus } from '../checkout/status.js';
import { filesIn } from '../checkout/strays.js';
import type { RawPath } from '../paths.js';
import { fileAt, PathSet, readable } from '../paths.js';

// The checks wipe a checkout, so what the worker wrote and the commit lacks would be gone for good.

const MOST_FILES_IN_FOLDER = 200;
const MOST_NAMED_IN_FOLDER = 10;
const FILE_BYTES = 256 * 1024;
const TOTAL_BYTES = 8 * 1024 * 1024;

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

/** Copies the small ones into `folder`, with secrets hidden. Returns whether there were any. */
export async function keepFiles({ secrets }: Job, dir: string, paths: RawPath[], folder: string): Promise<boolean> {
  let room = TOTAL_BYTES;
  for (const path of paths) {
    const stats = await unlessMissing(lstat(fileAt(dir, path)));
    const fits = stats?.isFile() && stats.size <= Math.min(FILE_BYTES, room);
    const content = fits && (await readFile(fileAt(dir, path)).catch(() => undefined));
    if (!stats || !content) continue;
    const found = await secrets.findIn({ path: readable(path), content });
    const safe = found.length > 0 ? secrets.redact(content.toString().replaceAll('\0', '')) : content;
    await mkdir(fileAt(folder, dirname(path)), { recursive: true, mode: 0o700 });
    await writeFile(fileAt(folder, path), safe, { mode: stats.mode & 0o700 });
    room -= content.length + 1;
  }
  return room < TOTAL_BYTES;
}

/** Puts what was kept of the run that made `commit` where the next worker can read it, and returns that folder. */
export async function offerKeptFiles({ notes, dir }: Checkout, commit: string): Promise<string | undefined> {
  if (notes.kept?.commit !== commit || !(await unlessMissing(lstat(notes.kept.folder)))) return undefined;
  const offered = join(scratchDirOf(dir), 'kept');
  await copyTree(notes.kept.folder, offered);
  return offered;
}
