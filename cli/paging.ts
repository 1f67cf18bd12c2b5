import type { Page, Paging, TaskSummary } from '../client/index.js';
import { allPages } from '../client/paging.js';
import { notice } from './output.js';

export interface PagingOptions {
  limit: number;
  all?: boolean;
}

export async function collect(
  { limit, all }: PagingOptions,
  page: (paging: Paging) => Promise<Page>,
): Promise<TaskSummary[]> {
  if (all) return await allPages(page);
  const { tasks, next } = await page({ limit });
  if (next) notice(`Showing the first ${tasks.length}. See more with --limit or --all.`);
  return tasks;
}
