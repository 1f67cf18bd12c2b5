import pRetry from 'p-retry';
import { taskLink } from '../../project/links.js';
import type { Job } from '../../project/settings.js';
import { listed } from '../../text/index.js';
import { ForgeError, UnavailableError } from './api.js';
import type { Forge } from './forge.js';
import { objectorsTo } from './objectors.js';
import { forgeSettings } from './open.js';
import { isNamedBy, missingChecks } from './required-checks.js';
import type { ForgeMerge, PullRequest } from './types.js';
import { APPROVED } from './wording.js';

/** A forge takes a moment to notice a new status, and to find that there is no conflict. */
const RETRIES = { retries: 4, factor: 1, minTimeout: 1000 };

class BlockedError extends Error {}
class ObjectionError extends Error {}

/** Throws a wait while branch protection may yet be satisfied by CI alone. */
export async function awaitRequiredChecks(job: Job, forge: Forge, pull: PullRequest, waitedMs: number): Promise<void> {
  const { pollMs, ciGraceMs, ciTimeoutMs } = forgeSettings(job.settings);
  const required = await forge.requiredChecks(pull.baseBranch);
  const checks = required.length > 0 ? await forge.checks(pull.head) : [];
  const running = checks.filter(
    ({ name, state }) => state === 'pending' && required.some((glob) => isNamedBy(glob, name)),
  );
  const awaited = [
    ...(waitedMs < ciTimeoutMs ? running.map(({ name }) => name) : []),
    ...(waitedMs < ciGraceMs ? missingChecks(required, checks) : []),
  ];
  if (awaited.length > 0) throw new UnavailableError(`it requires the checks ${listed(awaited).join(', ')}`, pollMs);
}

/** Returns the commit that the base branch got. */
export function mergePullRequest(
  job: Job,
  forge: Forge,
  taskId: string,
  { number, url }: PullRequest,
  merge: ForgeMerge,
): Promise<string> {
  const attempt = async (): Promise<string> => {
    await forge.setStatus(merge.commit, { ...APPROVED, url: taskLink(job.settings, taskId) ?? url });
    const pull = await forge.pullRequest(number);
    if (pull.state !== 'merged') {
      const objectors = await objectorsTo(job, forge, taskId, pull);
      if (objectors.length > 0)
        throw new ObjectionError(
          `${objectors.join(' and ')} requested changes on the pull request. Request those changes, or resume once that review is dismissed or its author has approved.`,
        );
      // GitHub would let an admin's token through.
      if (pull.isBlocked === null) throw new UnavailableError('the forge has not yet found whether it may be merged');
      if (pull.isBlocked) throw new BlockedError('branch protection wants a review, a check or an up-to-date branch.');
      await forge.merge(pull, merge);
    }
    const { mergeCommit, head } = pull.state === 'merged' ? pull : await forge.pullRequest(number);
    if (!mergeCommit || head !== merge.commit) throw new UnavailableError('the forge has not yet recorded the merge');
    return mergeCommit;
  };
  const shouldRetry = ({ error }: { error: Error }): boolean =>
    error instanceof ForgeError ? error.status === 405 : !(error instanceof ObjectionError);
  return pRetry(attempt, { ...RETRIES, signal: job.signal, shouldRetry });
}
