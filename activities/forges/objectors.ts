import type { Job } from '../../project/settings.js';
import { handleOf } from '../other-tasks.js';
import { acceptedDecisions, unaccepted } from './accepted.js';
import type { Forge } from './forge.js';
import { forgeSettings } from './open.js';
import { isByDecider, standingVerdicts } from './review-meaning.js';
import type { PullRequest } from './types.js';

/** The task's owners and approvers who have requested changes to the last commit, and whom it has not heard. */
export async function objectorsTo(job: Job, forge: Forge, taskId: string, pull: PullRequest): Promise<string[]> {
  const requests = standingVerdicts(await forge.reviews(pull.number)).filter(
    ({ verdict, commit }) => verdict === 'requestChanges' && commit === pull.head,
  );
  if (requests.length === 0) return [];
  const task = handleOf(taskId);
  const [state, accepted] = await Promise.all([task.state(), acceptedDecisions(task)]);
  const { people } = forgeSettings(job.settings);
  const objectors: string[] = [];
  for (const review of unaccepted(requests, accepted))
    if (isByDecider(review, state, people) && (await forge.mayWrite(review.author))) objectors.push(review.author);
  return objectors;
}
