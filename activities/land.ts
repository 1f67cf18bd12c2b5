import type { CheckResult, Landing, LandingResult, Position, Revision, Stuck } from '../contract/index.js';
import { RefMovedError, RemoteError } from '../host/git/errors.js';
import { fastForward } from '../host/git/fast-forward.js';
import { pathsMergedOtherwise } from '../host/git/merge.js';
import { openStore, type Store } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { listed } from '../text/index.js';
import { atForge } from './forges/attempt.js';
import { awaitRequiredChecks, mergePullRequest } from './forges/merge.js';
import { openForge } from './forges/open.js';
import { endOf } from './forges/propose.js';
import { checkInCheckout } from './run-checks.js';
import { baseTipOf, mergeWithTip, statusAfter } from './workspace/branch/base.js';
import { landedCommit, landingRef } from './workspace/branch/kept-commits.js';
import { uploadLfsObjects } from './workspace/branch/lfs.js';
import { fetchRemote } from './workspace/branch/remote.js';
import { updateBranch } from './workspace/branch/update.js';
import { makeCommit } from './workspace/commit/make-commit.js';
import { snapshotOf } from './workspace/snapshot.js';

/** The checks run again each time that someone else has moved the base branch meanwhile. */
const MOST_TRIES = 10;

/** Moves the base branch on from `tip` with the files of `commit`, and returns the commit that it got. */
type Move = (tip: string, commit: string) => Promise<string>;

/** Puts approved work on the base branch as one commit. Taking the step again lands nothing twice. */
export async function land(job: Job, landing: Landing): Promise<LandingResult> {
  const { pullRequest, position } = landing;
  if (pullRequest) return await atForge(job, () => landOnForge(job, landing, pullRequest));
  const store = await openStore(job.settings, job);
  return await landBy(job, store, landing, async (tip, commit) => {
    await fastForward(store, position.baseBranch as string, tip, commit);
    return commit;
  });
}

async function landOnForge(
  job: Job,
  landing: Landing,
  { number, waitedMs }: NonNullable<Landing['pullRequest']>,
): Promise<LandingResult> {
  const { position } = landing;
  const forge = await openForge(job);
  const pull = await forge.pullRequest(number);
  if (pull.state !== 'open') return endOf(pull);
  if (pull.baseBranch !== position.baseBranch)
    throw new Error(
      `the pull request now goes into ${pull.baseBranch}, and the work was approved for ${position.baseBranch}.`,
    );
  await awaitRequiredChecks(job, forge, pull, waitedMs);
  const store = await openStore(job.settings, { ...job, once: true });
  await fetchRemote(store);
  return await landBy(job, store, landing, async (tip, commit) => {
    // A forge takes no compare-and-swap of the base, so this is the nearest thing to one.
    await (store.atRemote() ?? store).fetch();
    if ((await baseTipOf(store, position)) !== tip) throw new RefMovedError('fetch', 'the base branch has moved');
    const [title, ...body] = (await store.git(['cat-file', 'commit', commit])).split('\n\n').slice(1);
    const merge = { commit: position.head.commit, title: `${title} (#${number})`, message: body.join('\n\n') };
    return await mergePullRequest(job, forge, position.taskId, pull, merge);
  });
}

async function landBy(job: Job, store: Store, landing: Landing, move: Move): Promise<LandingResult> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    try {
      return await tryLanding(job, store, landing, move);
    } catch (error) {
      if (!(error instanceof RefMovedError)) throw error;
    }
  }
  throw new Error(
    `${landing.position.baseBranch} moved ${MOST_TRIES} times while the checks ran. Resume when it is quieter.`,
  );
}

export async function landingTip(store: Store, position: Position): Promise<Revision> {
  const { baseBranch, onForge } = position;
  const name = onForge ? await baseTipOf(store, position) : baseBranch && `refs/heads/${baseBranch}`;
  const tip = name && (await store.resolve(name));
  if (!tip)
    throw new Error(
      `land: the base${baseBranch ? `, ${baseBranch},` : ''} is not a branch of the repository itself, so nothing can land on it`,
    );
  return tip;
}

async function tryLanding(job: Job, store: Store, landing: Landing, move: Move): Promise<LandingResult> {
  const { position, wording } = landing;
  const { taskId, head } = position;
  const branch = await updateBranch(store, position);
  const tip = await landingTip(store, position);
  const landed = await landedCommit(store, position, tip.commit);
  if (landed) return { kind: 'landed', commit: landed };
  if (branch.kind !== 'current') return branch;

  const merge = tip.commit === position.base.commit ? undefined : await mergeWithTip(store, position, tip.commit);
  if (merge?.conflicts.length) return { kind: 'base', baseStatus: statusAfter(merge) };
  const tree = merge?.tree ?? head.tree;
  // Someone has made the very same change.
  if (tree === tip.tree) return { kind: 'merged', commit: head.commit };
  // A forge makes its own merge, which has to give the files that are checked here.
  const sides = { from: position.base.commit, ours: head.commit, theirs: tip.commit };
  const conflicts = landing.pullRequest ? listed(await pathsMergedOtherwise(store, sides, tree)) : [];
  if (conflicts.length > 0)
    return { kind: 'base', baseStatus: { commit: head.commit, tip: tip.commit, conflicts }, mustMerge: true };

  const words = { subject: wording.title ?? landing.request, body: wording.description };
  const commit = await makeCommit(job, store, { taskId, tree, parents: [tip.commit], ...words });
  const ref = landingRef(taskId, commit);
  await uploadLfsObjects(store, tip.commit, commit);
  await store.moveRef(ref, commit);
  let mayHaveLanded = false;
  try {
    const checks = await checkLanding(job, store, landing, tip, { commit, tree });
    if (checks && !(checks.kind === 'checked' && checks.report.passed)) return checks;
    const arrived = await move(tip.commit, commit);
    mayHaveLanded = arrived === commit;
    return { kind: 'landed', commit: arrived, report: checks?.report };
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
