import { createHash } from 'node:crypto';
import { openSync, realpathSync, statSync } from 'node:fs';

/** Names a folder whatever its path. A rename keeps it; a copy, or a new folder in its place, has another. */
export function folderId(dir: string): string {
  const { ino, birthtimeNs } = statSync(dir, { bigint: true });
  return createHash('sha256').update(`${ino} ${birthtimeNs}`).digest('hex').slice(0, 20);
}

/** Says where a folder is now. Where the system cannot tell, or the folder is gone, that is where it was last seen. */
export function followFolder(dir: string): () => string {
  const descriptor = openSync(dir, 'r');
  let last = dir;
  return () => {
    try {
      if (process.platform === 'linux') last = realpathSync.native(`/proc/self/fd/${descriptor}`);
    } catch {
      // It was removed.
    }
    return last;
  };
}
