import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import QuickLRU from 'quick-lru';
import type { Store } from '../../host/git/store.js';
import { shorten } from '../../text/index.js';

const READ_BYTES = 16 * 1024 * 1024;

/** Plumbing, so that no setting or attribute of a checkout can hide or rewrite a change. */
export function patchArgs(from: string, to: string): string[] {
  return ['diff-tree', '-r', '-p', '-M', '--no-ext-diff', '--no-textconv', from, to];
}

export interface Excerpt {
  /** The files that fit, each whole. */
  patch: string;
  /** The `diff --git` lines of those that did not. */
  omitted: string[];
  /** The diff is too large even to list: more files follow those in `omitted`. */
  unlisted: boolean;
}

/** Writes the whole diff to `file`, and returns as much as fits. One huge file does not crowd out the rest. */
export async function excerptOfDiff(
  store: Store,
  from: string,
  to: string,
  file: string,
  maxLength: number,
): Promise<Excerpt> {
  await store.git([...patchArgs(from, to), `--output=${file}`]);
  const unlisted = statSync(file).size > READ_BYTES;
  const files = (await text(createReadStream(file, { end: READ_BYTES }))).split(/^(?=diff --git )/m);
  const whole = unlisted ? files.slice(0, -1) : files;

  const shown = new Set<string>();
  let room = maxLength;
  for (const part of whole.toSorted((a, b) => a.length - b.length)) {
    room -= part.length;
    if (room >= 0) shown.add(part);
  }
  return {
    patch: files.filter((part) => shown.has(part)).join(''),
    omitted: files.filter((part) => !shown.has(part)).map((part) => part.slice(0, part.indexOf('\n'))),
    unlisted,
  };
}

const attemptCache = new QuickLRU<string, string>({ maxSize: 500 });

/** What one attempt changed. Every later deep fix asks again, so the answer is kept. */
export async function attemptDiff(store: Store, from: string, to: string, scratchFile: string): Promise<string> {
  const key = `${from}..${to}`;
  let diff = attemptCache.get(key);
  if (diff === undefined) {
    const { patch, omitted } = await excerptOfDiff(store, from, to, scratchFile, 12 * 1024);
    const rest = `Too large to show here (git diff ${from} ${to}):\n${shorten(omitted.join('\n'), 2000)}`;
    diff = omitted.length > 0 ? `${patch}${rest}` : patch;
    attemptCache.set(key, diff);
  }
  return diff;
}
