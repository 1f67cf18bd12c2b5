import { createHash } from 'node:crypto';
import { lstat, mkdir, readdir, readFile, realpath, rm } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { configVariables } from '../../../host/git/remote.js';
import { patchArgs } from '../diff.js';
import { fileAt, toRaw } from '../paths.js';
import { obstacleTo, staysIn } from './links.js';
import { cutLinksOut, resetSubmoduleGitDir } from './submodule-git-dir.js';
import { excludeArgs, type WorkTree } from './work-tree.js';

/** The commit that each submodule should be at, by path. */
export type Gitlinks = Record<string, string>;

/** Work that no commit of the repository can hold. */
export interface SubmoduleEdit {
  path: string;
  patchFile: string;
}

const isFolder = async (path: string): Promise<boolean> => !!(await unlessMissing(lstat(path)))?.isDirectory();
async function textOf(file: string): Promise<string> {
  return (await unlessMissing(lstat(file)))?.isFile() ? await readFile(file, 'utf8') : '';
}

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

  /** Puts each back at its commit. One that lacks that commit is emptied. */
  async restore(links: Gitlinks, prefix = ''): Promise<void> {
    for (const [name, commit] of Object.entries(links)) {
      const path = prefix + name;
      const obstacle = await obstacleTo(this.root.dir, toRaw(`${path}/`));
      if (obstacle) await rm(fileAt(this.root.dir, obstacle));
      const { files, gitDir, excludes } = await this.at(path);
      if (!gitDir || (await files.git(['cat-file', '-e', commit], { allow: [1, 128] })).code !== 0) {
        await removeFolder(files.dir);
        await mkdir(files.dir, { recursive: true });
        continue;
      }
      await files.checkOut(commit);
      await files.git(['clean', '-ffdq', ...excludes]);
      await resetSubmoduleGitDir(files, gitDir, commit);
      await this.restore(await files.gitlinks(), `${path}/`);
    }
  }

  /** What `setup` built in them. */
  async untracked(links: Gitlinks, prefix = ''): Promise<string[]> {
    const found: string[] = [];
    for (const [name, commit] of Object.entries(links)) {
      const path = prefix + name;
      const { files, gitDir } = await this.at(path);
      if (!gitDir || (await files.git(['read-tree', '--reset', commit], { allow: [128] })).code !== 0) continue;
      found.push(...(await files.listFiles('--others', '--directory')).map((file) => `${path}/${file}`));
      found.push(...(await this.untracked(await files.gitlinks(), `${path}/`)));
    }
    return found;
  }

  /** Stages each one that was removed, or moved to a commit that others can fetch. Returns every other change. */
  async stage(links: Gitlinks, parent = this.root, prefix = ''): Promise<SubmoduleEdit[]> {
    const names = Object.keys(links);
    // Git refuses to look at one whose folder a link or a file has replaced. It is gone, and that is staged already.
    const obstacles = await Promise.all(names.map((name) => obstacleTo(parent.dir, toRaw(name))));
    await parent.stage(names.filter((_, index) => !obstacles[index]).map(toRaw));
    const heads = names.length > 0 ? await parent.gitlinks() : {};
    const edits: SubmoduleEdit[] = [];
    for (const [name, recorded] of Object.entries(links)) {
      const [path, head] = [prefix + name, heads[name]];
      if (!head || (await obstacleTo(this.root.dir, toRaw(`${path}/`)))) continue;
      const { files, gitDir, excludes } = await this.at(path);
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
      await files.stage(changed.filter((file) => !Object.hasOwn(nested, file)).map(toRaw));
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
  private async at(path: string): Promise<{ files: WorkTree; gitDir?: string; excludes: string[] }> {
    const dir = join(this.root.dir, path);
    const gitDir = await this.gitDirOf(path);
    if (gitDir) await cutLinksOut(gitDir);

    const objects = join(this.home, 'objects');
    await mkdir(objects, { recursive: true });
    const index = join(this.home, createHash('sha256').update(path).digest('hex'));
    await rm(`${index}.lock`, { force: true });
    const files = this.root.at(dir, index, {
      // Git LFS gets only what `setup` fetched. It calls no server that the submodule names, and keeps its files apart.
      ...configVariables({ config: { 'lfs.url': 'file:///dev/null', 'lfs.storage': join(this.home, 'lfs') } }),
      GIT_OBJECT_DIRECTORY: objects,
      ...(gitDir && {
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
        GIT_SHALLOW_FILE: join(gitDir, 'shallow'),
      }),
    });
    const inside = this.provided.filter((file) => file.startsWith(`${path}/`));
    return { files, gitDir, excludes: excludeArgs(inside.map((file) => file.slice(path.length + 1))) };
  }

  /** A run can name any folder. Git puts it in its parent's `.git/modules`, or leaves it where a clone has it. */
  private async gitDirOf(path: string): Promise<string | undefined> {
    const { dir } = this.root;
    const named = /^gitdir: (.+)/.exec(await textOf(join(dir, path, '.git')))?.[1] ?? '.git';
    const inside = relative(await realpath(dir), resolve(await realpath(dir), path, named));
    const isUsual = inside === `${path}/.git` || /(^|\/)\.git\/modules\/./.test(inside);
    const isReal = isUsual && (await staysIn(dir, toRaw(`${path}/`))) && (await staysIn(dir, toRaw(`${inside}/`)));
    return isReal && (await isFolder(join(dir, inside))) ? join(dir, inside) : undefined;
  }
}

/** Whether `commit` came from the submodule's remote. One that the worker made would vanish with the checkout. */
async function wasFetched(files: WorkTree, gitDir: string, commit: string): Promise<boolean> {
  const remotes = join(gitDir, 'refs/remotes');
  const loose = (await isFolder(remotes)) ? await readdir(remotes, { recursive: true }) : [];
  const names = ['packed-refs', 'FETCH_HEAD', ...loose.map((name) => `refs/remotes/${name}`)];
  const refs = (await Promise.all(names.map((name) => textOf(join(gitDir, name))))).join('\n');
  const tips = refs.match(/^[0-9a-f]{40,64}\b(?! refs\/heads\/)/gm) ?? [];
  const input = `${[commit, ...tips.map((tip) => `^${tip}`)].join('\n')}\n`;
  return (await files.git(['rev-list', '--max-count=1', '--ignore-missing', '--stdin'], { input })).stdout === '';
}
