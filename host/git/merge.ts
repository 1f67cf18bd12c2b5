import { join } from 'node:path';
import type { MergeSides } from '../../contract/index.js';
import { withTemporaryFolder } from '../files.js';
import { prepareGitDir } from './engine-git-dir.js';
import { GitError } from './errors.js';
import { entriesOf } from './git.js';
import type { Store } from './store.js';

export interface MergedTree {
  /** Where there are conflicts, its files have markers, or are one side's. */
  tree: string;
  conflicts: string[];
  /** What git said of each conflict. */
  messages: string[];
  /** The names that the markers have for our side and theirs. */
  labels: [ours: string, theirs: string];
}

/** No setting of the repository's changes what comes of a merge. */
const SETTINGS = Object.entries({
  'core.attributesFile': '/dev/null',
  'merge.default': 'text',
  'merge.conflictStyle': 'diff3',
  'merge.renames': 'true',
  'merge.renameLimit': '7000',
  'merge.directoryRenames': 'conflict',
  'merge.renormalize': 'false',
}).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

const DATE = '@1000000000 +0000';

/** A commit that only holds a tree for a while. The same tree and parents give the same id. */
export function scratchCommit(store: Store, tree: string, parents: string[]): Promise<string> {
  const args = [
    'commit-tree',
    '--no-gpg-sign',
    '-m',
    'Merge in progress',
    ...parents.flatMap((parent) => ['-p', parent]),
    tree,
  ];
  return store.git(args, { env: { GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE } });
}

/**
 * Applies what `ours` changed since `from` to `theirs`, in no working tree. Git's own choice of a merge base would be
 * wrong after a squash, a revert or a forced push, and would bring back or drop other people's work.
 */
export async function mergeTrees(store: Store, { from, ours, theirs }: MergeSides): Promise<MergedTree> {
  const isNatural = (await mergeBases(store, ours, theirs)) === from;
  const side = async (commit: string): Promise<string> =>
    isNatural ? commit : await scratchCommit(store, `${commit}^{tree}`, [from]);
  return await mergeCommits(store, await Promise.all([side(ours), side(theirs)]));
}

/** The paths at which a merge from git's own choice of a merge base would conflict, or would not give `tree`. */
export async function pathsMergedOtherwise(store: Store, sides: MergeSides, tree: string): Promise<string[]> {
  const { from, ours, theirs } = sides;
  const bases = await mergeBases(store, ours, theirs);
  if (bases === from) return [];
  if (!bases) return ['.'];
  const natural = await mergeCommits(store, [ours, theirs]);
  if (natural.conflicts.length > 0) return natural.conflicts;
  return entriesOf(await store.git(['diff-tree', '-r', '-z', '--name-only', tree, natural.tree]));
}

function mergeBases(store: Store, ours: string, theirs: string): Promise<string> {
  return store.git(['merge-base', '--all', ours, theirs], { allow: [1] });
}

async function mergeCommits(store: Store, labels: MergedTree['labels']): Promise<MergedTree> {
  const args = [...SETTINGS, 'merge-tree', '--write-tree', '-z', '--name-only', ...labels];
  // In the repository's own git folder, `info/attributes` could name a driver that drops one side. This one is inside
  // it, so that the user's settings for repositories in that place still apply.
  const { code, stdout, stderr } = await withTemporaryFolder(async (dir) => {
    await prepareGitDir(join(dir, 'git'), store, labels[0]);
    return await store.run(args, { cwd: dir, env: { GIT_DIR: join(dir, 'git') }, allow: [1] });
  }, store.commonDir);
  const [tree = '', ...rest] = stdout.split('\0');
  if (!tree) throw new GitError('merge-tree', stderr.trim());
  const end = rest.indexOf('');
  const messages = rest.slice(end).filter((field) => /^CONFLICT .*: .*\n$/s.test(field));
  // Some conflicts, such as a folder that was split in two, belong to no file.
  const conflicts = code === 1 && end === 0 ? ['.'] : rest.slice(0, Math.max(end, 0));
  return { tree, conflicts, messages: messages.map((message) => message.trim()), labels };
}
