import { join } from 'node:path';
import type { Position, Revision } from '../../../contract/index.js';
import { withTemporaryFolder } from '../../../host/files.js';
import { mergeTrees } from '../../../host/git/merge.js';
import type { Store } from '../../../host/git/store.js';
import { patchArgs } from '../diff.js';
import { once } from './once.js';

/**
 * The latest commit of the task that has reached `baseTip`, by merge or by squash, and has not been reverted. An empty
 * change never has.
 */
export async function mergedCommit(
  store: Store,
  { base, commits }: Pick<Position, 'commits'> & { base: Pick<Revision, 'commit'> },
  baseTip: string,
): Promise<string | undefined> {
  if (baseTip === base.commit || commits.length === 0) return undefined;
  const range = `${base.commit}..${baseTip}`;
  const arrived = await once(store, range, async () => {
    const ids = (await store.git(['rev-list', range])).split('\n').filter(Boolean);
    return { ids, outlines: await outlinesOf(store, ids) };
  });
  if (arrived.ids.length === 0) return undefined;
  const shapedLike = (outline?: string): string[] =>
    [...arrived.outlines].flatMap(([id, other]) => (other === outline ? id : []));

  for (const commit of commits.toReversed()) {
    // One that the remote refused is only on the host that made it.
    if (store.url && !(await store.lookUpOften(`${commit}^{commit}`))[0]) continue;
    const { fork, outline } = await once(store, `${commit} on ${base.commit}`, async () => {
      // The base moves when it is merged in, and earlier commits still begin where it was.
      const fork = (await store.mergeBase(commit, base.commit)) ?? base.commit;
      return { fork, outline: (await outlinesOf(store, [`${commit} ${fork}`])).get(commit) };
    });
    const hasReached =
      arrived.ids.includes(commit) ||
      (await someOf(shapedLike(outline), (squash) =>
        once(store, `${commit} as ${squash}`, () => isSquash(store, squash, fork, commit)),
      ));
    if (!hasReached) continue;
    // Later work may have changed the same lines, so a revert is also looked for where it was made.
    const reverts = [baseTip, ...shapedLike(outline?.replace(/^(\S+)\t(\S+)/gm, '$2\t$1'))];
    const isReverted =
      !(await hasChange(store, baseTip, fork, commit)) &&
      (await someOf(reverts, (revert) => hasChange(store, revert, commit, fork)));
    return isReverted ? undefined : commit;
  }
  return undefined;
}

async function someOf<T>(items: T[], test: (item: T) => Promise<boolean>): Promise<boolean> {
  for (const item of items) if (await test(item)) return true;
  return false;
}

/** Whether making that change to `theirs` would change nothing. */
function hasChange(store: Store, theirs: string, from: string, ours: string): Promise<boolean> {
  return once(store, `${from} to ${ours} in ${theirs}`, async () => {
    const { tree, conflicts } = await mergeTrees(store, { from, ours, theirs });
    return conflicts.length === 0 && tree === (await store.resolve(theirs))?.tree;
  });
}

/** The paths and line counts of each commit that changes anything. A line is a commit, then perhaps its parent. */
async function outlinesOf(store: Store, lines: string[]): Promise<Map<string, string>> {
  const input = lines.map((line) => `${line}\n`).join('');
  const { stdout } = await store.run(['diff-tree', '--stdin', '-r', '--numstat', '--no-renames'], { input });
  return new Map([...stdout.matchAll(/^(\w+)\n((?:.*\t.*\n)+)/gm)].map(([, id = '', outline = '']) => [id, outline]));
}

/**
 * Squashes the change again, to see whether exactly those files come out. Git's patch ids would be quicker, but they
 * ignore whitespace, and where in a file a change is.
 */
async function isSquash(store: Store, squash: string, fork: string, commit: string): Promise<boolean> {
  return await withTemporaryFolder(async (dir) => {
    const [patch, env] = [join(dir, 'patch'), { GIT_INDEX_FILE: join(dir, 'index') }];
    await store.git([...patchArgs(fork, commit), '--binary', '--full-index', `--output=${patch}`]);
    await store.git(['read-tree', `${squash}^`], { env });
    const apply = ['apply', '--cached', '--3way', '--whitespace=nowarn', '--no-ignore-whitespace', patch];
    const { code } = await store.run(apply, { env, allow: [1] });
    return code === 0 && (await store.git(['write-tree'], { env })) === (await store.resolve(squash))?.tree;
  });
}
