import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { recentEventsQuery, type TaskEvent, type TaskResult } from '../contract/index.js';
import { NoWorkerError, validate } from './errors.js';
import type { TaskReader } from './reader.js';
import type { TaskHandle } from './task.js';

export interface EventOptions {
  /** Resume after this `seq`. Default: 0, from the first event. */
  after?: number;
  /** Wait for new events until the task ends. Default: true. */
  follow?: boolean;
  /** Ends the iteration. */
  signal?: AbortSignal;
}

const FIRST_POLL_MS = 20;
const LAST_POLL_MS = 1000;

const seqSchema = z.int().min(0);

export async function* readEvents(
  reader: TaskReader,
  { after = 0, follow = true, signal }: EventOptions,
): AsyncGenerator<TaskEvent, void> {
  let seq = validate(seqSchema, after, 'after');
  let ended = !follow;
  let answered: string | undefined;
  const ofResult = (result: TaskResult): TaskEvent[] => {
    ended = true;
    return result.events;
  };
  for (let pollMs = FIRST_POLL_MS; !signal?.aborted; pollMs = Math.min(pollMs * 1.5, LAST_POLL_MS)) {
    // Temporal Cloud bills each query, so one is sent only when the history has grown.
    const version = follow ? await reader.historyVersion() : undefined;
    const isKnown = follow && version === answered;
    answered = version;
    const recent = isKnown
      ? []
      : await reader.ask(recentEventsQuery, [seq], ofResult).catch((error: unknown) => {
          if (!follow || !(error instanceof NoWorkerError)) throw error;
          answered = undefined;
          return [];
        });
    const events = await reader.withArchived(seq, recent);
    for (const event of events) {
      yield event;
      // An earlier end is of a task that has since been reopened.
      if ((event.type === 'task.ended' && event === events.at(-1)) || signal?.aborted) return;
      [seq, pollMs] = [event.seq, FIRST_POLL_MS];
    }
    if (ended) return;
    await delay(pollMs, undefined, { signal }).catch(() => {});
  }
}

/** Those that a task has by now. */
export function eventsAfter(task: TaskHandle, after: number): Promise<TaskEvent[]> {
  return Array.fromAsync(task.events({ after, follow: false }));
}
