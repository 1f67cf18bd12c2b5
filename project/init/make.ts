import { type CheckKind, FIXES, type FoundCheck } from './ecosystem.js';
import type { Folder } from './folder.js';

export const MAKEFILE = /^(GNUmakefile|[Mm]akefile)$/;

const TARGETS: [CheckKind, string[]][] = [
  ['types', ['typecheck', 'type-check', 'mypy']],
  ['lint', ['lint']],
  ['test', ['test', 'tests', 'check']],
];
const RULE = /^([\w./ -]+?) *::?(?![:=])([^\n]*(?:\n(?:\t[^\n]*|#[^\n]*|(?=\n)))*)/gm;
/** A check can neither reach a container daemon nor download. */
const NEEDS_THE_HOST = /\b(docker|podman|sudo|curl|wget)\b|\bgo (install|run \S+@)|\b(pip3?|npm) install\b|\bnpm ci\b/;

export interface MakeCheck extends FoundCheck {
  /** What the target and those that it depends on run. */
  recipe: string;
  fixes: boolean;
}

/** It reads the file, and never runs `make`, whose dry run can still run commands. */
export function makeChecks(folder: Folder): MakeCheck[] {
  const rules = new Map<string, string>();
  for (const [, names = '', body = ''] of folder.text(folder.matching(MAKEFILE)[0] ?? '').matchAll(RULE))
    for (const name of names.split(/ +/)) rules.set(name, `${body}${rules.get(name) ?? ''}`);

  return TARGETS.flatMap(([kind, names]) => {
    const target = names.find((name) => rules.has(name));
    if (!target) return [];
    const reached = new Set([target]);
    for (const name of reached)
      for (const needed of rules.get(name)?.split(/[\n#]/)[0]?.split(/\s+/) ?? []) reached.add(needed);
    const recipe = [...reached].map((name) => rules.get(name)?.replace(/#.*/g, '') ?? '').join('\n');
    return NEEDS_THE_HOST.test(recipe) ? [] : { kind, run: `make ${target}`, recipe, fixes: FIXES.test(recipe) };
  });
}
