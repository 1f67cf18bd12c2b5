import { listed, oneLine } from '../../text/index.js';
import type { Guidance, GuidanceFile } from '../workspace/guidance.js';
import { keepInFile, type Part, quoted, section } from './parts.js';

const SHOWN_LENGTH = 64 * 1024;

/** A file that does not fit is copied to where the role can open it: the working directory's may have been edited. */
export async function guidanceSection({ files, leftOut }: Guidance, scratchDir: string): Promise<Part> {
  const parts: Part[] = [];
  const shown = new Map<string, string>();
  let room = SHOWN_LENGTH;
  for (const [index, file] of files.entries()) {
    const { path, text } = file;
    if (shown.has(text)) {
      parts.push(`${nameOf(file)} is the same as ${shown.get(text)}.`);
    } else if (text.length <= room) {
      room -= text.length;
      parts.push(`${nameOf(file)}:\n${quoted(text)}`);
    } else {
      const copy = await keepInFile(scratchDir, `guidance-${index}.md`, text);
      const when = file.scope ? 'before you deal with that folder' : 'before you begin';
      parts.push(`${nameOf(file)} does not fit here, and counts as much. Read it ${when}, in the file ${copy}`);
    }
    shown.getOrInsert(text, oneLine(path, 200));
  }
  return section(
    "The repository's guidance, as it stands in the base commit",
    ...parts,
    leftOut.length > 0 &&
      `Left out, for being too much or for lying outside the repository:\n${quoted(listed(leftOut).join('\n'))}`,
  );
}

function nameOf({ path, scope, importedBy }: GuidanceFile): string {
  const notes = [importedBy && `imported by ${importedBy}`, scope && `for the files in ${scope}`].filter(Boolean);
  return oneLine(notes.length > 0 ? `${path} (${notes.join(', ')})` : path, 600);
}
