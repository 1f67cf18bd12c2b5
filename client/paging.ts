import { z } from 'zod';
import type { TaskSummary } from '../contract/index.js';
import { InvalidInputError } from './errors.js';

/** The most that Temporal gives in one page. */
export const MAX_PAGE_SIZE = 1000;

export const pagingSchema = z.object({
  /** Default: 50. */
  limit: z.int().min(1).max(MAX_PAGE_SIZE).default(50),
  /** The `next` of the page before. */
  cursor: z.string().optional(),
});
export type Paging = z.input<typeof pagingSchema>;
export type CheckedPaging = z.output<typeof pagingSchema>;

export interface Page {
  tasks: TaskSummary[];
  /** The cursor of the next page, or null on the last. */
  next: string | null;
}

export function refuseCursor(): never {
  throw new InvalidInputError('cursor: must be the "next" of an earlier page');
}

/** The tasks of every page of a list. */
export async function allPages(pageAt: (paging: CheckedPaging) => Promise<Page>): Promise<TaskSummary[]> {
  const tasks: TaskSummary[] = [];
  let cursor: string | undefined;
  do {
    const page = await pageAt({ limit: MAX_PAGE_SIZE, cursor });
    tasks.push(...page.tasks);
    cursor = page.next ?? undefined;
  } while (cursor);
  return tasks;
}
