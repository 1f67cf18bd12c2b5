import type { MergeSides, Position } from '../../contract/index.js';
import { mergeTrees } from '../../host/git/merge.js';
import type { Store } from '../../host/git/store.js';
import { listed, oneLine, shorten } from '../../text/index.js';
import type { Merge } from '../workspace/branch/base.js';
import type { Diffs } from './diffs.js';
import { instructions, joinParts, type Part, quoted, section } from './parts.js';

const COMMITS_SHOWN = 20;
const MESSAGE_BYTES = 1500;
const MOST_PATHS = 200;

const branchOf = ({ baseBranch }: Position): string => `\`${oneLine(baseBranch ?? '', 200)}\``;

/** What the other side was for: its commits to these paths or, if they go by other names there, all of them. */
async function otherSide(store: Store, { from, theirs }: MergeSides, paths: readonly string[]): Promise<Part> {
  const options = ['--no-merges', `--max-count=${COMMITS_SHOWN + 1}`, '--encoding=UTF-8', '--format=%B%x00'];
  const log = async (named: readonly string[]): Promise<string[]> => {
    const text = await store.git(['--literal-pathspecs', 'rev-list', ...options, `${from}..${theirs}`, '--', ...named]);
    return text.split('\0').flatMap((entry) => entry.trim() || []);
  };
  const toPaths = paths.length > 0 && paths.length <= MOST_PATHS ? await log(paths) : [];
  const commits = toPaths.length > 0 ? toPaths : await log([]);
  if (commits.length === 0) return false;
  const shown = commits.slice(0, COMMITS_SHOWN).map((entry) => shorten(entry, MESSAGE_BYTES));
  const cut = commits.length > shown.length ? `, of which these are only the latest ${COMMITS_SHOWN}` : '';
  return `The base branch's new commits${toPaths.length > 0 ? ' to the files that conflicted' : ''}${cut}, newest first:\n${quoted(shown.join('\n\n'))}`;
}

/** For a worker whose files come from a merge. */
export async function mergeSection(store: Store, position: Position, merge: Merge): Promise<Part> {
  const { from, ours, theirs, conflicts, messages, labels } = merge;
  const merged = `${branchOf(position)} has moved on since this work began, and has been merged into your working directory`;
  if (conflicts.length === 0) {
    return section(
      'The base branch has moved',
      `${merged}, with no conflict. Its new tip is the base from now on. The two sides may still break each other, as when one renames what the other calls.`,
      await otherSide(store, merge, []),
      `\`git diff ${from} ${theirs}\` shows what it gained. Keep that working. Do not run \`git merge\`, \`rebase\` or \`reset\`: the merge is committed for you.`,
    );
  }
  return section(
    'The base branch has moved, and conflicts with the work',
    `${merged}. Its new tip is the base from now on. These files conflict:\n${quoted(listed(conflicts).join('\n'))}`,
    messages.length > 0 && `Git said:\n${quoted(listed(messages, 1000).join('\n'))}`,
    await otherSide(store, merge, conflicts),
    joinParts(
      `Where a file has markers, this task's lines follow \`<<<<<<< ${labels[0]}\`, those that both sides began from follow \`|||||||\`, and the base branch's follow \`=======\`. To see each side of any file:`,
      quoted(
        [
          `git show ${ours}:PATH  # this task's`,
          `git show ${theirs}:PATH  # the base branch's`,
          `git show ${from}:PATH  # what both began from`,
        ].join('\n'),
        'sh',
      ),
    ),
    instructions('conflicts'),
  );
}

/** For a worker that has to finish what an earlier run left of a merge. */
export async function markersSection(store: Store, { head, lastMerge }: Position): Promise<Part> {
  if (!lastMerge || head.markers.length === 0) return false;
  return section(
    'The merge that the markers come from',
    `An earlier run merged the base branch in. In each conflict this task's lines come first, then those that both sides began from, then the base branch's. Keep what each side was for. \`git show ${lastMerge.ours}:PATH\` has this task's side of a file, and \`git show ${lastMerge.theirs}:PATH\` the base branch's.`,
    await otherSide(store, lastMerge, lastMerge.paths),
  );
}

/** For a stage that has not reviewed since the merge. */
export async function resolutionSection(store: Store, position: Position, diffs: Diffs): Promise<Part> {
  const { lastMerge: merge, base, head } = position;
  if (merge?.theirs !== base.commit) return false;
  const title = 'The merge of the base branch';
  const lead = `${branchOf(position)} moved on while this work was under way, and was merged in. The change above is against its new tip. Make sure that what it gained still works, and that nothing of either side was lost.`;
  const commits = await otherSide(store, merge, merge.paths);
  if (merge.paths.length === 0) return section(title, lead, 'There was no conflict.', commits);

  const conflicted = `These files conflicted:\n${quoted(listed(merge.paths).join('\n'))}`;
  // A commit that the remote refused may be on another host.
  const known = await store.lookUpOften(`${merge.ours}^{commit}`, `${merge.commit}^{commit}`);
  if (known.includes(undefined)) return section(title, lead, conflicted, commits);
  const { tree, messages } = await mergeTrees(store, merge);
  const diff = await diffs.between(tree, merge.commit, 'resolution');
  return section(
    title,
    lead,
    messages.length > 0
      ? `These files conflicted, in git's words:\n${quoted(listed(messages, 1000).join('\n'))}`
      : conflicted,
    commits,
    diff
      ? `All that the worker did in that run, as a diff from the files as git left them. Between markers, this task's lines come first, then those that both sides began from, then the base branch's.${merge.commit === head.commit ? '' : ' The files have changed again since.'}`
      : 'The worker kept the files as git left them.',
    diff,
  );
}
