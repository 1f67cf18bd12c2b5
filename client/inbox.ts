import type { Client } from '@temporalio/client';
import { z } from 'zod';
import { ATTRIBUTES, type TaskSummary } from '../contract/index.js';
import { rethrowTyped } from './errors.js';
import { listAll, storedPage } from './lists.js';
import { type CheckedPaging, MAX_PAGE_SIZE, type Page, refuseCursor } from './paging.js';

/** Sorts as the inbox does: by when the hold opened, then by id. */
const keyOf = ({ hold, id }: TaskSummary): string => `${hold?.since} ${id}`;

function heldAtMs(cursor: string): number {
  const [, since] = /^(\S+) \S/.exec(cursor) ?? [];
  return Date.parse(z.iso.datetime().safeParse(since).data ?? refuseCursor());
}

/** Compares with half a millisecond later. SQLite compares times as text, and ".120" there is not equal to ".12". */
function held(when: 'after' | 'by', ms: number): string {
  return `${ATTRIBUTES.heldSince.name} ${when === 'after' ? '>' : '<'} "${new Date(ms).toISOString().replace('Z', '5Z')}"`;
}

/** One page of the holds that `query` matches, oldest first. */
export async function inboxPage(client: Client, query: string, { limit, cursor }: CheckedPaging): Promise<Page> {
  const fromMs = cursor ? heldAtMs(cursor) : 0;
  const rest = `${query} AND ${held('after', Math.max(fromMs - 1, 0))}`;
  const pageOf = (tasks: TaskSummary[], more: boolean): Page => {
    const sorted = tasks.filter((task) => keyOf(task) > (cursor ?? '')).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    const last = sorted.slice(0, limit).at(-1);
    return { tasks: sorted.slice(0, limit), next: last && (more || sorted.length > limit) ? keyOf(last) : null };
  };

  const most = 4 * limit;
  const first = await storedPage(client, rest, { limit: Math.min(most, MAX_PAGE_SIZE) });
  if (!first.next) return pageOf(first.tasks, false);
  const afterCursor = `${query} AND ${held('after', fromMs)}`;
  const untilMs = await cutoff(client, afterCursor, first.tasks, { least: limit, most });
  const page = pageOf(await listAll(client, `${rest} AND ${held('by', untilMs)}`), true);
  // Holds that opened in one millisecond, or were decided meanwhile, can leave it short. It must not pass for the last.
  return page.tasks.length === limit ? page : pageOf(await listAll(client, rest), false);
}

/**
 * Opens an inbox of 10,000 holds without reading them all. Temporal's SQL stores cannot sort by an attribute, so
 * this counts its way to a time before which there are about a page's worth: back in growing strides, then by halves.
 */
async function cutoff(
  client: Client,
  query: string,
  sample: TaskSummary[],
  { least, most }: { least: number; most: number },
): Promise<number> {
  const times = sample.map(({ hold }) => Date.parse(hold?.since ?? '') || Date.now());
  let enoughMs = Math.max(...times);
  let tooFewMs: number | undefined;
  let strideMs = Math.max(enoughMs - Math.min(...times), 1000);
  while (tooFewMs === undefined || enoughMs - tooFewMs > 1) {
    strideMs *= 4;
    const ms = tooFewMs === undefined ? Math.max(enoughMs - strideMs, 0) : Math.floor((tooFewMs + enoughMs) / 2);
    const { count } = await client.workflow.count(`${query} AND ${held('by', ms)}`).catch(rethrowTyped);
    if (count < least) tooFewMs = ms;
    else if (count <= most) return ms;
    else enoughMs = ms;
  }
  return enoughMs;
}
