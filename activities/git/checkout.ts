import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { resetAgentRepository } from './agent-repository.js';
import { entriesOf, type GitOptions, type GitResult } from './git.js';
import { dropLease, takeLease } from './lease.js';
import type { Store } from './store.js';

/** What is known of a checkout between runs. */
interface Notes {
  /** The commit that its files are known to match. */
  cleanAt?: string;
  /** The `setup` line that has run in it. */
  setup?: string;
  /** What `setup` and `copy` put there, which is neither cleaned away nor committed. */
  provided?: string[];
  /** A worker's try that began here, and whose files were neither committed nor kept. */
  unsaved?: { from: string; patchFile: string };
  /** Whether each check fails on the base. */
  failsOnBase?: Record<string, boolean>;
}

export function checkoutsDir(stateDir: string, taskId = ''): string {
  return join(stateDir, 'checkouts', taskId);
}

/** The backslash in front also keeps git from taking it for a plain path, which it refuses if that is ignored. */
const literalGlob = (path: string): string => path.replace(/\/$/, '').replace(/^.|[\\*?[ ]/gs, '\\$&');

/**
 * A private folder of files, reused from round to round. The engine's git sees it only as the work tree of the store,
 * with an index kept outside it, so no hook or setting that an agent leaves there can run in the engine.
 */
export class Checkout {
  readonly dir: string;
  private readonly index: string;
  private readonly notesFile: string;
  notes: Readonly<Notes>;

  /** `work` is for the worker and the checks; `read` for reviewers and the architect, who see the commit and no more. */
  static acquire(store: Store, stateDir: string, taskId: string, kind: 'work' | 'read'): Checkout {
    for (let number = 1; ; number++) {
      const home = join(checkoutsDir(stateDir, taskId), `${kind}-${number}`);
      if (takeLease(home)) return new Checkout(store, home, kind);
    }
  }

  private constructor(
    private readonly store: Store,
    private readonly home: string,
    private readonly kind: 'work' | 'read',
  ) {
    this.dir = join(home, 'repo');
    this.index = join(home, 'index');
    this.notesFile = join(home, 'notes.json');
    // An empty file is what a power cut leaves.
    this.notes = JSON.parse((existsSync(this.notesFile) && readFileSync(this.notesFile, 'utf8')) || '{}');
    rmSync(`${this.index}.lock`, { force: true });
  }

  release(): void {
    dropLease(this.home);
  }

  async remove(): Promise<void> {
    await rm(this.home, { recursive: true, force: true });
  }

  note(changes: Notes): void {
    this.notes = { ...this.notes, ...changes };
    writeFileSync(`${this.notesFile}.new`, JSON.stringify(this.notes));
    renameSync(`${this.notesFile}.new`, this.notesFile);
  }

  private git(args: string[], options?: Partial<GitOptions>): Promise<GitResult> {
    return this.store.run(args, {
      cwd: this.dir,
      env: { GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: this.index },
      ...options,
    });
  }

  async listFiles(...args: string[]): Promise<string[]> {
    return entriesOf((await this.git(['ls-files', '-z', ...args])).stdout);
  }

  /** Makes the files those of `commit`, ready for something to run in them. Ignored files stay in a `work` checkout. */
  async open(commit: string): Promise<void> {
    const { cleanAt, provided = [] } = this.notes;
    const excludes = provided.map((path) => `/${literalGlob(path)}`);
    mkdirSync(this.dir, { recursive: true });
    if (cleanAt) this.note({ cleanAt: undefined });
    if (cleanAt !== commit) {
      await this.git(['read-tree', '--reset', '-u', commit]);
      await this.git([
        'clean',
        '-ffdq',
        ...(this.kind === 'read' ? ['-x'] : excludes.map((glob) => `--exclude=${glob}`)),
      ]);
    }
    resetAgentRepository(this.store, this.dir, { commit, index: this.index, excludes });
  }

  /** The files as they now stand, new ones included, as a tree. They began as the commit `from`. */
  async writeTree(from: string, submodules: string[]): Promise<string> {
    // Git would run inside a submodule to look at it, under settings that the worker can write.
    const skipped = [...(this.notes.provided ?? []), ...submodules].map(literalGlob);
    const input = ['.', ...skipped.flatMap((glob) => [`:(exclude)${glob}`, `:(exclude)${glob}/*`])].join('\0');
    const add = (allow: number[]): Promise<GitResult> =>
      this.git(['add', '--all', '--pathspec-from-file=-', '--pathspec-file-nul'], { input, allow });

    const { code, stderr } = await add([128]);
    if (code !== 0 || stderr.includes('embedded git repository')) {
      await this.git(['read-tree', '--reset', from]);
      await this.flattenRepositories();
      await add([]);
    }
    await this.stageSubmodules(submodules);
    return (await this.git(['write-tree'])).stdout.trim();
  }

  /** Scaffolding tools run `git init`. Git would record only a pointer to such a folder, and its files would be lost. */
  private async flattenRepositories(): Promise<void> {
    const excludes = (this.notes.provided ?? []).map((path) => `--exclude=/${literalGlob(path)}`);
    const nested = (await this.listFiles('--others', '--exclude-standard', ...excludes)).filter((path) =>
      path.endsWith('/'),
    );
    for (const path of nested) rmSync(join(this.dir, path, '.git'), { recursive: true });
    if (nested.length > 0) await this.flattenRepositories();
  }

  /** Records which commit each submodule is at, or that it was removed. */
  private async stageSubmodules(submodules: string[]): Promise<void> {
    if (submodules.length === 0) return;
    for (const path of submodules) {
      const dir = join(this.dir, path);
      if (existsSync(dir) && !existsSync(join(dir, '.git')) && readdirSync(dir).length > 0) {
        throw new Error(
          `The worker wrote inside the submodule ${path}, which cannot be committed here. Its files are in ${dir}`,
        );
      }
    }
    await this.git(['update-index', '--remove', '-z', '--stdin'], { input: `${submodules.join('\0')}\0` });
  }
}
