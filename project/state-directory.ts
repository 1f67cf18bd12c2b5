import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Lock, tryLock } from '../host/lock.js';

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

/** Takes a checkout's folder for one run, unless another has it. */
export function leaseCheckout(home: string): Promise<Lock | undefined> {
  return tryLock(join(home, 'lease'));
}
