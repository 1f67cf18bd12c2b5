import { setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { ATTRIBUTES, assigneeKey, type TaskMemo, type TaskSummary } from '../contract/index.js';
import { type Account, accountOf, type Choice, escapeMarkdown, printable } from '../text/index.js';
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

/** Temporal UI passes the details in a URL, so they have to stay small. */
const MOST_ITEMS = 10;

/** The UI keeps line breaks, and puts two empty lines between paragraphs. A zero-width space makes just one. */
const GAP = '\n\u200b\n';

/** The account as Markdown, with the ladder, and with each choice as a signal to paste into Temporal UI. */
function detailsOf(task: Task): string {
  const { title, sections, choices } = accountOf(stateOf(task));
  const decide = ['**To decide:** More Actions → Send a Signal, with one of these.', ...choices.map(choiceMarkdown)];
  const parts = [
    `**Ladder:** ${ladderMarkdown(task)}`,
    ...sections.map(sectionMarkdown),
    ...(choices.length > 0 ? [decide.join('\n')] : []),
  ];
  return `### ${escapeMarkdown(title)}\n\n${parts.join(GAP)}`;
}

function sectionMarkdown({ heading, items }: Account['sections'][number]): string {
  const more = items.length > MOST_ITEMS ? [`and ${items.length - MOST_ITEMS} more, in lastword show`] : [];
  const texts = [...items.slice(0, MOST_ITEMS), ...more].map((item) =>
    escapeMarkdown(item.replace(/\s*\n\s*/g, '\n').trim()),
  );
  return [`**${heading}:**`, ...texts].join(texts.length > 1 ? '\n• ' : ' ');
}

/** Inline code, since a code block does not wrap. A backtick is written as JSON's escape, so nothing can close it. */
function choiceMarkdown({ effect, signal, payload }: Choice): string {
  const json = printable(JSON.stringify(payload)).replaceAll('`', '\\u0060');
  return `${escapeMarkdown(effect)}: \`${signal}\` \`${json}\``;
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
