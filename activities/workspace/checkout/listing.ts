import type { Store } from '../../../host/git/store.js';
import { memoryOf } from '../../../host/memory.js';
import type { RawPath } from '../paths.js';
import { rawEntries, readable } from '../paths.js';

export type EntryKind = 'file' | 'folder' | 'submodule';

/** The names in a commit. Links count as files. */
export interface Listing {
  /** What each folder holds. The root is the empty path. */
  folders: Map<RawPath, Map<RawPath, EntryKind>>;
  /** The commit that each submodule should be at, by path. */
  submodules: Record<string, string>;
  /** Names the contents of every `.gitattributes`. It is empty if there is none. */
  attributes: string;
}

const KINDS: Record<string, EntryKind> = { tree: 'folder', commit: 'submodule' };

/** A round's commit is opened for the checks, the reviewers and the next round. */
const listings = memoryOf<Listing>(8);

export function listingOf(store: Store, commit: string): Promise<Listing> {
  return listings(commit, () => readListing(store, commit));
}

async function readListing(store: Store, commit: string): Promise<Listing> {
  const listing: Listing = { folders: new Map([['', new Map()]]), submodules: {}, attributes: '' };
  for (const entry of rawEntries(await store.run(['ls-tree', '-r', '-t', '-z', '--full-tree', commit]))) {
    const tab = entry.indexOf('\t');
    const [, type = '', id = ''] = entry.slice(0, tab).split(' ');
    const path = entry.slice(tab + 1);
    const slash = path.lastIndexOf('/');
    const [name, kind] = [path.slice(slash + 1), KINDS[type] ?? 'file'];
    listing.folders.get(path.slice(0, Math.max(slash, 0)))?.set(name, kind);
    if (kind === 'folder') listing.folders.set(path, new Map());
    if (kind === 'submodule') listing.submodules[readable(path)] = id;
    if (name === '.gitattributes') listing.attributes += entry;
  }
  return listing;
}

export function fileNames({ folders }: Listing): RawPath[] {
  return [...folders.values()].flatMap((entries) => [...entries.keys()].filter((name) => entries.get(name) === 'file'));
}

export function isTracked({ folders }: Listing, path: RawPath): boolean {
  const slash = path.lastIndexOf('/');
  return folders.get(path.slice(0, Math.max(slash, 0)))?.has(path.slice(slash + 1)) ?? false;
}
