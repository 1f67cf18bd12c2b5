import { branchOf, type Position, type Stuck } from '../../../contract/index.js';
import { PushRefusedError, RefMovedError } from '../../../host/git/errors.js';
import { remoteRef } from '../../../host/git/remote.js';
import { GLANCE_MS, type Store } from '../../../host/git/store.js';
import { uploadLfsObjects } from './lfs.js';

// A local repository with a forge has a task's branch twice. The work is done on the one here, so it goes on while the
// forge is down. In a mirror there is only the remote's, and little here has anything to do.

/** Where the two branches last were the same. It tells which of them has moved. */
const agreedRef = (taskId: string): string => `refs/lastword-remote/agreed/${taskId}`;

/** The last commit that the forge would not take. */
const refusedRef = (taskId: string): string => `refs/lastword-remote/refused/${taskId}`;

/** Whether the branch here ends in a commit that the forge has refused. In a mirror, such a commit never reaches it. */
export async function endsInRefused(store: Store, { taskId, onForge, commits }: Position): Promise<boolean> {
  if (!onForge || store.url) return false;
  const { here, there, refused } = await tipsOf(store, taskId);
  return !!here && here === refused && here !== there && commits.includes(here);
}

/** The branch's last commit that no remote has refused. */
export async function lastAccepted(store: Store, position: Position): Promise<string | undefined> {
  const { here, there = position.base.commit } = await tipsOf(store, position.taskId);
  return (await endsInRefused(store, position)) ? there : here;
}

export async function fetchRemote(store: Store): Promise<void> {
  await store.atRemote()?.fetch();
}

type Tips = Record<'here' | 'there' | 'agreed' | 'refused', string | undefined>;

async function tipsOf(store: Store, taskId: string): Promise<Tips> {
  const branch = branchOf(taskId);
  const refs = [`refs/heads/${branch}`, remoteRef(branch), agreedRef(taskId), refusedRef(taskId)];
  const [here, there, agreed, refused] = await store.lookUpOften(...refs);
  return { here, there, agreed, refused };
}

/** Brings here what a person has pushed to the branch on the forge, as last fetched. */
export async function takePushes(store: Store, { taskId, commits }: Position): Promise<Stuck | undefined> {
  const remote = store.atRemote({ signal: AbortSignal.timeout(GLANCE_MS), report() {} });
  if (!remote) return undefined;
  const ref = `refs/heads/${branchOf(taskId)}`;
  const { here, there, agreed } = await tipsOf(store, taskId);
  if (!there || there === agreed) return undefined;
  if (there !== here) {
    // A fetch that overlapped a push has an old tip.
    if (there !== (await remote.remoteTip(ref).catch(() => undefined))) return undefined;
    const shared = here && (await store.mergeBase(here, there));
    const isAhead = shared === there && here !== agreed;
    if (!isAhead) {
      const isKept = !here || here === agreed || here === shared || commits.includes(here);
      const worktree = await store.checkedOutIn(ref);
      if (!isKept || worktree) {
        const where = worktree ? `is checked out in ${worktree}` : 'has other commits here';
        const detail = `The branch ${branchOf(taskId)} has moved on the forge, and ${where}. Pull it, then resume or decide.`;
        return { kind: 'stuck', detail };
      }
      await store.moveRef(ref, there, here ?? '');
    }
  }
  await store.moveRef(agreedRef(taskId), there);
  return undefined;
}

/** Returns the branch's tip on the forge. What a person has pushed there is never overwritten. */
export async function pushBranch(store: Store, { taskId, base }: Position): Promise<string | null> {
  const remote = store.atRemote();
  if (!remote) await store.fetch();
  const { here = null, there, agreed, refused } = await tipsOf(store, taskId);
  if (!remote) return here;
  if (!here || here === there || (there && there !== agreed)) return there ?? null;
  try {
    await uploadLfsObjects(remote, base.commit, here);
    await remote.moveRef(`refs/heads/${branchOf(taskId)}`, here, there ?? '');
  } catch (error) {
    if (error instanceof PushRefusedError) await store.moveRef(refusedRef(taskId), here);
    throw error;
  }
  for (const ref of [remoteRef(branchOf(taskId)), agreedRef(taskId)]) await store.moveRef(ref, here);
  if (refused) await store.moveRef(refusedRef(taskId), null);
  return here;
}

/** Once its work has landed, unless someone has pushed more. */
export async function removeRemoteBranch(store: Store, { taskId, head }: Position): Promise<void> {
  const remote = store.atRemote();
  if (!remote) return;
  await store.moveRef(agreedRef(taskId), null);
  await remote.moveRef(`refs/heads/${branchOf(taskId)}`, null, head.commit).catch((error: unknown) => {
    if (!(error instanceof RefMovedError)) throw error;
  });
}
