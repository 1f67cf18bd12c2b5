import { createHash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { stateRoot } from '../client/state-root.js';
import { directoriesNamedByPath } from './migrations/named-by-path.js';
import { type Home, homeOf, repositoryId, stateDirectories } from './state-owner.js';

export interface State {
  path: string;
  /** Set if it serves this linked worktree alone, which only one that 0.1 made does. */
  worktree?: string;
}

/** The state directories of a configuration. It changes nothing, so they may be yet to be made or claimed. */
export function lookUpState(home: Home): { id: string; own: State; others: State[] } {
  const all = stateDirectories();
  const id = repositoryId(home, all);
  const byId = all.filter(({ owner }) => owner?.id === id && owner.config === home.config);
  const owned = byId.length > 0 ? byId : all.filter(({ owner }) => owner?.path === home.configPath);
  const found: State[] =
    owned.length > 0
      ? owned.map(({ path, owner }) => ({ path, worktree: owner?.worktree }))
      : directoriesNamedByPath(home, all);
  const serving = (name?: string): State | undefined => found.find(({ worktree }) => worktree === name);
  const own = serving(home.worktree?.name) ?? serving(undefined) ?? { path: newPath(home, id) };
  return { id, own, others: found.filter((state) => state !== own) };
}

function newPath({ configPath, config }: Home, id: string): string {
  const folder = basename(dirname(configPath)).replace(/[^\w-]/g, '_');
  const hash = createHash('sha256').update(`${id}/${config}`).digest('hex');
  return join(stateRoot(), `${folder}-${hash.slice(0, 12)}`);
}

/** A sentence for each directory whose tasks a command at this configuration does not see. */
export function tasksKeptApart(configPath: string): string[] {
  const { own, others } = lookUpState(homeOf(configPath));
  if (own.worktree)
    return [
      `This worktree keeps its own tasks from lastword 0.1. To share the repository's, end them and remove ${own.path}`,
    ];
  return others.map(
    ({ path, worktree }) =>
      `The worktree "${worktree}" keeps its own tasks from lastword 0.1: run lastword there to see them. When they have ended, remove ${path}`,
  );
}
