import picomatch from 'picomatch';
import { linesOf, type Position, type Revision, type Snapshot } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import { isInside } from '../../host/paths.js';
import { listed } from '../../text/index.js';
import { readTexts } from './changes/blobs.js';
import { checkInputsOf } from './changes/check-inputs.js';
import { describeCheckChange } from './changes/checks.js';
import type { Change } from './changes/list.js';
import { listChanges, versionsOf } from './changes/list.js';
import { filesWithMarkers } from './changes/markers.js';
import { sizeOf } from './changes/size.js';
import { concernsTests, describeTestChange } from './changes/tests.js';
import { isManifest } from './changes/tool-settings.js';

/** As people write them: `dir`, `dir/`, `/dir` and `./dir` all protect what is inside. */
export function protectMatcher(globs: string[]): (path: string) => boolean {
  const bare = globs.map((glob) => glob.replace(/^\.?\/|\/+$/g, '') || '**');
  const matches = picomatch([...bare, ...bare.map((glob) => `${glob}/**`)], {
    dot: true,
    nocase: true,
    nonegate: true,
    flags: 'is',
  });
  // A folder such as `app/(admin)` is meant as it is spelled. A submodule or a link decides all that lies below it.
  return (path) => matches(path) || bare.some((top) => isInside(path, top) || isInside(top, path));
}

type Against = Pick<Position, 'base' | 'protect' | 'recipe' | 'stagePaths'> & {
  lastMerge: Omit<NonNullable<Position['lastMerge']>, 'commit'> | null;
};

export async function snapshotOf(store: Store, against: Against, { commit, tree }: Revision): Promise<Snapshot> {
  return { commit, tree, ...(await differenceOf(store, against, tree)) };
}

/** How `tree` differs from the base. It takes one call of git, unless tests, manifests or binary files have changed. */
export async function differenceOf(
  store: Store,
  { base, protect, recipe, stagePaths, lastMerge }: Against,
  tree: string,
): Promise<Omit<Snapshot, keyof Revision>> {
  const changes = tree === base.tree ? [] : await listChanges(store, base.tree, tree);
  const toRead = versionsOf(changes.filter((change) => concernsTests(change) || isManifest(change.path)));
  const [change, texts, inputs, markers] = await Promise.all([
    sizeOf(store, changes),
    readTexts(
      store,
      toRead.map(({ id }) => id),
    ),
    checkInputsOf(store, base.tree, recipe && changes.length > 0 ? linesOf(recipe) : []),
    lastMerge ? filesWithMarkers(store, lastMerge, tree, changes) : [],
  ]);
  // Both names of a renamed file count: moving it away is deleting it.
  const paths = new Set(versionsOf(changes).map(({ path }) => path));
  const checks = await Promise.all(changes.map((each) => describeCheckChange(each, texts, inputs)));
  return {
    change,
    files: listed(changes.map(describeFile)),
    skippedStages: stagePaths.filter((each) => ![...paths].some(protectMatcher(each.paths))).map(({ stage }) => stage),
    markers: listed(markers),
    protectedPaths: listed([...paths].filter(protectMatcher(protect))),
    touchedTests: listed(changes.flatMap((each) => describeTestChange(each, texts)).sort()),
    touchedChecks: listed(checks.flat()),
  };
}

function describeFile({ path, before, after }: Change): string {
  if (!before || !after) return `${before ? 'D' : 'A'} ${path}`;
  return before.path === path ? `M ${path}` : `R ${before.path} → ${path}`;
}
