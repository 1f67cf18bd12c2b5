import type { CheckReport, Landing, LandingResult, Position, Revision } from '../../contract/index.js';
import { RefMovedError } from '../../host/git/errors.js';
import { pathsMergedOtherwise } from '../../host/git/merge.js';
import type { Store } from '../../host/git/store.js';
import type { Job } from '../../project/settings.js';
import { listed } from '../../text/index.js';
import { baseTipOf, mergeWithTip, statusAfter } from '../workspace/branch/base.js';
import { landedCommit } from '../workspace/branch/landed.js';
import { updateBranch } from '../workspace/branch/update.js';
import { makeCommit } from '../workspace/commit/make-commit.js';
import { snapshotOf } from '../workspace/snapshot.js';
import { checkLanding, unjudgedChanges } from './checks.js';

/** The checks run again each time that someone else has moved the base branch meanwhile. */
const MOST_TRIES = 10;

/** A commit that may land, on top of `tip`. */
export interface Candidate extends Revision {
  tip: string;
  /** If the checks had to run on it. */
  report?: CheckReport;
}

/** Gives the base branch the candidate's files, or throws a `RefMovedError` if that is no longer at `tip`. */
type Move = (candidate: Candidate) => Promise<LandingResult>;

export async function landBy(job: Job, store: Store, landing: Landing, move: Move): Promise<LandingResult> {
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
  const commit = onForge
    ? await baseTipOf(store, position)
    : baseBranch && (await store.lookUpOften(`refs/heads/${baseBranch}`))[0];
  const [tree] = commit ? await store.lookUpOften(`${commit}^{tree}`) : [];
  if (!commit || !tree)
    throw new Error(
      `land: the base${baseBranch ? `, ${baseBranch},` : ''} is not a branch of the repository itself, so nothing can land on it`,
    );
  return { commit, tree };
}

async function tryLanding(job: Job, store: Store, landing: Landing, move: Move): Promise<LandingResult> {
  const { position, wording } = landing;
  const { taskId, head } = position;
  const branch = await updateBranch(store, position);
  const tip = await landingTip(store, position);
  const hasMoved = tip.commit !== position.base.commit;
  const landed = hasMoved && (await landedCommit(store, position, tip.commit));
  if (landed) return { kind: 'landed', commit: landed };
  if (branch.kind !== 'current') return branch;

  const merge = hasMoved ? await mergeWithTip(store, position, tip.commit) : undefined;
  if (merge?.conflicts.length) return { kind: 'base', baseStatus: statusAfter(merge) };
  const tree = merge?.tree ?? head.tree;
  // Someone has made the very same change.
  if (tree === tip.tree) return { kind: 'merged', commit: head.commit };
  // A forge makes its own merge, which has to give the files that are checked here.
  const conflicts = merge && landing.pullRequest ? listed(await pathsMergedOtherwise(store, merge, tree)) : [];
  if (conflicts.length > 0)
    return { kind: 'base', baseStatus: { commit: head.commit, tip: tip.commit, conflicts }, mustMerge: true };

  const words = { subject: wording.title ?? landing.request, body: wording.description };
  const commit = await makeCommit(job, store, { taskId, tree, parents: [tip.commit], ...words });
  const merged = await snapshotOf(store, { ...position, base: tip }, { commit, tree });
  const unjudged = await unjudgedChanges(store, position, merged);
  if (unjudged.length > 0) {
    const detail = `merged with the base, it would change ${unjudged.join(', ')}. Merge the base into its branch, and approve that.`;
    return { kind: 'stuck', detail };
  }
  const checks = await checkLanding(job, store, landing, { base: tip, head: merged });
  if (checks && !(checks.kind === 'checked' && checks.report.passed)) return checks;
  return await move({ commit, tree, tip: tip.commit, report: checks?.report });
}
