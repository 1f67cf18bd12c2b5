import { durationMs, type Hold, LIMITS } from '../../contract/index.js';
import { shorten } from '../../text/index.js';
import { emit, end, goTo, isoTime } from './flow.js';
import { pendingStage } from './stages.js';
import type { Cause, Task } from './task.js';

export function assigneesOf(task: Task): string[] {
  const person = task.responsibleUserId ?? task.createdByUserId;
  return pendingStage(task)?.approvers ?? (person ? [person] : []);
}

/** Stops for a person or, with nobody to ask, ends the task. */
export function hold(task: Task, cause: Cause): Task {
  if (assigneesOf(task).length > 0) return goTo(task, { kind: 'open', cause });
  return end(task, cause.reason === 'agent_failed' ? 'failed' : 'needs_work', cause.detail);
}

/** Holds as `blocked`, to take the current step again on `resume`. */
export function block(task: Task, detail: string): Task {
  return hold(task, { reason: 'blocked', detail, retry: task.step });
}

export function openHold(task: Task, { reason, detail, retry }: Cause): Task {
  const opened: Hold = {
    number: task.holdCount + 1,
    reason,
    detail: shorten(detail, 2 * LIMITS.causeBytes),
    assignees: assigneesOf(task),
    commit: task.position.head.commit,
    since: isoTime(task.nowMs),
  };
  const held = { ...task, holdCount: opened.number, held: { hold: opened, retry } };
  return awaitDecision(emit(held, { type: 'hold.opened', hold: opened }));
}

export function remind(task: Task, { number, assignees }: Hold): Task {
  return emit(task, { type: 'hold.reminder', hold: number, assignees });
}

export function awaitDecision(task: Task): Task {
  return goTo(task, { kind: 'hold', remindAtMs: task.nowMs + durationMs(task.policy.remindEvery) });
}
