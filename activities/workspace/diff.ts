import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withTemporaryFolder } from '../../host/files.js';
import type { Store } from '../../host/git/store.js';
import { DIFF_TREE, listChanges } from './changes/list.js';
import { decodePatch, piecesOf, splitByFile, startsFile } from './changes/patch-file.js';
import { LFS_POINTER, writePatch, writeReadablePatch } from './changes/readable.js';
import { isMostlyText } from './changes/text.js';

export function patchArgs(from: string, to: string): string[] {
  return [...DIFF_TREE, '-p', from, to];
}

/** Where one file's part of a patch lies. */
export interface Section {
  /** As in git's heading: `a/old b/new`. */
  names: string;
  start: number;
  length: number;
}

/** Also says whether git has shown every file as the text that it is. */
async function sectionsOf(file: string): Promise<{ sections: Section[]; isPlain: boolean }> {
  const sections: Section[] = [];
  let [start, isPlain] = [0, true];
  for await (const piece of piecesOf(file)) {
    if (startsFile(piece)) {
      const names = decodePatch(Buffer.from(piece.slice('diff --git '.length, piece.indexOf('\n')), 'latin1'));
      sections.push({ names, start, length: 0 });
    }
    (sections.at(-1) as Section).length += piece.length;
    start += piece.length;
    isPlain &&= !/\0|(^|\n)Binary files /.test(piece) && !piece.includes(LFS_POINTER);
  }
  return { sections, isPlain };
}

/** Writes the whole diff to `file`, with the lines of whatever is mostly text. */
export async function writeDiff(store: Store, from: string, to: string, file: string): Promise<Section[]> {
  await writePatch(store, [from, to], file);
  const { sections, isPlain } = await sectionsOf(file);
  if (isPlain) return sections;
  const changes = await listChanges(store, from, to);
  await withTemporaryFolder((dir) => writeReadablePatch(store, changes, dir, file));
  return (await sectionsOf(file)).sections;
}

/** The largest files, without which the rest fit. */
export function tooLarge(sections: Section[], maxBytes: number): Set<Section> {
  const left = new Set(sections);
  let room = maxBytes;
  for (const section of sections.toSorted((a, b) => a.length - b.length)) {
    room -= section.length;
    if (room >= 0) left.delete(section);
  }
  return left;
}

export async function readSections(file: string, sections: Section[]): Promise<Buffer> {
  const handle = await open(file);
  const reads = sections.map(({ start, length }) => handle.read(Buffer.alloc(length), 0, length, start));
  return Buffer.concat((await Promise.all(reads).finally(() => handle.close())).map(({ buffer }) => buffer));
}

/** The whole diff, for a person to read. */
export function readableDiff(store: Store, from: string, to: string): Promise<string> {
  return withTemporaryFolder(async (dir) => {
    await writeDiff(store, from, to, join(dir, 'patch'));
    return decodePatch(await readFile(join(dir, 'patch')));
  });
}

/** The whole diff, byte for byte, for `git apply`. Only what is not mostly text is in git's binary form. */
export function exactDiff(store: Store, from: string, to: string): Promise<Buffer> {
  return withTemporaryFolder(async (dir) => {
    const partsWith = async (option: string): Promise<string[]> => {
      await writePatch(store, [option, from, to], join(dir, 'patch'));
      return splitByFile(await readFile(join(dir, 'patch'), 'latin1'));
    };
    const isPacked = (part: string): boolean => part.includes('\nGIT binary patch\n');
    const parts = await partsWith('--binary');
    const asText = parts.some(isPacked) ? await partsWith('--text') : [];
    const chosen = parts.map((part, index) => (isPacked(part) && hasText(asText[index]) ? asText[index] : part));
    return Buffer.from(chosen.join(''), 'latin1');
  });
}

function hasText(part = ''): boolean {
  const lines = part.slice(part.indexOf('\n@@') + 1).replace(/(?<=^|\n)[@\\].*/g, '');
  return isMostlyText(Buffer.from(lines, 'latin1'));
}
