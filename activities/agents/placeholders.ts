import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

// To protect a file that does not exist, such as `.bashrc` or `.claude/settings.json`, bubblewrap mounts over an empty,
// read-only one that it makes. Claude Code removes them, unless it is killed first.

function placeholdersIn(dir: string, depth = 2): string[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) return depth > 1 && entry.name === '.claude' ? placeholdersIn(path, depth - 1) : [];
    const { size, mode } = lstatSync(path);
    return entry.isFile() && size === 0 && (mode & 0o222) === 0 ? [path] : [];
  });
}

/** Returns the function that removes those made since. */
export function watchPlaceholders(dir: string): () => void {
  const before = new Set(placeholdersIn(dir));
  return () => {
    for (const path of placeholdersIn(dir)) if (!before.has(path)) rmSync(path);
  };
}
