import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../files.js';
import { RefMovedError } from './errors.js';
import { entriesOf, runGit } from './git.js';
import type { Store } from './store.js';

/** What git leaves in a working tree's own folder while an operation waits for its user. */
const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'sequencer', 'rebase-merge', 'rebase-apply'];

const SUBMODULE = '160000';

/** These name the branches that a rebase will set when it ends, or is given up. */
const REBASED_REFS = ['rebase-merge/head-name', 'rebase-merge/update-refs', 'rebase-apply/head-name'];

/**
 * Moves a branch from `from` on to `to`, with the working tree that has it checked out, if that touches nothing of the
 * user's. Losing the branch to another writer is a `RefMovedError`.
 */
export async function fastForward(store: Store, branch: string, from: string, to: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  if (!store.url && (await isBeingRebased(store, ref)))
    throw new Error(`${branch} is being rebased. Finish or abort the rebase, then resume.`);
  const cwd = await store.checkedOutIn(ref);
  if (!cwd) return await store.moveRef(ref, to, from);

  const { stdout } = await runGit(['rev-parse', '--absolute-git-dir', 'HEAD', '--symbolic-full-name', 'HEAD'], {
    cwd,
    asUser: true,
  });
  const [gitDir = '', head, checkedOut] = stdout.split('\n');
  if (head !== from || checkedOut !== ref) throw new RefMovedError('merge', `${branch} has moved`);
  const refusal = (why: string): Error =>
    new Error(
      `${branch} is checked out in ${cwd}, and cannot be brought up to date there. Commit or stash only the files in the way (git stash -u -- FILE), or switch to another branch; then resume.\n${why}`,
    );
  const unfinished = (await readdir(gitDir)).find((name) => UNFINISHED.includes(name));
  if (unfinished) throw refusal(`A git operation is in progress (${unfinished}).`);
  const doomed = await removedUnasked(cwd, from, to);
  if (doomed.length > 0)
    throw refusal(
      `A file or link would take the place of ${doomed.join(', ')}. Empty a submodule with: git submodule deinit`,
    );

  // By default git would overwrite an ignored file. Some settings would have it stash, squash, or run a program.
  const settings = [
    'core.hooksPath=/dev/null',
    `branch.${branch}.mergeOptions=`,
    'maintenance.auto=false',
    'gc.auto=0',
  ];
  const flags = ['--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  const args = [...settings.flatMap((setting) => ['-c', setting]), 'merge', ...flags, to];
  const env = { GIT_REFLOG_ACTION: 'lastword', GIT_TERMINAL_PROMPT: '0' };
  const { code, stderr } = await runGit(args, { cwd, env, asUser: true, mustEnd: true, allow: [1, 2, 128] });
  if (await store.isAncestor(to, ref)) return;
  if (code === 0 || (await store.lookUp(ref))[0] !== from) throw new RefMovedError('merge', stderr.trim());
  throw refusal(stderr.trim());
}

/** Where a file or link takes a folder's place, git removes the staged files and the submodules in it without a word. */
async function removedUnasked(cwd: string, from: string, to: string): Promise<string[]> {
  const list = async (...args: string[]): Promise<string> => (await runGit(args, { cwd, asUser: true })).stdout;
  const plain = ['-z', '--no-renames', '--ignore-submodules=none'];
  const [raw, staged] = await Promise.all([
    list('diff-tree', '-r', ...plain, from, to, '--'),
    list('diff-index', '--cached', '--name-only', '--diff-filter=d', ...plain, from, '--'),
  ]);
  const changes = [...raw.matchAll(/:(\d+) (\d+) \w+ \w+ (\w)\0([^\0]*)\0/g)];
  const files = changes.flatMap(([, , mode, status, path = '']) =>
    /[AT]/.test(status ?? '') && mode !== SUBMODULE ? path : [],
  );
  const links = changes.flatMap(([, mode, , , path = '']) => (mode === SUBMODULE ? path : []));
  const filled = await Promise.all(links.map(async (path) => (await unlessMissing(readdir(join(cwd, path))))?.length));
  // With the slash, a submodule is in the way of a file of its own name too.
  const own = [...entriesOf(staged), ...links.flatMap((path, index) => (filled[index] ? `${path}/` : []))];
  return own.filter((path) => files.some((file) => path.startsWith(`${file}/`)));
}

async function isBeingRebased({ commonDir }: Store, ref: string): Promise<boolean> {
  const linked = (await unlessMissing(readdir(join(commonDir, 'worktrees')))) ?? [];
  const gitDirs = [commonDir, ...linked.map((name) => join(commonDir, 'worktrees', name))];
  const files = gitDirs.flatMap((dir) => REBASED_REFS.map((name) => unlessMissing(readFile(join(dir, name), 'utf8'))));
  return (await Promise.all(files)).some((text) => text?.split('\n').includes(ref));
}
