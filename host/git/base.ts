import type { Revision } from '../../contract/index.js';
import { remoteRef } from './remote.js';
import type { Store } from './store.js';

export interface Base {
  /** The branch that it is the tip of, if it was named by one. */
  branch: string | null;
  tip: Revision;
}

/** What a task would start from, or an error that says why none can. Default: the repository's own branch. */
export async function findBase(store: Store, given?: string): Promise<Base> {
  await store.fetch();
  const name = given ?? (await store.defaultBranch());
  const ref = given || name === 'HEAD' ? name : `refs/heads/${name}`;
  const [tip, fullName] = await Promise.all([
    store.resolve(ref),
    store.git(['rev-parse', '--symbolic-full-name', '--verify', '--quiet', '--end-of-options', ref], {
      allow: [1, 128],
    }),
  ]);
  if (!tip && !given) throw new Error('base: the repository has no commits yet. Make a first commit to start from.');
  if (!tip) throw new Error(`base: "${name}" is not a branch, tag or commit of the repository`);
  return { branch: /^refs\/(?:heads|remotes)\/(.+)/.exec(fullName)?.[1] ?? null, tip };
}

/** For a local repository with a forge: where the forge's branch may be, the one that counts first. */
export function forgeRefsOf({ url, remote }: Store, branch: string): string[] | undefined {
  if (url || !remote) return undefined;
  // The user's own last fetch serves while the forge has never been reached.
  return [remoteRef(branch), ...(remote.name ? [`refs/remotes/${remote.name}/${branch}`] : [])];
}

/** The same as `findBase`, but a branch is the forge's, so that commits which were never pushed stay out of a pull request. */
export async function findTaskBase(store: Store, given?: string): Promise<Base> {
  if (store.url || !store.remote) return await findBase(store, given);
  const local = await findBase(store, given).catch((error: Error) => error);
  if (!(local instanceof Error) && !local.branch) return local;
  const name = local instanceof Error ? given : local.branch;
  if (!name) throw local;
  const prefix = `${store.remote.name}/`;
  const branch = name.startsWith(prefix) ? name.slice(prefix.length) : name;
  for (const ref of forgeRefsOf(store, branch) ?? []) {
    const tip = await store.resolve(ref);
    if (tip) return { branch, tip };
  }
  // If the forge cannot be reached, this says so.
  await store.atRemote()?.fetch();
  const tip = await store.resolve(remoteRef(branch));
  if (!tip) throw new Error(`base: the forge has no branch "${branch}". Push it, or name another base.`);
  return { branch, tip };
}
