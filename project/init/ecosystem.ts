import type { Folder } from './folder.js';

/** In the order in which they run: a build may make what the others need. */
export const CHECK_KINDS = ['build', 'types', 'style', 'lint', 'test'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export interface FoundCheck {
  kind: CheckKind;
  run: string;
}

/** The lines for one project, to be run in its folder. */
export interface Steps {
  /** Checks have no network, so these fetch all that they need. */
  setup: string[];
  checks: FoundCheck[];
  format?: string[];
  /** Goes before a line of a Makefile or of CI, which expects the project's tools on its PATH. */
  prefix?: string;
}

export interface Ecosystem {
  /** The name of a file that marks a project. */
  manifest: RegExp;
  /** The programs by which a Makefile or CI checks such a project. */
  tools: RegExp;
  /** `ci` is all that the repository's CI runs. */
  steps(folder: Folder, ci: string): Steps;
  /** Whether the steps of `outer` see to a project inside it. Default: they do. */
  covers?(outer: Folder, inner: Folder): boolean;
}

/** A linter or formatter that rewrites files. */
export const FIXES = /--(fix|write|apply|auto-?correct)(?![\w-]*dry)\b|\b(prettier|gofmt|goimports)\b[^&;|\n]* -w\b/;

/** The checks whose line is given. */
export function checksOf(lines: Partial<Record<CheckKind, string | false | undefined>>): FoundCheck[] {
  return CHECK_KINDS.flatMap((kind) => (lines[kind] ? { kind, run: lines[kind] } : []));
}
