import type { Hold } from '../../contract/index.js';
import { durationMs, LIMITS } from '../../contract/index.js';
import { shorten } from '../../text/index.js';
import { emit, end, goTo, isoTime } from './flow.js';
import { pendingStage } from './stages.js';
import type { HoldCause } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function assigneesOf(task: Task): string[] {
  const person = task.terms.responsibleUserId ?? task.terms.createdByUserId;
  return pendingStage(task)?.approvers ?? (person ? [person] : []);
}

/** Stops for a person or, with nobody to ask, ends the task. */
export function hold(task: Task, cause: HoldCause): Task {
  if (assigneesOf(task).length > 0) return goTo(task, { kind: 'open', cause });
  return end(task, cause.reason === 'agent_failed' ? 'failed' : 'needs_work', cause.detail);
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
    assignees: assigneesOf(task),
    commit: task.position.head.commit,
    since: isoTime(task.nowMs),
  };
  const held = update(task, { holds: { count: opened.number, open: { hold: opened, retry } } });
  return awaitDecision(emit(held, { type: 'hold.opened', hold: opened }));
}

export function remind(task: Task): Task {
  const { open } = task.holds;
  return open ? emit(task, { type: 'hold.reminder', hold: open.hold.number, assignees: open.hold.assignees }) : task;
}

export function awaitDecision(task: Task): Task {
  return goTo(task, { kind: 'hold', remindAtMs: task.nowMs + durationMs(task.terms.policy.remindEvery) });
}
