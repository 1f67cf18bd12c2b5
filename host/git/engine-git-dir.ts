import { createHash } from 'node:crypto';
import { mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../files.js';
import { gitSettings, hasLfs, quotedSetting } from './settings.js';
import type { Store } from './store.js';

/** What git itself keeps in its folder. Anything else there is a filter's, such as its keys. */
const GITS_OWN =
  /^([A-Z_]+|.*\.(lock|pid|log)|branches|config.*|description|hooks|index|info|lastword.*|logs|modules|packed-refs|refs|reftable|worktrees)$/;

/**
 * Makes the git folder that the engine uses for one checkout, outside it, or for a merge. It has the store's objects, remotes and
 * filters, and not its `info/exclude` or `info/attributes`, which no setting can turn off and no clone would have.
 * `made` is what an earlier call returned: if nothing has changed since, only HEAD is written.
 */
export async function prepareGitDir(gitDir: string, store: Store, commit: string, made?: string): Promise<string> {
  const { commonDir } = store;
  // LFS objects belong with the store's, also the very first.
  if (!made && hasLfs()) await mkdir(join(commonDir, 'lfs'), { recursive: true });
  const linked = (await readdir(commonDir)).filter((name) => !GITS_OWN.test(name));
  const settings = gitSettings(commit, `[include]\npath = ${quotedSetting(join(commonDir, 'config'))}`);
  const wanted = createHash('sha256')
    .update([settings, ...linked].join('\n'))
    .digest('hex');
  if (made !== wanted) {
    await removeFolder(gitDir);
    await mkdir(join(gitDir, 'refs'), { recursive: true });
    await writeFile(join(gitDir, 'config'), settings);
    await Promise.all(linked.map((name) => symlink(join(commonDir, name), join(gitDir, name))));
  }
  await writeFile(join(gitDir, 'HEAD'), `${commit}\n`);
  return wanted;
}
