import pLimit from 'p-limit';
import { LocalView } from '../../activities/look-locally.js';
import type { Hold, Lastword, Status, TaskSummary } from '../../client/index.js';
import { oneLine } from '../../text/index.js';
import { describeAge } from '../describe.js';
import { type FilterOptions, filterOf } from '../filters.js';
import type { Action, CommonOptions } from '../options.js';
import { print } from '../output.js';
import { collect, type PagingOptions } from '../paging.js';
import { withLastword } from '../session.js';
import { lookForSettings } from '../settings.js';
import { table } from '../table.js';

/** Only git knows whether someone has merged approved work since its task ended. */
async function withReach(
  lastword: Lastword,
  options: CommonOptions,
  tasks: TaskSummary[],
): Promise<(TaskSummary & { reachedBase: boolean | null })[]> {
  const hasApproved = tasks.some(({ status }) => status === 'approved');
  const view = hasApproved ? await LocalView.open(lookForSettings(options), { fetch: true }) : undefined;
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

export const list: Action<PagingOptions & FilterOptions> = async (options) => {
  const filter = filterOf(options);
  await withLastword(options, async (lastword) => {
    const found = await collect(options, (paging) => lastword.list({ ...filter, ...paging }));
    const tasks = await withReach(lastword, options, found);
    const rows = tasks.map(({ id, status, hold, phase, round, startedAt, usage, title, reachedBase }) => [
      id,
      describeStatus(status, hold, reachedBase),
      `${round} ${phase}`,
      describeAge(startedAt),
      usage.usd === null ? '-' : `$${usage.usd.toFixed(2)}`,
      oneLine(title, 50),
    ]);
    print(tasks, () =>
      rows.length > 0 ? table([['TASK', 'STATUS', 'ROUND', 'AGE', 'COST', 'REQUEST'], ...rows]) : 'No tasks.',
    );
  });
};
