import type { Hold, HoldReason } from '../../contract/index.js';
import { durationMs, LIMITS } from '../../contract/index.js';
import { shorten } from '../../text/index.js';
import { emit, end, goTo, isoTime } from './flow.js';
import { owesDraft } from './pull-request.js';
import { pendingStage } from './stages.js';
import type { HoldCause, Step } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function assigneesOf(task: Task, reason?: HoldReason): string[] {
  const { responsibleUserId, createdByUserId } = task.terms;
  const person = responsibleUserId ?? createdByUserId ?? (reason === 'paused' ? task.holds.pause?.by : undefined);
  // Approving the plan passes no stage.
  if (reason === 'plan' && person) return [person];
  return pendingStage(task)?.approvers ?? (person ? [person] : []);
}

/** Stops for a person or, with nobody to ask, ends the task. */
export function hold(task: Task, cause: HoldCause): Task {
  if (assigneesOf(task, cause.reason).length > 0)
    return goTo(task, { kind: owesDraft(task) ? 'publish' : 'open', cause });
  return end(task, cause.reason === 'agent_failed' ? 'failed' : 'needs_work', cause.detail);
}

export function holdPaused(task: Task, retry: Step): Task {
  return hold(task, { reason: 'paused', detail: task.holds.pause?.detail ?? '', retry });
}

/** Holds as `blocked`, to take the current step again on `resume`. */
export function block(task: Task, detail: string): Task {
  return hold(task, { reason: 'blocked', detail, retry: task.step });
}

export function openHold(task: Task, { reason, detail, retry }: HoldCause): Task {
  const opened: Hold = {
    number: task.holds.count + 1,
    reason,
    detail: shorten(detail, 2 * LIMITS.causeBytes),
    assignees: assigneesOf(task, reason),
    commit: task.position.head.commit,
    since: isoTime(task.nowMs),
  };
  // Any hold is the pause that was asked for.
  const held = update(task, { holds: { count: opened.number, pause: null, open: { hold: opened, retry } } });
  return awaitDecision(emit(held, { type: 'hold.opened', hold: opened }));
}

export function remind(task: Task): Task {
  const { open } = task.holds;
  return open ? emit(task, { type: 'hold.reminder', hold: open.hold.number, assignees: open.hold.assignees }) : task;
}

export function awaitDecision(task: Task): Task {
  return goTo(task, { kind: 'hold', remindAtMs: task.nowMs + durationMs(task.terms.policy.remindEvery) });
}
