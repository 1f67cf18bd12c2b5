import { appendFile, copyFile, lstat, mkdir, readdir, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Position, Revision } from '../../../contract/index.js';
import { branchOf } from '../../../contract/index.js';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { gitSettings, quotedSetting, textOfSetting } from '../../../host/git/settings.js';
import type { Store } from '../../../host/git/store.js';
import { ignoreLine } from '../paths.js';
import { startingIn } from './user-filters.js';
import type { WorkTree } from './work-tree.js';

type Layout = { [folder: string]: Layout | 'untouched' };

const LAYOUT: Layout = { objects: { info: {} }, refs: {}, info: {}, lastword: {} };

/** Leaves just the layout's folders. Those that are there already stay, since making folders is the slow part. */
async function emptyFolder(dir: string, layout: Layout): Promise<void> {
  const stats = await unlessMissing(lstat(dir));
  if (stats?.isDirectory() && (stats.mode & 0o700) === 0o700) {
    const others = (await readdir(dir)).filter((name) => !Object.hasOwn(layout, name));
    await Promise.all(others.map((name) => removeFolder(join(dir, name))));
  } else {
    if (stats) await removeFolder(dir);
    await mkdir(dir);
  }
  const inner = Object.entries(layout);
  await Promise.all(inner.map(([name, below]) => below !== 'untouched' && emptyFolder(join(dir, name), below)));
}

/** Checks compare with these, whatever branch the task began from. */
const USUAL_BRANCHES = ['main', 'master', 'develop', 'trunk'];

/** The refs of a clone that has the task's branch checked out, as the lines of `packed-refs`. */
export async function refsFor(store: Store, { taskId, base, baseBranch }: Lineage, commit: string): Promise<string> {
  const usual = USUAL_BRANCHES.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`]);
  const lines = await store.git(['for-each-ref', '--format=%(refname) %(objectname)', 'refs/tags/', ...usual]);
  const refs = new Map(lines.split('\n').flatMap((line) => (line ? [line.split(' ') as [string, string]] : [])));
  const tipOf = (name: string): string | undefined =>
    refs.get(`refs/heads/${name}`) ?? refs.get(`refs/remotes/origin/${name}`);

  const branches = new Map(USUAL_BRANCHES.map((name) => [name, tipOf(name)]));
  if (baseBranch) branches.set(baseBranch.replace(/^origin\//, ''), base.commit);
  for (const [name, tip] of branches)
    if (tip) refs.set(`refs/heads/${name}`, tip).set(`refs/remotes/origin/${name}`, tip);
  refs.set('refs/remotes/origin/HEAD', [...branches.values()].find(Boolean) ?? base.commit);
  refs.set(`refs/heads/${branchOf(taskId)}`, commit);
  return [...refs].map(([ref, id]) => `${id} ${ref}`).join('\n');
}

/** What names a checkout's branches. */
export type Lineage = Pick<Position, 'taskId' | 'baseBranch'> & { base: Pick<Revision, 'commit'> };

interface Contents {
  taskId: string;
  commit: string;
  refs: string;
  excludes: readonly string[];
  /** `modules` holds the submodules that `setup` fetched. */
  keepSubmodules: boolean;
}

/**
 * Gives a checkout a `.git` of its own, for agents and checks to read history with. It borrows the store's objects
 * and has no remote. The engine never runs git in it, and it is made anew for every run.
 */
export async function resetAgentRepository(tree: WorkTree, contents: Contents): Promise<void> {
  const { store, dir, index } = tree;
  const gitDir = join(dir, '.git');
  await emptyFolder(gitDir, contents.keepSubmodules ? { ...LAYOUT, modules: 'untouched' } : LAYOUT);
  const files = {
    HEAD: `ref: refs/heads/${branchOf(contents.taskId)}`,
    'packed-refs': contents.refs,
    config: gitSettings(
      contents.commit,
      `${await filtersForAgents(tree)}[user]\nname = lastword\nemail = lastword@localhost`,
    ),
    'objects/info/alternates': join(store.commonDir, 'objects'),
    'info/exclude': contents.excludes.map(ignoreLine).join('\n'),
  };
  await Promise.all([
    ...Object.entries(files).map(([name, content]) => writeFile(join(gitDir, name), `${content}\n`)),
    copyIndex(index, join(gitDir, 'index')),
    unlessMissing(copyFile(join(store.commonDir, 'shallow'), join(gitDir, 'shallow'))),
  ]);
}

/** Claude Code and Codex run `git status` in a checkout themselves, outside their sandboxes. */
export async function filtersForAgents(tree: WorkTree): Promise<string> {
  const filters = (await tree.userFilters()).filter(({ isGlobal }) => isGlobal);
  return filters.map((filter) => textOfSetting(startingIn('/', filter))).join('');
}

/** With its time, by which git knows the files that may have changed within the second that they were written in. */
async function copyIndex(from: string, to: string): Promise<void> {
  const [{ atime, mtimeMs }] = await Promise.all([stat(from), copyFile(from, to)]);
  await utimes(to, atime, Math.floor(mtimeMs / 1000));
}

/** For `setup`, since a submodule's URL may be relative to it. A password would be left for agents to read. */
export async function nameOrigin(dir: string, url: string): Promise<void> {
  const bare = url.replace(/^(https?:\/\/)[^/]*@/, '$1');
  await appendFile(join(dir, '.git', 'config'), `[remote "origin"]\nurl = ${quotedSetting(bare)}\n`);
}

/** A folder for the engine's own files that an agent confined to its checkout can read, and that is never committed. */
export function scratchDirOf(checkoutDir: string): string {
  return join(checkoutDir, '.git', 'lastword');
}
