import type { EndStatus, Phase, TaskEvent } from '../../contract/index.js';
import { roundLinesAfter } from './round-lines.js';
import type { Step } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

type Unstamped<Event> = Event extends TaskEvent ? Omit<Event, 'seq' | 'at'> : never;

export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}

export function emit(task: Task, event: Unstamped<TaskEvent>): Task {
  const seq = task.log.seq + 1;
  const stamped = { seq, at: isoTime(task.nowMs), ...event };
  return update(task, {
    log: { seq, events: [...task.log.events, stamped], history: roundLinesAfter(task.log.history, stamped) },
  });
}

/** The round as people and agents are told of it. */
export function roundOf({ ladder: { round, phase, merging } }: Task): { round: number; phase: Phase } {
  return { round, phase: merging ? 'merge' : phase };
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
