import { dirname } from 'node:path';
import { branchOf, type Position, type Revision, type TaskInput } from '../../../contract/index.js';
import { findTaskBase } from '../../../host/git/base.js';
import { remoteRef } from '../../../host/git/remote.js';
import type { Store } from '../../../host/git/store.js';
import { positionAt, type TaskRules } from './position.js';

/** Finds where a task starts, or throws an error that says why it cannot. Changes nothing. */
export async function startingPosition(
  store: Store,
  rules: TaskRules,
  { base: givenBase, branch }: Pick<TaskInput, 'base' | 'branch'>,
): Promise<Position> {
  const { taskId } = rules;
  const { branch: baseBranch, tip: baseTip } = await findTaskBase(store, givenBase);
  const own = branchOf(taskId);
  const [existing, [localTip, folderTip, forgeTip], lookAlike] = await Promise.all([
    branch ? store.resolve(branch) : undefined,
    // A branch named as the folder of task branches leaves no room for any.
    store.lookUp(`refs/heads/${own}`, `refs/heads/${dirname(own)}`, remoteRef(own)),
    sameButForCase(store, own),
  ]);
  if (branch && !existing) throw new Error(`branch: "${branch}" is not a branch, tag or commit of the repository`);

  if (baseBranch === own) throw new Error(`base: ${own} is this task's own branch. Choose another id.`);

  const start = existing ?? baseTip;
  if (lookAlike || folderTip || [localTip, forgeTip].some((tip) => tip && tip !== start.commit)) {
    const taken = lookAlike ?? (folderTip ? dirname(own) : own);
    throw new Error(`id: the existing branch ${taken} is in the way of ${own}. Rename it, or choose another id.`);
  }
  const base = existing ? await forkPoint(store, baseTip, existing, `branch: "${branch}"`) : baseTip;
  return {
    ...(await positionAt(store, rules, { baseBranch, onForge: !!store.remote && !!baseBranch, base, head: start })),
    inherited: existing ? [existing.commit] : [],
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

/** Where the file system ignores letter case, as on macOS, two such branches would be one file. */
async function sameButForCase(store: Store, branch: string): Promise<string | undefined> {
  if ((await store.git(['config', '--type=bool', '--default=false', 'core.ignoreCase'])) !== 'true') return undefined;
  const names = await store.git(['for-each-ref', '--format=%(refname:strip=2)', 'refs/heads/']);
  return names.split('\n').find((name) => name !== branch && name.toLowerCase() === branch.toLowerCase());
}
