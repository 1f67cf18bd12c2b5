import { setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import {
  ATTRIBUTES,
  accountOf,
  assigneeKey,
  escapeMarkdown,
  fenced,
  printable,
  type TaskMemo,
  type TaskSummary,
} from './contract/index.js';
import { capOf, ladderOf } from './rules/ladder.js';
import type { Task } from './rules/task.js';
import { stateOf, summaryOf } from './rules/views.js';

/** Brings what operators and lists see up to date. Each upsert is a write, so only what changed is written. */
export function display(before: Task | null, task: Task): void {
  if (before?.turn === task.turn && before.held === task.held) return;
  setCurrentDetails(detailsOf(task));

  const [old, summary] = [before && summaryOf(before), summaryOf(task)];
  const differs = (...keys: (keyof TaskSummary)[]): boolean =>
    !old || keys.some((key) => JSON.stringify(old[key]) !== JSON.stringify(summary[key]));
  if (differs('status', 'phase', 'hold', 'rounds', 'endedAt')) upsertMemo({ summary } satisfies TaskMemo);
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

/** The account as Markdown, with the ladder, and with each choice as a signal to paste into Temporal UI. */
function detailsOf(task: Task): string {
  const { title, sections, choices } = accountOf(stateOf(task));
  const item = (text: string): string => `- ${escapeMarkdown(text).replace(/\s*\n\s*/g, '  \n  ')}`;
  return [
    `### ${escapeMarkdown(title)}`,
    `**Ladder** ${ladderMarkdown(task)}`,
    ...sections.map(({ heading, items }) => `**${heading}**\n${items.map(item).join('\n')}`),
    ...choices.map(
      ({ effect, signal, payload, command }) =>
        `**${escapeMarkdown(effect)}**: the signal \`${signal}\`, or \`${command}\`\n${fenced(printable(JSON.stringify(payload)), 'json')}`,
    ),
  ].join('\n\n');
}

function ladderMarkdown({ policy, round, phase }: Task): string {
  const rungs = [{ round: 0, phase: round === 0 ? phase : 'initial' }, ...ladderOf(policy)]
    .filter(
      (rung, index, all) =>
        all.length <= 12 || Math.abs(rung.round - round) <= 2 || all[index + 1]?.phase !== rung.phase,
    )
    .map((rung) => (rung.round === round ? `**▶ ${rung.round} ${rung.phase}**` : `${rung.round} ${rung.phase}`));
  const cap = capOf(policy);
  return `${rungs.join(' → ')}${cap ? ` (cap: ${cap} in a row)` : ''}`;
}
