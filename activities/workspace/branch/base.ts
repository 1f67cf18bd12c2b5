import type { BaseStatus, Foundation, MergeSides, Position, WithBaseStatus } from '../../../contract/index.js';
import { LIMITS } from '../../../contract/index.js';
import { forgeRefsOf } from '../../../host/git/base.js';
import type { MergedTree } from '../../../host/git/merge.js';
import { mergeTrees } from '../../../host/git/merge.js';
import { openStore, type Store } from '../../../host/git/store.js';
import type { Job } from '../../../project/settings.js';
import { listed } from '../../../text/index.js';
import { landedCommit } from './landed.js';
import { mergedCommit } from './merged.js';
import { once } from './once.js';

// How a task stands against the tip of its base branch.

/** The base branch, merged into the head commit. */
export interface Merge extends MergeSides, MergedTree {}

type BaseBranch = Pick<Position, 'baseBranch' | 'onForge'>;
type OnBase = BaseBranch & Pick<Position, 'base' | 'head' | 'foundation'>;

/** Where the base branch may be, the one that counts first. */
export function baseRefsOf(store: Store, { baseBranch, onForge }: BaseBranch): string[] {
  if (!baseBranch) return [];
  const places = ['heads', 'remotes', 'remotes/origin'];
  return (onForge && forgeRefsOf(store, baseBranch)) || places.map((place) => `refs/${place}/${baseBranch}`);
}

export async function baseTipOf(store: Store, base: BaseBranch): Promise<string | undefined> {
  return base.baseBranch ? (await store.lookUpOften(...baseRefsOf(store, base))).find(Boolean) : undefined;
}

/** The tip, if there is something to merge. Work that builds on another task's waits for that to arrive. */
export async function newBaseTip(store: Store, position: OnBase): Promise<string | undefined> {
  const { base, foundation } = position;
  const tip = await baseTipOf(store, position);
  if (!tip || tip === base.commit) return undefined;
  return foundation && !(await hasArrived(store, foundation, tip)) ? undefined : tip;
}

export async function hasArrived(store: Store, { taskId, base, commit }: Foundation, tip: string): Promise<boolean> {
  return !!(
    (await mergedCommit(store, { base, commits: [commit] }, tip)) ?? (await landedCommit(store, { taskId, base }, tip))
  );
}

export async function mergeWithTip(
  store: Store,
  { base, head }: Pick<Position, 'base' | 'head'>,
  theirs: string,
): Promise<Merge> {
  const sides = { from: base.commit, ours: head.commit, theirs };
  return { ...sides, ...(await mergeTrees(store, sides)) };
}

export function statusAfter({ ours, theirs, conflicts }: Merge): BaseStatus {
  return { commit: ours, tip: theirs, conflicts: listed(conflicts) };
}

/** It costs no process while the base branch has not moved. */
export async function baseStatusOf(store: Store, position: OnBase & Pick<Position, 'update'>): Promise<BaseStatus> {
  const { head, base } = position;
  const tip = await newBaseTip(store, position);
  if (!tip || !position.update || head.tree === base.tree)
    return { commit: head.commit, tip: tip ?? null, conflicts: [] };
  const question = `${head.commit} from ${base.commit} onto ${tip}`;
  return await once(store, question, async () => statusAfter(await mergeWithTip(store, position, tip)));
}

/** A look after a step that took a while. If it fails, the step's own result still counts. */
export async function lookAtBase(job: Job, position: Position): Promise<WithBaseStatus> {
  try {
    const store = await openStore(job.settings, { ...job, once: true });
    await store.fetch();
    return { baseStatus: await baseStatusOf(store, position) };
  } catch {
    return {};
  }
}

/** As much of a merge as a task keeps. */
export function sidesOf({ from, ours, theirs, conflicts }: Merge): MergeSides & { paths: string[] } {
  return { from, ours, theirs, paths: conflicts.slice(0, 4 * LIMITS.listedPaths) };
}
