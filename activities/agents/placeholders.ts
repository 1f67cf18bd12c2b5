import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

// To protect a file that does not exist, such as `.bashrc` or `.claude/settings.json`, bubblewrap mounts over an empty,
// read-only one that it makes. Claude Code removes them, unless it is killed first.

async function placeholdersIn(dir: string, depth = 2): Promise<string[]> {
  const found = (await readdir(dir, { withFileTypes: true })).map(async (entry) => {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) return depth > 1 && entry.name === '.claude' ? await placeholdersIn(path, depth - 1) : [];
    const { size, mode } = await lstat(path);
    return entry.isFile() && size === 0 && (mode & 0o222) === 0 ? [path] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Returns the function that removes those made since. */
export async function watchPlaceholders(dir: string): Promise<() => Promise<void>> {
  const before = new Set(await placeholdersIn(dir));
  return async () => {
    for (const path of await placeholdersIn(dir)) if (!before.has(path)) await rm(path);
  };
}
