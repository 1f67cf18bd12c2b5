import { appendFileSync, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { removeFolder } from '../../host/files.js';
import type { GitResult } from '../../host/git/git.js';
import type { Store } from '../../host/git/store.js';
import type { Lock } from '../../host/lock.js';
import { addNotes, type Notes, readNotes } from '../../project/checkout-notes.js';
import { checkoutsDir, leaseCheckout } from '../../project/state-directory.js';
import { messageOf } from '../../text/index.js';
import { resetAgentRepository } from './agent-repository.js';
import { patchArgs } from './diff.js';
import { type Gitlinks, type SubmoduleEdit, Submodules } from './submodules.js';
import { excludeArgs, isWithin, literalGlob, WorkTree } from './work-tree.js';

/** A private folder of files, held by one run at a time and reused from round to round. */
export class Checkout extends WorkTree {
  notes: Readonly<Notes>;

  /** `work` is for the worker and the checks; `read` for reviewers and the architect, who see the commit and no more. */
  static async acquire(store: Store, stateDir: string, taskId: string, kind: 'work' | 'read'): Promise<Checkout> {
    for (let number = 1; ; number++) {
      const home = join(checkoutsDir(stateDir, taskId), `${kind}-${number}`);
      const lease = await leaseCheckout(home);
      if (lease) return new Checkout(store, home, kind, lease);
    }
  }

  private constructor(
    store: Store,
    private readonly home: string,
    private readonly kind: 'work' | 'read',
    private readonly lease: Lock,
  ) {
    super(store, join(home, 'repo'), join(home, 'index'));
    this.notes = readNotes(home);
    rmSync(`${this.index}.lock`, { force: true });
  }

  release(): Promise<void> {
    return this.lease.release();
  }

  async remove(): Promise<void> {
    await removeFolder(this.home);
  }

  note(changes: Notes): void {
    addNotes(this.home, changes);
    this.notes = { ...this.notes, ...changes };
  }

  get provided(): string[] {
    return this.notes.provided ?? [];
  }

  private get submodules(): Submodules {
    return new Submodules(this, join(this.home, 'submodules'), this.provided);
  }

  /** Makes the files those of `commit`, ready for something to run in them. Ignored files stay in a `work` checkout. */
  async open(commit: string): Promise<void> {
    const { cleanAt, openedAt } = this.notes;
    if (cleanAt || openedAt !== commit) this.note({ cleanAt: undefined, openedAt: commit });
    if (!this.ensureFolder() || cleanAt !== commit) {
      await (this.kind === 'read' ? this.resetExactly(commit) : this.reset(commit, excludeArgs(this.provided)));
      if (openedAt !== commit) await this.forgetTracked();
    }
    const excludes = this.provided.map((path) => `/${literalGlob(path)}`);
    resetAgentRepository(this.store, this.dir, { commit, index: this.index, excludes });
  }

  /** A person may commit a file that was provided. From then on the worker's changes to it count. */
  private async forgetTracked(): Promise<void> {
    if (this.provided.length === 0) return;
    const tracked = await this.listFiles('--cached', '--ignored', ...excludeArgs(this.provided));
    const isTracked = (path: string): boolean => tracked.some((file) => isWithin(file, path));
    if (tracked.length > 0) this.note({ provided: this.provided.filter((path) => !isTracked(path)) });
  }

  /** Whether the folder was there. An agent may have removed it, or left a link that git must not follow. */
  private ensureFolder(): boolean {
    if (lstatSync(this.dir, { throwIfNoEntry: false })?.isDirectory()) return true;
    rmSync(this.dir, { force: true });
    mkdirSync(this.dir, { recursive: true });
    if (this.notes.setup) this.note({ setup: undefined });
    return false;
  }

  /** `open` leaves submodules as they were. This puts them at the commits that the index names. */
  async restoreSubmodules(): Promise<void> {
    const submodules = await this.gitlinks();
    const whole = await this.submodules.restore(submodules);
    this.note({ submodules, setup: whole ? this.notes.setup : undefined });
  }

  /** Takes all that is not tracked, in submodules too, as provided. */
  async noteProvided(): Promise<void> {
    const found = [...(await this.untracked()), ...(await this.submodules.untracked(this.notes.submodules ?? {}))];
    this.note({ provided: [...new Set([...this.provided, ...found])] });
  }

  /** The files as they now stand, new ones included, as a tree. They began as the commit `from`. */
  async writeTree(from: string): Promise<string> {
    const edits = await this.stageAll(from);
    if (edits.length === 0) return await this.stagedTree();
    throw new Error(
      `The worker changed files inside the submodule ${edits.map(({ path }) => path).join(', ')}, which a commit of this repository cannot hold. ` +
        `All that it did is kept in ${await this.keepUnsaved()}. Make that change in the submodule's own repository, or tell the worker to leave it alone; then resume.`,
    );
  }

  /** Saves what a try left, and did not commit, as a patch beside its log. Returns the patch's path, if there was any. */
  async keepUnsaved(): Promise<string | undefined> {
    if (!this.notes.unsaved) return undefined;
    const { from, patchFile } = this.notes.unsaved;
    const edits = this.ensureFolder() ? await this.stageAll(from) : undefined;
    const tree = edits && (await this.stagedTree());
    const changed = tree && (edits.length > 0 || tree !== (await this.store.resolve(from))?.tree);
    if (changed) {
      await this.store.git([...patchArgs(from, tree), '--binary', `--output=${patchFile}`]);
      for (const edit of edits) appendFileSync(patchFile, readFileSync(edit.patchFile));
    }
    this.note({ unsaved: undefined });
    return changed ? patchFile : undefined;
  }

  private stageAll(from: string): Promise<SubmoduleEdit[]> {
    return this.addFiles(from).catch((error: unknown) => {
      throw new Error(`The worker's files cannot be committed. They wait in ${this.dir}: ${messageOf(error)}`);
    });
  }

  private async addFiles(from: string): Promise<SubmoduleEdit[]> {
    this.ensureFolder();
    const { submodules = {} } = this.notes;
    // `git add` would run git inside a submodule to look at it, under settings that the worker can write.
    const skipped = [...this.provided, ...Object.keys(submodules)].map(literalGlob);
    const input = ['.', ...skipped.flatMap((glob) => [`:(exclude)${glob}`, `:(exclude)${glob}/*`])].join('\0');
    const add = (allow: number[]): Promise<GitResult> =>
      this.git(['add', '--all', '--verbose', '--pathspec-from-file=-', '--pathspec-file-nul'], { input, allow });

    const { code, stdout } = await add([128]);
    const added = [...stdout.matchAll(/^add '(.*?)\/?'$/gm)].map(([, path = '']) => path);
    if (code !== 0 || added.some((path) => existsSync(join(this.dir, path, '.git')))) {
      await this.git(['read-tree', '--reset', from]);
      await this.flattenRepositories(submodules);
      await add([]);
    }
    return await this.submodules.stage(submodules);
  }

  /** Scaffolding tools run `git init`. Git would record only a pointer to such a folder, and its files would be lost. */
  private async flattenRepositories(submodules: Gitlinks): Promise<void> {
    const changed = await this.listFiles('--modified', '--others', '--exclude-standard', ...excludeArgs(this.provided));
    const nested = changed
      .filter((path) => !Object.hasOwn(submodules, path) && existsSync(join(this.dir, path, '.git')))
      .filter((path) => realpathSync(join(this.dir, path)) === resolve(realpathSync(this.dir), path));
    for (const path of nested) rmSync(join(this.dir, path, '.git'), { recursive: true, force: true });
    if (nested.length > 0) await this.flattenRepositories(submodules);
  }
}
