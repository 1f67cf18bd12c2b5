import type { Position } from '../../../contract/index.js';
import type { Store } from '../../../host/git/store.js';
import { uploadLfsObjects } from './lfs.js';

// Every recorded commit has a ref, so that git's garbage collection cannot take it before the branch has it.

export const sharedRef = (taskId: string, commit = ''): string => `refs/lastword/${taskId}/${commit}`;

/** In a mirror, a fetch would prune a shared ref that the remote has not taken. */
function ownRef({ url }: Store, taskId: string, commit = ''): string {
  return url ? `refs/lastword-local/${taskId}/${commit}` : sharedRef(taskId, commit);
}

export async function keepCommit(store: Store, taskId: string, commit: string): Promise<void> {
  await store.git(['update-ref', ownRef(store, taskId, commit), commit]);
}

export async function isKept(store: Store, taskId: string, commit: string): Promise<boolean> {
  return (await store.lookUp(ownRef(store, taskId, commit), sharedRef(taskId, commit))).some(Boolean);
}

/** Keeps it where people and other hosts can fetch it. */
export async function shareCommit(store: Store, { taskId, base }: Position, commit: string): Promise<void> {
  await uploadLfsObjects(store, base.commit, commit);
  await store.moveRef(sharedRef(taskId, commit), commit);
}

/** Lets go of the kept commits that the branch now has. */
export async function releaseCommits(store: Store, taskId: string, tip: string): Promise<void> {
  const refsUnder = async (prefix: string): Promise<string[]> =>
    (await store.git(['for-each-ref', '--format=%(refname)', `--merged=${tip}`, `${prefix}*`]))
      .split('\n')
      .filter(Boolean);
  const input = (await refsUnder(ownRef(store, taskId))).map((ref) => `delete ${ref}\n`).join('');
  if (input) await store.git(['update-ref', '--stdin'], { input });
  if (store.url) for (const ref of await refsUnder(sharedRef(taskId))) await store.moveRef(ref, null);
}

/** Holds the files with their markers while the worker resolves them. */
export function keepMergeStart(store: Store, taskId: string, commit: string | null): Promise<string> {
  const ref = ownRef(store, taskId, 'merging');
  return store.git(['update-ref', ...(commit ? [ref, commit] : ['-d', ref])]);
}
