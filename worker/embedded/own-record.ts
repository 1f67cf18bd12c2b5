import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { writeAtomically } from '../../host/files.js';
import { readJsonFile } from '../../host/json.js';
import { identityOf } from '../../host/process/table.js';

/** The file in which a background process says how it stands. Only that process writes it. */
export class OwnRecord<T extends { identity?: string }> {
  private readonly inOrder = pLimit(1);
  private value: T;

  constructor(
    private readonly file: string,
    first: T,
  ) {
    this.value = { ...first, identity: identityOf(process.pid) };
  }

  write(changes: Partial<T> = {}): Promise<void> {
    this.value = { ...this.value, ...changes };
    return this.inOrder(() => writeAtomically(this.file, JSON.stringify(this.value), 0o600));
  }

  /** Without it no command could find the process again, so that has to end. */
  get isRemoved(): boolean {
    return !existsSync(this.file);
  }

  async mend(): Promise<void> {
    const isDamaged = JSON.stringify(readJsonFile(this.file)) !== JSON.stringify(this.value);
    // On a full disk it stays as it is, and tasks go on.
    if (isDamaged && !this.isRemoved) await this.write().catch(() => {});
  }
}
