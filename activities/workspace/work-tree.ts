import { entriesOf, type GitOptions, type GitResult } from '../../host/git/git.js';
import type { Store } from '../../host/git/store.js';

/** A folder that `setup` filled with more files than this is all its own, like one that is ignored. */
const MOST_LISTED_FILES = 200;

/** The backslash in front also keeps git from taking it for a plain path, which it refuses if that is ignored. */
export const literalGlob = (path: string): string => path.replace(/\/$/, '').replace(/^.|[\\*?[ ]/gs, '\\$&');

/** Whether `path` is `top`, or inside it. */
export const isWithin = (path: string, top: string): boolean => `${path}/`.startsWith(top.replace(/\/?$/, '/'));

export const excludeArgs = (paths: readonly string[]): string[] =>
  paths.map((path) => `--exclude=/${literalGlob(path)}`);

/**
 * A folder that agents write in. The engine's git sees it only as a work tree of the store, with an index kept outside
 * it, so no hook or setting that an agent leaves there can run in the engine.
 */
export class WorkTree {
  constructor(
    public store: Store,
    readonly dir: string,
    readonly index: string,
    private readonly env: Record<string, string> = {},
  ) {}

  git(args: string[], options?: Partial<GitOptions>): Promise<GitResult> {
    const env = { ...this.env, GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: this.index };
    return this.store.run(args, { cwd: this.dir, env, ...options });
  }

  async listFiles(...args: string[]): Promise<string[]> {
    return entriesOf((await this.git(['ls-files', '-z', ...args])).stdout);
  }

  /** Makes the files those of `commit`. `cleanArgs` say which others may stay. */
  async reset(commit: string, cleanArgs: string[]): Promise<void> {
    await this.git(['read-tree', '--reset', '-u', commit]);
    await this.git(['clean', '-ffdq', ...cleanArgs]);
  }

  /** Makes the files those of `commit` and no others. Both walks of the folder run at once, and mostly find nothing. */
  async resetExactly(commit: string): Promise<void> {
    const [strays] = await Promise.all([
      this.listFiles('--others', '--directory'),
      this.git(['read-tree', '--reset', '-u', commit]),
    ]);
    if (strays.length > 0) await this.git(['clean', '-ffdqx']);
  }

  /** Unlike `git add`, this never runs git inside a submodule. */
  async stage(paths: string[]): Promise<void> {
    const input = paths.map((path) => `${path}\0`).join('');
    if (input) await this.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
  }

  async stagedTree(): Promise<string> {
    return (await this.git(['write-tree'])).stdout.trim();
  }

  /** The commit that the index has for each submodule, by path. */
  async gitlinks(): Promise<Record<string, string>> {
    const links = (await this.listFiles('--stage')).map((entry) => /^160000 (\w+) \d\t(.*)$/s.exec(entry));
    return Object.fromEntries(links.flatMap((link) => (link ? [[link[2], link[1]]] : [])));
  }

  /** All that is not tracked. A small folder is given file by file, since a worker may add files of its own to it. */
  async untracked(): Promise<string[]> {
    const tops = await this.listFiles('--others', '--directory', '--no-empty-directory');
    const folders = tops.filter((path) => path.endsWith('/'));
    if (folders.length === 0) return tops;
    const input = folders.map((folder) => `./${folder.slice(0, -1)}\0`).join('');
    const { stdout } = await this.git(['check-ignore', '--no-index', '-z', '--stdin'], { input, allow: [1] });
    const ignored = entriesOf(stdout).map((folder) => `${folder.slice(2)}/`);
    const files = await this.listFiles('--others', ...excludeArgs(ignored));
    return tops.flatMap((top) => {
      const inside = top.endsWith('/') ? files.filter((file) => file.startsWith(top)) : [];
      return inside.length > 0 && inside.length <= MOST_LISTED_FILES ? inside : [top];
    });
  }
}
