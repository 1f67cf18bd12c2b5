import type { Foundation, Position, Revision, TaskState } from '../../../contract/index.js';
import { LIMITS } from '../../../contract/index.js';
import { mergeTrees } from '../../../host/git/merge.js';
import { openStore, type Store } from '../../../host/git/store.js';
import type { Job } from '../../../project/settings.js';
import { baseTipOf, sidesOf } from './base.js';
import { isKept } from './kept-commits.js';
import { positionAt, revisionOf, taskRulesOf } from './position.js';

/** Where a finished task stands in git. `commits` are those that it recorded. */
export async function restorePosition(job: Job, state: TaskState, commits: string[]): Promise<Position> {
  const store = await openStore(job.settings, job);
  await store.fetch();
  const [base, head] = await Promise.all([revisionOf(store, state.baseCommit), revisionOf(store, state.commit)]);
  const lastMerge = await mergeOf(store, base, head);
  const rules = taskRulesOf(job, state.id, state.policy);
  const onForge = await isOnForge(store, state);
  const position = await positionAt(store, rules, { baseBranch: state.baseBranch, onForge, base, head, lastMerge });
  const found = await store.lookUp(...commits.slice(-LIMITS.keptCommits));
  return {
    ...position,
    commits: [...new Set([...found.filter((commit) => commit !== undefined), ...position.commits])],
    withheld: !state.onBranch,
    // A commit keeps its own ref until the branch has it. After that, a branch that is behind it was moved back.
    seenTip: (await isKept(store, state.id, head.commit)) ? null : head.commit,
    foundation: await foundationOf(store, state, position),
  };
}

/** One that never had a pull request gets one, unless that would publish commits of the base that the forge lacks. */
async function isOnForge(store: Store, { pullRequest, baseBranch, baseCommit }: TaskState): Promise<boolean> {
  const tip = store.remote && (await baseTipOf(store, { baseBranch, onForge: true }));
  return !!tip && (!!pullRequest || (await store.isAncestor(baseCommit ?? '', tip)));
}

/** The commit that merged `base` in, if there is one. */
async function mergeOf(store: Store, base: Revision, head: Revision): Promise<Position['lastMerge']> {
  const line = await store.git([
    'rev-list',
    '--merges',
    '--first-parent',
    '--parents',
    '-1',
    head.commit,
    `^${base.commit}`,
  ]);
  const [commit, ours, theirs] = line.split(' ');
  const from = commit && ours && theirs === base.commit && (await store.mergeBase(ours, theirs));
  if (!from) return null;
  const sides = { from, ours, theirs };
  return { ...sidesOf({ ...sides, ...(await mergeTrees(store, sides)) }), commit };
}

async function foundationOf(store: Store, { after }: TaskState, position: Position): Promise<Foundation | null> {
  const { base } = position;
  const tip = after && (await baseTipOf(store, position));
  const fork = tip && (await store.mergeBase(tip, base.commit));
  return fork && fork !== base.commit
    ? { taskId: after, base: await revisionOf(store, fork), commit: base.commit }
    : null;
}
