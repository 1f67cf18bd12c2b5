export interface ShellLine {
  run: string;
  timeoutMs: number;
  /** A check that shares the host's network, where the others have a loopback of their own. */
  network?: true;
}

/** What the configuration adds to a sandbox, as it is written there. `false` is no sandbox at all. */
export type SandboxSettings = { read: string[]; write: string[]; env: string[] } | false;

/** How a task's commits are made and checked. It keeps the one that it started with until a person decides. */
export interface Recipe {
  setup: ShellLine | null;
  format: ShellLine[];
  checks: ShellLine[];
  copy: string[];
  cache: string[];
  maxFileBytes: number;
  sandbox: SandboxSettings;
  /** For the agents that have settings of their own. */
  agentSandboxes: Record<string, SandboxSettings>;
}

export const RECIPE_KEYS = [
  'setup',
  'format',
  'checks',
  'copy',
  'cache',
  'maxFileBytes',
  'sandbox',
  'agentSandboxes',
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
  /** The settings that would allow what the sandbox seems to have stopped. `output` ends with them too. */
  advice?: string;
  output: string;
  ms: number;
}

/** An agent's own settings add to those at the top level, and its own `false` or `true` overrules them. */
export function sandboxOfAgent({ sandbox, agentSandboxes }: Recipe, name: string): SandboxSettings {
  const own = Object.hasOwn(agentSandboxes, name) ? agentSandboxes[name] : undefined;
  if (!own || !sandbox) return own ?? sandbox;
  return {
    read: [...sandbox.read, ...own.read],
    write: [...sandbox.write, ...own.write],
    env: [...sandbox.env, ...own.env],
  };
}

/** The keys of the configuration that turn a sandbox off. */
export function sandboxesOff({ sandbox, agentSandboxes }: Recipe): string[] {
  const agents = Object.keys(agentSandboxes).filter((name) => agentSandboxes[name] === false);
  return [...(sandbox ? [] : ['sandbox']), ...agents.map((name) => `agents.${name}.sandbox`)];
}

/** Every shell line of a recipe, in the order in which they run. */
export function linesOf({ setup, format, checks }: Recipe): string[] {
  return [setup ?? [], ...format, ...checks].flat().map(({ run }) => run);
}
