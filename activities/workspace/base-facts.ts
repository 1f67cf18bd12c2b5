import QuickLRU from 'quick-lru';
import { entriesOf } from '../../host/git/git.js';
import type { Store } from '../../host/git/store.js';

/** What every run needs to know of the base commit. A commit never changes, so it is read once. */
export interface BaseFacts {
  /** AGENTS.md and CLAUDE.md, the root's first. `text` is missing from those that there is no room for. */
  guidance: { path: string; text?: string }[];
}

const GUIDANCE_BYTES = 64 * 1024;
const cache = new QuickLRU<string, BaseFacts>({ maxSize: 50 });

export async function baseFacts(store: Store, commit: string): Promise<BaseFacts> {
  const facts = cache.get(commit) ?? (await readFacts(store, commit));
  cache.set(commit, facts);
  return facts;
}

async function readFacts(store: Store, commit: string): Promise<BaseFacts> {
  const entries = entriesOf(await store.git(['ls-tree', '-r', '-z', '--full-tree', commit]));
  const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
  const paths = entries
    .filter((entry) => /[\t/](AGENTS|CLAUDE)\.md$/i.test(entry))
    .map(pathOf)
    .filter((path) => !path.includes('\n'))
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .slice(0, 100);

  const guidance: BaseFacts['guidance'] = [];
  const seen = new Set<string>();
  let room = GUIDANCE_BYTES;
  for (const path of paths) {
    // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
    const found = await store.git(['cat-file', '--batch-check', '--follow-symlinks'], { input: `${commit}:${path}\n` });
    const [, blob, size] = /^(\w+) blob (\d+)$/.exec(found) ?? [];
    if (!blob || seen.has(blob)) continue;
    seen.add(blob);
    const fits = Number(size) <= room;
    guidance.push({ path, text: fits ? await store.git(['cat-file', 'blob', blob]) : undefined });
    if (fits) room -= Number(size);
  }
  return { guidance };
}
