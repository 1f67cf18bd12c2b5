import QuickLRU from 'quick-lru';
import type { Position } from '../../workflows/contract/index.js';
import type { Store } from './store.js';

const patchIdCache = new QuickLRU<string, string[]>({ maxSize: 2000 });

/** One line of context: enough to place a change, and all that a clean merge is sure to leave as it was. */
const PATCH = ['diff-tree', '--stdin', '-r', '-p', '-U1', '--no-renames', '--full-index'];
const COMMITS_AT_ONCE = 50;

/** Each line is a commit, optionally followed by the commit to compare it with. */
async function patchIds(store: Store, key: string, lines: () => Promise<string[]>): Promise<string[]> {
  const cached = patchIdCache.get(key);
  if (cached) return cached;
  const [all, ids] = [await lines(), [] as string[]];
  while (all.length > 0) {
    const { stdout } = await store.run(PATCH, { input: `${all.splice(0, COMMITS_AT_ONCE).join('\n')}\n` });
    ids.push(...((await store.git(['patch-id', '--stable'], { input: stdout })).match(/^\w+/gm) ?? []));
  }
  patchIdCache.set(key, ids);
  return ids;
}

/** The latest commit of the task that has reached `baseTip`, by merge or by squash. An empty change never has. */
export async function mergedCommit(
  store: Store,
  { base, commits }: Position,
  baseTip: string,
): Promise<string | undefined> {
  if (baseTip === base.commit || commits.length === 0) return undefined;
  const range = `${base.commit}..${baseTip}`;
  const arrived = (await store.git(['rev-list', range])).split('\n');
  const newestFirst = commits.toReversed();
  const merged = newestFirst.find((commit) => arrived.includes(commit));
  if (merged) return merged;

  const squashes = await patchIds(store, range, async () => arrived);
  for (const commit of newestFirst) {
    const pair = `${commit} ${base.commit}`;
    const [id] = await patchIds(store, pair, async () => [pair]);
    if (id && squashes.includes(id)) return commit;
  }
  return undefined;
}
