import type { Pass, Stage } from '../../contract/index.js';
import { emit } from './flow.js';
import type { Task } from './task.js';

/** A pass holds for one commit only, except that an agent stage which a person passed stays passed. */
function hasPassed(task: Task, stage: Stage): boolean {
  const pass = task.passes.find((candidate) => candidate.stage === stage.name);
  return pass?.commit === task.position.head.commit || (pass?.kind === 'person' && stage.reviewers !== undefined);
}

/** The stage that judges next: the one that rejected, then the others in order. */
export function pendingStage(task: Task): Stage | undefined {
  const pending = task.policy.stages.filter((stage) => !hasPassed(task, stage));
  return pending.find((stage) => stage.name === (task.decidingStage ?? task.rejectedBy)) ?? pending[0];
}

export function stageName(task: Task): string {
  return (pendingStage(task) ?? task.policy.stages.at(-1))?.name ?? '';
}

/** The commit that the current stage last reviewed. */
export function lastSeen(task: Task): string | null {
  return task.seen.find(({ stage }) => stage === stageName(task))?.commit ?? null;
}

export function passStage(task: Task, by: Omit<Pass, 'commit'>): Task {
  const pass = { ...by, commit: task.position.head.commit };
  const passes = task.policy.stages.flatMap(({ name }) =>
    name === pass.stage ? [pass] : task.passes.filter((other) => other.stage === name),
  );
  return emit(
    {
      ...task,
      passes,
      changesRequestedCount: 0,
      stallsInARow: 0,
      rejectedBy: null,
      decidingStage: null,
      reviewStands: false,
    },
    { type: 'stage.passed', ...pass },
  );
}
