import type { Landed, Landing, LandingResult } from '../../contract/index.js';
import { RefMovedError } from '../../host/git/errors.js';
import { openStore, type Store } from '../../host/git/store.js';
import type { Job } from '../../project/settings.js';
import { oneLine } from '../../text/index.js';
import { mergePullRequest, requireBase } from '../forges/merge.js';
import { openForge } from '../forges/open.js';
import { endOf } from '../forges/propose.js';
import { awaitRequiredChecks } from '../forges/required-checks.js';
import { leaveIfStopping, orStuck } from '../job.js';
import { revisionOf } from '../workspace/branch/position.js';
import { fetchRemote } from '../workspace/branch/remote.js';
import { snapshotOf } from '../workspace/snapshot.js';
import { type Candidate, landBy } from './attempt.js';
import { checkLanding } from './checks.js';

// A forge merges onto the base as it finds it, and takes no compare-and-swap. So the base is looked at last thing
// before the merge, and what the forge made is looked at after it.

export async function landOnForge(
  job: Job,
  landing: Landing,
  { number, waitedMs, passedCi }: NonNullable<Landing['pullRequest']>,
): Promise<LandingResult> {
  const { taskId, head } = landing.position;
  const baseBranch = landing.position.baseBranch as string;
  const forge = await openForge(job);
  const pull = await forge.pullRequest(number);
  const store = await openStore(job.settings, { ...job, once: true });
  if (pull.mergeCommit && pull.head === head.commit) return await afterMerge(job, store, landing, pull.mergeCommit);
  if (pull.state !== 'open') return endOf(pull);
  requireBase(pull, baseBranch);
  await awaitRequiredChecks(job, forge, pull, waitedMs);
  await fetchRemote(store);

  return await landBy(job, store, landing, async (candidate) => {
    const checks = passedCi ? await forge.checks(head.commit) : [];
    if (checks.some(({ state }) => state === 'failed' || state === 'pending')) return { kind: 'ci_changed' };
    const [title, ...body] = (await store.git(['cat-file', 'commit', candidate.commit])).split('\n\n').slice(1);
    const merge = { commit: head.commit, title: `${title} (#${number})`, message: body.join('\n\n') };
    const lastLook = async (): Promise<void> => {
      if ((await remoteOf(store).remoteTip(`refs/heads/${baseBranch}`)) === candidate.tip) return;
      await fetchRemote(store);
      throw new RefMovedError('ls-remote', 'the base branch has moved');
    };
    const commit = await mergePullRequest(job, forge, { taskId, pull, merge, lastLook });
    return await afterMerge(job, store, landing, commit, candidate);
  });
}

const remoteOf = (store: Store): Store => store.atRemote() ?? store;

/** Runs the checks on the forge's commit, unless they have passed its files. It has landed, whatever they say. */
async function afterMerge(
  job: Job,
  store: Store,
  landing: Landing,
  commit: string,
  candidate?: Candidate,
): Promise<Landed> {
  const landed = { kind: 'landed', commit } as const;
  if (job.settings.checks.length === 0) return landed;
  const checks = await orStuck(job, async () => {
    await remoteOf(store).fetch();
    const merged = await revisionOf(store, commit);
    if (merged.tree === candidate?.tree) return { kind: 'checked', report: candidate.report } as const;
    const base = await revisionOf(store, `${commit}^`);
    const head = await snapshotOf(store, { ...landing.position, base }, merged);
    return await checkLanding(job, store, landing, { base, head });
  }).catch(() => {
    // The step was cancelled, and the task must still hear of the merge.
    leaveIfStopping();
    return { kind: 'stuck', detail: 'they were stopped' } as const;
  });
  if (!checks || checks.kind === 'checked') return { ...landed, report: checks?.report };
  return { ...landed, whyUnchecked: oneLine(checks.detail, 300) };
}
