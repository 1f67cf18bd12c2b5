import type { TaskState } from '../contract/index.js';
import { mergeTrees } from '../host/git/merge.js';
import { openStore, type Store } from '../host/git/store.js';
import { readSettings } from '../project/config/source.js';
import type { Project } from '../project/project.js';
import { listed } from '../text/index.js';
import { baseRefsOf, baseTipOf } from './workspace/branch/base.js';
import { mergedCommit } from './workspace/branch/merged.js';

// What the repository says now of tasks whose state is as of their last step. It loads little, since `show` uses it.

const LOOK_MS = 10_000;

type Work = Pick<TaskState, 'commit' | 'baseCommit' | 'baseBranch'>;

export class LocalView {
  /** Undefined where there is no repository to look at. A remote is seen as it was last fetched, unless `fetch`. */
  static async open(project: Project | undefined, { fetch = false } = {}): Promise<LocalView | undefined> {
    try {
      if (!project) return undefined;
      const settings = readSettings(project);
      const store = await openStore(settings, { signal: AbortSignal.timeout(LOOK_MS), report: () => {}, once: true });
      if (fetch) await store.fetch();
      return new LocalView(store);
    } catch {
      return undefined;
    }
  }

  private constructor(private readonly store: Store) {}

  /** Whether the work is on its base branch. Null if that cannot be told from here. */
  async hasReachedBase({ commit, baseCommit, baseBranch }: Work): Promise<boolean | null> {
    const { store } = this;
    if (!commit || !baseCommit || !baseBranch) return null;
    try {
      const refs = [true, false].flatMap((onForge) => baseRefsOf(store, { baseBranch, onForge }));
      const tips = new Set(await store.lookUpOften(...refs));
      const work = { base: { commit: baseCommit }, commits: [commit] };
      for (const tip of tips) if (tip && (await mergedCommit(store, work, tip))) return true;
      return [...tips].some(Boolean) ? false : null;
    } catch {
      return null;
    }
  }

  /** The state, with `moved` as the repository has it now. */
  async refresh(state: TaskState): Promise<TaskState> {
    const { store } = this;
    const { commit, baseCommit, baseBranch, moved } = state;
    if (!commit || !baseCommit || !(state.hold || state.status === 'approved')) return state;
    try {
      const [[tip, here], baseTip] = await Promise.all([
        store.lookUpOften(`refs/heads/${state.branch}`, commit),
        baseTipOf(store, { baseBranch, onForge: !!state.pullRequest }),
      ]);
      if (!here) return state;
      const branch =
        tip && tip !== commit && !(await store.isAncestor(tip, commit)) ? tip : moved.branch === tip ? tip : null;
      // The work of the task that this one comes after may not have arrived yet, and without it there is no telling.
      const hasMoved = baseTip && baseTip !== baseCommit && (await store.isAncestor(baseCommit, baseTip));
      if (!hasMoved) return { ...state, moved: { ...moved, branch } };
      const { conflicts } = await mergeTrees(store, { from: baseCommit, ours: commit, theirs: baseTip });
      return { ...state, moved: { branch, base: baseTip, conflicts: listed(conflicts) } };
    } catch {
      return state;
    }
  }
}
