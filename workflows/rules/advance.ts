import type { PullRequestLink, Reopening } from '../../contract/index.js';
import { afterWaiting } from './agents.js';
import { afterAbandonedAgent, afterAgent } from './answers.js';
import { afterFinishing, afterLooking, afterOpening, afterReminding } from './branch.js';
import { afterChecks } from './checks.js';
import { afterCi } from './ci.js';
import { goTo, unreachable } from './flow.js';
import { afterFollowing } from './following.js';
import { afterAbandonedLanding, afterLanding } from './landing.js';
import { afterPreparing } from './new-task.js';
import { afterPublishing, notePullRequest } from './pull-request.js';
import { afterRefreshing } from './recipe.js';
import { reopen } from './reopening.js';
import { afterVerifying, close, receiveSignal } from './signals.js';
import type { Outcomes, StepOf, StepResult } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

/** Everything that can happen to a task. */
export type Input =
  | ({ kind: 'outcome'; turn: number } & StepResult)
  | { kind: 'signal'; name: string; payload: unknown }
  /** The first thing to happen in a new run of a finished task. */
  | { kind: 'reopened'; decision: Reopening }
  /** The pull request was brought up to date, which may have opened it. */
  | { kind: 'shown'; pullRequest: PullRequestLink }
  | { kind: 'cancelled' }
  | { kind: 'archived'; count: number };

const AFTER_STEP: { [Kind in keyof Outcomes]: (task: Task, step: StepOf<Kind>, outcome: Outcomes[Kind]) => Task } = {
  prepare: afterPreparing,
  follow: afterFollowing,
  refresh: afterRefreshing,
  agents: afterAgent,
  wait: afterWaiting,
  check: afterChecks,
  judge: afterLooking,
  publish: afterPublishing,
  ci: afterCi,
  land: afterLanding,
  open: afterOpening,
  hold: (task) => goTo(task, { kind: 'remind' }),
  remind: afterReminding,
  verify: afterVerifying,
  finish: afterFinishing,
};

/** The rules, whole: the task after one thing has happened to it. */
export function advance(before: Task, input: Input, nowMs: number): Task {
  const task = { ...before, nowMs };
  if (input.kind === 'archived') return update(task, { log: { events: task.log.events.slice(input.count) } });
  if (input.kind === 'reopened') return reopen(task, input.decision);
  // `task.ended` is the last event, whatever else arrives before the workflow returns.
  if (task.step.kind === 'done') return task;
  switch (input.kind) {
    case 'outcome':
      if (input.turn === task.turn) return afterStep(task, input);
      if (input.step === 'land') return afterAbandonedLanding(task, input.outcome);
      return input.step === 'agents' ? afterAbandonedAgent(task, input.outcome) : task;
    case 'signal':
      return receiveSignal(task, input.name, input.payload);
    case 'shown':
      // A later one takes the place of one that the forge would not reopen.
      return input.pullRequest.number > (task.forge.pullRequest?.number ?? 0)
        ? notePullRequest(task, input.pullRequest)
        : task;
    case 'cancelled':
      return task.step.kind === 'finish' ? task : close(task, 'closed', 'Cancelled in Temporal.');
    default:
      return unreachable(input);
  }
}

function afterStep<Kind extends keyof Outcomes>(task: Task, { step, outcome }: StepResult<Kind>): Task {
  // The turn is the same, and so the kind of step is.
  return AFTER_STEP[step](task, task.step as StepOf<Kind>, outcome);
}
