// Version 0.1 named a state directory by its configuration's path, and wrote no owner in it.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { linkedWorktrees, mainWorktree, type Worktree } from '../../host/git/layout.js';
import type { Home, StateDirectory } from '../state-owner.js';

export interface Adoption {
  path: string;
  worktree?: string;
}

function nameFor(configPath: string): string {
  const folder = basename(dirname(configPath)).replace(/[^\w-]/g, '_');
  return `${folder}-${createHash('sha256').update(configPath).digest('hex').slice(0, 10)}`;
}

const namesIn = (dir: string): string[] => (existsSync(dir) ? readdirSync(dir) : []);
const textOf = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');

/**
 * The directories that 0.1 made for this configuration, in any worktree. Two databases cannot be
 * joined, so the first serves the repository, and each other one the worktree that made it.
 */
export function directoriesNamedByPath(home: Home, all: StateDirectory[]): Adoption[] {
  const unowned = all.filter(({ owner }) => !owner).map(({ path }) => path);
  const madeFor = (configPath: string): string | undefined =>
    unowned.find((path) => basename(path) === nameFor(configPath));
  const { worktree, config } = home;
  if (!worktree) return [madeFor(home.configPath)].flatMap((path) => (path ? { path } : []));

  const main = worktree.name ? mainWorktree(worktree) : worktree;
  const linked = linkedWorktrees(worktree).flatMap(({ root, name }) => {
    const path = madeFor(join(root, config));
    return path ? { path, worktree: name } : [];
  });
  const first =
    (main && (madeFor(join(main.root, config)) ?? unowned.find((path) => wasMoved(path, main, config)))) ??
    linked.shift()?.path;
  return first ? [{ path: first }, ...linked] : [];
}

/** Only when the old path is known and has no repository now, and the work of the directory's tasks is here. */
function wasMoved(stateDir: string, { root, commonDir }: Worktree, config: string): boolean {
  const renamed = join(dirname(root), basename(stateDir).replace(/-\w{10}$/, ''));
  const old = [renamed, ...rootsOfCheckouts(stateDir)].find(
    (path) => nameFor(join(path, config)) === basename(stateDir),
  );
  if (!old || existsSync(join(old, '.git'))) return false;
  const database = join(stateDir, 'temporal.db');
  const records = [database, `${database}-wal`].filter(existsSync).map((file) => readFileSync(file));
  return namesIn(join(stateDir, 'logs'))
    .flatMap((taskId) => tipOf(commonDir, `refs/heads/lastword/${taskId}`) ?? [])
    .some((commit) => records.some((bytes) => bytes.includes(commit)));
}

/** A checkout borrows its objects from the repository, by path. */
function rootsOfCheckouts(stateDir: string): string[] {
  const checkouts = join(stateDir, 'checkouts');
  return namesIn(checkouts)
    .map((taskId) => textOf(join(checkouts, taskId, 'work-1/repo/.git/objects/info/alternates')))
    .flatMap((line) => /^(.+)\/\.git\/objects$/m.exec(line)?.[1] ?? []);
}

function tipOf(commonDir: string, ref: string): string | undefined {
  const packed = textOf(join(commonDir, 'packed-refs')).split('\n');
  const line = textOf(join(commonDir, ref)) || packed.find((entry) => entry.endsWith(` ${ref}`));
  return line?.match(/^[0-9a-f]{40,}/)?.[0];
}
