import { dirname } from 'node:path';
import { branchOf, type Position, type Revision, type TaskInput } from '../../workflows/contract/index.js';
import { snapshotOf } from './snapshot.js';
import type { Patience, Store } from './store.js';

/** Finds where a task starts, or throws an error that says why it cannot. Changes nothing. */
export async function startingPosition(
  store: Store,
  patience: Patience,
  {
    taskId,
    protect,
    base: givenBase,
    branch,
  }: Pick<TaskInput, 'base' | 'branch'> & Pick<Position, 'taskId' | 'protect'>,
): Promise<Position> {
  await store.fetch(patience);
  const baseName = givenBase ?? (await store.defaultBranch(patience));
  const baseRef = givenBase || baseName === 'HEAD' ? baseName : `refs/heads/${baseName}`;
  const own = branchOf(taskId);
  const [baseTip, existing, fullName, [ownTip, folderTip]] = await Promise.all([
    store.resolve(baseRef),
    branch ? store.resolve(branch) : undefined,
    store.git(['rev-parse', '--symbolic-full-name', '--verify', '--quiet', '--end-of-options', baseRef], {
      allow: [1, 128],
    }),
    // A branch named as the folder of task branches leaves no room for any.
    store.lookUp(`refs/heads/${own}`, `refs/heads/${dirname(own)}`),
  ]);
  if (!baseTip && !givenBase)
    throw new Error('base: the repository has no commits yet. Make a first commit to start from.');
  if (!baseTip) throw new Error(`base: "${baseName}" is not a branch, tag or commit of the repository`);
  if (branch && !existing) throw new Error(`branch: "${branch}" is not a branch, tag or commit of the repository`);

  if (fullName === `refs/heads/${own}`) throw new Error(`base: ${own} is this task's own branch. Choose another id.`);

  const start = existing ?? baseTip;
  if (folderTip || (ownTip && ownTip !== start.commit)) {
    const taken = folderTip ? dirname(own) : own;
    throw new Error(`id: the existing branch ${taken} is in the way of ${own}. Rename it, or choose another id.`);
  }
  const base = existing ? await forkPoint(store, baseTip, existing, `branch: "${branch}"`) : baseTip;
  return {
    taskId,
    baseBranch: /^refs\/(?:heads|remotes)\/(.+)/.exec(fullName)?.[1] ?? null,
    base,
    head: await snapshotOf(store, { base, protect }, start),
    commits: existing ? [existing.commit] : [],
    protect,
  };
}

async function forkPoint(store: Store, baseTip: Revision, work: Revision, field: string): Promise<Revision> {
  const commit = await store.mergeBase(baseTip.commit, work.commit);
  const base = commit && (await store.resolve(commit));
  if (!base)
    throw new Error(`${field} shares no history with the base. In a shallow clone, run: git fetch --unshallow`);
  if (base.tree === work.tree) throw new Error(`${field} has no changes that the base lacks`);
  return base;
}
