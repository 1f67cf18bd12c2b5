import { parsePatch } from 'diff';
import { splitByFile } from '../../activities/workspace/changes/patch-file.js';
import type { DiffFile } from './shapes.js';

/** The smallest files are sent first, so that a huge one crowds out no other. Every file is named. */
const SENT_LENGTH = 8 * 1024 * 1024;

const PLAIN_MODE = '100644';

export function filesOf(patch: string): DiffFile[] {
  const parts = splitByFile(patch);
  let room = SENT_LENGTH;
  const fitting = new Set(
    parts
      .toSorted((a, b) => a.length - b.length)
      .filter(({ length }) => {
        room -= length;
        return room >= 0;
      }),
  );
  return parts.map((part) => fileOf(part, fitting.has(part)));
}

function fileOf(part: string, fits: boolean): DiffFile {
  const startOf = (mark: string): number => (part.includes(mark) ? part.indexOf(mark) : part.length);
  const hunksAt = startOf('\n@@ ');
  // From git's own heading, since a name in the "---" line would lose its last spaces.
  const [file] = parsePatch(part.slice(0, startOf('\n--- ') + 1));
  if (!file) throw new Error('git wrote a patch that cannot be read');
  const { isCreate, isDelete, isRename, oldMode, newMode } = file;
  const [oldPath, path] = [file.oldFileName, file.newFileName].map((name = '') => name.replace(/^[ab]\//, ''));
  const count = (mark: string): number => {
    let found = 0;
    for (let at = part.indexOf(mark, hunksAt); at >= 0; at = part.indexOf(mark, at + 1)) found++;
    return found;
  };
  return {
    path: (isDelete ? oldPath : path) ?? '',
    status: isCreate ? 'added' : isDelete ? 'deleted' : isRename ? 'renamed' : 'changed',
    oldPath: isRename ? oldPath : undefined,
    mode: oldMode && newMode ? `${oldMode} → ${newMode}` : newMode === PLAIN_MODE ? undefined : newMode,
    added: count('\n+'),
    removed: count('\n-'),
    hunks: fits
      ? (parsePatch(part)[0]?.hunks ?? []).map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines }))
      : null,
  };
}
