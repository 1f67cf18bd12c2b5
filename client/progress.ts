import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import { defaultPayloadConverter, optionalTsToMs } from '@temporalio/common';
import { LANDING_WORKFLOW_TYPE, type Progress, quickQueueOf, type Wait } from '../contract/index.js';
import { rethrowTyped } from './errors.js';

// What a task is doing or waiting for, from Temporal's description of it. Neither needs a worker.

/** A shorter wait is only the time that it takes to hand a step over. */
const NOTICED_AFTER_MS = 3000;

/** A worker's poll lasts a minute, and Temporal goes on listing one that has gone for five. */
const POLLED_WITHIN_MS = 75_000;

/** Temporal's code for an activity that no worker has taken. */
const SCHEDULED = 1;

export async function progressOf(client: Client, { raw }: WorkflowExecutionDescription): Promise<Progress[]> {
  const child = raw.pendingChildren?.find(({ workflowTypeName }) => workflowTypeName === LANDING_WORKFLOW_TYPE);
  const landing =
    child?.runId &&
    (await client.workflow
      .getHandle(child.workflowId ?? '', child.runId)
      .describe()
      .catch(rethrowTyped));
  return ((landing ? landing.raw : raw).pendingActivities ?? []).flatMap(({ heartbeatDetails }) => {
    const payload = heartbeatDetails?.payloads?.[0];
    return (payload && defaultPayloadConverter.fromPayload<Progress | undefined>(payload)) || [];
  });
}

export async function waitOf(client: Client, { raw, taskQueue }: WorkflowExecutionDescription): Promise<Wait | null> {
  const isOld = (time: Parameters<typeof optionalTsToMs>[0], ms: number): boolean =>
    (optionalTsToMs(time) ?? Date.now()) < Date.now() - ms;
  const { pendingWorkflowTask: pending, pendingActivities } = raw;
  if (pending && isOld(pending.originalScheduledTime ?? pending.scheduledTime, NOTICED_AFTER_MS)) return 'worker';

  const waiting = pendingActivities?.find(
    ({ state, scheduledTime }) => state === SCHEDULED && isOld(scheduledTime, NOTICED_AFTER_MS),
  );
  if (!waiting) return null;
  // A worker with no free slot stops polling for agents and checks, and goes on polling for short steps.
  const { pollers } = await client.workflowService
    .describeTaskQueue({
      namespace: client.options.namespace,
      taskQueue: { name: quickQueueOf(taskQueue) },
      taskQueueType: 2,
    })
    .catch(rethrowTyped);
  const isThere = pollers.some(({ lastAccessTime }) => !isOld(lastAccessTime, POLLED_WITHIN_MS));
  return isThere && (waiting.attempt ?? 1) === 1 ? 'slot' : 'worker';
}
