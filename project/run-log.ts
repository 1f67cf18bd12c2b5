import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Tail } from '../host/process/output.js';
import type { Job } from './settings.js';
import { logsDir } from './state-directory.js';

const HEAD_LENGTH = 8 * 1024 * 1024;
const TAIL_LENGTH = 64 * 1024;

export const LOG_FILES = { transcript: '.log', prompt: '.prompt.md', leftovers: '.patch' } as const;

/** One run's transcript, with secrets hidden. It keeps the start and the end of one that is too long. */
export class RunLog {
  private readonly stem: string;
  private file: number | undefined;
  private readonly tail = new Tail(TAIL_LENGTH);
  private written = 0;

  /** The name starts with the time, so that sorting puts runs in order and no two tries share a file. */
  constructor(
    private readonly job: Job,
    taskId: string,
    private readonly who: string,
    label: string,
  ) {
    const dir = logsDir(job.settings.stateDir, taskId);
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    this.stem = join(dir, `${new Date().toISOString().replace(/[-:.]/g, '')}_${label}`);
    this.file = openSync(this.pathOf('transcript'), 'a', 0o600);
    job.report(who, 'starting');
  }

  pathOf(kind: keyof typeof LOG_FILES): string {
    return `${this.stem}${LOG_FILES[kind]}`;
  }

  keepPrompt(prompt: string): void {
    writeFileSync(this.pathOf('prompt'), this.job.redact(prompt), { mode: 0o600 });
  }

  readonly write = (raw: string): void => {
    const text = this.job.redact(raw.endsWith('\n') ? raw : `${raw}\n`);
    const end = text.slice(-2000).trimEnd();
    if (end) this.job.report(this.who, end.slice(end.lastIndexOf('\n') + 1));
    if (this.written < HEAD_LENGTH) this.append(text);
    else this.tail.add(text);
  };

  close(): void {
    this.append(this.tail.toString());
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  private append(text: string): void {
    this.written += text.length;
    try {
      if (this.file !== undefined) writeSync(this.file, text);
    } catch {
      // A full disk is no reason to lose the run itself.
    }
  }
}
