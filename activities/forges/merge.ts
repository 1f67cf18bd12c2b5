import pRetry from 'p-retry';
import { taskLink } from '../../project/links.js';
import type { Job } from '../../project/settings.js';
import { ForgeError, UnavailableError } from './api.js';
import type { Forge } from './forge.js';
import { objectorsTo } from './objectors.js';
import type { ForgeMerge, PullRequest } from './types.js';
import { APPROVED } from './wording.js';

/** A forge takes a moment to notice a new status, and to find that there is no conflict. */
const RETRIES = { retries: 4, factor: 1, minTimeout: 1000 };

class BlockedError extends Error {}

const mayPass = (error: Error): boolean =>
  error instanceof BlockedError ||
  error instanceof UnavailableError ||
  (error instanceof ForgeError && error.status === 405);

interface Merging {
  taskId: string;
  pull: PullRequest;
  merge: ForgeMerge;
  /** Throws if the base has moved. It runs just before each call that merges, and after a refusal. */
  lastLook(): Promise<void>;
}

/** A person can point a pull request at another branch. */
export function requireBase({ baseBranch }: PullRequest, approvedFor: string): void {
  if (baseBranch !== approvedFor)
    throw new Error(`the pull request now goes into ${baseBranch}, and the work was approved for ${approvedFor}.`);
}

/** Returns the commit that the base branch got. */
export function mergePullRequest(job: Job, forge: Forge, merging: Merging): Promise<string> {
  const { taskId, merge, lastLook } = merging;
  const { number, url, baseBranch } = merging.pull;
  const attempt = async (): Promise<string> => {
    await forge.setStatus(merge.commit, { ...APPROVED, url: taskLink(job.settings, taskId) ?? url });
    const pull = await forge.pullRequest(number);
    if (pull.state !== 'merged') {
      requireBase(pull, baseBranch);
      const objectors = await objectorsTo(job, forge, taskId, pull);
      if (objectors.length > 0)
        throw new Error(
          `${objectors.join(' and ')} requested changes on the pull request. Request those changes, or resume once that review is dismissed or its author has approved.`,
        );
      // GitHub would let an admin's token through.
      if (pull.isBlocked === null) throw new UnavailableError('the forge has not yet found whether it may be merged');
      if (pull.isBlocked) throw new BlockedError('branch protection wants a review, a check or an up-to-date branch.');
      const method = await forge.mergeMethod();
      await lastLook();
      await forge.merge(pull, merge, method).catch(async (error: unknown) => {
        // Gitea refuses a merge that another has overtaken, which is no reason to ask a person.
        if (error instanceof ForgeError) await lastLook();
        throw error;
      });
    }
    const { mergeCommit, head } = pull.state === 'merged' ? pull : await forge.pullRequest(number);
    if (!mergeCommit || head !== merge.commit) throw new UnavailableError('the forge has not yet recorded the merge');
    return mergeCommit;
  };
  return pRetry(attempt, { ...RETRIES, signal: job.signal, shouldRetry: ({ error }) => mayPass(error) });
}
