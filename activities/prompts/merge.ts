import type { MergeSides, Position } from '../../contract/index.js';
import { type MergedTree, mergeTrees } from '../../host/git/merge.js';
import type { Store } from '../../host/git/store.js';
import { listed, oneLine, shorten } from '../../text/index.js';
import type { Merge } from '../workspace/branch/base.js';
import type { Diffs } from './diffs.js';
import { instructions, joinParts, type Part, quoted, section } from './parts.js';

const COMMITS_SHOWN = 20;
const MESSAGE_BYTES = 1500;
const MOST_PATHS = 200;

const MARKERS =
  "Between conflict markers, this task's lines come first, then those that both sides began from, then the base branch's.";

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

/** Git calls the sides by their ids. */
function messagesOf({ messages, labels: [ours, theirs] }: MergedTree): Part {
  const named = messages.map((text) => text.replaceAll(ours, '<this task>').replaceAll(theirs, '<the base branch>'));
  return quoted(listed(named, 1000).join('\n'));
}

/** For a worker whose files come from a merge. */
export async function mergeSection(store: Store, position: Position, merge: Merge): Promise<Part> {
  const { from, ours, theirs, conflicts, messages } = merge;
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
    messages.length > 0 && `Git said:\n${messagesOf(merge)}`,
    await otherSide(store, merge, conflicts),
    joinParts(
      `${MARKERS} To see each side of any file:`,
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

/** For a worker that has to mend what an earlier run made of a merge. */
export async function earlierMergeSection(store: Store, { head, lastMerge }: Position): Promise<Part> {
  const hasMarkers = head.markers.length > 0;
  if (!lastMerge || !(hasMarkers || lastMerge.commit === head.commit)) return false;
  return section(
    'An earlier run merged the base branch in',
    `What each side was for has to keep working. \`git show ${lastMerge.ours}:PATH\` has this task's side of a file, and \`git show ${lastMerge.theirs}:PATH\` the base branch's.`,
    hasMarkers && MARKERS,
    await otherSide(store, lastMerge, lastMerge.paths),
  );
}

/** For a stage that has not reviewed since the merge. */
export async function resolutionSection(store: Store, position: Position, diffs: Diffs): Promise<Part> {
  const { lastMerge: merge, base, head } = position;
  if (merge?.theirs !== base.commit) return false;
  const title = 'The merge of the base branch';
  const lead = `${branchOf(position)} moved on while this work was under way, and was merged in. The change above is against its new tip. Make sure that what the base branch gained still works, and that nothing of either side was lost.`;
  const commits = await otherSide(store, merge, merge.paths);
  if (merge.paths.length === 0) return section(title, lead, 'There was no conflict.', commits);

  const conflicted = `These files conflicted:\n${quoted(listed(merge.paths).join('\n'))}`;
  // A commit that the remote refused may be on another host.
  const known = await store.lookUpOften(`${merge.ours}^{commit}`, `${merge.commit}^{commit}`);
  if (known.includes(undefined)) return section(title, lead, conflicted, commits);
  const merged = await mergeTrees(store, merge);
  const diff = await diffs.between(merged.tree, merge.commit, 'resolution');
  return section(
    title,
    lead,
    merged.messages.length > 0 ? `These files conflicted, in git's words:\n${messagesOf(merged)}` : conflicted,
    commits,
    diff
      ? `All that the worker did in that run, as a diff from the files as git left them. ${MARKERS}${merge.commit === head.commit ? '' : ' The files have changed again since.'}`
      : 'The worker kept the files as git left them.',
    diff,
  );
}
