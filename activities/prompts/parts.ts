import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Brief } from '../../contract/index.js';
import { fenced } from '../../text/index.js';
import type { BaseFacts } from '../workspace/base-facts.js';

export type Part = string | false | null | undefined;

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

export function guidanceSection({ guidance }: BaseFacts, baseCommit: string): Part {
  return section(
    "The repository's guidance, as it stands in the base commit",
    ...guidance.map(({ path, text }) =>
      text === undefined
        ? `${path} is too long to include. Read it with: git show ${baseCommit}:${path}`
        : `${path}:\n${fenced(text)}`,
    ),
  );
}

export function lessonsSection(lessons: string[]): Part {
  return section('Lessons from earlier tasks', lessons.map((lesson) => `- ${lesson}`).join('\n'));
}

export function taskSections({ request, spec, comments }: Brief): Part[] {
  return [
    section('The request', quoted(request)),
    section('The spec', spec !== request && quoted(spec)),
    section(
      'What people have written on the task, oldest first',
      ...comments.map(
        ({ by, signal, text, question }) =>
          `${question ? `The task had stopped on this:\n${fenced(question)}\n` : ''}${by} (${signal}):\n${fenced(text)}`,
      ),
    ),
  ];
}
