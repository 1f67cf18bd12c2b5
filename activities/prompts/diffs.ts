import { join } from 'node:path';
import type { Store } from '../../host/git/store.js';
import { splitByFile } from '../workspace/changes/patch-file.js';
import { attemptDiff, excerptOfDiff } from '../workspace/excerpt.js';
import { joinParts, keepInFile, quoted } from './parts.js';

const DIFF_BYTES = 150 * 1024;

/** Shows the diffs of one prompt, in its order. A file's diff that has been shown is only named. */
export class Diffs {
  private readonly shown = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly scratchDir: string,
  ) {}

  /** As many whole files as fit. The rest are named, and are in the file `name`.diff. */
  async between(from: string, to: string, name: string): Promise<string> {
    const file = join(this.scratchDir, `${name}.diff`);
    const { patch, omitted } = await excerptOfDiff(this.store, from, to, file, DIFF_BYTES);
    return joinParts(
      this.once(patch),
      omitted && 'The diff is too large for this prompt. These files were left out, and count as much as the rest:',
      quoted(omitted),
      omitted && `The whole diff is in the file ${file}`,
    );
  }

  async ofAttempt(from: string, to: string): Promise<string> {
    return this.once(await attemptDiff(this.store, from, to, this.scratchDir));
  }

  async ofAttemptInFile(from: string, to: string): Promise<string> {
    const patch = await attemptDiff(this.store, from, to, this.scratchDir);
    return `It is in the file ${await keepInFile(this.scratchDir, `attempt-${from}-${to}.diff`, patch)}`;
  }

  private once(patch: string): string {
    const files = splitByFile(patch);
    const repeats = files.filter((file) => this.shown.has(file));
    const fresh = files.filter((file) => !this.shown.has(file));
    for (const file of fresh) this.shown.add(file);
    const names = repeats.map((file) => file.split('\n', 1)[0]?.replace(/^diff --git (a\/(.*) b\/\2$)?/, '$2'));
    return joinParts(
      quoted(fresh.join(''), 'diff'),
      names.length > 0 &&
        `${fresh.length > 0 ? 'Also these' : 'These'} files, exactly as a diff above shows them:\n${quoted(names.join('\n'))}`,
    );
  }
}
