import { readFileSync } from 'node:fs';

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One of lastword's own small records, unless it is missing or damaged. */
export function readJsonFile<T extends object>(file: string): T | undefined {
  try {
    const value = JSON.parse(readFileSync(file, 'utf8'));
    return value && typeof value === 'object' ? value : undefined;
  } catch {
    return undefined;
  }
}
