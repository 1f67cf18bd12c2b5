import type { Page, Paging, TaskSummary } from '../../client/index.js';
import { allPages } from '../../client/paging.js';
import { describeDuration, oneLine } from '../../text/index.js';
import { type FilterOptions, filterOf } from '../filters.js';
import type { Action } from '../options.js';
import { notice, print } from '../output.js';
import { whoAmI, withLastword } from '../session.js';
import { table } from '../table.js';

interface PagingOptions {
  limit: number;
  all?: boolean;
}

const age = (time: string): string => describeDuration(Math.max(Date.now() - Date.parse(time), 0));

async function collect({ limit, all }: PagingOptions, page: (paging: Paging) => Promise<Page>): Promise<TaskSummary[]> {
  if (all) return await allPages(page);
  const { tasks, next } = await page({ limit });
  if (next) notice(`Showing the first ${tasks.length}. See more with --limit or --all.`);
  return tasks;
}

export const inbox: Action<PagingOptions> = (options) =>
  withLastword(options, async (lastword) => {
    const me = await whoAmI(options);
    const tasks = await collect(options, (paging) => lastword.inbox(me, paging));
    const rows = tasks.flatMap(({ id, title, hold }) =>
      hold ? [[id, hold.number, age(hold.since), hold.reason, oneLine(title, 40), oneLine(hold.detail, 70)]] : [],
    );
    print(tasks, () =>
      rows.length > 0
        ? table([['TASK', 'HOLD', 'WAITING', 'REASON', 'REQUEST', 'WHY'], ...rows])
        : `Nothing waits for ${oneLine(me)}.`,
    );
  });

export const list: Action<PagingOptions & FilterOptions> = (options) =>
  withLastword(options, async (lastword) => {
    const tasks = await collect(options, (paging) => lastword.list({ ...filterOf(options), ...paging }));
    const rows = tasks.map(({ id, status, hold, phase, round, startedAt, usage, title }) => [
      id,
      hold ? `${status} (${hold.reason})` : status,
      `${round} ${phase}`,
      age(startedAt),
      usage.usd === null ? '-' : `$${usage.usd.toFixed(2)}`,
      oneLine(title, 50),
    ]);
    print(tasks, () =>
      rows.length > 0 ? table([['TASK', 'STATUS', 'ROUND', 'AGE', 'COST', 'REQUEST'], ...rows]) : 'No tasks.',
    );
  });
