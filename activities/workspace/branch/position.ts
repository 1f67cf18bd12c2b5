import type { Policy, Position, Revision } from '../../../contract/index.js';
import type { Store } from '../../../host/git/store.js';
import { withOwnFiles } from '../../../project/config/own-files.js';
import { recordedRecipe } from '../../../project/recipes.js';
import type { Job } from '../../../project/settings.js';
import { shortCommit } from '../../../text/index.js';
import { snapshotOf } from '../snapshot.js';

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

export async function revisionOf(store: Store, commit: string | null): Promise<Revision> {
  const revision = commit && (await store.resolve(commit));
  if (!revision) throw new Error(`The commit ${shortCommit(commit ?? '')} is not in the repository`);
  return revision;
}
