import { statSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve } from 'node:path';
import { repositoryRoot } from '../../host/git/layout.js';
import { INTERPRETER } from '../../host/programs.js';
import { lessonFilesOf } from '../lessons.js';
import type { Project } from '../project.js';
import { CONFIG_NAME } from '../project.js';
import type { Settings } from '../settings.js';

/**
 * The files that tell lastword what to run and what to tell agents, as paths in the repository. They are read from the
 * user's own copy, so a worker's edit would take effect as soon as someone switched to its branch.
 */
export function ownFiles({ configPath }: Project, { repo, dir, agents, notify }: Omit<Settings, 'ownFiles'>): string[] {
  const root = repositoryRoot(repo.kind === 'path' ? repo.location : dir) ?? dir;
  const words = [...agents.values(), ...notify].flatMap((runner) => ('command' in runner ? runner.command : []));
  const lessons = lessonFilesOf(dir).project;
  const inside = [configPath, ...words.filter(isAbsolute)]
    .map((path) => relative(root, path))
    .filter((path) => path && !path.startsWith('..') && basename(path) !== CONFIG_NAME);
  return [...new Set([`**/${CONFIG_NAME}`, `**/${basename(lessons)}`, ...inside])];
}

/** A task's protected paths, with those that always are. */
export function withOwnFiles(protect: readonly string[], settings: Settings): string[] {
  return [...new Set([...protect, ...settings.ownFiles])];
}

/** A command's own script is the operator's copy. In a checkout, a worker could rewrite its reviewer. */
export function withOwnScript(command: string[], dir: string): string[] {
  const [program = ''] = command;
  const isFile = (word: string): boolean =>
    word.length < 256 && !!statSync(resolve(dir, word), { throwIfNoEntry: false })?.isFile();
  const script = INTERPRETER.test(basename(program))
    ? command.findIndex((word, index) => index > 0 && isFile(word))
    : -1;
  return command.map((word, index) =>
    index === script || (index === 0 && word.includes('/')) ? resolve(dir, word) : word,
  );
}
