import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Recipe, RecordedRecipe } from '../contract/index.js';
import { recipeOf } from '../contract/index.js';
import { writeAtomically } from '../host/files.js';
import { parseJson } from '../host/json.js';
import type { Job, Settings } from './settings.js';

// A task's recipe travels in Temporal with its secrets hidden. The real one stays in the state directory.

export const recipeId = (recipe: Recipe): string =>
  createHash('sha256')
    .update(JSON.stringify(recipeOf(recipe)))
    .digest('hex');

const fileOf = (stateDir: string, id: string): string => join(stateDir, 'recipes', `${id.replace(/\W/g, '')}.json`);

export function recordedRecipe({ settings, redact }: Pick<Job, 'settings' | 'redact'>): RecordedRecipe {
  const hide = (_: string, value: unknown): unknown => (typeof value === 'string' ? redact(value) : value);
  return { ...JSON.parse(JSON.stringify(recipeOf(settings), hide)), id: recipeId(settings) };
}

async function storedRecipe(stateDir: string, id: string): Promise<Recipe | undefined> {
  const stored = parseJson(await readFile(fileOf(stateDir, id), 'utf8').catch(() => '')) as Recipe | undefined;
  return stored && recipeId(stored) === id ? stored : undefined;
}

const kept = new WeakSet<Settings>();

/** Keeps the configuration's recipe, for the tasks that will still need it after an edit. */
export async function keepRecipe(settings: Settings): Promise<void> {
  if (kept.has(settings)) return;
  const file = fileOf(settings.stateDir, recipeId(settings));
  if (!(await storedRecipe(settings.stateDir, recipeId(settings))))
    await writeAtomically(file, JSON.stringify(recipeOf(settings)), 0o600);
  kept.add(settings);
}

/** The same object each time, since a task's secrets are gathered once for each. */
const combined = new WeakMap<Settings, Map<string, Settings>>();

/** The settings that a task's steps run under: the configuration as it is now, with the task's own recipe. */
export async function withRecipe(settings: Settings, recorded: RecordedRecipe | null): Promise<Settings> {
  if (!recorded || recorded.id === recipeId(settings)) return settings;
  const known = combined.getOrInsertComputed(settings, () => new Map());
  const own = known.get(recorded.id) ?? { ...settings, ...recipeOf(await realRecipe(settings, recorded)) };
  known.set(recorded.id, own);
  return own;
}

async function realRecipe(settings: Settings, recorded: RecordedRecipe): Promise<Recipe> {
  const { stateDir, sandbox, agentSandboxes } = settings;
  const stored = await storedRecipe(stateDir, recorded.id);
  if (stored) return stored;
  // On another host there is only Temporal's copy, which will do if nothing had to be hidden in it.
  // What may be reached on this host is never Temporal's to say.
  if (recipeId(recorded) === recorded.id) return { ...recorded, sandbox, agentSandboxes };
  throw new Error(
    "This worker's configuration is not the one that the task started with, which held a secret. Resume to take up this one.",
  );
}
