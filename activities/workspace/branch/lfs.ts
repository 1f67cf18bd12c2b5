import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../../../host/files.js';
import { PushRefusedError } from '../../../host/git/errors.js';
import type { Store } from '../../../host/git/store.js';

const OBJECTS_A_CALL = 500;

export const LFS_SETTINGS = '.lfsconfig';

/** Git LFS finds its server by a remote's name, and a mirror has none: the URL may hold a password. */
export function lfsRemoteArgs({ url }: Store): string[] {
  return url ? ['-c', `remote.origin.url=${url}`] : [];
}

/** Uploads the LFS objects that `commit` adds to the base. Git leaves that to a hook, and the engine runs none. */
export async function uploadLfsObjects(store: Store, base: string, commit: string): Promise<void> {
  const objects = join(store.commonDir, 'lfs', 'objects');
  const isHere = async (path: string): Promise<boolean> => !!(await unlessMissing(lstat(join(objects, path))));
  if (!store.url || base === commit || !(await isHere('.'))) return;

  const changed = (await store.git(['lfs', 'ls-files', '--long', base, commit])).match(/^[0-9a-f]{64}/gm) ?? [];
  // One that another host made was uploaded from there.
  const here = await Promise.all(changed.map((id) => isHere(join(id.slice(0, 2), id.slice(2, 4), id))));
  const ids = changed.filter((_, index) => here[index]);
  // The server that the base names, and never one that the worker wrote in.
  const server = await store.git(['config', '--blob', `${base}:${LFS_SETTINGS}`, 'lfs.url'], { allow: [1, 128] });
  const settings = [...lfsRemoteArgs(store), ...(server ? ['-c', `lfs.url=${server}`] : [])];
  for (let at = 0; at < ids.length; at += OBJECTS_A_CALL) {
    const push = ['lfs', 'push', '--object-id', 'origin', ...ids.slice(at, at + OBJECTS_A_CALL)];
    const { code, stderr } = await store.run([...settings, ...push], { allow: [1, 2] });
    if (code !== 0) throw new PushRefusedError('lfs push', stderr.trim());
  }
}
