import { dirname } from 'node:path';
import type { Policy } from '../../../contract/index.js';
import { branchOf, type Position, type Revision, type TaskInput } from '../../../contract/index.js';
import { findTaskBase } from '../../../host/git/base.js';
import { remoteRef } from '../../../host/git/remote.js';
import type { Store } from '../../../host/git/store.js';
import { withOwnFiles } from '../../../project/config/own-files.js';
import { recordedRecipe } from '../../../project/recipes.js';
import type { Job } from '../../../project/settings.js';
import { shortCommit } from '../../../text/index.js';
import { snapshotOf } from '../snapshot.js';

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

/** The part of a position that the policy and the configuration settle. */
export type TaskRules = Pick<Position, 'taskId' | 'protect' | 'recipe' | 'update' | 'stagePaths'>;

export function taskRulesOf(
  job: Job,
  taskId: string,
  { update, stages }: Pick<Policy, 'update' | 'stages'>,
): TaskRules {
  return {
    taskId,
    protect: withOwnFiles(job.settings.protect, job.settings),
    recipe: recordedRecipe(job),
    update,
    stagePaths: stages.flatMap(({ name, paths }) => (paths ? { stage: name, paths } : [])),
  };
}

interface Standing extends Pick<Position, 'baseBranch' | 'base'>, Partial<Pick<Position, 'lastMerge' | 'onForge'>> {
  head: Revision;
}

export async function positionAt(
  store: Store,
  rules: TaskRules,
  { baseBranch, base, head, lastMerge = null, onForge = false }: Standing,
): Promise<Position> {
  const position = {
    ...rules,
    onForge,
    baseBranch,
    base,
    lastMerge,
    inherited: [],
    foundation: null,
    withheld: false,
    seenTip: null,
  };
  return {
    ...position,
    head: await snapshotOf(store, position, head),
    commits: head.tree === base.tree ? [] : [head.commit],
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

export async function revisionOf(store: Store, commit: string | null): Promise<Revision> {
  const revision = commit && (await store.resolve(commit));
  if (!revision) throw new Error(`The commit ${shortCommit(commit ?? '')} is not in the repository`);
  return revision;
}
