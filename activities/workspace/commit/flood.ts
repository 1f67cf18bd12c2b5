import { LIMITS } from '../../../contract/index.js';
import type { RawPath } from '../paths.js';
import { foldersOf } from '../paths.js';

/** The folders that make too many new files, each as deep as holds most of them, so that other work is spared. */
export function findFlood(added: RawPath[]): { folder: RawPath; files: RawPath[] }[] {
  if (added.length <= LIMITS.newFiles) return [];
  let [folder, files] = ['.', added];
  for (let depth = 0; ; depth++) {
    const byFolder = Map.groupBy(files, (path) => foldersOf(path)[depth] ?? '');
    byFolder.delete('');
    const [largest] = [...byFolder].sort(([, a], [, b]) => b.length - a.length);
    // At the root, any folder is a better answer than all of it.
    if (!largest || largest[1].length < files.length * (depth === 0 ? 0.01 : 0.9)) break;
    [folder, files] = largest;
  }
  const taken = new Set(files);
  return [{ folder, files }, ...findFlood(added.filter((path) => !taken.has(path)))];
}
