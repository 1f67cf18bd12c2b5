import { setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { ATTRIBUTES, assigneeKey, type TaskMemo, type TaskSummary } from '../contract/index.js';
import { detailsOf } from './details.js';
import type { Task } from './rules/task.js';
import { summaryOf } from './rules/views.js';

/** Brings what operators and lists see up to date. Each upsert is a write, so only what changed is written. */
export function display(before: Task | null, task: Task): void {
  if (before?.turn === task.turn && before.holds.open === task.holds.open && before.holds.pause === task.holds.pause)
    return;
  setCurrentDetails(detailsOf(task));

  const old = before && summaryOf(before);
  const summary = summaryOf(task);
  const differs = (...keys: (keyof TaskSummary)[]): boolean =>
    !old || keys.some((key) => JSON.stringify(old[key]) !== JSON.stringify(summary[key]));
  if (differs('status', 'phase', 'hold', 'round', 'endedAt')) upsertMemo({ summary } satisfies TaskMemo);
  if (differs('status', 'phase', 'hold')) {
    const { status, phase, hold } = summary;
    upsertSearchAttributes([
      { key: ATTRIBUTES.status, value: status },
      { key: ATTRIBUTES.phase, value: phase },
      { key: ATTRIBUTES.assignees, value: hold ? hold.assignees.map(assigneeKey) : null },
      { key: ATTRIBUTES.heldSince, value: hold ? new Date(hold.since) : null },
    ]);
  }
}
