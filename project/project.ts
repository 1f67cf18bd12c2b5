import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { file, up } from 'empathic/find';
import { userDirs } from '../host/user-dirs.js';

export const CONFIG_NAME = 'lastword.yaml';

/** One configuration file: one repository, one task queue and one state directory. */
export interface Project {
  configPath: string;
  dir: string;
  stateDir: string;
}

export function repositoryRoot(cwd = process.cwd()): string | undefined {
  // Sandboxes leave empty `.git` folders behind, which git passes over too.
  const git = file('.git', { cwd });
  const head = up('.git/HEAD', { cwd, last: git && dirname(git) });
  return head ? resolve(head, '../..') : git && dirname(git);
}

/** The named configuration, or the nearest one up to the repository's root. */
export function lookForProject(config?: string): Project | undefined {
  if (config && !existsSync(config)) throw new Error(`--config: ${resolve(config)} does not exist`);
  const found = config ?? up(CONFIG_NAME, { last: repositoryRoot() ?? process.cwd() });
  return found ? projectAt(found) : undefined;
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
  const root = process.env.LASTWORD_STATE_DIR || userDirs.state;
  const name = `${basename(dir).replace(/[^\w-]/g, '_')}-${createHash('sha256').update(configPath).digest('hex').slice(0, 10)}`;
  return { configPath, dir, stateDir: resolve(root, name) };
}
