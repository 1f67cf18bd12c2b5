import type { TaskSummary } from '../contract/index.js';
import type { Page } from './lists.js';

/** The most that Temporal gives in one page. */
export const MAX_PAGE_SIZE = 1000;

/** The tasks of every page of a list. */
export async function allPages(
  pageAt: (paging: { limit: number; cursor?: string }) => Promise<Page>,
): Promise<TaskSummary[]> {
  const tasks: TaskSummary[] = [];
  let cursor: string | undefined;
  do {
    const page = await pageAt({ limit: MAX_PAGE_SIZE, cursor });
    tasks.push(...page.tasks);
    cursor = page.next ?? undefined;
  } while (cursor);
  return tasks;
}
