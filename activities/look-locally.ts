import type { TaskState } from '../contract/index.js';
import { mergeTrees } from '../host/git/merge.js';
import { openStore, type Store } from '../host/git/store.js';
import type { Settings } from '../project/settings.js';
import { listed } from '../text/index.js';
import { baseRefsOf } from './workspace/branch/base.js';
import { mergedCommit } from './workspace/branch/merged.js';

// What the repository says now of tasks whose state is as of their last step. It asks with `lookUp`, since the git
// behind `lookUpOften` lingers, and would keep a command from ending.

const LOOK_MS = 10_000;

type Work = Pick<TaskState, 'commit' | 'baseCommit' | 'baseBranch'>;

export interface Seen {
  state: TaskState;
  /** Whether approved work is on its base branch, if that can be told. */
  reachedBase: boolean | null;
}

/** A task that stands still, as it is by now: people may have committed or merged. For any other, `open` is not called. */
export async function lookAt(state: TaskState, open: () => Promise<LocalView | undefined>): Promise<Seen> {
  const isApproved = state.status === 'approved' && state.change.files > 0;
  const view = isApproved || state.hold ? await open() : undefined;
  if (!view) return { state, reachedBase: null };
  const [reachedBase, moved] = await Promise.all([
    isApproved ? view.hasReachedBase(state) : null,
    view.movesOf(state).catch(() => state.moved),
  ]);
  return { state: reachedBase ? state : { ...state, moved }, reachedBase };
}

export class LocalView {
  /** Undefined where there is no repository to look at. A remote is seen as it was last fetched, unless `fetch`. */
  static async open(settings: Settings | undefined, { fetch = false } = {}): Promise<LocalView | undefined> {
    try {
      if (!settings) return undefined;
      const store = await openStore(settings, { signal: AbortSignal.timeout(LOOK_MS), report: () => {}, once: true });
      if (fetch) await store.fetch();
      return new LocalView(store);
    } catch {
      return undefined;
    }
  }

  /** By base branch, which the tasks of a list share. */
  private readonly tips = new Map<string, Promise<(string | undefined)[]>>();

  private constructor(private readonly store: Store) {}

  /** Whether the work is on its base branch. Null if that cannot be told from here. */
  async hasReachedBase({ commit, baseCommit, baseBranch }: Work): Promise<boolean | null> {
    const { store } = this;
    if (!commit || !baseCommit || !baseBranch) return null;
    try {
      const refs = [true, false].flatMap((onForge) => baseRefsOf(store, { baseBranch, onForge }));
      const tips = new Set(await this.tips.getOrInsertComputed(baseBranch, () => store.lookUp(...refs)));
      const work = { base: { commit: baseCommit }, commits: [commit] };
      for (const tip of tips) if (tip && (await mergedCommit(store, work, tip))) return true;
      return [...tips].some(Boolean) ? false : null;
    } catch {
      return null;
    }
  }

  /** The state's `moved`, as the repository has it now. */
  async movesOf({
    branch,
    commit,
    baseCommit,
    baseBranch,
    pullRequest,
    moved,
  }: TaskState): Promise<TaskState['moved']> {
    const { store } = this;
    if (!commit || !baseCommit) return moved;
    const baseRefs = baseRefsOf(store, { baseBranch, onForge: !!pullRequest });
    const [tip, isHere, ...baseTips] = await store.lookUp(`refs/heads/${branch}`, commit, ...baseRefs);
    if (!isHere) return moved;
    const baseTip = baseTips.find(Boolean);
    const [isBranchAhead, isBaseAhead] = await Promise.all([
      tip && tip !== commit && store.isAncestor(tip, commit).then((isBehind) => !isBehind),
      // The work of the task that this one comes after may not have arrived yet, and without it there is no telling.
      baseTip && baseTip !== baseCommit && store.isAncestor(baseCommit, baseTip),
    ]);
    const branchTip = tip && (isBranchAhead || moved.branch === tip) ? tip : null;
    if (!baseTip || !isBaseAhead) return { ...moved, branch: branchTip };
    const { conflicts } = await mergeTrees(store, { from: baseCommit, ours: commit, theirs: baseTip });
    return { branch: branchTip, base: baseTip, conflicts: listed(conflicts) };
  }
}
