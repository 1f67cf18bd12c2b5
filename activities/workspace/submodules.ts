import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { patchArgs } from './diff.js';
import { excludeArgs, WorkTree } from './work-tree.js';

/** The commit that each submodule should be at, by path. */
export type Gitlinks = Record<string, string>;

/** Work that no commit of the repository can hold. */
export interface SubmoduleEdit {
  path: string;
  patchFile: string;
}

const isFolder = (path: string): boolean => existsSync(path) && lstatSync(path).isDirectory();
const textOf = (file: string): string =>
  existsSync(file) && lstatSync(file).isFile() ? readFileSync(file, 'utf8') : '';

/**
 * The submodules of a checkout, nested ones included. The worker can write their git settings, so git is never run as
 * their repository: each is one more work tree of the store, which borrows the submodule's objects.
 */
export class Submodules {
  constructor(
    private readonly root: WorkTree,
    /** For their indexes and new objects, outside the checkout. */
    private readonly home: string,
    /** What `setup` and `copy` put in the checkout. */
    private readonly provided: readonly string[],
  ) {}

  /** Puts each back at its commit. Returns false if one lacked that commit, and was emptied for `setup` to fetch. */
  async restore(links: Gitlinks, prefix = ''): Promise<boolean> {
    let whole = true;
    for (const [name, commit] of Object.entries(links)) {
      const path = prefix + name;
      const { files, gitDir, excludes } = this.at(path);
      if (!gitDir || (await files.git(['cat-file', '-e', commit], { allow: [1, 128] })).code !== 0) {
        rmSync(files.dir, { recursive: true, force: true });
        mkdirSync(files.dir, { recursive: true });
        whole &&= !gitDir;
        continue;
      }
      await files.reset(commit, excludes);
      for (const file of ['HEAD', 'index']) rmSync(join(gitDir, file), { force: true });
      writeFileSync(join(gitDir, 'HEAD'), `${commit}\n`);
      copyFileSync(files.index, join(gitDir, 'index'));
      whole = (await this.restore(await files.gitlinks(), `${path}/`)) && whole;
    }
    return whole;
  }

  /** What `setup` built in them. */
  async untracked(links: Gitlinks, prefix = ''): Promise<string[]> {
    const found: string[] = [];
    for (const [name, commit] of Object.entries(links)) {
      const path = prefix + name;
      const { files, gitDir } = this.at(path);
      if (!gitDir || (await files.git(['read-tree', '--reset', commit], { allow: [128] })).code !== 0) continue;
      found.push(...(await files.untracked()).map((file) => `${path}/${file}`));
      found.push(...(await this.untracked(await files.gitlinks(), `${path}/`)));
    }
    return found;
  }

  /** Stages each one that was removed, or moved to a commit that others can fetch. Returns every other change. */
  async stage(links: Gitlinks, parent = this.root, prefix = ''): Promise<SubmoduleEdit[]> {
    const names = Object.keys(links);
    await parent.stage(names);
    const heads = names.length > 0 ? await parent.gitlinks() : {};
    const edits: SubmoduleEdit[] = [];
    for (const [name, recorded] of Object.entries(links)) {
      const [path, head] = [prefix + name, heads[name]];
      if (!head) continue;
      const { files, gitDir, excludes } = this.at(path);
      const treeOf = async (commit?: string): Promise<string> => {
        await files.git(['read-tree', ...(commit ? ['--reset', commit] : ['--empty'])]);
        return await files.stagedTree();
      };
      const fetchable = head === recorded || (!!gitDir && (await wasFetched(files, gitDir, head)));
      const before = await treeOf(gitDir && recorded);
      const expected = gitDir && fetchable ? await treeOf(head) : before;

      const nested = await files.gitlinks();
      edits.push(...(await this.stage(nested, files, `${path}/`)));
      const changed = await files.listFiles('--modified', '--others', '--exclude-standard', ...excludes);
      await files.stage(changed.filter((file) => !Object.hasOwn(nested, file)));
      const after = await files.stagedTree();
      if (after === expected && fetchable) continue;

      const patchFile = `${files.index}.patch`;
      const prefixes = [`--src-prefix=a/${path}/`, `--dst-prefix=b/${path}/`];
      await files.git([...patchArgs(before, after), '--no-renames', '--binary', ...prefixes, `--output=${patchFile}`]);
      await parent.git(['update-index', '--cacheinfo', '160000', recorded, name]);
      edits.push({ path, patchFile });
    }
    return edits;
  }

  /** `gitDir` is missing unless the submodule is populated. */
  private at(path: string): { files: WorkTree; gitDir?: string; excludes: string[] } {
    const dir = join(this.root.dir, path);
    const dotGit = join(dir, '.git');
    const named = resolve(dir, /^gitdir: (.+)/.exec(textOf(dotGit))?.[1] ?? '.git');
    const inCheckout = isFolder(named) && realpathSync(named).startsWith(`${realpathSync(this.root.dir)}/`);
    const gitDir = inCheckout ? named : undefined;

    const objects = join(this.home, 'objects');
    mkdirSync(objects, { recursive: true });
    const index = join(this.home, createHash('sha256').update(path).digest('hex'));
    rmSync(`${index}.lock`, { force: true });
    const files = new WorkTree(this.root.store, dir, index, {
      GIT_OBJECT_DIRECTORY: objects,
      ...(gitDir && {
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
        GIT_SHALLOW_FILE: join(gitDir, 'shallow'),
      }),
    });
    const inside = this.provided.filter((file) => file.startsWith(`${path}/`));
    return { files, gitDir, excludes: excludeArgs(inside.map((file) => file.slice(path.length + 1))) };
  }
}

/** Whether `commit` came from the submodule's remote. One that the worker made would vanish with the checkout. */
async function wasFetched(files: WorkTree, gitDir: string, commit: string): Promise<boolean> {
  const remotes = join(gitDir, 'refs/remotes');
  const loose = isFolder(remotes) ? readdirSync(remotes, { recursive: true, encoding: 'utf8' }) : [];
  const refs = ['packed-refs', 'FETCH_HEAD', ...loose.map((name) => `refs/remotes/${name}`)]
    .map((name) => textOf(join(gitDir, name)))
    .join('\n');
  const tips = refs.match(/^[0-9a-f]{40,64}\b(?! refs\/heads\/)/gm) ?? [];
  const input = `${[commit, ...tips.map((tip) => `^${tip}`)].join('\n')}\n`;
  return (await files.git(['rev-list', '--max-count=1', '--ignore-missing', '--stdin'], { input })).stdout === '';
}
