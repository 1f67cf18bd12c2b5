import pLimit from 'p-limit';
import type { Page, Paging, TaskSummary } from '../../client/index.js';
import type { Lastword } from '../../client/lastword.js';
import { allPages } from '../../client/paging.js';
import type { Hold, Status } from '../../contract/index.js';
import { describeDuration, oneLine } from '../../text/index.js';
import { type FilterOptions, filterOf } from '../filters.js';
import { localViewOf } from '../local-view.js';
import type { Action, CommonOptions } from '../options.js';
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

/** Only git knows whether someone has merged approved work since its task ended. */
async function withReach(
  lastword: Lastword,
  options: CommonOptions,
  tasks: TaskSummary[],
): Promise<(TaskSummary & { reachedBase: boolean | null })[]> {
  const view = tasks.some(({ status }) => status === 'approved') ? await localViewOf(options, true) : undefined;
  const reach = async ({ id, status, work }: TaskSummary): Promise<boolean | null> => {
    if (status !== 'approved' || !view) return status === 'merged' || null;
    const known = work ?? (await lastword.task(id).state());
    return known.commit === known.baseCommit ? null : await view.hasReachedBase(known);
  };
  return await pLimit(4).map(tasks, async (task) => ({ ...task, reachedBase: await reach(task) }));
}

function describeStatus(status: Status, hold: Hold | null, reachedBase: boolean | null): string {
  if (hold) return `${status} (${hold.reason})`;
  if (status !== 'approved' || reachedBase === null) return status;
  return `approved (${reachedBase ? 'merged' : 'unmerged'})`;
}

export const list: Action<PagingOptions & FilterOptions> = (options) =>
  withLastword(options, async (lastword) => {
    const found = await collect(options, (paging) => lastword.list({ ...filterOf(options), ...paging }));
    const tasks = await withReach(lastword, options, found);
    const rows = tasks.map(({ id, status, hold, phase, round, startedAt, usage, title, reachedBase }) => [
      id,
      describeStatus(status, hold, reachedBase),
      `${round} ${phase}`,
      age(startedAt),
      usage.usd === null ? '-' : `$${usage.usd.toFixed(2)}`,
      oneLine(title, 50),
    ]);
    print(tasks, () =>
      rows.length > 0 ? table([['TASK', 'STATUS', 'ROUND', 'AGE', 'COST', 'REQUEST'], ...rows]) : 'No tasks.',
    );
  });
