import type { Client } from '@temporalio/client';
import { WorkflowNotFoundError } from '@temporalio/common';
import { TaskAbortedError, type TaskHandle, TaskNotFoundError } from '../../client/index.js';
import type { Lastword } from '../../client/lastword.js';
import type { TaskEvent, TaskState } from '../../contract/index.js';
import { branchOf, hasEnded, LIMITS, PULL_REQUEST_ENDED, taskIdSchema } from '../../contract/index.js';
import type { Job } from '../../project/settings.js';
import { inertMarkdown, shorten } from '../../text/index.js';
import type { Forge } from './forge.js';
import { forgeSettings } from './open.js';
import { endOf, wasClosedBefore } from './propose.js';
import { meaningOfReview, standingVerdicts } from './review-meaning.js';
import type { ForgeReview, PullRequest } from './types.js';
import { marked, markOf } from './wording.js';

export interface Poll {
  job: Job;
  forge: Forge;
  lastword: Lastword;
  client: Client;
  taskQueue: string;
}

/** `again`: look at it in the next poll too, even if it does not change. */
export type Heeded = 'done' | 'again';

export function taskIdOf({ branch }: PullRequest): string | undefined {
  return branch.startsWith(branchOf('')) ? taskIdSchema.safeParse(branch.slice(branchOf('').length)).data : undefined;
}

/** Tells a task what has happened on its pull request. What it has heard already changes nothing. */
export async function heedPullRequest(poll: Poll, listed: PullRequest): Promise<Heeded> {
  const { forge, lastword, client, taskQueue } = poll;
  const id = taskIdOf(listed);
  if (!id || listed.isFromFork) return 'done';
  const reviews = listed.state === 'open' ? await forge.reviews(listed.number) : [];
  if (listed.state === 'open' && standingVerdicts(reviews).length === 0) return 'done';

  const task = lastword.task(id);
  const state = await task.state().catch((error: unknown) => {
    if (error instanceof TaskNotFoundError || error instanceof TaskAbortedError) return undefined;
    throw error;
  });
  // The task may be about to hear its number.
  if (!state?.pullRequest) return state && !hasEnded(state.status) && listed.state === 'open' ? 'again' : 'done';
  if (state.pullRequest.number !== listed.number) return 'done';
  // Task ids are shared with every other project in the namespace.
  if ((await client.workflow.getHandle(id).describe()).taskQueue !== taskQueue) return 'done';
  if (listed.state !== 'open' && hasEnded(state.status)) return 'done';

  // After the reviews, so that none is of a later commit than this.
  const pull = await forge.pullRequest(listed.number);
  const accepted = await acceptedDecisions(task);
  if (pull.state === 'open') return await heedReviews(poll, { task, state, pull, reviews, accepted });
  const reopened = accepted.findLast(({ signal }) => signal === 'reopen');
  if (reopened && wasClosedBefore(pull, Date.parse(reopened.at))) return 'done';
  await client.workflow
    .getHandle(id)
    .signal(PULL_REQUEST_ENDED, endOf(pull))
    .catch((error: unknown) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    });
  return 'done';
}

type Accepted = Extract<TaskEvent, { type: 'decision.accepted' }>;

export async function acceptedDecisions(task: TaskHandle): Promise<Accepted[]> {
  const accepted: Accepted[] = [];
  for await (const event of task.events({ follow: false }))
    if (event.type === 'decision.accepted') accepted.push(event);
  return accepted;
}

interface Reviewed {
  task: TaskHandle;
  state: TaskState;
  pull: PullRequest;
  reviews: ForgeReview[];
  accepted: Accepted[];
}

const requestIdOf = ({ id }: ForgeReview): string => `review-${id}`;

export function unaccepted(reviews: ForgeReview[], accepted: Accepted[]): ForgeReview[] {
  return reviews.filter((review) => !accepted.some(({ requestId }) => requestId === requestIdOf(review)));
}

/** A review is used up once the task has accepted it, or once it has been answered on the pull request. */
async function heedReviews({ job, forge }: Poll, { task, state, pull, reviews, accepted }: Reviewed): Promise<Heeded> {
  const unused = unaccepted(standingVerdicts(reviews), accepted);
  const answers =
    unused.length > 0 ? (await forge.ownComments(pull.number)).map(({ body }) => markOf('answer', body)) : [];
  let heeded: Heeded = 'done';
  for (const review of unused.filter(({ id }) => !answers.some((mark) => mark?.[0] === String(id)))) {
    const mayWrite = await forge.mayWrite(review.author);
    const answer = async (why: string): Promise<void> => {
      // Anyone can review a public repository, and must not be able to make lastword use up its calls.
      if (!mayWrite && answers.some((mark) => mark?.[1] === encodeURIComponent(review.author))) return;
      const what = review.verdict === 'approve' ? 'approval' : 'request for changes';
      const text = inertMarkdown(job.redact(`The ${what} by ${review.author} does not count for this task: ${why}.`));
      await forge.addComment(pull.number, marked('answer', [review.id, review.author], text));
    };
    const { people } = forgeSettings(job.settings);
    const meaning = meaningOfReview(review, { state, head: pull.head, mayWrite, people });
    if (meaning.kind === 'keep') heeded = 'again';
    if (meaning.kind === 'keep' && meaning.tooEarlyFor) {
      // Under a mark of its own, since the review is not used up.
      const key = `${review.id}-${meaning.tooEarlyFor}`;
      const text = `The approval by ${review.author} was given before hold ${meaning.tooEarlyFor} opened, and so does not decide it. Read why the task waits, and approve again to overrule that.`;
      if (!answers.some((mark) => mark?.[0] === key))
        await forge.addComment(pull.number, marked('answer', [key, review.author], inertMarkdown(job.redact(text))));
    }
    if (meaning.kind === 'refuse') await answer(meaning.why);
    if (meaning.kind !== 'send') continue;

    const { kind: _, signal, ...payload } = meaning;
    const comment = shorten(job.redact(await wordsOf(forge, pull, review, reviews)), LIMITS.commentBytes);
    const receipt = await task.decide(signal, { ...payload, comment, requestId: requestIdOf(review) });
    // The other reviews are for the task as it will now be.
    if (receipt.status !== 'refused') return 'again';
    await answer(receipt.reason);
  }
  return heeded;
}

/** With the line comments that its author has left on that commit, in the review or one at a time. */
async function wordsOf(
  forge: Forge,
  { number }: PullRequest,
  review: ForgeReview,
  all: ForgeReview[],
): Promise<string> {
  const own = all.filter(({ author, commit }) => author === review.author && commit === review.commit);
  const upToIt = own.slice(0, own.indexOf(review));
  const single = upToIt.slice(upToIt.findLastIndex(({ verdict }) => verdict !== 'comment') + 1);
  const lines: string[] = [];
  for (const { id } of [...single, review]) {
    for (const { file, line, body } of await forge.lineComments(number, id))
      lines.push(`${file}${line ? `:${line}` : ''}: ${body.trim()}`);
  }
  const words = [review.body.trim(), ...lines].filter(Boolean).join('\n\n').replaceAll('\r\n', '\n');
  return words || (review.verdict === 'approve' ? '' : 'Changes were requested on the pull request.');
}
