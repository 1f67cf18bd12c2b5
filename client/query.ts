import { z } from 'zod';
import {
  ATTRIBUTES,
  assigneeKey,
  PHASES,
  STATUSES,
  type Status,
  userIdSchema,
  WORKFLOW_TYPE,
  wordSchema,
} from '../contract/index.js';

// From a filter to a query of Temporal's visibility store.

export const filterSchema = z.strictObject({
  status: wordSchema(STATUSES).optional(),
  phase: wordSchema(PHASES).optional(),
  /** Whom an open hold waits for. */
  assignee: userIdSchema.optional(),
  /** Started at or after. */
  since: z.date().optional(),
});
export type Filter = z.input<typeof filterSchema>;

export const quote = (text: string): string => JSON.stringify(text);

function statusClause(status: Status): string {
  const own = `${ATTRIBUTES.status.name} = ${quote(status)}`;
  if (status === 'running') return `(${own} OR ${ATTRIBUTES.status.name} IS NULL) AND ExecutionStatus = "Running"`;
  if (status === 'waiting') return `${own} AND ExecutionStatus = "Running"`;
  if (status === 'failed') return `(${own} OR ExecutionStatus IN ("Failed", "TimedOut"))`;
  return status === 'closed' ? `(${own} OR ExecutionStatus IN ("Terminated", "Canceled"))` : own;
}

export function queryOf(taskQueue: string | undefined, { status, phase, assignee, since }: Filter): string {
  return [
    `WorkflowType = ${quote(WORKFLOW_TYPE)} AND ExecutionStatus != "ContinuedAsNew"`,
    taskQueue && `TaskQueue = ${quote(taskQueue)}`,
    status && statusClause(status),
    phase && `${ATTRIBUTES.phase.name} = ${quote(phase)}`,
    assignee && `${ATTRIBUTES.assignees.name} = ${quote(assigneeKey(assignee))} AND ExecutionStatus = "Running"`,
    since && `StartTime >= ${quote(since.toISOString())}`,
  ]
    .filter(Boolean)
    .join(' AND ');
}
