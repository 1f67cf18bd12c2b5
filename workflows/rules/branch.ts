import type { BranchChange, BranchStatus, Synced } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { adoptCommit, endAsMerged, mergedEnding } from './commits.js';
import { afterOvertaking, noteBase } from './conflicts.js';
import { emit, goTo, unreachable } from './flow.js';
import { awaitDecision, block, openHold, remind } from './holds.js';
import { judge } from './judging.js';
import type { Ending, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

// What follows from each look at the branch.

/** An agent or the checks did not begin, since the repository is not as the task left it. */
export function afterBranchChange(task: Task, change: BranchChange): Task {
  switch (change.kind) {
    case 'merged':
      return endAsMerged(task, change.commit);
    case 'overtaken':
      return afterOvertaking(task, change);
    case 'moved': {
      // The worker and the architect go on from the person's commit. Judging starts again on it.
      const { step } = task;
      const adopted = adoptCommit(task, change);
      return step.kind === 'agents' && step.role !== 'reviewer' ? goTo(adopted, step) : judge(adopted);
    }
    case 'diverged':
    case 'stuck':
      return block(task, change.detail);
    default:
      return unreachable(change);
  }
}

/** A held task follows an edit of `notify`. */
export function noteSync(task: Task, synced: Synced): Task {
  const { branch, configured } = synced;
  return update(noteBase(task, synced), {
    upstream: { branchTip: branch.kind === 'moved' || branch.kind === 'diverged' ? branch.head.commit : null },
    terms: { notifyOn: configured?.notifyOn ?? task.terms.notifyOn },
    position: { seenTip: branch.kind === 'current' ? branch.tip : task.position.seenTip },
  });
}

export function afterLooking(before: Task, _: StepOf<'judge'>, synced: Synced): Task {
  const task = noteSync(before, synced);
  return synced.branch.kind === 'current' ? judge(task) : afterBranchChange(task, synced.branch);
}

export function afterOpening(before: Task, { cause }: StepOf<'open'>, synced: Synced): Task {
  const task = noteSync(before, synced);
  const { branch } = synced;
  if (branch.kind === 'current') return openHold(task, cause);
  if (branch.kind === 'merged' || branch.kind === 'overtaken') return afterBranchChange(task, branch);
  if (branch.kind === 'moved')
    return cause.reason === 'approval' ? judge(adoptCommit(task, branch)) : openHold(task, cause);
  if (cause.reason === 'budget' || cause.reason === 'agent_failed' || cause.reason === 'approval') {
    const detail = `${branch.detail}\n${cause.detail}`;
    return openHold(task, { reason: 'blocked', detail, retry: cause.retry ?? { kind: 'judge' } });
  }
  return openHold(task, { ...cause, detail: [...new Set([cause.detail, branch.detail])].join('\n') });
}

export function afterReminding(before: Task, _: StepOf<'remind'>, synced: Synced): Task {
  const task = noteSync(before, synced);
  const { branch } = synced;
  return branch.kind === 'merged' || branch.kind === 'overtaken'
    ? afterBranchChange(task, branch)
    : awaitDecision(remind(task));
}

export function afterFinishing(before: Task, step: StepOf<'finish'>, synced: Synced): Task {
  const task = noteSync(before, synced);
  const ending = finalEnding(task, step, synced.branch);
  const done = { kind: 'done', endedAtMs: task.nowMs, mergeCommit: step.mergeCommit, ...ending } as const;
  return goTo(emit(task, { type: 'task.ended', ...ending }), done);
}

/** The last look at the branch may have something to add. */
function finalEnding(task: Task, { status, outcome }: Ending, branch: BranchStatus): Ending {
  const mayHaveLanded = status === 'closed' && task.terms.lands;
  if (branch.kind === 'merged' && (status === 'needs_work' || status === 'failed' || mayHaveLanded))
    return mergedEnding(task, branch.commit);
  if (branch.kind === 'moved' && status === 'approved') {
    const tip = shortCommit(branch.head.commit);
    return { status, outcome: `${outcome} The branch has since moved on to ${tip}, which is not approved.` };
  }
  const adds = 'detail' in branch && !outcome.includes(branch.detail);
  return { status, outcome: adds ? `${outcome} ${branch.detail}` : outcome };
}
