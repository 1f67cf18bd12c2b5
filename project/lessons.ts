import { join } from 'node:path';
import { writeAtomically } from '../host/files.js';
import { readOptionalTextFile } from '../host/text-file.js';
import { userDirs } from '../host/user-dirs.js';
import { oneLine } from '../text/index.js';

/** What a prompt carries of each file. */
const PROMPT_BYTES = 8 * 1024;
const HEADER = '# Lessons\n\n<!-- Every worker and architect is given these. Edit them freely. -->\n';
const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;

const itemOf = (lesson: string): string => `- ${lesson}\n`;

const keyOf = (lesson: string): string =>
  lesson
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

export function lessonFilesOf(dir: string): { project: string; global: string } {
  return { project: join(dir, 'lastword.lessons.md'), global: join(userDirs.config, 'lessons.md') };
}

/** Each list item or paragraph of a Markdown text is a lesson. Headings and comments are for people. */
export function lessonsIn(markdown: string): string[] {
  const items = markdown
    .replace(/^[ \t]*(<!--[\s\S]*?-->|#+ .*$)/gm, '')
    .split(/\n\s*\n|\n(?=[ \t]*(?:[-*+•]|\d+[.)])\s)/);
  return distinct(items.map((item) => item.replace(BULLET, '').replace(/\s+/g, ' ').trim()));
}

function distinct(lessons: string[], known: string[] = []): string[] {
  const seen = new Set(['', ...known.map(keyOf)]);
  return lessons.filter((lesson) => !seen.has(keyOf(lesson)) && seen.add(keyOf(lesson)));
}

/** The lessons for a prompt. Of a file that has outgrown its share, the newest are given. */
export async function readLessons(files: string[]): Promise<string[]> {
  const newest = (lessons: string[]): string[] => {
    let room = PROMPT_BYTES;
    return lessons
      .toReversed()
      .filter((lesson) => {
        const bytes = Buffer.byteLength(itemOf(lesson));
        const fits = bytes <= room;
        if (fits) room -= bytes;
        return fits;
      })
      .reverse();
  };
  const texts = await Promise.all(files.map(readOptionalTextFile));
  return distinct(texts.flatMap((text) => newest(lessonsIn(text))));
}

/** Adds the lessons that the file lacks, and returns them. What people wrote stays as it is. */
export async function addLessons(file: string, lessons: string[]): Promise<string[]> {
  const text = await readOptionalTextFile(file);
  const added = distinct(
    lessons.map((lesson) => oneLine(lesson, 500)),
    lessonsIn(text),
  );
  if (added.length === 0) return added;
  // A worker may be reading it.
  await writeAtomically(file, `${text.trimEnd() || HEADER}\n${added.map(itemOf).join('')}`);
  return added;
}
