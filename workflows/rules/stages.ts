import type { Pass, Stage } from '../../contract/index.js';
import { emit } from './flow.js';
import type { Task } from './task.js';
import { update } from './task.js';

/** A pass holds for one commit only, whoever gave it. */
function hasPassed({ review, position }: Task, { name }: Stage): boolean {
  return review.passes.some(({ stage, commit }) => stage === name && commit === position.head.commit);
}

const isSkipped = ({ position }: Task, name: string): boolean => position.head.skippedStages.includes(name);

export function isPending(task: Task, stage: Stage): boolean {
  return !hasPassed(task, stage) && !isSkipped(task, stage.name);
}

/** The stage that judges next: the one that rejected, then the others in order. */
export function pendingStage(task: Task): Stage | undefined {
  const pending = task.terms.policy.stages.filter((stage) => isPending(task, stage));
  return pending.find(({ name }) => name === (task.ladder.decidingStage ?? task.review.rejectedBy)) ?? pending[0];
}

export function stageName(task: Task): string {
  return (pendingStage(task) ?? task.terms.policy.stages.at(-1))?.name ?? '';
}

/** The commit that the current stage last reviewed. */
export function lastSeen(task: Task): string | null {
  return task.review.seen.find(({ stage }) => stage === stageName(task))?.commit ?? null;
}

function recordPass(task: Task, by: Omit<Pass, 'commit'>): Task {
  const pass = { ...by, commit: task.position.head.commit };
  const passes = task.terms.policy.stages.flatMap(({ name }) =>
    name === pass.stage ? [pass] : task.review.passes.filter((other) => other.stage === name),
  );
  return emit(update(task, { review: { passes } }), { type: 'stage.passed', ...pass });
}

export function passStage(task: Task, by: Omit<Pass, 'commit'>): Task {
  return update(recordPass(task, by), {
    review: { rejectedBy: null, unanswered: false },
    ladder: { rejectionsInARow: 0, decidingStage: null },
    unattended: { stallsInARow: 0 },
  });
}

/** Records the stages whose paths the change does not touch. That is no progress, so the count stays. */
export function skipStages(before: Task): Task {
  const { rejectedBy } = before.review;
  // What that stage objected to is no longer part of the change.
  const task =
    rejectedBy && isSkipped(before, rejectedBy)
      ? update(before, { review: { findings: [], rejectedBy: null } })
      : before;
  return task.terms.policy.stages
    .filter((stage) => isSkipped(task, stage.name) && !hasPassed(task, stage))
    .reduce((next, { name }) => recordPass(next, { stage: name, kind: 'skipped', by: [] }), task);
}
