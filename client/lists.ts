import { createHash } from 'node:crypto';
import type { Client } from '@temporalio/client';
import { defaultPayloadConverter, mapFromPayloads, optionalTsToDate } from '@temporalio/common';
import { NO_USAGE, type Status, type TaskMemo, type TaskSummary } from '../contract/index.js';
import { rethrowTyped } from './errors.js';
import { allPages, type CheckedPaging, type Page, refuseCursor } from './paging.js';
import { quote } from './query.js';

// Lists come from Temporal's visibility store and each task's memo, so they need no worker. They lag by a moment.

type Row = Awaited<ReturnType<Client['workflowService']['listWorkflowExecutions']>>['executions'][number];

/** The client adds the title, for the time before a worker has written the summary. */
export type StartMemo = TaskMemo & { title?: string };

/** Temporal's codes for a workflow that ended with no say of its own. */
const ABORTED: Record<number, Status> = { 3: 'failed', 4: 'closed', 5: 'closed', 7: 'failed' };

/** A task that no worker has seen yet has no summary. */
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

/** With a checksum: Temporal takes a bad token for a fault of its own, which its client retries for many seconds. */
function cursorOf(token: Uint8Array): string {
  return `${Buffer.from(token).toString('base64url')}.${createHash('sha256').update(token).digest('hex').slice(0, 8)}`;
}

function tokenOf(cursor: string): Uint8Array {
  const token = Buffer.from(cursor.split('.')[0] ?? '', 'base64url');
  return cursorOf(token) === cursor ? token : refuseCursor();
}

/** One page, open tasks first and then the newest. Only the last is short, and only the last has no `next`. */
export async function listPage(client: Client, query: string, paging: CheckedPaging): Promise<Page> {
  const { tasks, next } = await fullPage(client, query, paging);
  // Temporal gives a cursor with every full page, also the last.
  const hasMore = next && (await fullPage(client, query, { limit: 1, cursor: next })).tasks.length > 0;
  return { tasks, next: hasMore ? next : null };
}

export function listAll(client: Client, query: string): Promise<TaskSummary[]> {
  return allPages((paging) => storedPage(client, query, paging));
}

async function fullPage(client: Client, query: string, { limit, cursor }: CheckedPaging): Promise<Page> {
  const page = await storedPage(client, query, { limit, cursor });
  if (!page.next || page.tasks.length >= limit) return page;
  const rest = await fullPage(client, query, { limit: limit - page.tasks.length, cursor: page.next });
  return { tasks: [...page.tasks, ...rest.tasks], next: rest.next };
}

/** The tasks among `limit` of Temporal's rows, which may be fewer. */
export async function storedPage(client: Client, query: string, { limit, cursor }: CheckedPaging): Promise<Page> {
  const { executions, nextPageToken } = await client.workflowService
    .listWorkflowExecutions({
      namespace: client.options.namespace,
      query,
      pageSize: limit,
      nextPageToken: cursor ? tokenOf(cursor) : undefined,
    })
    .catch(rethrowTyped);
  const tasks = (await withoutEarlierRuns(client, executions)).map(summaryIn);
  return { tasks, next: nextPageToken.length > 0 ? cursorOf(nextPageToken) : null };
}

function summaryIn({ execution, memo, status, startTime, closeTime }: Row): TaskSummary {
  const { summary, title = '' }: StartMemo = mapFromPayloads(defaultPayloadConverter, memo?.fields) ?? {};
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
}

/** Temporal keeps a row for each time that a task has finished. The runs that reopened a task are those with a parent. */
async function withoutEarlierRuns(client: Client, rows: Row[]): Promise<Row[]> {
  const ids = new Set(
    rows.flatMap(({ closeTime, execution }) => (closeTime ? quote(execution?.workflowId ?? '') : [])),
  );
  if (ids.size === 0) return rows;
  const query = `ParentWorkflowId IS NOT NULL AND WorkflowId IN (${[...ids].join(', ')})`;
  const earlier = new Set<string | null | undefined>();
  try {
    for await (const { memo } of client.workflow.list({ query }))
      earlier.add((memo as TaskMemo | undefined)?.earlierRunId);
  } catch (error) {
    rethrowTyped(error);
  }
  return rows.filter(({ execution }) => !earlier.has(execution?.runId));
}
