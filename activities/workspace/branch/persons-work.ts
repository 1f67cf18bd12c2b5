import type { PersonsWork, Position } from '../../../contract/index.js';
import type { Store } from '../../../host/git/store.js';
import { snapshotOf } from '../snapshot.js';
import { mergedCommit } from './merged.js';
import { revisionOf } from './position.js';

/** A person may add commits of their own to the branch, and squash the whole. */
export async function mergedWork(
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
export async function personsWork(
  store: Store,
  position: Position,
  tip: string,
  baseTips: string[],
): Promise<PersonsWork> {
  const forkPoint = await store.git(['merge-base', tip, position.base.commit, ...baseTips], { allow: [1] });
  const base = await revisionOf(store, forkPoint || position.base.commit);
  const revision = await revisionOf(store, tip);
  return { base, head: await snapshotOf(store, { ...position, base }, revision) };
}
