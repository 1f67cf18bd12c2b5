import type { Revision } from '../../contract/index.js';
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
