import colors from 'picocolors';
import type { Stats } from '../../client/index.js';
import { describeDuration, describeUsage, indent, plural } from '../../text/index.js';
import { type FilterOptions, filterOf } from '../filters.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { withLastword } from '../session.js';
import { table } from '../table.js';

const BAR_WIDTH = 30;

function histogram(title: string, counts: Record<string, number>): string[] {
  const most = Math.max(...Object.values(counts));
  const rows = Object.entries(counts).map(([label, count]) => [
    label,
    count,
    '█'.repeat(Math.ceil((BAR_WIDTH * count) / most)),
  ]);
  return rows.length > 0 ? [`${colors.bold(title)}\n${indent(table(rows))}`] : [];
}

function describeStats({
  tasks,
  outcomes,
  rounds,
  approvedInPhase,
  usage,
  medianDurationMs,
  waitedMs,
  hint,
}: Stats): string {
  const totals = [
    ['Agents', describeUsage(usage)],
    ['Median task', medianDurationMs === null ? '-' : describeDuration(medianDurationMs)],
    ['Waiting for people', describeDuration(waitedMs)],
  ];
  return [
    ...histogram(`Outcomes of ${plural(tasks, 'task')}`, outcomes),
    ...histogram('Rounds of each finished task', rounds),
    ...histogram('The phase that got the approval', approvedInPhase),
    `${colors.bold('Time and cost')}\n${indent(table(totals))}`,
    ...(hint ? [hint] : []),
  ].join('\n\n');
}

export const stats: Action<FilterOptions> = async (options) => {
  const filter = filterOf(options);
  await withLastword(options, async (lastword) => {
    const figures = await lastword.stats(filter);
    print(figures, () => (figures.tasks > 0 ? describeStats(figures) : 'No tasks.'));
  });
};
