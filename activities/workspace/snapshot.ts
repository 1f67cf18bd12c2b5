import picomatch from 'picomatch';
import { LIMITS, type Position, type Revision, type Snapshot } from '../../contract/index.js';
import { entriesOf } from '../../host/git/git.js';
import type { Store } from '../../host/git/store.js';
import { oneLine } from '../../text/index.js';
import { isWithin } from './work-tree.js';

const isTest = picomatch(
  [
    '**/{test,tests,spec,specs,__tests__,__snapshots__,testdata,e2e}/**',
    '**/*[._-]{test,tests,spec}.*',
    '**/{test,tests,conftest}.*',
    '**/test[_-]*',
    '**/*{Test,Tests,Spec}.*',
  ],
  { dot: true },
);

/** As people write them: `dir`, `dir/`, `/dir` and `./dir` all protect what is inside. */
function protectMatcher(globs: string[]): (path: string) => boolean {
  const bare = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '') || '**');
  const matches = picomatch([...bare, ...bare.map((glob) => `${glob}/**`)], {
    dot: true,
    nocase: true,
    nonegate: true,
    flags: 'is',
  });
  // A folder such as `app/(admin)` is meant as it is spelled.
  return (path) => matches(path) || bare.some((top) => isWithin(path, top));
}

function listed(paths: string[]): string[] {
  const more = paths.length - LIMITS.listedPaths;
  return [
    ...paths.slice(0, LIMITS.listedPaths).map((path) => oneLine(path, 200)),
    ...(more > 0 ? [`… and ${more} more`] : []),
  ];
}

type Against = Pick<Position, 'base' | 'protect' | 'recipe'>;

export async function snapshotOf(store: Store, against: Against, { commit, tree }: Revision): Promise<Snapshot> {
  return { commit, tree, ...(await differenceOf(store, against, tree)) };
}

/** How `tree` differs from the base. Renames are not followed: moving a file away is deleting it. */
export async function differenceOf(
  store: Store,
  { base, protect }: Against,
  tree: string,
): Promise<Omit<Snapshot, keyof Revision>> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--raw', '--numstat', base.tree, tree];
  const entries = tree === base.tree ? [] : entriesOf(await store.git(args));
  // Each file has two entries in the raw part, and then one in the counts.
  const files = entries.length / 3;
  const changes = Array.from({ length: files }, (_, index) => ({
    status: entries[2 * index]?.at(-1),
    path: entries[2 * index + 1] ?? '',
  }));
  const total = (column: number): number =>
    entries.slice(2 * files).reduce((sum, line) => sum + (Number(line.split('\t')[column]) || 0), 0);
  const isProtected = protectMatcher(protect);
  const tests = changes.filter(({ status, path }) => status !== 'A' && isTest(path));
  return {
    change: { files, insertions: total(0), deletions: total(1) },
    protectedPaths: listed(changes.map(({ path }) => path).filter((path) => isProtected(path))),
    touchedChecks: [],
    touchedTests: listed(tests.map(({ status, path }) => `${status === 'D' ? 'deleted' : 'changed'}: ${path}`)),
  };
}
