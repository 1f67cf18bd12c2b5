import {
  appendFileSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../../host/git/store.js';

type Layout = { [folder: string]: Layout | 'untouched' };

/** `modules` holds the submodules that `setup` fetched. */
const LAYOUT: Layout = { objects: { info: {} }, refs: {}, info: {}, lastword: {}, modules: 'untouched' };

/** Leaves just the layout's folders. Those that are there already stay, since making folders is the slow part. */
function emptyFolder(dir: string, layout: Layout): void {
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
  if (lstatSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of readdirSync(dir)) if (!Object.hasOwn(layout, name)) remove(join(dir, name));
  } else {
    remove(dir);
    mkdirSync(dir);
  }
  for (const [name, inner] of Object.entries(layout)) if (inner !== 'untouched') emptyFolder(join(dir, name), inner);
}

/**
 * Gives a checkout a `.git` of its own, for agents and checks to read history with. It borrows the store's objects
 * and has no remote. The engine never reads it, and it is made anew for every run, so nothing left in it has effect.
 */
export function resetAgentRepository(
  store: Store,
  dir: string,
  { commit, index, excludes }: { commit: string; index: string; excludes: string[] },
): void {
  const gitDir = join(dir, '.git');
  emptyFolder(gitDir, LAYOUT);

  const format = commit.length === 64 ? '1\n[extensions]\nobjectformat = sha256' : '0';
  const files = {
    HEAD: commit,
    config: `[core]\nrepositoryformatversion = ${format}\n[user]\nname = lastword\nemail = lastword@localhost`,
    'objects/info/alternates': join(store.commonDir, 'objects'),
    'info/exclude': excludes.join('\n'),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(gitDir, name), `${content}\n`);
  copyFileSync(index, join(gitDir, 'index'));
  const shallow = join(store.commonDir, 'shallow');
  if (existsSync(shallow)) copyFileSync(shallow, join(gitDir, 'shallow'));
}

/** For `setup` alone, since a submodule's URL may be relative to it. A password would be left for agents to read. */
export function nameOrigin(dir: string, url: string): void {
  const bare = url.replace(/^(https?:\/\/)[^/]*@/, '$1');
  appendFileSync(join(dir, '.git', 'config'), `[remote "origin"]\nurl = ${JSON.stringify(bare)}\n`);
}

/** A folder for the engine's own files that an agent confined to its checkout can read, and that is never committed. */
export function scratchDirOf(checkoutDir: string): string {
  return join(checkoutDir, '.git', 'lastword');
}
