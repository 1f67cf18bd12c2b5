import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { isInside } from '../../host/paths.js';

/** Every skill of a run's making that Codex may find from a checkout. It follows links, so this does too. */
export async function skillsIn(checkout: string, alsoWritable: string[]): Promise<string[]> {
  const roots = await Promise.all([checkout, ...alsoWritable].map((dir) => realpath(dir)));
  const skills: string[] = [];
  const [seen, waiting] = [new Set<string>(), ['.agents', '.codex'].map((name) => join(checkout, name, 'skills'))];
  for (const path of waiting) {
    const folder = await realpath(path).catch(() => undefined);
    if (!folder || seen.has(folder)) continue;
    seen.add(folder);
    if (!roots.some((root) => isInside(folder, root))) {
      // A way out may lead back in anywhere.
      waiting.push(...roots);
      continue;
    }
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.name.toLowerCase() === 'skill.md') skills.push(join(folder, entry.name));
      if (!entry.isFile()) waiting.push(join(folder, entry.name));
    }
  }
  return skills;
}
