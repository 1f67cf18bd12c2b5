import type { Review } from '../../contract/index.js';
import { describeLeftOut } from '../../text/index.js';
import { isEmpty } from './commits.js';
import type { Task } from './task.js';

// The engine's own reviews, for rounds that no reviewer has to be paid for.

export type Report = Pick<Review, 'source' | 'summary' | 'findings'>;

export function didNothing(task: Task): boolean {
  return isEmpty(task) && task.lastRun.leftOut.length === 0;
}

/** Names what the worker left. The same tree with a file left out of it is other work than that tree alone. */
export function filesKey({ position, lastRun }: Task): string {
  return `${position.head.tree}${lastRun.leftOut.length > 0 ? '+' : ''}`;
}

export function stallReport(task: Task, ...details: string[]): Report {
  const what = didNothing(task)
    ? 'The files are the same as the base: nothing has been changed.'
    : 'These same files were already rejected.';
  const summary = [what, gateReport(task)?.summary ?? [], details].flat().join('\n\n');
  return { source: 'stall', summary, findings: [] };
}

/** What keeps the work from being published as the worker left it, if anything does. */
export function gateReport({ position, lastRun: { leftOut } }: Task): Report | undefined {
  const { protectedPaths, markers } = position.head;
  const listing = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[heading, ...lines].join('\n')] : [];
  const summary = [
    ...listing('These may not be committed, and were left out:', leftOut.map(describeLeftOut)),
    ...listing('These paths are protected, and must be as they are in the base:', protectedPaths),
    ...listing('Conflict markers are left in these files:', markers),
  ].join('\n\n');
  const source = leftOut.length > 0 ? 'left_out' : protectedPaths.length > 0 ? 'protect' : 'markers';
  return summary ? { source, summary, findings: [] } : undefined;
}
