import { entriesOf } from '../../host/git/git.js';
import type { Store } from '../../host/git/store.js';
import { parseJson } from '../../host/json.js';
import { memoryOf } from '../../host/memory.js';
import { readTexts } from './changes/blobs.js';
import { type Guidance, readGuidance, type Tree } from './guidance.js';

/** What every run needs to know of the base commit. A commit never changes, so it is read once. */
export interface BaseFacts {
  guidance: Guidance;
  /** Of the latest commits, newest first. */
  subjects: string[];
  /** The file that configures commitlint, if any does. */
  commitlint?: string;
}

const SUBJECTS = 10;
const known = memoryOf<BaseFacts>(50);

export function baseFacts(store: Store, commit: string): Promise<BaseFacts> {
  return known(commit, () => readFacts(store, commit));
}

async function readFacts(store: Store, commit: string): Promise<BaseFacts> {
  const tree = await filesOf(store, commit);
  const [guidance, log, commitlint] = await Promise.all([
    readGuidance(store, commit, tree),
    store.git(['rev-list', '--no-merges', `--max-count=${SUBJECTS}`, '--encoding=UTF-8', '--format=%s', commit, '--']),
    findCommitlint(store, tree),
  ]);
  // Each subject follows a line with its commit's id.
  return { guidance, subjects: log.split('\n').filter((line) => line && !/^commit \w{40,}$/.test(line)), commitlint };
}

async function filesOf(store: Store, commit: string): Promise<Tree> {
  const tree: Tree = new Map();
  for (const entry of entriesOf(await store.git(['ls-tree', '-r', '-z', '--full-tree', commit]))) {
    const [, mode, id, path] = /^(\d+) blob (\w+)\t(.*)$/.exec(entry) ?? [];
    if (id && path) tree.set(path, { id, isLink: mode === '120000' });
  }
  return tree;
}

async function findCommitlint(store: Store, tree: Tree): Promise<string | undefined> {
  const file = [...tree.keys()].find((path) =>
    /^(\.config\/)?(\.?commitlintrc|commitlint\.config)(\.\w+)?$/.test(path),
  );
  const id = tree.get('package.json')?.id;
  if (file || !id) return file;
  const manifest = parseJson((await readTexts(store, [id])).get(id) ?? '');
  return manifest && typeof manifest === 'object' && 'commitlint' in manifest ? 'package.json' : undefined;
}
