import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readTextFile } from '../host/text-file.js';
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

const read = (file: string): string => (existsSync(file) ? readTextFile(file) : '');

/** The lessons for a prompt. Of a file that has outgrown its share, the newest are given. */
export function readLessons(files: string[]): string[] {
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
  return distinct(files.flatMap((file) => newest(lessonsIn(read(file)))));
}

/** Adds the lessons that the file lacks, and returns them. What people wrote stays as it is. */
export function addLessons(file: string, lessons: string[]): string[] {
  const added = distinct(
    lessons.map((lesson) => oneLine(lesson, 500)),
    lessonsIn(read(file)),
  );
  if (added.length === 0) return added;
  replaceFile(file, `${read(file).trimEnd() || HEADER}\n${added.map(itemOf).join('')}`);
  return added;
}

/** All at once, since a worker may be reading it. A link stays a link, and the permissions stay too. */
function replaceFile(file: string, text: string): void {
  const mode = statSync(file, { throwIfNoEntry: false })?.mode;
  const real = mode === undefined ? file : realpathSync(file);
  const draft = `${real}.${process.pid}.new`;
  mkdirSync(dirname(real), { recursive: true });
  writeFileSync(draft, text, { mode });
  renameSync(draft, real);
}
