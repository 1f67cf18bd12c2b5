import type { MergeSides } from '../../../contract/index.js';
import { entriesOf } from '../../../host/git/git.js';
import type { Store } from '../../../host/git/store.js';
import type { Change } from './list.js';

/** The markers that name a side, as those of lastword's merges do, and git's name for a file that a folder displaced. */
const NAMED = /^(<{7,}|\|{7,}|>{7,}) [0-9a-f]{7,64}(:.*)?\r?$/gm;
const DISPLACED = /~[0-9a-f]{40,64}$/;

/** Any of the four, which a file may also have of its own, as under a heading. */
const ANY = /^([<|=>])\1{6}( .*)?\r?$/gm;

/** The changed files that have more markers than the two sides of the last merge had between them. */
export async function filesWithMarkers(
  store: Store,
  { ours, theirs, paths }: MergeSides & { paths: string[] },
  tree: string,
  changes: Change[],
): Promise<string[]> {
  const search = ['grep', '--no-color', '--text', '-l', '-z', '--full-name', '-E', '^(<{7}|\\|{7}|={7}|>{7})', tree];
  const suspects = new Set(
    entriesOf(await store.git(search, { allow: [1] })).map((entry) => entry.slice(tree.length + 1)),
  );
  const read = (object: string): Promise<string> => store.git(['cat-file', 'blob', object], { allow: [128] });
  const count = (text: string, markers: RegExp): number => text.match(markers)?.length ?? 0;

  const found: string[] = [];
  for (const { path, before, after } of changes) {
    if (after && !before && DISPLACED.test(path)) found.push(path);
    if (!after || !suspects.has(path)) continue;
    const [now, onBase] = await Promise.all([read(after.id), before ? read(before.id) : '']);
    const sides = paths.includes(path) && (await Promise.all([ours, theirs].map((side) => read(`${side}:${path}`))));
    if (count(now, NAMED) > count(onBase, NAMED) || (sides && count(now, ANY) > count(sides.join('\n'), ANY)))
      found.push(path);
  }
  return found;
}
