import type { BranchStatus, PersonsWork } from '../../contract/index.js';
import { branchOf, type Position, type Revision } from '../../contract/index.js';
import { GitError } from '../../host/git/errors.js';
import type { Store } from '../../host/git/store.js';
import { shortCommit } from '../../text/index.js';
import { mergedCommit } from './merged.js';
import { snapshotOf } from './snapshot.js';

const keepPrefix = (taskId: string): string => `refs/lastword/${taskId}`;

/** Holds on to a commit that is not on the branch: for other hosts to fetch, and against git's garbage collection. */
export function keepCommit(store: Store, taskId: string, commit: string): Promise<void> {
  return store.moveRef(`${keepPrefix(taskId)}/${commit}`, commit);
}

/** Lets go of the kept commits that the branch now has. */
export async function releaseCommits(store: Store, { taskId, head }: Position): Promise<void> {
  const kept = await store.git([
    'for-each-ref',
    '--format=%(refname)',
    `--merged=${head.commit}`,
    `${keepPrefix(taskId)}/`,
  ]);
  for (const name of kept.split('\n').filter(Boolean)) await store.moveRef(name, null);
}

/**
 * Moves the branch forward to the recorded commit, unless there is news that the rules must hear first. It never moves
 * a branch back or aside, so a try that was given up for dead can do no harm by running this late.
 */
export async function updateBranch(store: Store, position: Position): Promise<BranchStatus> {
  // The reviewers of a stage all do this at once. One that loses the race finds, on a second look, nothing to do.
  return await lookAndMove(store, position).catch(async (error: unknown) => {
    if (!(error instanceof GitError && ['update-ref', 'push'].includes(error.subcommand))) throw error;
    try {
      return await lookAndMove(store, position);
    } catch (again) {
      // A hold may outlast git's patience with a commit that no ref names.
      if (!store.url) await keepCommit(store, position.taskId, position.head.commit).catch(() => {});
      throw again;
    }
  });
}

async function lookAndMove(store: Store, position: Position): Promise<BranchStatus> {
  const { taskId, head, baseBranch } = position;
  const branch = branchOf(taskId);
  const ref = `refs/heads/${branch}`;
  const baseRefs = baseBranch
    ? ['heads', 'remotes', 'remotes/origin'].map((place) => `refs/${place}/${baseBranch}`)
    : [];
  await store.fetch();
  const [tip, parent, ...found] = await store.lookUpOften(ref, `${head.commit}^`, ...baseRefs);
  const baseTips = [...new Set(found.filter((commit) => commit !== undefined))];
  // Nearly always the branch is at the commit or one behind it, and git need not be asked.
  const shared = !tip || tip === head.commit || tip === parent ? tip : await store.mergeBase(tip, head.commit);
  const theirs = tip && shared !== tip ? await personsWork(store, position, tip, baseTips) : undefined;

  const merged = await mergedWork(store, position, theirs, baseTips);
  if (merged) {
    // A round that ended after the merge is no part of it, and is not lost either.
    if (merged !== head.commit && shared !== head.commit) await keepCommit(store, taskId, head.commit);
    return { kind: 'merged', commit: merged };
  }
  if (shared === head.commit) return theirs ? { kind: 'moved', ...theirs } : { kind: 'current', tip: head.commit };
  const worktree = tip && !theirs ? await store.checkedOutIn(ref) : undefined;
  if (!theirs && !worktree) {
    await store.moveRef(ref, head.commit, tip ?? '');
    return { kind: 'current', tip: head.commit };
  }

  await keepCommit(store, taskId, head.commit);
  const cannot = `The branch ${branch} cannot be moved to ${shortCommit(head.commit)}`;
  if (!theirs) {
    return {
      kind: 'stuck',
      detail: `${cannot}: it is checked out in ${worktree}. Switch to another branch there, then resume or decide.`,
    };
  }
  const fetchFirst = store.url ? `git fetch origin ${keepPrefix(taskId)}/${head.commit} && ` : '';
  const detail = `${cannot}: it has diverged. Merge that commit into it (${fetchFirst}git merge ${head.commit}${store.url ? ' && git push' : ''}), or rename the branch to set your commits aside; then resume or decide.`;
  return { kind: 'diverged', detail, ...theirs };
}

/** A person may add commits of their own to the branch, and squash the whole. */
async function mergedWork(
  store: Store,
  position: Position,
  theirs: PersonsWork | undefined,
  baseTips: string[],
): Promise<string | undefined> {
  const theirChange = theirs && theirs.head.tree !== theirs.base.tree;
  for (const work of [...(theirChange ? [{ base: theirs.base, commits: [theirs.head.commit] }] : []), position]) {
    for (const baseTip of baseTips) {
      const commit = await mergedCommit(store, work, baseTip);
      if (commit) return commit;
    }
  }
  return undefined;
}

/** A person may have merged the base branch in, and then its new commits are no part of the task's change. */
async function personsWork(store: Store, position: Position, tip: string, baseTips: string[]): Promise<PersonsWork> {
  const forkPoint = await store.git(['merge-base', tip, position.base.commit, ...baseTips], { allow: [1] });
  const base = (await store.resolve(forkPoint || position.base.commit)) as Revision;
  const revision = (await store.resolve(tip)) as Revision;
  return { base, head: await snapshotOf(store, { ...position, base }, revision) };
}
