import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { identityOf, isAlive } from './process/table.js';

const SELF = identityOf(process.pid) as string;

/** Whether a live process holds the folder. A frozen one still does, so its replacement works elsewhere. */
export function isLeased(dir: string): boolean {
  try {
    return isAlive(readlinkSync(join(dir, 'lease')));
  } catch {
    return false;
  }
}

/** Takes the folder for this process, unless a live one has it. A link is made and filled in one step, unlike a file. */
export function takeLease(dir: string): boolean {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (isLeased(dir)) return false;
  dropLease(dir);
  try {
    symlinkSync(SELF, join(dir, 'lease'));
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

export function dropLease(dir: string): void {
  rmSync(join(dir, 'lease'), { force: true });
}
