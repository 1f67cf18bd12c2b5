import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ShellResult } from '../contract/index.js';
import { unlessMissing } from '../host/files.js';
import { parseJson } from '../host/json.js';

/** What is known of a checkout between runs. */
export interface Notes {
  /** Its folder's name, once that has been changed. */
  folder?: string;
  /** The last commit holds the folder's path, so it could pass there and in no clone. */
  mustMove?: boolean;
  /** What the engine's git folder was made from. */
  gitDir?: string;
  /** The attributes that its files were written under. */
  attributes?: string;
  /** The commit and recipe that `setup` last ran for, as long as no worker has run since. */
  provision?: { key: string; result: ShellResult };
  /** What `copy`, `cache` and `setup` put there, which is never committed. */
  provided?: string[];
  /** The part of that which `setup` made. */
  madeBySetup?: string[];
  unsaved?: Unsaved;
  /** Where the files are that the worker's last commit lacks. */
  kept?: { commit: string; folder: string };
}

/** A worker's try that began here, and whose files were neither committed nor kept. */
export interface Unsaved {
  from: string;
  patchFile: string;
  /** By the file system's clock. */
  startedAtMs?: number;
}

// Each change is a line added to the file. Replacing a file would have the file system flush it, several times a round.

const fileIn = (home: string): string => join(home, 'notes.jsonl');

export async function addNotes(home: string, changes: Notes): Promise<void> {
  const line = JSON.stringify(changes, (_, value) => value ?? null);
  await appendFile(fileIn(home), `\n${line}`);
}

/** A line that a full disk or a power cut left unfinished counts for nothing. */
export async function readNotes(home: string): Promise<Notes> {
  const lines = (await unlessMissing(readFile(fileIn(home), 'utf8')))?.split('\n') ?? [];
  const latest = Object.assign({}, ...lines.filter(Boolean).map(parseJson));
  return Object.fromEntries(Object.entries(latest).filter(([, value]) => value !== null));
}
