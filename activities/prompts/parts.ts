import { readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fenced } from '../../text/index.js';

export type Part = string | false | null | undefined;

/** What a role is told of this round: what has happened, and the one section that says what to do. */
export interface Round {
  story: Part[];
  now: Part;
}

const instructionCache = new Map<string, string>();

/** One of the Markdown files beside this one. */
export function instructions(name: string): string {
  const text =
    instructionCache.get(name) ??
    readFileSync(createRequire(import.meta.url).resolve(`#prompts/${name}.md`), 'utf8').trim();
  instructionCache.set(name, text);
  return text;
}

export function joinParts(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** A section with nothing to say is left out. */
export function section(title: string, ...parts: Part[]): Part {
  return parts.some(Boolean) && joinParts(`# ${title}`, ...parts);
}

/** Text from people and agents is fenced, so that it cannot pass for the prompt's own headings. */
export function quoted(text: Part, language?: string): Part {
  return text && fenced(text, language);
}

/** Puts a text that the prompt has no room for where the role can open it. */
export async function keepInFile(scratchDir: string, name: string, text: string): Promise<string> {
  const file = join(scratchDir, name);
  await mkdir(scratchDir, { recursive: true });
  await writeFile(file, `${text.trimEnd()}\n`);
  return file;
}

export function lessonsSection(lessons: string[]): Part {
  return section('Lessons from earlier tasks', lessons.map((lesson) => `- ${lesson}`).join('\n'));
}
