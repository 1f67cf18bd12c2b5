import { lstat } from 'node:fs/promises';
import { unlessMissing } from '../../../host/files.js';
import type { RawPath } from '../paths.js';
import { fileAt, foldersOf } from '../paths.js';

// The engine is in no sandbox. Through a link that a run has left, it would read, write or remove any file of the user's.

/** The outermost folder on the way to `path` that has a link or a file in its place. */
export async function obstacleTo(dir: string, path: RawPath): Promise<RawPath | undefined> {
  for (const folder of foldersOf(path)) {
    const stats = await unlessMissing(lstat(fileAt(dir, folder)));
    if (!stats?.isDirectory()) return stats && folder;
  }
  return undefined;
}

/** Whether a path that a run may have made up leads to where it says. With a final slash, it must be no link itself. */
export async function staysIn(dir: string, path: RawPath): Promise<boolean> {
  return !/^\/|\/\/|(^|\/)\.\.?(\/|$)/.test(path) && (await obstacleTo(dir, path)) === undefined;
}

export async function thoseStayingIn(dir: string, paths: RawPath[]): Promise<RawPath[]> {
  const stays = await Promise.all(paths.map((path) => staysIn(dir, path)));
  return paths.filter((_, index) => stays[index]);
}
