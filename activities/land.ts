import type { CheckResult, Landing, LandingResult, Revision, Stuck } from '../contract/index.js';
import { RefMovedError, RemoteError } from '../host/git/errors.js';
import { fastForward } from '../host/git/fast-forward.js';
import { openStore, type Store } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { checkInCheckout } from './run-checks.js';
import { mergeWithTip, statusAfter } from './workspace/branch/base.js';
import { landedCommit, landingRef } from './workspace/branch/kept-commits.js';
import { uploadLfsObjects } from './workspace/branch/lfs.js';
import { updateBranch } from './workspace/branch/update.js';
import { makeCommit } from './workspace/commit/make-commit.js';
import { snapshotOf } from './workspace/snapshot.js';

/** The checks run again each time that someone else has moved the base branch meanwhile. */
const MOST_TRIES = 10;

/** Puts approved work on the base branch as one commit. Taking the step again lands nothing twice. */
export async function land(job: Job, landing: Landing): Promise<LandingResult> {
  const store = await openStore(job.settings, job);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    try {
      return await tryLanding(job, store, landing);
    } catch (error) {
      if (!(error instanceof RefMovedError)) throw error;
    }
  }
  throw new Error(
    `${landing.position.baseBranch} moved ${MOST_TRIES} times while the checks ran. Resume when it is quieter.`,
  );
}

export async function landingTip(store: Store, baseBranch: string | null): Promise<Revision> {
  const tip = baseBranch && (await store.resolve(`refs/heads/${baseBranch}`));
  if (!tip)
    throw new Error(
      `land: the base${baseBranch ? `, ${baseBranch},` : ''} is not a branch of the repository itself, so nothing can land on it`,
    );
  return tip;
}

async function tryLanding(job: Job, store: Store, landing: Landing): Promise<LandingResult> {
  const { position, wording } = landing;
  const { taskId, head, baseBranch } = position;
  const branch = await updateBranch(store, position);
  const tip = await landingTip(store, baseBranch);
  const landed = await landedCommit(store, position, tip.commit);
  if (landed) return { kind: 'landed', commit: landed };
  if (branch.kind !== 'current') return branch;

  const merge = tip.commit === position.base.commit ? undefined : await mergeWithTip(store, position, tip.commit);
  if (merge?.conflicts.length) return { kind: 'base', baseStatus: statusAfter(merge) };
  const tree = merge?.tree ?? head.tree;
  // Someone has made the very same change.
  if (tree === tip.tree) return { kind: 'merged', commit: head.commit };

  const words = { subject: wording.title ?? landing.request, body: wording.description };
  const commit = await makeCommit(job, store, { taskId, tree, parents: [tip.commit], ...words });
  const ref = landingRef(taskId, commit);
  await uploadLfsObjects(store, tip.commit, commit);
  await store.moveRef(ref, commit);
  let mayHaveLanded = false;
  try {
    const checks = await checkLanding(job, store, landing, tip, { commit, tree });
    if (checks && !(checks.kind === 'checked' && checks.report.passed)) return checks;
    await fastForward(store, baseBranch as string, tip.commit, commit);
    mayHaveLanded = true;
    return { kind: 'landed', commit, report: checks?.report };
  } catch (error) {
    // A push that was cut off may have arrived, and then the ref is how the next try finds out.
    mayHaveLanded = error instanceof RemoteError || job.signal.aborted;
    throw error;
  } finally {
    if (!mayHaveLanded) await store.moveRef(ref, null);
  }
}

/** Runs the checks on the very commit that would land, unless they have passed its files. */
async function checkLanding(
  job: Job,
  store: Store,
  landing: Landing,
  base: Revision,
  commit: Revision,
): Promise<CheckResult | Stuck | undefined> {
  const approved = landing.position.head;
  const head = await snapshotOf(store, { ...landing.position, base }, commit);
  // A file that the base has renamed takes the task's edits with it.
  const seen =
    head.protectedPaths.length > 0 ? (await snapshotOf(store, landing.position, approved)).protectedPaths : [];
  const unseen = [
    ...head.protectedPaths.filter((path) => !seen.includes(path)).map((path) => `the protected ${path}`),
    ...approved.skippedStages
      .filter((stage) => !head.skippedStages.includes(stage))
      .map((stage) => `the paths of the stage "${stage}"`),
  ];
  if (unseen.length > 0)
    return {
      kind: 'stuck',
      detail: `merged with the base, it would change ${unseen.join(', ')}. Merge the base into its branch, and approve that.`,
    };

  if (job.settings.checks.length === 0 || (landing.checked && commit.tree === approved.tree)) return undefined;
  const place = { ...landing, position: { ...landing.position, base, head } };
  return await checkInCheckout(job, store, place, `round-${landing.round}_checks_landing`);
}
