import type { Pass, Stage } from '../../contract/index.js';
import { emit } from './flow.js';
import type { Task } from './task.js';
import { update } from './task.js';

/** A pass holds for one commit only, whoever gave it. */
function hasPassed({ review, position }: Task, { name }: Stage): boolean {
  return review.passes.some(({ stage, commit }) => stage === name && commit === position.head.commit);
}

/** The stage that judges next: the one that rejected, then the others in order. */
export function pendingStage(task: Task): Stage | undefined {
  const pending = task.terms.policy.stages.filter((stage) => !hasPassed(task, stage));
  return pending.find(({ name }) => name === (task.ladder.decidingStage ?? task.review.rejectedBy)) ?? pending[0];
}

export function stageName(task: Task): string {
  return (pendingStage(task) ?? task.terms.policy.stages.at(-1))?.name ?? '';
}

/** The commit that the current stage last reviewed. */
export function lastSeen(task: Task): string | null {
  return task.review.seen.find(({ stage }) => stage === stageName(task))?.commit ?? null;
}

export function passStage(task: Task, by: Omit<Pass, 'commit'>): Task {
  const pass = { ...by, commit: task.position.head.commit };
  const passes = task.terms.policy.stages.flatMap(({ name }) =>
    name === pass.stage ? [pass] : task.review.passes.filter((other) => other.stage === name),
  );
  const passed = update(task, {
    review: { passes, rejectedBy: null, unanswered: false },
    ladder: { rejectionsInARow: 0, decidingStage: null },
    unattended: { stallsInARow: 0 },
  });
  return emit(passed, { type: 'stage.passed', ...pass });
}
