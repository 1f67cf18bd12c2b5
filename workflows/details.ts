import { isReopening, REOPENING_WORKFLOW_TYPE, reopeningId } from '../contract/index.js';
import type { Account, Choice } from '../text/index.js';
import { accountOf, escapeMarkdown, printable, shorten } from '../text/index.js';
import { capOf, ladderOf } from './rules/ladder.js';
import type { Task } from './rules/task.js';
import { stateOf } from './rules/views.js';

/** Temporal UI passes the details in a URL, so they have to stay small. */
const MOST_ITEMS = 10;
const ITEM_BYTES = 2400;

/** The UI keeps line breaks, and puts two empty lines between paragraphs. A zero-width space makes just one. */
const GAP = '\n\u200b\n';

/** The account as Markdown, with the ladder, and with each choice as a signal to paste into Temporal UI. */
export function detailsOf(task: Task): string {
  const { title, sections, choices } = accountOf(stateOf(task));
  const how =
    task.step.kind === 'done'
      ? `**To go on:** start a workflow of the type \`${REOPENING_WORKFLOW_TYPE}\` with the id \`${reopeningId(task.position.taskId)}\` on this task queue, with one of these inputs.`
      : `**To ${task.holds.open ? 'decide' : 'steer it'}:** More Actions → Send a Signal, with one of these.`;
  const decide = [how, ...choices.map(choiceMarkdown)];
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
    escapeMarkdown(
      shorten(item, ITEM_BYTES)
        .replace(/\s*\n\s*/g, '\n')
        .trim(),
    ),
  );
  return [`**${heading}:**`, ...texts].join(texts.length > 1 ? '\n• ' : ' ');
}

/** Inline code, since a code block does not wrap. A backtick is written as JSON's escape, so nothing can close it. */
function choiceMarkdown({ effect, signal, payload }: Choice): string {
  const json = printable(JSON.stringify(isReopening(signal) ? { signal, ...payload } : payload)).replaceAll(
    '`',
    '\\u0060',
  );
  return `${escapeMarkdown(effect)}: \`${signal}\` \`${json}\``;
}

function ladderMarkdown({ terms: { policy }, ladder: { round, phase } }: Task): string {
  const rounds = [{ round: 0, phase: round === 0 ? phase : 'initial' }, ...ladderOf(policy)]
    .filter(
      (each, index, all) =>
        all.length <= 12 || Math.abs(each.round - round) <= 2 || all[index + 1]?.phase !== each.phase,
    )
    .map((each) => (each.round === round ? `**▶ ${each.round} ${each.phase}**` : `${each.round} ${each.phase}`));
  const cap = capOf(policy);
  return `${rounds.join(' → ')}${cap ? ` (cap: ${cap} in a row)` : ''}`;
}
