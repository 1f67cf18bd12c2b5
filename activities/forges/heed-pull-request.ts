import { WorkflowNotFoundError } from '@temporalio/common';
import { TaskAbortedError, TaskNotFoundError } from '../../client/index.js';
import { branchOf, hasEnded, PULL_REQUEST_ENDED, taskIdSchema } from '../../contract/index.js';
import { readerOf } from '../other-tasks.js';
import { acceptedDecisions } from './accepted.js';
import { heedReviews } from './heed-reviews.js';
import type { Heeded, Poll } from './poll.js';
import { endOf, wasClosedBefore } from './propose.js';
import { standingVerdicts } from './review-meaning.js';
import type { PullRequest } from './types.js';

function taskIdOf({ branch }: PullRequest): string | undefined {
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
  // Before the state, so that no change falls between the two.
  const version = await readerOf(id).historyVersion().catch(ifNoTask);
  const state = version && (await task.state().catch(ifNoTask));
  if (!version || !state) return 'done';
  const later = { taskId: id, version };
  // The task may be about to hear its number.
  if (!state.pullRequest) return !hasEnded(state.status) && listed.state === 'open' ? later : 'done';
  if (state.pullRequest.number !== listed.number) return 'done';
  // Task ids are shared with every other project in the namespace.
  if ((await client.workflow.getHandle(id).describe()).taskQueue !== taskQueue) return 'done';
  if (listed.state !== 'open' && hasEnded(state.status)) return 'done';

  // After the reviews, so that none is of a later commit than this.
  const pull = await forge.pullRequest(listed.number);
  const accepted = await acceptedDecisions(task);
  if (pull.state === 'open') return await heedReviews(poll, { task, state, pull, reviews, accepted, later });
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

function ifNoTask(error: unknown): undefined {
  if (error instanceof TaskNotFoundError || error instanceof TaskAbortedError) return undefined;
  throw error;
}
