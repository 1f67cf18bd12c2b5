import { setTimeout as delay } from 'node:timers/promises';
import { Client, WorkflowNotFoundError } from '@temporalio/client';
import type { NativeConnection } from '@temporalio/worker';
import { quote } from '../client/query.js';
import { WORKFLOW_TYPE } from '../contract/index.js';
import { FORMAT_1_QUERY, WAKE_SIGNAL } from '../workflows/migrations/format-1/wake.js';

/** Each has its history replayed, so thousands at once would keep new steps waiting. */
const BETWEEN_MS = 50;

/** Has every task that 0.1 left waiting go on under today's rules now, and not only at its next decision or reminder. */
export async function wakeOldTasks(
  connection: NativeConnection,
  { namespace, taskQueue, signal }: { namespace: string; taskQueue: string; signal: AbortSignal },
): Promise<void> {
  const { workflow } = new Client({ connection, namespace });
  const query = `WorkflowType = ${quote(WORKFLOW_TYPE)} AND TaskQueue = ${quote(taskQueue)} AND ${FORMAT_1_QUERY}`;
  for await (const { workflowId, runId } of workflow.list({ query })) {
    if (signal.aborted) return;
    await workflow
      .getHandle(workflowId, runId)
      .signal(WAKE_SIGNAL)
      .catch((error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
    await delay(BETWEEN_MS);
  }
}
