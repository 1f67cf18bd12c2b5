import { createHash } from 'node:crypto';
import type { Finding, Proposing, Showing, TaskState } from '../../contract/index.js';
import { type ForgeSettings, loginOf } from '../../project/forge/settings.js';
import { taskLink } from '../../project/links.js';
import type { Job, Settings } from '../../project/settings.js';
import type { Account } from '../../text/index.js';
import {
  accountOf,
  describeDispute,
  describeUnpassedChecks,
  fenced,
  inertBlock,
  inertMarkdown,
  inertTitle,
  oneLine,
  shortCommit,
  shorten,
} from '../../text/index.js';
import { sameName } from './forge.js';
import { marked, markOf } from './marks.js';
import { forgeSettings } from './open.js';
import type { CommitStatus, PullRequest } from './types.js';

// What lastword writes on a pull request.

/** GitHub takes 65,536 characters. */
const ROOM = 50_000;
const MOST_ITEMS = 20;
const FOLDED = ['Request', 'Spec', 'Change', "Worker's answer", 'Files', 'Rounds', 'Progress', 'Cost'];

export function nameOfTask(settings: Settings, taskId: string): string {
  const link = taskLink(settings, taskId);
  return link ? `[\`${taskId}\`](${link})` : `\`${taskId}\``;
}

export function describeProposal({ settings, redact }: Job, proposing: Proposing): { title: string; body: string } {
  const { position, description, issue } = proposing;
  const title = inertTitle(oneLine(redact(proposing.title), 200));
  const text = [
    description && inertMarkdown(shorten(redact(description), ROOM / 6)),
    issue && `Closes #${issue}`,
    `Written by coding agents, as the lastword task ${nameOfTask(settings, position.taskId)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
  return { title, body: marked('pull-request', [digestOf(title, text)], text) };
}

/** Whether the title and the text are still those that `describeProposal` gave. */
export function isUnedited({ title, body }: PullRequest): boolean {
  return markOf('pull-request', body)?.[0] === digestOf(title, body.slice(body.indexOf('\n') + 1));
}

function digestOf(title: string, text: string): string {
  return createHash('sha256').update(`${title}\n${text}`).digest('hex').slice(0, 12);
}

export function describeAccount({ settings, redact }: Job, state: TaskState, me: string): string {
  const [forge, link] = [forgeSettings(settings), taskLink(settings, state.id)];
  const { title, sections, choices } = accountOf({ ...state, pullRequest: null });
  // People are known here by their logins, and their addresses are not for everyone who can read.
  const ids = Object.keys(forge.people).filter((id) => id.includes('@'));
  const named = (text: string): string =>
    ids.reduce((rest, id) => rest.replaceAll(id, loginOf(forge, id)), redact(text));
  const output = state.latestReview?.source === 'reviewers' ? '' : 'Latest review';

  let room = ROOM;
  const sectionMarkdown = ({ heading, items }: Account['sections'][number]): string => {
    const written = items.slice(0, MOST_ITEMS).flatMap((item) => {
      const text = heading === output ? inertBlock(named(item)) : inertMarkdown(named(item));
      if (text.length > room) return [];
      room -= text.length;
      return items.length > 1 ? `- ${text.replaceAll('\n', '\n  ')}` : text;
    });
    const more = written.length < items.length ? [`- and ${items.length - written.length} more`] : [];
    const text = [...written, ...more].join('\n');
    return `**${heading}:**${items.length > 1 || text.includes('\n') ? '\n\n' : ' '}${text}`;
  };
  const [open, folded] = [false, true].map((isFolded) =>
    sections.filter(({ heading }) => FOLDED.includes(heading) === isFolded).map(sectionMarkdown),
  ) as [string[], string[]];
  const commands = choices.map(({ effect, command }) => `# ${effect}\n${command}`).join('\n');
  return [
    `### ${inertMarkdown(named(title))}`,
    describeReviewing(state, forge, me),
    ...open,
    details('More about the task', folded.join('\n\n')),
    commands && details('From the command line', fenced(commands, 'sh')),
    link && `[The task's page](${link})`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function details(summary: string, text: string): string {
  return `<details><summary>${summary}</summary>\n\n${text}\n\n</details>`;
}

function describeReviewing(
  { hold, onBranch, passes, stage, checks }: TaskState,
  forge: ForgeSettings,
  me: string,
): string | undefined {
  if (!hold) return undefined;
  const elsewhere = "Decide from the command line or the task's page.";
  if (hold.reason === 'plan') return `What waits is the plan, and not these commits. ${elsewhere}`;
  if (!onBranch) return `What waits is a commit that changes protected paths, and so is not here. ${elsewhere}`;
  const own = `This pull request was opened with the token of ${inertMarkdown(me)}, and nobody can review their own. ${elsewhere}`;
  const isOwn = hold.assignees.map((user) => sameName(loginOf(forge, user), me));
  const overrules =
    hold.reason !== 'approval' && !passes.some((pass) => pass.stage === stage && pass.commit === hold.commit);
  const approving = overrules ? ` Approving passes the stage "${inertMarkdown(stage)}" in spite of what is below.` : '';
  const waived = describeUnpassedChecks(checks.status);
  const waiving = waived ? ` **If you approve, this commit can be merged although ${waived}.**` : '';
  const review = `**To decide, review ${shortCommit(hold.commit)}.** Requested changes go to the worker, with your line comments.${approving}${waiving}`;
  return [isOwn.includes(false) && review, isOwn.includes(true) && own].filter(Boolean).join('\n\n');
}

export function describeFinding(finding: Finding): string {
  const text = inertMarkdown(shorten(`${finding.message}${describeDispute(finding)}`, ROOM / 6));
  return `**${finding.id}**, a blocker from ${inertMarkdown(finding.reviewer)}\n\n${text}`;
}

export const APPROVED: Omit<CommitStatus, 'url'> = { state: 'success', description: 'Every stage has passed' };

/** Where `commit` stands. */
export function commitStatusOf({ state, isApproved }: Showing, commit: string): Omit<CommitStatus, 'url'> {
  const { status, hold } = state;
  const stage = oneLine(state.stage, 40);
  if (commit !== state.commit) return { state: 'pending', description: "This is not the task's latest commit" };
  if (isApproved) return APPROVED;
  if (hold) return { state: 'pending', description: `Waits for a person: ${hold.reason}, at the stage "${stage}"` };
  if (status === 'running') return { state: 'pending', description: `Under way, at the stage "${stage}"` };
  return { state: 'failure', description: `Ended as ${status}, and not approved` };
}
