import type { QueryDefinition } from '@temporalio/common';
import type { TaskMemory } from './activities.js';
import type { Receipt } from './decisions.js';
import type { TaskEvent } from './events.js';
import type { TaskState } from './state.js';

export const WORKFLOW_TYPE = 'reviewLoop';
export const NOTIFICATION_WORKFLOW_TYPE = 'deliverNotification';
export const LANDING_WORKFLOW_TYPE = 'landWork';

/** Starts a new run of a finished task. It takes `{ signal, ...payload }`, and returns the receipt. */
export const REOPENING_WORKFLOW_TYPE = 'reopenTask';
export const REOPENING_SUFFIX = ':reopening';

/** One id for each task, so that Temporal runs one at a time. */
export function reopeningId(taskId: string): string {
  return `${taskId}${REOPENING_SUFFIX}`;
}

// Decisions are signals, not updates: Temporal stores a signal even with no worker running, and its UI can
// send one. Their names and payloads are `decisionSchemas`. The sender learns what became of one from `receiptQuery`.

// Written out, since `defineQuery` would load Temporal's workflow runtime into every client.
function query<Result, Args extends unknown[] = []>(name: string): QueryDefinition<Result, Args> {
  return { type: 'query', name } as QueryDefinition<Result, Args>;
}

export const stateQuery = query<TaskState>('state');
export const receiptQuery = query<Receipt, [requestId: string]>('receipt');

/** The recent events after a `seq`. Older ones are in the history, as arguments of `archiveEvents`. */
export const recentEventsQuery = query<TaskEvent[], [afterSeq?: number]>('events');

/**
 * The workflow's result: the final state, and the recent events, so that reading them needs no worker. Older events
 * may not outlast it, so it also has all that `reopen` needs, unless 0.1 wrote it.
 */
export type TaskResult = TaskState & { events: TaskEvent[]; memory?: TaskMemory };

/** Agents and checks have a queue to themselves, so that `concurrency` never delays the rest. */
export function quickQueueOf(taskQueue: string): string {
  return `${taskQueue}:quick`;
}

export function notificationIdPrefix(taskId: string): string {
  return `${taskId}:notification:`;
}
