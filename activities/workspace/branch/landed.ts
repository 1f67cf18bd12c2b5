import type { BranchStatus, Position } from '../../../contract/index.js';
import { branchOf } from '../../../contract/index.js';
import type { Store } from '../../../host/git/store.js';
import { shareCommit, sharedRef } from './kept-commits.js';
import { removeRemoteBranch } from './remote.js';

// What a landing leaves in git.

/** Set before the base branch is moved to `commit`, so that whoever takes the step again can tell that it was. */
export const landingRef = (taskId: string, commit = ''): string => sharedRef(taskId, `landing/${commit}`);

/** The commit that lastword put on the base branch for that task, if it did. An earlier task may have had the same id. */
export async function landedCommit(
  store: Store,
  { taskId, base }: Pick<Position, 'taskId' | 'base'>,
  baseTip: string,
): Promise<string | undefined> {
  const since = [`--merged=${baseTip}`, `--no-merged=${base.commit}`];
  return (
    (await store.git(['for-each-ref', '--count=1', '--format=%(objectname)', ...since, landingRef(taskId)])) ||
    undefined
  );
}

/** Removes the branch of work that has landed, and keeps its rounds. One that a person is using stays. */
export async function removeBranch(store: Store, position: Position): Promise<BranchStatus> {
  const { taskId, head } = position;
  const [branch, ref] = [branchOf(taskId), `refs/heads/${branchOf(taskId)}`];
  await store.fetch();
  const [[tip], worktree] = await Promise.all([
    store.lookUpOften(ref),
    store.checkedOutIn(ref),
    shareCommit(store, position, head.commit),
  ]);
  if (tip && (tip !== head.commit || worktree)) {
    const why = worktree ? `it is checked out in ${worktree}` : 'it has been moved';
    return { kind: 'stuck', detail: `The branch ${branch} stays, since ${why}.` };
  }
  if (tip) await store.moveRef(ref, null, tip);
  if (position.onForge) await removeRemoteBranch(store, position);
  return { kind: 'current', tip: null };
}
