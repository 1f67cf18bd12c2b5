import { branchOf, type Proposing, type PullRequestEnd } from '../../contract/index.js';
import type { Job } from '../../project/settings.js';
import { ForgeError } from './api.js';
import type { Forge } from './forge.js';
import type { PullRequest } from './types.js';
import { describeProposal, isUnedited } from './wording.js';

export function endOf({ number, state, head, mergedBy, mergeCommit }: PullRequest): PullRequestEnd {
  const merge = state === 'merged' ? { by: mergedBy, commit: mergeCommit } : null;
  return { kind: 'pull_request_ended', number, commit: head, merge };
}

/** Whether it was closed before the task was reopened, and so says nothing of the task now. */
export function wasClosedBefore({ state, closedAtMs }: PullRequest, reopenedAtMs: number): boolean {
  return state === 'closed' && closedAtMs < reopenedAtMs;
}

/** The task's pull request, unless it is to have a new one: a merged one holds only work from before it was reopened. */
export async function knownPullRequest(
  forge: Forge,
  { number, position }: Proposing,
): Promise<PullRequest | undefined> {
  const pull = number === null ? undefined : await forge.pullRequest(number);
  return pull?.state === 'merged' && position.inherited.includes(pull.head) ? undefined : pull;
}

/** Leaves one open pull request for the branch, which must be on the forge, with the task's wording. */
export async function propose(
  job: Job,
  forge: Forge,
  proposing: Proposing,
  known: PullRequest | undefined,
): Promise<PullRequest> {
  const { taskId, baseBranch } = proposing.position;
  const wording = describeProposal(job, proposing);
  const proposal = { ...wording, branch: branchOf(taskId), baseBranch: baseBranch ?? '', isDraft: !proposing.isReady };
  const find = (): Promise<PullRequest | undefined> => forge.openPullRequestFrom(proposal.branch, proposal.baseBranch);
  const pull =
    (known?.state === 'closed' ? await reopen(forge, known) : known) ??
    (await find()) ??
    (await forge.open(proposal).catch(async (error: unknown) => {
      // Another try may have opened it just now.
      const opened = error instanceof ForgeError && (await find());
      if (!opened) throw error;
      return opened;
    }));
  if (pull.body === wording.body || !isUnedited(pull)) return pull;
  await forge.retitle(pull, wording.title, wording.body);
  return { ...pull, ...wording };
}

/** A forge may refuse, as GitHub does once the branch has been made anew. */
async function reopen(forge: Forge, pull: PullRequest): Promise<PullRequest | undefined> {
  try {
    await forge.reopen(pull);
    return { ...pull, state: 'open' };
  } catch (error) {
    if (error instanceof ForgeError) return undefined;
    throw error;
  }
}
