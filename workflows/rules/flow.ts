import { type EndStatus, jsonBytes, type TaskEvent } from '../contract/index.js';
import type { Step, Task } from './task.js';

type Unstamped<Event> = Event extends TaskEvent ? Omit<Event, 'seq' | 'at'> : never;

export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}

export function emit(task: Task, event: Unstamped<TaskEvent>): Task {
  const seq = task.seq + 1;
  return { ...task, seq, events: [...task.events, { seq, at: isoTime(task.nowMs), ...event }] };
}

export function goTo(task: Task, step: Step): Task {
  return { ...task, step, turn: task.turn + 1 };
}

export function leaveHold(task: Task): Task {
  if (!task.held) return task;
  return { ...task, held: null, waitedMs: task.waitedMs + task.nowMs - Date.parse(task.held.hold.since) };
}

export function end(task: Task, status: EndStatus, outcome: string): Task {
  return goTo(leaveHold(task), { kind: 'finish', status, outcome });
}

/** Keeps a list within `maxBytes`: the oldest entries are condensed first, and dropped last. The newest stays whole. */
export function keepWithin<T>(items: readonly T[], maxBytes: number, condense: (item: T) => T): T[] {
  const kept = [...items];
  let excess = jsonBytes(kept) - maxBytes;
  for (const [index, item] of items.slice(0, -1).entries()) {
    if (excess <= 0) break;
    kept[index] = condense(item);
    excess -= jsonBytes(item) - jsonBytes(kept[index]);
  }
  while (excess > 0 && kept.length > 1) excess -= jsonBytes(kept.shift()) + 1;
  return kept;
}

export function unreachable(value: never): never {
  throw new Error(`Unhandled case: ${JSON.stringify(value)}`);
}
