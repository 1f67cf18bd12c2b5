import type { Recipe, ShellLine } from '../contract/index.js';
import { RECIPE_KEYS } from '../contract/index.js';
import { describeDuration } from './phrases.js';
import { oneLine } from './shortening.js';

export interface RecipeChange {
  key: string;
  from: string;
  to: string;
}

const KEY_NAMES: Partial<Record<keyof Recipe, string>> = {
  maxFileBytes: 'maxFileSize',
  agentSandboxes: 'agents.*.sandbox',
};

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(describeValue).join('; ') || 'none';
  if (typeof value !== 'object') return String(value);
  if (value === null) return 'none';
  const { run, ...options } = value as Partial<ShellLine>;
  const settings = Object.entries(options).map(([name, setting]) =>
    name === 'timeoutMs' ? `timeout ${describeDuration(Number(setting))}` : `${name} ${describeValue(setting)}`,
  );
  return run ? `${run} (${settings.join(', ')})` : settings.join(', ') || 'none';
}

/** Each key that differs, by its name in the configuration. */
export function recipeChanges(before: Recipe, after: Recipe): RecipeChange[] {
  return RECIPE_KEYS.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key])).map((key) => ({
    key: KEY_NAMES[key] ?? key,
    from: oneLine(describeValue(before[key]), 1000),
    to: oneLine(describeValue(after[key]), 1000),
  }));
}
