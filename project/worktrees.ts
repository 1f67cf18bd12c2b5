// What a command has to know, or say, because a repository has several worktrees.

import { existsSync, readFileSync } from 'node:fs';
import { runGit } from '../host/git/git.js';
import { worktreeAround } from '../host/git/layout.js';
import { readSettings } from './config/source.js';
import { nearestConfig, type Project } from './project.js';

/** The linked worktree of the project's repository that the command runs in, if it does. */
export function linkedWorktreeHere(project: Project): string | undefined {
  const here = worktreeAround(process.cwd());
  if (!here?.name) return undefined;
  const { repo } = readSettings(project);
  if (repo.kind !== 'path' || !existsSync(repo.location)) return undefined;
  // A bare repository is in no worktree.
  return [repo.location, worktreeAround(repo.location)?.commonDir].includes(here.commonDir) ? here.root : undefined;
}

/** The branch that it has checked out, or else its commit. */
export async function checkedOutAt(worktree: string): Promise<string> {
  const branch = await runGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd: worktree, allow: [1] });
  return (branch.code === 0 ? branch : await runGit(['rev-parse', 'HEAD'], { cwd: worktree })).stdout.trim();
}

/** This worktree's own configuration, if it says something else than the one in use. */
export function configSetAside({ configPath }: Project): string | undefined {
  const own = nearestConfig();
  return own && !readFileSync(own).equals(readFileSync(configPath)) ? own : undefined;
}
