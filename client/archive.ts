import { status } from '@grpc/grpc-js';
import type { Client } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import type { TaskEvent, TaskMemo } from '../contract/index.js';
import { grpcCauseOf } from './errors.js';

export interface Archive {
  events: TaskEvent[];
  /** The run that continued as this one, or had finished before it. */
  earlierRunId?: string;
}

/** How a page that is too large ends. */
const TOO_LARGE = [status.DEADLINE_EXCEEDED, status.RESOURCE_EXHAUSTED];

/** A client takes 4 MB in one message, unless it was told otherwise. */
const MESSAGE_BYTES = 3 * 1024 * 1024;

/** The SDK would ask for a page that is too large again and again, for minutes. */
const PAGE_DEADLINE_MS = 3000;

/**
 * The events that one run of a task archived in its history. Temporal pages a history by count and not by size, so the
 * count is guessed from the average, and lowered whenever that proves too much.
 */
export async function readArchive(client: Client, workflowId: string, wanted?: string): Promise<Archive> {
  const {
    runId,
    historyLength,
    historySize = 0,
    memo,
  } = await client.workflow.getHandle(workflowId, wanted).describe();
  const request = { namespace: client.options.namespace, execution: { workflowId, runId } };
  // Its unit is a batch, of a few events.
  let pageSize = historySize > MESSAGE_BYTES ? Math.ceil((historyLength * MESSAGE_BYTES) / historySize / 16) : 256;
  const archive: Archive = { events: [] };

  for (let nextPageToken: Uint8Array | undefined; nextPageToken?.length !== 0;) {
    const fetchPage = () =>
      client.workflowService.getWorkflowExecutionHistory({ ...request, nextPageToken, maximumPageSize: pageSize });
    try {
      const page = await (pageSize > 1 ? client.withDeadline(Date.now() + PAGE_DEADLINE_MS, fetchPage) : fetchPage());
      for (const event of page.history?.events ?? []) {
        const activity = event.activityTaskScheduledEventAttributes;
        const payload = activity?.activityType?.name === 'archiveEvents' && activity.input?.payloads?.[0];
        if (payload) archive.events.push(...defaultPayloadConverter.fromPayload<TaskEvent[]>(payload));
        archive.earlierRunId ||= event.workflowExecutionStartedEventAttributes?.continuedExecutionRunId ?? undefined;
      }
      nextPageToken = page.nextPageToken;
    } catch (error) {
      if (pageSize === 1 || !TOO_LARGE.includes(grpcCauseOf(error)?.code ?? 0)) throw error;
      pageSize = Math.ceil(pageSize / 16);
    }
  }
  return { ...archive, earlierRunId: archive.earlierRunId || (memo as TaskMemo | undefined)?.earlierRunId };
}
