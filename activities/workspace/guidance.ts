import { posix } from 'node:path';
import type { Store } from '../../host/git/store.js';
import { decodeLeniently } from '../../host/text-file.js';
import { readBlobs } from './changes/blobs.js';
import { isMostlyText } from './changes/text.js';

/** A commit's files, by path. */
export type Tree = Map<string, { id: string; isLink: boolean }>;

export interface GuidanceFile {
  path: string;
  /** The folder that it is about. Empty for the whole repository. */
  scope: string;
  importedBy?: string;
  text: string;
}

/** `AGENTS.md` and `CLAUDE.md`, the root's first, each followed by what it imports. */
export interface Guidance {
  files: GuidanceFile[];
  /** The paths that are past a limit, and the imports that lead out of the repository. */
  leftOut: string[];
}

const MOST_FILES = 200;
const MOST_BYTES = 2 * 1024 * 1024;

/** In a folder, a name in other letters is a page about agents. At the root it is what macOS would open. */
const isGuidance = (path: string): boolean =>
  /^(AGENTS|CLAUDE)\.md$/i.test(path) || /\/(AGENTS|CLAUDE)\.md$/.test(path);

const scopeOf = (path: string): string => path.replace(/(\.claude\/)?[^/]*$/, '');

export async function readGuidance(store: Store, commit: string, tree: Tree): Promise<Guidance> {
  const guidance: Guidance = { files: [], leftOut: [] };
  const seen = new Set<string>();
  let room = MOST_BYTES;

  const take = async (path: string, scope: string, importedBy?: string): Promise<void> => {
    const found = await resolve(store, commit, tree, path);
    // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
    if (!found || seen.has(`:${found.id}`) || seen.has(`${scope}:${found.id}`)) return;
    seen.add(`${scope}:${found.id}`);
    const content = guidance.files.length < MOST_FILES ? await readBlob(store, found.id, room) : undefined;
    if (!content) return void guidance.leftOut.push(path);
    if (!isMostlyText(content) && importedBy) return;
    room -= content.length;
    const text = decodeLeniently(content);
    if (text.trim()) guidance.files.push({ path, scope, importedBy, text });

    for (const name of importsIn(text)) {
      const target = posix.join(posix.dirname(found.path), name);
      if (/^~?\//.test(name) || target.startsWith('../')) guidance.leftOut.push(name);
      // It may end a sentence.
      else await take(tree.has(target) ? target : target.replace(/[.,;:!?)*_]+$/, ''), scope, path);
    }
  };

  const depthOf = (path: string): number => scopeOf(path).split('/').length;
  for (const path of [...tree.keys()].filter(isGuidance).sort((a, b) => depthOf(a) - depthOf(b)))
    await take(path, scopeOf(path));
  return guidance;
}

/** Claude Code's `@path`, which counts anywhere but in code. */
function importsIn(text: string): string[] {
  const prose = text.replace(/^[ \t]*(```|~~~)[\s\S]*?(^[ \t]*\1|$(?![\s\S]))/gm, '').replace(/`[^`\n]*`/g, '');
  const names = [...prose.matchAll(/(?<=^|[\s(*])@((?:\\ |[^\s#])+)/g)].map(([, name = '']) => name);
  return [...new Set(names.map((name) => name.replaceAll('\\ ', ' ')))];
}

/** The file that a path stands for, through any links. Its imports are relative to where it really is. */
async function resolve(
  store: Store,
  commit: string,
  tree: Tree,
  path: string,
): Promise<{ id: string; path: string } | undefined> {
  const parts = path.split('/');
  if (!parts.some((_, index) => tree.get(parts.slice(0, index + 1).join('/'))?.isLink)) {
    const file = tree.get(path);
    return file && { id: file.id, path };
  }
  const answer = await store.git(['cat-file', '--batch-check', '--follow-symlinks'], { input: `${commit}:${path}\n` });
  const id = /^(\w+) blob \d+$/.exec(answer)?.[1];
  return id ? { id, path: [...tree].find(([, file]) => file.id === id)?.[0] ?? path } : undefined;
}

async function readBlob(store: Store, id: string, maxBytes: number): Promise<Buffer | undefined> {
  for await (const [, content] of readBlobs(store, [id], maxBytes)) return content;
  return undefined;
}
