import { join } from 'node:path';
import type { Environment } from '../../../host/environment.js';
import { removeFolder } from '../../../host/files.js';
import { GitError } from '../../../host/git/errors.js';
import type { GitOptions, GitResult } from '../../../host/git/git.js';
import { entriesOf } from '../../../host/git/git.js';
import type { Store } from '../../../host/git/store.js';
import { pathToRealGit } from '../../../host/shims.js';
import { LFS_SETTINGS, lfsRemoteArgs } from '../branch/lfs.js';
import type { RawPath } from '../paths.js';
import { ignoreLine, rawInput } from '../paths.js';
import { forTheEngine, type UserFilter, userFiltersOf } from './user-filters.js';

export const excludeArgs = (paths: readonly string[]): string[] => paths.map((path) => `--exclude=${ignoreLine(path)}`);

/**
 * A folder that agents write in. The engine's git sees it with a git folder and an index that are kept outside it, so
 * no hook or setting that an agent leaves there can run in the engine.
 */
export class WorkTree {
  constructor(
    public store: Store,
    public dir: string,
    readonly gitDir: string,
    readonly index: string,
    private readonly env: Environment = {},
    /** Asked once, for this and all that are made from it. */
    protected readonly shared: { filters?: Promise<UserFilter[]>; path?: Promise<string> } = {},
  ) {}

  /** The same folder, read by another index. */
  withIndex(index: string): WorkTree {
    return this.at(this.dir, index, this.env);
  }

  /** Another work tree with the same git folder. */
  at(dir: string, index: string, env: Environment): WorkTree {
    return new WorkTree(this.store, dir, this.gitDir, index, env, this.shared);
  }

  userFilters(): Promise<UserFilter[]> {
    this.shared.filters ??= userFiltersOf(this.store, this.gitDir);
    return this.shared.filters;
  }

  async git(args: string[], options?: Partial<GitOptions>): Promise<GitResult> {
    this.shared.path ??= pathToRealGit();
    const filters = (await this.userFilters()).flatMap((filter) => ['-c', forTheEngine(this.store, filter).join('=')]);
    const env = {
      ...this.env,
      PATH: await this.shared.path,
      GIT_DIR: this.gitDir,
      GIT_WORK_TREE: this.dir,
      GIT_INDEX_FILE: this.index,
      GIT_ATTR_NOSYSTEM: '1',
      GIT_OPTIONAL_LOCKS: '0',
    };
    return await this.store.run([...filters, ...lfsRemoteArgs(this.store), ...args], {
      cwd: this.dir,
      env,
      ...options,
    });
  }

  async listFiles(...args: string[]): Promise<string[]> {
    return entriesOf((await this.git(['ls-files', '-z', ...args])).stdout);
  }

  /** Writes each tracked file that is not as `commit` has it. */
  async checkOut(commit: string): Promise<void> {
    // One that a run has left would tell Git LFS which server to call.
    await removeFolder(join(this.dir, LFS_SETTINGS));
    await this.git(['read-tree', '--reset', '-u', commit]);
  }

  /** Unlike `git add`, this never runs git inside a submodule. */
  async stage(paths: RawPath[], settings: string[] = []): Promise<void> {
    if (paths.length === 0) return;
    const args = [...settings, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    // It passes over a name that git cannot hold, with only a warning.
    const refused = (await this.git(args, { input: rawInput(paths) })).stderr.match(/(?<=^Ignoring path ).*/gm);
    if (refused) throw new GitError('update-index', `it cannot hold a file named ${refused.join(', ')}`);
  }

  async stagedTree(): Promise<string> {
    return (await this.git(['write-tree'])).stdout.trim();
  }

  /** The commit that the index has for each submodule, by path. */
  async gitlinks(): Promise<Record<string, string>> {
    const links = (await this.listFiles('--stage')).map((entry) => /^160000 (\w+) \d\t(.*)$/s.exec(entry));
    return Object.fromEntries(links.flatMap((link) => (link ? [[link[2], link[1]]] : [])));
  }
}
