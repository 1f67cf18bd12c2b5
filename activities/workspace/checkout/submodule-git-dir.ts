import type { Dirent } from 'node:fs';
import { copyFile, lstat, readdir, rm, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { settingsIn, textOfSetting } from '../../../host/git/settings.js';
import { filtersForAgents } from './agent-repository.js';
import type { WorkTree } from './work-tree.js';

const HISTORY = /^(objects|refs|packed-refs|reftable|shallow|FETCH_HEAD|modules|lfs)$/;

/** They say what form it has, and where its remotes are. None has `git status` run a program. */
const HARMLESS =
  /^(core\.repositoryformatversion|extensions\.(objectformat|refstorage)|remote\..*\.(url|fetch)|branch\..*\.(remote|merge)|submodule\..*\.(url|active))$/;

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
  settings.push(['core.worktree', relative(gitDir, files.dir)]);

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

/** The engine's git borrows a submodule's objects. Through a link among them, it would copy any file into the checkout. */
export async function cutLinksOut(gitDir: string): Promise<void> {
  const cut = async (path: string, entry?: Pick<Dirent, 'isFile' | 'isDirectory'>): Promise<void> => {
    if (!entry || entry.isFile()) return;
    if (!entry.isDirectory()) return await rm(path);
    const inner = await readdir(path, { withFileTypes: true });
    await Promise.all(inner.map((each) => cut(join(path, each.name), each)));
  };
  for (const path of ['objects', 'lfs', 'shallow'].map((name) => join(gitDir, name)))
    await cut(path, await unlessMissing(lstat(path)));
}
