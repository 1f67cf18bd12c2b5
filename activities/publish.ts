import type { Proposing, PublishResult } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { UnavailableError } from './forges/api.js';
import { atForge } from './forges/attempt.js';
import { openForge } from './forges/open.js';
import { endOf, knownPullRequest, propose, wasClosedBefore } from './forges/propose.js';
import { baseStatusOf } from './workspace/branch/base.js';
import { fetchRemote, pushBranch } from './workspace/branch/remote.js';
import { updateBranch } from './workspace/branch/update.js';

const OPTIONAL_MS = 20_000;

/** Puts the branch on the forge, and sees that it has a pull request. */
export function publish(caller: Job, proposing: Proposing, isOptional: boolean): Promise<PublishResult> {
  const { position, reopenedAtMs, isReady } = proposing;
  const job = isOptional
    ? { ...caller, signal: AbortSignal.any([caller.signal, AbortSignal.timeout(OPTIONAL_MS)]) }
    : caller;
  return atForge(caller, async (): Promise<PublishResult> => {
    const forge = await openForge(job);
    const known = await knownPullRequest(forge, proposing);
    if (known && known.state !== 'open' && !wasClosedBefore(known, reopenedAtMs)) return endOf(known);

    const store = await openStore(job.settings, { ...job, once: true });
    await fetchRemote(store);
    const branch = await updateBranch(store, position);
    if (branch.kind !== 'current') return branch;
    if ((await pushBranch(store, position)) !== branch.tip)
      throw new UnavailableError('someone is pushing to the branch');
    const pull = await propose(job, forge, proposing, known);
    if (isReady && pull.isDraft) await forge.markReady(pull);
    return {
      kind: 'published',
      pullRequest: { number: pull.number, url: pull.url },
      isReady,
      baseStatus: await baseStatusOf(store, position),
    };
  });
}
