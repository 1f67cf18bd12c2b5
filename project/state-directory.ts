import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** It holds prompts, transcripts and copies of the code, so only its owner may look in. */
export function makeStateDir(stateDir: string): void {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
}

export function logsDir(stateDir: string, taskId = ''): string {
  return join(stateDir, 'logs', taskId);
}

export function checkoutsDir(stateDir: string, taskId = ''): string {
  return join(stateDir, 'checkouts', taskId);
}
