import type { Client } from '@temporalio/client';
import QuickLRU from 'quick-lru';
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

/** How many holds are worth reading for one page. */
interface Bounds {
  least: number;
  most: number;
}

/**
 * Opens an inbox of 10,000 holds without reading them all. Temporal's SQL stores cannot sort by an attribute, so this
 * finds a time before which there are about a page's worth, and sorts those.
 */
export class Inbox {
  /** The time that served each page last. An inbox is asked for again and again, and its oldest holds seldom change. */
  private readonly cutoffs = new QuickLRU<string, number>({ maxSize: 500 });

  constructor(private readonly client: Client) {}

  /** One page of the holds that `query` matches, oldest first. */
  async page(query: string, { limit, cursor }: CheckedPaging): Promise<Page> {
    const fromMs = cursor ? heldAtMs(cursor) : 0;
    const rest = `${query} AND ${held('after', Math.max(fromMs - 1, 0))}`;
    const afterCursor = `${query} AND ${held('after', fromMs)}`;
    const [bounds, key] = [{ least: limit + 1, most: 4 * limit }, `${limit} ${afterCursor}`];
    const pageOf = (tasks: TaskSummary[], more: boolean): Page => {
      const sorted = tasks
        .filter((task) => keyOf(task) > (cursor ?? ''))
        .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
      const last = sorted.slice(0, limit).at(-1);
      return { tasks: sorted.slice(0, limit), next: last && (more || sorted.length > limit) ? keyOf(last) : null };
    };

    const known = this.cutoffs.get(key);
    if (known !== undefined) {
      const { tasks, next } = await this.atMost(bounds, `${rest} AND ${held('by', known)}`);
      const page = pageOf(tasks, false);
      if (!next && page.next) return page;
      this.cutoffs.delete(key);
    }
    const first = await this.atMost(bounds, rest);
    if (!first.next) return pageOf(first.tasks, false);
    const untilMs = await this.cutoff(afterCursor, first.tasks, bounds);
    this.cutoffs.set(key, untilMs);
    const page = pageOf(await listAll(this.client, `${rest} AND ${held('by', untilMs)}`), true);
    // Holds that opened in one millisecond, or were decided meanwhile, can leave it short. It must not pass for the last.
    return page.tasks.length === limit ? page : pageOf(await listAll(this.client, rest), false);
  }

  private atMost({ most }: Bounds, query: string): Promise<Page> {
    return storedPage(this.client, query, { limit: Math.min(most, MAX_PAGE_SIZE) });
  }

  /** Counts its way there: back in growing strides, then by halves. */
  private async cutoff(query: string, sample: TaskSummary[], { least, most }: Bounds): Promise<number> {
    const times = sample.map(({ hold }) => Date.parse(hold?.since ?? '') || Date.now());
    let enoughMs = Math.max(...times);
    let tooFewMs: number | undefined;
    let strideMs = Math.max(enoughMs - Math.min(...times), 1000);
    while (tooFewMs === undefined || enoughMs - tooFewMs > 1) {
      strideMs *= 4;
      const ms = tooFewMs === undefined ? Math.max(enoughMs - strideMs, 0) : Math.floor((tooFewMs + enoughMs) / 2);
      const { count } = await this.client.workflow.count(`${query} AND ${held('by', ms)}`).catch(rethrowTyped);
      if (count < least) tooFewMs = ms;
      else if (count <= most) return ms;
      else enoughMs = ms;
    }
    return enoughMs;
  }
}
