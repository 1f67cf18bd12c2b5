// Where git keeps a repository, read from its files: every command asks, and starting git is slower.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { file, up } from 'empathic/find';

export interface Worktree {
  root: string;
  /** The git folder that all worktrees of the repository share. */
  commonDir: string;
  /** Git's name for a linked worktree. The main one has none. */
  name?: string;
}

export function repositoryRoot(cwd = process.cwd()): string | undefined {
  // Sandboxes leave empty `.git` folders behind, which git passes over too.
  const git = file('.git', { cwd });
  const head = up('.git/HEAD', { cwd, last: git && dirname(git) });
  return head ? resolve(head, '../..') : git && dirname(git);
}

function pathIn(pointer: string): string {
  const text = readFileSync(pointer, 'utf8').replace(/^gitdir: |[\r\n]+$/g, '');
  return resolve(dirname(pointer), text);
}

export function worktreeAround(dir: string): Worktree | undefined {
  const root = repositoryRoot(dir);
  if (!root) return undefined;
  const dotGit = join(root, '.git');
  const gitDir = statSync(dotGit).isFile() ? pathIn(dotGit) : dotGit;
  if (!existsSync(gitDir))
    throw new Error(
      `${dotGit} names ${gitDir}, which is gone. If the repository moved, run there: git worktree repair`,
    );
  const pointer = join(gitDir, 'commondir');
  if (!existsSync(pointer)) return { root, commonDir: realpathSync(gitDir) };
  return { root, commonDir: realpathSync(pathIn(pointer)), name: basename(gitDir) };
}

/** A bare repository has none. */
export function mainWorktree({ commonDir }: Worktree): Worktree | undefined {
  return basename(commonDir) === '.git' ? { root: dirname(commonDir), commonDir } : undefined;
}

export function linkedWorktrees({ commonDir }: Pick<Worktree, 'commonDir'>): Worktree[] {
  const dir = join(commonDir, 'worktrees');
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((name) => existsSync(join(dir, name, 'gitdir')))
    .map((name) => ({ root: dirname(pathIn(join(dir, name, 'gitdir'))), commonDir, name }));
}
