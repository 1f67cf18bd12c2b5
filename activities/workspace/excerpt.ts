import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import QuickLRU from 'quick-lru';
import type { Store } from '../../host/git/store.js';
import { decodePatch } from './changes/patch-file.js';
import { readSections, type Section, tooLarge, writeDiff } from './diff.js';

// As much of a diff as a prompt has room for.

const ATTEMPT_BYTES = 12 * 1024;

export interface Excerpt {
  /** The files that fit, each whole. */
  patch: string;
  /** The names of the others, one a line. If they are too many, as many as fit, and the file that has them all. */
  omitted: string;
}

/** A round's diff is shown to each reviewer, and then in every later deep fix. */
const smallPatches = new QuickLRU<string, string>({ maxSize: 500 });

/** As much of the diff as fits. If that is not all, the whole is in `file`. One huge file does not crowd out the rest. */
export async function excerptOfDiff(
  store: Store,
  from: string,
  to: string,
  file: string,
  maxBytes: number,
): Promise<Excerpt> {
  const known = smallPatches.get(`${from}..${to}`);
  if (known !== undefined && Buffer.byteLength(known) <= maxBytes) return { patch: known, omitted: '' };
  const sections = await writeDiff(store, from, to, file);
  const left = tooLarge(sections, maxBytes);
  if (left.size === 0) {
    const patch = decodePatch(await readFile(file));
    if (patch.length <= ATTEMPT_BYTES) smallPatches.set(`${from}..${to}`, patch);
    return { patch, omitted: '' };
  }
  const shown = await readSections(
    file,
    sections.filter((section) => !left.has(section)),
  );
  return { patch: decodePatch(shown), omitted: await namesOf([...left], `${file}.omitted`, maxBytes / 6) };
}

async function namesOf(sections: Section[], file: string, maxLength: number): Promise<string> {
  const all = sections.map(({ names }) => `${names}\n`).join('');
  if (all.length <= maxLength) return all;
  await writeFile(file, all);
  return `${all.slice(0, all.lastIndexOf('\n', maxLength) + 1)}… and more. All ${sections.length} are named in ${file}\n`;
}

/** What one attempt changed. */
export async function attemptDiff(store: Store, from: string, to: string, scratchDir: string): Promise<string> {
  const found = await store.lookUpOften(`${from}^{commit}`, `${to}^{commit}`);
  if (found.includes(undefined)) return 'Not known on this host, since the remote refused that commit.';
  const file = join(scratchDir, `${from}..${to}.diff`);
  const { patch, omitted } = await excerptOfDiff(store, from, to, file, ATTEMPT_BYTES);
  return omitted ? `${patch}Too large to show here. The whole diff is in ${file}\n${omitted}` : patch;
}
