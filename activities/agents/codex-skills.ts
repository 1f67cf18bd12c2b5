import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { isInside } from '../../host/paths.js';

/** Every skill that Codex would find in a checkout. It follows links, so this does too, as far as they stay inside. */
export async function skillsIn(checkout: string): Promise<string[]> {
  const root = await realpath(checkout);
  const skills: string[] = [];
  const [seen, waiting] = [new Set<string>(), ['.agents', '.codex'].map((name) => join(root, name, 'skills'))];
  for (const path of waiting) {
    const folder = await realpath(path).catch(() => undefined);
    if (!folder || seen.has(folder) || !isInside(folder, root)) continue;
    seen.add(folder);
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.name.toLowerCase() === 'skill.md') skills.push(join(folder, entry.name));
      if (!entry.isFile()) waiting.push(join(folder, entry.name));
    }
  }
  return skills;
}
