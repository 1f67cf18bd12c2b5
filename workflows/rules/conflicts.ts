import type { BaseChange, BaseStatus, PersonsWork, WithBaseStatus, WorkerBrief } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { withBase } from './commits.js';
import { nextAgents } from './decisions.js';
import { emit, leaveHold } from './flow.js';
import { hold } from './holds.js';
import { judge } from './judging.js';
import { startWorker, workerStep } from './rounds.js';
import type { Task } from './task.js';
import { update } from './task.js';

// What follows from each look at the base branch.

export function noteBase(task: Task, { baseStatus }: WithBaseStatus): Task {
  return baseStatus ? update(task, { upstream: { baseStatus } }) : task;
}

/** What is known of the head commit against the base branch. */
export function knownBaseStatus({ upstream: { baseStatus }, position }: Task): BaseStatus | null {
  return baseStatus?.commit === position.head.commit ? baseStatus : null;
}

export function conflictsOf(task: Task): string[] {
  return knownBaseStatus(task)?.conflicts ?? [];
}

/** Reviewers found a conflict as they were about to begin, or a merge round found that its conflict has gone. */
export function afterBaseChange(task: Task, change: BaseChange): Task {
  return judge(update(noteBase(task, change), { ladder: { merging: false } }));
}

export function beginMerge(task: Task): Task {
  return update(task, { ladder: { merging: true }, unattended: { mergeRounds: task.unattended.mergeRounds + 1 } });
}

/** A merge round is no rejection, and no step of the ladder. */
export function resolveConflict(before: Task): Task {
  const paths = conflictsOf(before);
  const task = emit(before, { type: 'conflict', baseTip: knownBaseStatus(before)?.tip ?? '', paths });
  const { update: isOn } = task.terms.policy;
  if (isOn && task.unattended.mergeRounds < LIMITS.mergeRounds) return startWorker(beginMerge(task));
  const why = isOn ? `again, after ${LIMITS.mergeRounds} merge rounds` : 'and "update" is off';
  const detail = `The work conflicts with ${task.position.baseBranch} ${why}: ${paths.join(', ')}`;
  return hold(task, { reason: 'conflict', detail, retry: workerStep(task) });
}

export function mergeForWorker({ upstream, ladder, terms }: Task): WorkerBrief['merge'] {
  if (ladder.startOver) return 'never';
  if (upstream.mustMerge) return 'always';
  return ladder.merging || terms.policy.update ? 'on_conflict' : 'never';
}

/** The work that the task started from was merged, which is not what it was asked for. */
export function afterOvertaking(before: Task, { base, head }: PersonsWork): Task {
  const { commits, inherited, baseBranch } = before.position;
  const task = update(withBase(leaveHold(before), base), {
    position: { head, commits: commits.filter((commit) => !inherited.includes(commit)), inherited: [] },
    spec: { partlyMerged: true },
    upstream: { mustMerge: true },
    // What is left to do needs another, if this one was merged.
    forge: { pullRequest: null, published: null },
    ladder: { merging: false, decidingStage: null },
  });
  const detail = `The work that this task started from (${shortCommit(base.commit)}) has reached ${baseBranch}, and its request is not done. Resume to go on from ${baseBranch}.`;
  return hold(task, { reason: 'blocked', detail, retry: nextAgents(task) });
}
