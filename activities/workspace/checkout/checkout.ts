import { createHash } from 'node:crypto';
import { lstat, mkdir, rename, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { allFinished } from '../../../host/abort.js';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { prepareGitDir } from '../../../host/git/engine-git-dir.js';
import type { GitOptions, GitResult } from '../../../host/git/git.js';
import type { Store } from '../../../host/git/store.js';
import type { Lock } from '../../../host/lock.js';
import type { Notes } from '../../../project/checkout-notes.js';
import { addNotes, readNotes } from '../../../project/checkout-notes.js';
import { checkoutsDir, leaseCheckout, makeCheckoutsRoot } from '../../../project/state-directory.js';
import type { RawPath } from '../paths.js';
import { fileAt, PathSet, toRaw } from '../paths.js';
import type { Lineage } from './agent-repository.js';
import { refsFor, resetAgentRepository } from './agent-repository.js';
import { adoptFormat1Checkout } from './format-1.js';
import { listingOf } from './listing.js';
import { findOddModes, findStrays } from './strays.js';
import { Submodules } from './submodules.js';
import { WorkTree } from './work-tree.js';

/** `work` is for the worker and the checks, `base` for trying the base, and `read` for reviewers and the architect. */
type CheckoutKind = 'work' | 'base' | 'read';

interface Reset {
  spared: readonly string[];
  keepSubmodules?: boolean;
  exactModes?: boolean;
}

/** A private folder of files, held by one run at a time and reused from round to round. */
export class Checkout extends WorkTree {
  /** What the engine's git folder was last made for. */
  private pointed?: { commit: string; commonDir: string; ready: Promise<void> };

  static async acquire(store: Store, stateDir: string, task: Lineage, kind: CheckoutKind): Promise<Checkout> {
    await makeCheckoutsRoot(stateDir);
    for (let number = 1; ; number++) {
      const name = `${kind}-${number}`;
      const home = join(checkoutsDir(stateDir, task.taskId), name);
      const lease = await leaseCheckout(home);
      if (!lease) continue;
      const usual = folderName(task.taskId, `${hostname()}/${basename(stateDir)}/${name}`);
      try {
        if (kind === 'work') await adoptFormat1Checkout(stateDir, task.taskId, home, join(home, usual));
        const [notes] = await Promise.all([readNotes(home), rm(join(home, 'index.lock'), { force: true })]);
        const checkout = new Checkout(store, join(home, notes.folder ?? usual), home, task, lease, notes);
        if (notes.mustMove) await checkout.move();
        return checkout;
      } catch (error) {
        await lease.release();
        throw error;
      }
    }
  }

  private constructor(
    store: Store,
    dir: string,
    readonly home: string,
    private readonly task: Lineage,
    private readonly lease: Lock,
    public notes: Readonly<Notes>,
  ) {
    super(store, dir, join(home, 'git'), join(home, 'index'));
  }

  private async move(): Promise<void> {
    const [old, folder] = [this.dir, folderName(this.task.taskId, this.dir)];
    await this.note({ folder, mustMove: false, provision: undefined });
    this.dir = join(this.home, folder);
    await unlessMissing(rename(old, this.dir));
  }

  release(): Promise<void> {
    return this.lease.release();
  }

  async remove(): Promise<void> {
    await removeFolder(this.home);
  }

  async note(changes: Notes): Promise<void> {
    await addNotes(this.home, changes);
    this.notes = { ...this.notes, ...changes };
  }

  get provided(): string[] {
    return this.notes.provided ?? [];
  }

  submodules(index = this.index): Submodules {
    return new Submodules(this.withIndex(index), join(this.home, 'submodules'), this.provided);
  }

  /** Makes the files those of `commit`, and no others. */
  async open(commit: string): Promise<void> {
    await this.reset(commit, { spared: [] });
  }

  /** The same down to their permissions, as in a fresh clone. The folders in `cache` stay. */
  async openExactly(commit: string, cache: readonly string[]): Promise<void> {
    await this.reset(commit, { spared: cache, exactModes: true });
  }

  /** All that was provided stays, and submodules are put back at their commits. */
  async reopen(commit: string): Promise<void> {
    await this.reset(commit, { spared: this.provided, keepSubmodules: true });
    await this.submodules().restore((await listingOf(this.store, commit)).submodules);
  }

  private async reset(commit: string, how: Reset): Promise<void> {
    const [refs] = await allFinished([refsFor(this.store, this.task, commit), this.resetFiles(commit, how)]);
    const { keepSubmodules = false } = how;
    await resetAgentRepository(this, {
      taskId: this.task.taskId,
      commit,
      refs,
      excludes: this.provided,
      keepSubmodules,
    });
  }

  private async resetFiles(commit: string, { spared, keepSubmodules, exactModes }: Reset): Promise<void> {
    const remove = (paths: RawPath[]): Promise<unknown> =>
      Promise.all(paths.map((path) => removeFolder(fileAt(this.dir, path))));
    const [listing] = await allFinished([listingOf(this.store, commit), this.pointAt(commit), this.ensureFolder()]);
    const [strays] = await allFinished([findStrays(this.dir, listing, new PathSet(spared)), this.userFilters()]);
    await remove(strays.map(({ path }) => path));
    if (!keepSubmodules) await remove(Object.keys(listing.submodules).map(toRaw));

    const [odd] = await allFinished([exactModes ? findOddModes(this.dir, spared) : [], this.restoreTracked(commit)]);
    if (odd.length === 0) return;
    await remove(odd);
    await this.restoreTracked(commit);
  }

  /** Readies the engine's git for a folder that began as `commit`. */
  pointAt(commit: string): Promise<void> {
    const ready = prepareGitDir(this.gitDir, this.store, commit, this.notes.gitDir).then(async (gitDir) => {
      if (gitDir === this.notes.gitDir) return;
      this.shared.filters = undefined;
      await this.note({ gitDir });
    });
    this.pointed = { commit, commonDir: this.store.commonDir, ready };
    return ready;
  }

  /** The engine's git folder links into the repository, which may have been renamed while an agent or a check ran. */
  override async git(args: string[], options?: Partial<GitOptions>): Promise<GitResult> {
    const { pointed } = this;
    if (pointed) await (pointed.commonDir === this.store.commonDir ? pointed.ready : this.pointAt(pointed.commit));
    return await super.git(args, options);
  }

  async restoreTracked(commit: string): Promise<void> {
    const { attributes } = await listingOf(this.store, commit);
    if (attributes !== (this.notes.attributes ?? '')) {
      // Under other attributes, a file that has not changed may be written differently.
      await rm(this.index, { force: true });
      await this.note({ attributes });
    }
    await this.checkOut(commit);
  }

  /** Whether the folder was there. An agent may have removed it, or left a link that git must not follow. */
  async ensureFolder(): Promise<boolean> {
    if ((await unlessMissing(lstat(this.dir)))?.isDirectory()) return true;
    await rm(this.dir, { force: true });
    await mkdir(this.dir, { recursive: true });
    if (this.notes.provision) await this.note({ provision: undefined });
    return false;
  }
}

/** Tools such as Docker Compose name what they make after the folder, in lower case. */
function folderName(taskId: string, place: string): string {
  const hash = createHash('sha256').update(`${place}/${taskId}`).digest('hex');
  return `${taskId
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 30)}-${hash.slice(0, 8)}`;
}
