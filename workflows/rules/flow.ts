import type { EndStatus, TaskEvent } from '../../contract/index.js';
import type { Step } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

type Unstamped<Event> = Event extends TaskEvent ? Omit<Event, 'seq' | 'at'> : never;

export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}

export function emit(task: Task, event: Unstamped<TaskEvent>): Task {
  const seq = task.log.seq + 1;
  return update(task, { log: { seq, events: [...task.log.events, { seq, at: isoTime(task.nowMs), ...event }] } });
}

export function goTo(task: Task, step: Step): Task {
  return { ...task, step, turn: task.turn + 1 };
}

export function leaveHold(task: Task): Task {
  const { open, waitedMs } = task.holds;
  if (!open) return task;
  return update(task, { holds: { open: null, waitedMs: waitedMs + task.nowMs - Date.parse(open.hold.since) } });
}

export function end(task: Task, status: EndStatus, outcome: string): Task {
  return goTo(leaveHold(task), { kind: 'finish', status, outcome });
}

export function unreachable(value: never): never {
  throw new Error(`Unhandled case: ${JSON.stringify(value)}`);
}
