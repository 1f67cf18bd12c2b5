import type { Client } from '@temporalio/client';
import { defaultPayloadConverter, mapFromPayloads, optionalTsToDate } from '@temporalio/common';
import { z } from 'zod';
import {
  ATTRIBUTES,
  assigneeKey,
  NO_USAGE,
  PHASES,
  STATUSES,
  type Status,
  type TaskMemo,
  type TaskSummary,
  userIdSchema,
  WORKFLOW_TYPE,
  wordSchema,
} from '../contract/index.js';
import { InvalidInputError, rethrowTyped } from './errors.js';
import { allPages, MAX_PAGE_SIZE } from './paging.js';

// Lists come from Temporal's visibility store and each task's memo, so they need no worker. They lag by a moment.

export const filterSchema = z.strictObject({
  status: wordSchema(STATUSES).optional(),
  phase: wordSchema(PHASES).optional(),
  /** Whom an open hold waits for. */
  assignee: userIdSchema.optional(),
  /** Started at or after. */
  since: z.date().optional(),
});
export type Filter = z.input<typeof filterSchema>;

export const pagingSchema = z.object({
  /** Default: 50. */
  limit: z.int().min(1).max(MAX_PAGE_SIZE).default(50),
  /** The `next` of the page before. */
  cursor: z.string().optional(),
});
export type Paging = z.input<typeof pagingSchema>;

export interface Page {
  tasks: TaskSummary[];
  /** The cursor of the next page, or null on the last. */
  next: string | null;
}

/** The client adds the title, for the time before a worker has written the summary. */
export type StartMemo = TaskMemo & { title?: string };

/** Temporal's codes for a workflow that ended with no say of its own. */
const ABORTED: Record<number, Status> = { 3: 'failed', 4: 'closed', 5: 'closed', 7: 'failed' };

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

const CURSOR_MARK = 'page.';

const cursorOf = (token: Uint8Array): string => `${CURSOR_MARK}${Buffer.from(token).toString('base64url')}`;

/** Temporal takes a bad token for a fault of its own, which its client retries for many seconds. */
function tokenOf(cursor: string): Uint8Array {
  if (!cursor.startsWith(CURSOR_MARK)) throw new InvalidInputError('cursor: must be the "next" of an earlier page');
  return Buffer.from(cursor.slice(CURSOR_MARK.length), 'base64url');
}

/** One page, open tasks first and then the newest. */
export async function listPage(
  client: Client,
  query: string,
  { limit, cursor }: z.infer<typeof pagingSchema>,
): Promise<Page> {
  const { executions, nextPageToken } = await client.workflowService
    .listWorkflowExecutions({
      namespace: client.options.namespace,
      query,
      pageSize: limit,
      nextPageToken: cursor ? tokenOf(cursor) : undefined,
    })
    .catch(rethrowTyped);
  const tasks = (await withoutEarlierRuns(client, executions)).map(
    ({ execution, memo, status, startTime, closeTime }): TaskSummary => {
      const { summary, title = '' }: StartMemo = mapFromPayloads(defaultPayloadConverter, memo?.fields) ?? {};
      // A task that no worker has seen yet has no summary.
      const known = summary ?? {
        ...UNSEEN,
        title,
        id: execution?.workflowId ?? '',
        startedAt: optionalTsToDate(startTime)?.toISOString() ?? '',
      };
      const aborted = ABORTED[status ?? 0];
      return aborted
        ? { ...known, status: aborted, hold: null, endedAt: optionalTsToDate(closeTime)?.toISOString() ?? null }
        : known;
    },
  );
  return { tasks, next: nextPageToken.length > 0 ? cursorOf(nextPageToken) : null };
}

type Execution = Awaited<ReturnType<Client['workflowService']['listWorkflowExecutions']>>['executions'][number];

/** Temporal keeps a row for each time that a task has finished. The runs that reopened a task are those with a parent. */
async function withoutEarlierRuns(client: Client, executions: Execution[]): Promise<Execution[]> {
  const ids = new Set(
    executions.flatMap(({ closeTime, execution }) => (closeTime ? quote(execution?.workflowId ?? '') : [])),
  );
  if (ids.size === 0) return executions;
  const query = `ParentWorkflowId IS NOT NULL AND WorkflowId IN (${[...ids].join(', ')})`;
  const earlier = new Set<string | null | undefined>();
  try {
    for await (const { memo } of client.workflow.list({ query }))
      earlier.add((memo as TaskMemo | undefined)?.earlierRunId);
  } catch (error) {
    rethrowTyped(error);
  }
  return executions.filter(({ execution }) => !earlier.has(execution?.runId));
}

const UNSEEN = {
  status: 'running',
  phase: 'initial',
  round: 0,
  rounds: 0,
  hold: null,
  usage: NO_USAGE,
  endedAt: null,
  waitedMs: 0,
} as const;

export function listAll(client: Client, query: string): Promise<TaskSummary[]> {
  return allPages((paging) => listPage(client, query, paging));
}
