import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../host/json.js';

/** What is known of a checkout between runs. */
export interface Notes {
  /** The commit that its files are known to match. */
  cleanAt?: string;
  /** The commit that it was last opened at. */
  openedAt?: string;
  /** The `setup` line that has run in it. */
  setup?: string;
  /** What `setup` and `copy` put there, which is neither cleaned away nor committed. */
  provided?: string[];
  /** The submodules of the commit that it was opened at. */
  submodules?: Record<string, string>;
  /** A worker's try that began here, and whose files were neither committed nor kept. */
  unsaved?: { from: string; patchFile: string };
  /** Whether each check fails on the base. */
  failsOnBase?: Record<string, boolean>;
}

// Each change is a line added to the file. Replacing a file would have the file system flush it, several times a round.

const fileIn = (home: string): string => join(home, 'notes.jsonl');

export function addNotes(home: string, changes: Notes): void {
  const line = JSON.stringify(changes, (_, value) => value ?? null);
  appendFileSync(fileIn(home), `\n${line}`);
}

/** A line that a full disk or a power cut left unfinished counts for nothing. */
export function readNotes(home: string): Notes {
  const lines = existsSync(fileIn(home)) ? readFileSync(fileIn(home), 'utf8').split('\n') : [];
  const latest = Object.assign({}, ...lines.filter(Boolean).map(parseJson));
  return Object.fromEntries(Object.entries(latest).filter(([, value]) => value !== null));
}
