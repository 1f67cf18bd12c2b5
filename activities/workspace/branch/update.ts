import type { BranchStatus, Position } from '../../../contract/index.js';
import { branchOf } from '../../../contract/index.js';
import { PushRefusedError, RefMovedError } from '../../../host/git/errors.js';
import type { Store } from '../../../host/git/store.js';
import { shortCommit } from '../../../text/index.js';
import { snapshotOf } from '../snapshot.js';
import { baseRefsOf } from './base.js';
import { sharedRef } from './kept-commits.js';
import { uploadLfsObjects } from './lfs.js';
import { mergedWork, personsWork } from './persons-work.js';
import { revisionOf } from './position.js';
import { endsInRefused, lastAccepted, takePushes } from './remote.js';

/** The recorded commit is in no repository that this host can reach. */
class LostCommitError extends Error {}

/**
 * Moves the branch forward to the recorded commit, unless the repository has changed in a way that the rules must hear
 * of first. It moves no branch back or aside, except off a commit that the forge refused, so a try that was given up
 * for dead can do no harm this late.
 */
export async function updateBranch(store: Store, position: Position): Promise<BranchStatus> {
  try {
    return await lookAndMove(store, position);
  } catch (error) {
    // The reviewers of a stage all do this at once. One that loses the race finds, on a second look, nothing to do.
    if (error instanceof RefMovedError || error instanceof PushRefusedError) return await lookAndMove(store, position);
    throw error;
  }
}

/** A commit that cannot be published does not stop the worker, whose next one takes its place. */
export async function updateBranchForWorker(store: Store, position: Position): Promise<BranchStatus> {
  let failure: unknown;
  try {
    const branch = await updateBranch(store, position);
    if (branch.kind !== 'current' || !(await endsInRefused(store, position))) return branch;
  } catch (error) {
    if (!(error instanceof PushRefusedError || error instanceof LostCommitError)) throw error;
    failure = error;
  }
  const tip = await lastAccepted(store, position);
  // Not even the branch could be made, which no worker can mend.
  if (!tip) throw failure;
  return { kind: 'current', tip };
}

async function lookAndMove(store: Store, position: Position): Promise<BranchStatus> {
  const { taskId, head, withheld, seenTip } = position;
  const ref = `refs/heads/${branchOf(taskId)}`;
  await store.fetch();
  const clash = position.onForge && (await takePushes(store, position));
  if (clash) return clash;
  const [tip, exists, parent, ...found] = await store.lookUpOften(
    ref,
    `${head.commit}^{commit}`,
    `${head.commit}^`,
    ...baseRefsOf(store, position),
  );
  if (!exists) {
    throw new LostCommitError(
      `The commit ${shortCommit(head.commit)} is not in the repository: the host that made it may not have been able to push it. Resume once it has, or request changes to go on from the branch.`,
    );
  }
  const baseTips = [...new Set(found.filter((commit) => commit !== undefined))];
  // Nearly always the branch is at the commit or one behind it, and git need not be asked.
  const shared = !tip || tip === head.commit || tip === parent ? tip : await store.mergeBase(tip, head.commit);
  const isBehind = !!tip && tip !== head.commit && tip === shared;
  const movedBack = isBehind && !!seenTip && tip !== seenTip && (await store.isAncestor(tip, seenTip));
  const isReplaced = shared !== tip && shared !== head.commit && (await endsInRefused(store, position));
  const theirs =
    tip && !isReplaced && (shared !== tip || movedBack) ? await personsWork(store, position, tip, baseTips) : undefined;

  const merged = await mergedWork(store, position, theirs, baseTips);
  if (merged && position.inherited.includes(merged)) return await overtaken(store, position, merged);
  if (merged) return { kind: 'merged', commit: merged };
  if (theirs) {
    const nothingIsLost = shared === head.commit || (movedBack && seenTip === head.commit);
    return nothingIsLost
      ? { kind: 'moved', ...theirs }
      : { kind: 'diverged', detail: divergence(store, position), ...theirs };
  }

  const target = withheld && tip !== head.commit ? (parent ?? head.commit) : head.commit;
  if (tip === target || (tip && isReplaced && withheld)) return { kind: 'current', tip };
  const worktree = tip && (await store.checkedOutIn(ref));
  if (worktree) {
    const detail = `${cannotMove(position)}: it is checked out in ${worktree}. Switch to another branch there, then resume or decide.`;
    return { kind: 'stuck', detail };
  }
  await uploadLfsObjects(store, position.base.commit, target);
  await store.moveRef(ref, target, tip ?? '');
  return { kind: 'current', tip: target };
}

async function overtaken(store: Store, position: Position, commit: string): Promise<BranchStatus> {
  const base = await revisionOf(store, commit);
  return { kind: 'overtaken', base, head: await snapshotOf(store, { ...position, base }, position.head) };
}

function cannotMove({ taskId, head }: Position): string {
  return `The branch ${branchOf(taskId)} cannot be moved to ${shortCommit(head.commit)}`;
}

function divergence({ url }: Store, position: Position): string {
  const { commit } = position.head;
  const merge = url
    ? `git fetch origin ${sharedRef(position.taskId, commit)} && git merge ${commit} && git push`
    : `git merge ${commit}`;
  return `${cannotMove(position)}: it has diverged. Merge that commit into it (${merge}), or rename the branch to set your commits aside; then resume or decide.`;
}
