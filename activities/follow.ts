import type { Following, FollowingResult, Position, TaskState } from '../contract/index.js';
import { branchOf, hasEnded } from '../contract/index.js';
import { openStore, type Store } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { orStuck } from './job.js';
import { standingOf } from './other-tasks.js';
import { baseTipOf, hasArrived } from './workspace/branch/base.js';
import { positionAt, revisionOf } from './workspace/branch/position.js';

/** Asks after the task that this one comes after. If Temporal cannot be reached, the activity is tried again. */
export async function follow(job: Job, following: Following): Promise<FollowingResult> {
  const other = await standingOf(following.after);
  if (other === 'open' || (typeof other === 'object' && !hasEnded(other.status))) return { kind: 'waiting' };
  return await orStuck(job, async () => {
    const store = await openStore(job.settings, job);
    await store.fetch();
    const state = typeof other === 'object' ? other : undefined;
    const approved = state?.status === 'approved' ? state : undefined;
    const { position } = following;
    const tip = await baseTipOf(store, position);
    const hasLanded =
      state?.status === 'merged' ||
      (!!position.foundation && !!tip && (await hasArrived(store, position.foundation, tip)));
    if (following.until === 'merged' && approved && !hasLanded) return { kind: 'waiting' };

    const next =
      following.until === 'merged' ? { ...position, foundation: null } : await startAfter(store, following, state);
    if (approved || hasLanded) return { kind: 'ready', position: next };
    const how = state ? `has ended as ${state.status}` : other ? 'was stopped in Temporal' : 'is no longer in Temporal';
    return { kind: 'ended', how, position: next };
  });
}

/** From the other task's work if that is approved and has yet to arrive, and otherwise from the base branch as it is now. */
async function startAfter(
  store: Store,
  { position, after, hasOwnBase }: Following,
  other?: TaskState,
): Promise<Position> {
  const baseBranch = (!hasOwnBase && other?.baseBranch) || position.baseBranch;
  const tip = (await baseTipOf(store, { ...position, baseBranch })) ?? position.base.commit;
  const hasWork = other?.status === 'approved' && other.change.files > 0;
  const work = hasWork
    ? { taskId: after, base: await revisionOf(store, other.baseCommit), commit: other.commit as string }
    : null;
  const foundation = work && !(await hasArrived(store, work, tip)) ? work : null;
  const base = await revisionOf(store, foundation?.commit ?? tip);

  // A hold has made the branch, at a start that may be no part of the new one's history.
  const ref = `refs/heads/${branchOf(position.taskId)}`;
  if ((await store.lookUpOften(ref))[0] === position.head.commit) await store.moveRef(ref, null, position.head.commit);
  return {
    ...(await positionAt(store, position, { baseBranch, onForge: position.onForge, base, head: base })),
    foundation,
  };
}
