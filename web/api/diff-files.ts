import { join } from 'node:path';
import { parsePatch } from 'diff';
import { decodePatch, piecesOf, splitByFile, startsFile } from '../../activities/workspace/changes/patch-file.js';
import { readSections, tooLarge, writeDiff } from '../../activities/workspace/diff.js';
import { withTemporaryFolder } from '../../host/files.js';
import type { Store } from '../../host/git/store.js';
import type { DiffFile } from './shapes.js';

/** The smallest files are sent first, so that a huge one crowds out no other. Every file is named. */
const SENT_BYTES = 8 * 1024 * 1024;

const PLAIN_MODE = '100644';

/** What is told of a file, however large it is. */
interface Outline {
  heading: string;
  added: number;
  removed: number;
}

/** Only the files that are sent are ever in memory whole. */
export function filesOf(store: Store, from: string, to: string): Promise<DiffFile[]> {
  return withTemporaryFolder(async (dir) => {
    const patch = join(dir, 'patch');
    const sections = await writeDiff(store, from, to, patch);
    const left = tooLarge(sections, SENT_BYTES);
    const fitting = sections.filter((section) => !left.has(section));
    const parts = splitByFile(decodePatch(await readSections(patch, fitting))).values();
    const sent = sections.map((section) => (left.has(section) ? undefined : parts.next().value));
    return (await outlinesOf(patch)).map((outline, index) => fileOf(outline, sent[index]));
  });
}

async function outlinesOf(patch: string): Promise<Outline[]> {
  const outlines: Outline[] = [];
  let isInHeading = false;
  for await (const piece of piecesOf(patch)) {
    if (startsFile(piece)) {
      outlines.push({ heading: '', added: 0, removed: 0 });
      isInHeading = true;
    }
    const outline = outlines.at(-1) as Outline;
    for (const line of piece.split('\n')) {
      isInHeading &&= !line.startsWith('@@ ');
      if (isInHeading) outline.heading += line && `${line}\n`;
      else if (line.startsWith('+')) outline.added++;
      else if (line.startsWith('-')) outline.removed++;
    }
  }
  return outlines;
}

function fileOf({ heading, added, removed }: Outline, part: string | undefined): DiffFile {
  // From git's own lines, since a name in the "---" line would lose its last spaces.
  const [file] = parsePatch(decodePatch(Buffer.from(heading.replace(/(?<=\n)--- .*/s, ''), 'latin1')));
  if (!file) throw new Error('git wrote a patch that cannot be read');
  const { isCreate, isDelete, isRename, oldMode, newMode } = file;
  const [oldPath, path] = [file.oldFileName, file.newFileName].map((name = '') => name.replace(/^[ab]\//, ''));
  return {
    path: (isDelete ? oldPath : path) ?? '',
    status: isCreate ? 'added' : isDelete ? 'deleted' : isRename ? 'renamed' : 'changed',
    oldPath: isRename ? oldPath : undefined,
    mode: oldMode && newMode ? `${oldMode} → ${newMode}` : newMode === PLAIN_MODE ? undefined : newMode,
    added,
    removed,
    hunks: part
      ? (parsePatch(part)[0]?.hunks ?? []).map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines }))
      : null,
  };
}
