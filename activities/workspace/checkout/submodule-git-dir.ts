import { copyFile, lstat, readdir, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { filtersForAgents } from './agent-repository.js';
import { settingsIn, textOfSetting } from './git-settings.js';
import type { WorkTree } from './work-tree.js';

const HISTORY = /^(objects|refs|packed-refs|reftable|shallow|FETCH_HEAD|modules|lfs)$/;

/** They say where its files and its remotes are. None has `git status` run a program. */
const HARMLESS =
  /^(core\.(repositoryformatversion|worktree)|extensions\.(objectformat|refstorage)|remote\..*\.(url|fetch)|branch\..*\.(remote|merge)|submodule\..*\.(url|active))$/;

/**
 * Leaves a submodule's git folder with its history, at `commit`. A run may have put a hook or a setting there, which
 * the next agent program's own `git status` would run outside its sandbox.
 */
export async function resetSubmoduleGitDir(files: WorkTree, gitDir: string, commit: string): Promise<void> {
  const config = join(gitDir, 'config');
  const listed =
    (await unlessMissing(lstat(config)))?.isFile() &&
    (await files.store.git(['config', '-z', '--file', config, '--list'], { allow: [128] }));
  const settings = settingsIn(listed || '').filter(([key]) => HARMLESS.test(key));

  const others = (await readdir(gitDir)).filter((name) => !HISTORY.test(name));
  await Promise.all(others.map((name) => removeFolder(join(gitDir, name))));
  await Promise.all([
    writeFile(config, `${settings.map(textOfSetting).join('')}${await filtersForAgents(files)}`),
    writeFile(join(gitDir, 'HEAD'), `${commit}\n`),
    copyFile(files.index, join(gitDir, 'index')),
  ]);
  // By way of a link, what a run wrote here could lead git to another folder than this.
  const pointer = join(files.dir, '.git');
  if (pointer === gitDir) return;
  await removeFolder(pointer);
  await writeFile(pointer, `gitdir: ${relative(files.dir, gitDir)}\n`);
}
