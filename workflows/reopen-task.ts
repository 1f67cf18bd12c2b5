import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { ParentClosePolicy, startChild, workflowInfo } from '@temporalio/workflow';
import { z } from 'zod';
import type { Receipt, TaskMemo } from '../contract/index.js';
import { decisionSchemas, REOPENING_SUFFIX, reopeningId, taskIdSchema, WORKFLOW_TYPE } from '../contract/index.js';
import { describeIssues, describeStillOpen, escapeMarkdown, oneLine, titleOf } from '../text/index.js';
import { invalidInput } from './errors.js';
import type { Handover } from './handover.js';
import { quick } from './proxies.js';
import { objectionToReopening, taskFromPast } from './rules/reopening.js';
import { summaryOf } from './rules/views.js';

const reopeningSchema = z.discriminatedUnion('signal', [
  decisionSchemas.reopen.extend({ signal: z.literal('reopen') }),
  decisionSchemas.land.extend({ signal: z.literal('land') }),
]);

/**
 * Judges `reopen` or `land` for a finished task and, if it counts, starts the task's next run. The caller gives only
 * the decision. The past comes from Temporal, and a task takes one from no other parent: see `takeOver`.
 */
export async function reopenTask(input: unknown): Promise<Receipt> {
  const { workflowId, runId } = workflowInfo();
  const taskId = workflowId.slice(0, -REOPENING_SUFFIX.length);
  if (reopeningId(taskId) !== workflowId || !taskIdSchema.safeParse(taskId).success)
    throw invalidInput(`the workflow's id must be the task's, and "${REOPENING_SUFFIX}"`);
  const parsed = reopeningSchema.safeParse(input);
  if (!parsed.success) throw invalidInput(describeIssues(parsed.error));
  const { requestId = runId } = parsed.data;
  const decision = { ...parsed.data, requestId };
  const refused = (reason: string): Receipt => ({ status: 'refused', requestId, reason: oneLine(reason, 500) });

  const past = await quick('read the finished task').recall(taskId, decision);
  if (past.kind === 'repeat') return { status: 'accepted', requestId };
  if (past.kind !== 'past') return refused(past.kind === 'stuck' ? past.detail : past.reason);
  const task = taskFromPast(past, Date.now());
  const objection = objectionToReopening(task, decision);
  if (objection) return refused(objection);
  try {
    await startChild(WORKFLOW_TYPE, {
      workflowId: taskId,
      args: [null, { version: task.version, task, decision } satisfies Handover],
      parentClosePolicy: ParentClosePolicy.ABANDON,
      memo: {
        inputHash: past.inputHash,
        earlierRunId: past.runId,
        summary: { ...summaryOf(task), status: 'running', endedAt: null },
      } satisfies TaskMemo,
      staticSummary: escapeMarkdown(titleOf(task.spec.request)),
    });
    return { status: 'accepted', requestId };
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    return refused(describeStillOpen(decision.signal));
  }
}
