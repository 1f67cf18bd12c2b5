import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { REOPENING_WORKFLOW_TYPE, type Receipt, reopeningId } from '../contract/index.js';
import { NoWorkerError, rethrowTyped } from './errors.js';
import type { SentDecision } from './receipts.js';

/** Has a decision on a finished task judged. One is judged at a time, so it may have to wait for another's. */
export async function sendReopening(
  client: Client,
  { id, taskQueue }: { id: string; taskQueue: string },
  decision: SentDecision,
  timeoutMs: number,
): Promise<Receipt> {
  const { requestId } = decision;
  const workflowId = reopeningId(id);
  const signal = AbortSignal.timeout(timeoutMs);
  for (;;) {
    const runId = await client.workflow
      .start(REOPENING_WORKFLOW_TYPE, { workflowId, taskQueue, args: [decision], memo: { requestId } })
      .then(
        ({ firstExecutionRunId }) => firstExecutionRunId,
        (error: unknown) => (error instanceof WorkflowExecutionAlreadyStartedError ? undefined : rethrowTyped(error)),
      );
    try {
      // The SDK overlooks a signal that has aborted already, and would wait for a worker for ever.
      signal.throwIfAborted();
      const receipt: Receipt = await client.withAbortSignal(signal, () => client.workflow.result(workflowId, runId));
      if (runId) return receipt;
    } catch (error) {
      if (!signal.aborted) rethrowTyped(error);
    }
    if (!signal.aborted) continue;
    const isDelivered =
      runId ||
      (await client.workflow.getHandle(workflowId).describe().catch(rethrowTyped)).memo?.requestId === requestId;
    if (!isDelivered) throw new NoWorkerError(id);
    return { status: 'pending', requestId };
  }
}
