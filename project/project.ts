import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { up } from 'empathic/find';
import { mainWorktree, repositoryRoot, worktreeAround } from '../host/git/layout.js';
import { lookUpState } from './state-lookup.js';
import { homeOf } from './state-owner.js';

export const CONFIG_NAME = 'lastword.yaml';

/** One configuration file: one repository, one task queue and one state directory. */
export interface Project {
  configPath: string;
  dir: string;
  stateDir: string;
}

/** The named configuration, or the nearest one up to the repository's root. */
export function lookForProject(config?: string): Project | undefined {
  if (config && !existsSync(config)) throw new Error(`--config: ${resolve(config)} does not exist`);
  const found = config ?? usualConfig();
  return found ? projectAt(found) : undefined;
}

/** The one in the worktree that the command runs in. */
export function nearestConfig(): string | undefined {
  return up(CONFIG_NAME, { last: repositoryRoot() ?? process.cwd() });
}

/** A repository's worktrees share their tasks and their worker, and so the main worktree's configuration. */
function usualConfig(): string | undefined {
  const nearest = nearestConfig();
  const here = worktreeAround(process.cwd());
  const main = here?.name ? mainWorktree(here) : undefined;
  if (!here || !main) return nearest;
  const inMain = (path: string): string => join(main.root, relative(here.root, path));
  if (!nearest) return up(CONFIG_NAME, { cwd: inMain(process.cwd()), last: main.root });
  const isShared = existsSync(inMain(nearest)) && !lookUpState(homeOf(nearest)).own.worktree;
  return isShared ? inMain(nearest) : nearest;
}

export function findProject(config?: string): Project {
  const project = lookForProject(config);
  if (project) return project;
  const root = requireRepositoryRoot();
  throw new Error(`${root} has no ${CONFIG_NAME}. Write one with: lastword init`);
}

export function requireRepositoryRoot(): string {
  const root = repositoryRoot();
  if (!root)
    throw new Error(
      `${process.cwd()} is not a git repository, or inside one. Go to yours, or name a configuration with --config.`,
    );
  return root;
}

export function projectAt(path: string): Project {
  const dir = realpathSync(dirname(resolve(path)));
  const configPath = join(dir, basename(path));
  return { configPath, dir, stateDir: lookUpState(homeOf(configPath)).own.path };
}
