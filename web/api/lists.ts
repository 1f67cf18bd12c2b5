import { Hono } from 'hono';
import QuickLRU from 'quick-lru';
import type { z } from 'zod';
import { validate } from '../../client/errors.js';
import type { Filter } from '../../client/index.js';
import { durationMs } from '../../contract/index.js';
import type { Env } from '../auth/viewer.js';
import type { Site } from '../site.js';
import { filterQuery, listQuery, pagingQuery } from './shapes.js';

/** The stats read every task's row. */
const STATS_MS = 120_000;

function filterOf<Query extends z.infer<typeof filterQuery>>({ since, ...rest }: Query): Omit<Query, 'since'> & Filter {
  return { ...rest, since: since ? new Date(Date.now() - durationMs(since)) : undefined };
}

export function listRoutes(site: Site): Hono<Env> {
  const { lastword } = site;
  // Open pages ask again and again. Those that ask the same within a moment share one answer.
  const recent = new QuickLRU<string, Promise<object>>({ maxSize: 500 });
  const shared = (question: unknown[], ask: () => Promise<object>, deadlineMs?: number): Promise<object> => {
    const key = JSON.stringify(question);
    return recent.getOrInsertComputed(key, () =>
      site.withDeadline(ask, deadlineMs).finally(() => setTimeout(() => recent.delete(key), 500).unref()),
    );
  };

  return new Hono<Env>()
    .get('/inbox', async (c) => {
      const [{ user }, paging] = [c.var.viewer, validate(pagingQuery, c.req.query())];
      return c.json(await shared(['inbox', user, paging], () => lastword.inbox(user, paging)));
    })
    .get('/tasks', async (c) => {
      const query = validate(listQuery, c.req.query());
      return c.json(await shared(['list', query], () => lastword.list(filterOf(query))));
    })
    .get('/stats', async (c) => {
      const query = validate(filterQuery, c.req.query());
      return c.json(await shared(['stats', query], () => lastword.stats(filterOf(query)), STATS_MS));
    });
}
