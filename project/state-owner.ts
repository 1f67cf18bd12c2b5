// Which state directory is whose. A repository carries its ids in its git folder, and each state
// directory names the id and the configuration that it serves, so no path decides.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { stateRoot } from '../client/state-root.js';
import { folderId } from '../host/folder.js';
import { type Worktree, worktreeAround } from '../host/git/layout.js';
import { readJsonFile } from '../host/json.js';

/** Where a configuration file is. */
export interface Home {
  configPath: string;
  /** Its path from the top of its worktree, which is the same in each of them. */
  config: string;
  /** The repository's git folder or, outside any, the configuration's own. */
  anchor: string;
  worktree?: Worktree;
}

export interface Owner {
  id: string;
  config: string;
  /** Where the repository was last seen. */
  anchor: string;
  /** Set if the tasks' commits are kept elsewhere, so that whatever is put at this path can go on with them. */
  path?: string;
  /** Set if it serves this linked worktree alone. */
  worktree?: string;
}

export interface StateDirectory {
  path: string;
  owner?: Owner;
}

export const ownerFile = (stateDir: string): string => join(stateDir, 'owner.json');
export const idFile = (anchor: string): string => join(anchor, 'lastword-id');
/** A hard link to the repository's id file. Its count of links tells whether that file still exists somewhere. */
export const idLink = (stateDir: string): string => join(stateDir, 'repository-id');

export function homeOf(configPath: string): Home {
  const dir = dirname(configPath);
  const worktree = worktreeAround(dir);
  return {
    configPath,
    config: relative(worktree?.root ?? dir, configPath),
    anchor: worktree?.commonDir ?? dir,
    worktree,
  };
}

export function stateDirectories(): StateDirectory[] {
  const root = stateRoot();
  return (existsSync(root) ? readdirSync(root) : [])
    .map((name) => join(root, name))
    .map((path) => ({ path, owner: readJsonFile<Owner>(ownerFile(path)) }));
}

/** The newest first. */
export function idsIn(anchor: string): string[] {
  const file = idFile(anchor);
  const isFile = statSync(file, { throwIfNoEntry: false })?.isFile();
  return (isFile && readFileSync(file, 'utf8').match(/\w+/g)?.reverse()) || [];
}

/** The id that the repository's tasks go by. One that it carries is not its own if it was copied with it. */
export function repositoryId({ anchor }: Home, all: StateDirectory[]): string {
  const own = folderId(anchor);
  const isOurs = (id: string): boolean => {
    const known = all.filter(({ owner }) => owner?.id === id);
    return known.length > 0 && (id === own || !livesElsewhere(id, anchor, known));
  };
  return [own, ...idsIn(anchor)].find(isOurs) ?? own;
}

/** A move to another disk is a copy too, and differs only in that the original is gone. */
function livesElsewhere(id: string, anchor: string, known: StateDirectory[]): boolean {
  const seenAt = known.flatMap(({ owner }) => owner?.anchor ?? []);
  if (seenAt.includes(anchor)) return false;
  if (seenAt.some((other) => idsIn(other).includes(id))) return true;
  const links = known.flatMap(({ path }) => statSync(idLink(path), { throwIfNoEntry: false }) ?? []);
  const { ino } = statSync(idFile(anchor));
  return links.some((link) => link.ino !== ino && link.nlink > links.length);
}
