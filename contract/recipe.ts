export interface ShellLine {
  run: string;
  timeoutMs: number;
}

/** How a task's commits are made and checked. It keeps the one that it started with until a person decides. */
export interface Recipe {
  setup: ShellLine | null;
  format: ShellLine[];
  checks: ShellLine[];
  copy: string[];
  cache: string[];
  maxFileBytes: number;
}

export const RECIPE_KEYS = [
  'setup',
  'format',
  'checks',
  'copy',
  'cache',
  'maxFileBytes',
] as const satisfies (keyof Recipe)[];

/** A recipe as Temporal stores it, with secrets hidden. `id` is the hash of the real one. */
export interface RecordedRecipe extends Recipe {
  id: string;
}

export function recipeOf(whole: Recipe): Recipe {
  return Object.fromEntries(RECIPE_KEYS.map((key) => [key, whole[key]])) as Pick<Recipe, keyof Recipe>;
}

export interface ShellResult {
  /** How it failed, or null if it passed. */
  failure: string | null;
  /** The failure is of a kind that the machine can cause. */
  fault?: 'cannot_start' | 'timeout';
  output: string;
  ms: number;
}
