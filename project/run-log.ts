import { type FileHandle, mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tail } from '../host/process/output.js';
import type { Job } from './settings.js';
import { logsDir } from './state-directory.js';

const HEAD_LENGTH = 8 * 1024 * 1024;
const TAIL_LENGTH = 64 * 1024;

export const LOG_FILES = { transcript: '.log', prompt: '.prompt.md', leftovers: '.patch', kept: '.kept' } as const;

/** One run's transcript, with secrets hidden. It keeps the start and the end of one that is too long. */
export class RunLog {
  private readonly stem: string;
  private readonly file: Promise<FileHandle>;
  /** What waits for its turn to be written, and the last write that is under way. */
  private queued = '';
  private writing: Promise<unknown>;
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
    this.stem = join(dir, `${new Date().toISOString().replace(/[-:.]/g, '')}_${label}`);
    this.file = mkdir(dir, { recursive: true, mode: 0o700 }).then(() => open(this.pathOf('transcript'), 'a', 0o600));
    this.writing = this.file.catch(() => {});
    job.report(who, 'starting');
  }

  pathOf(kind: keyof typeof LOG_FILES): string {
    return `${this.stem}${LOG_FILES[kind]}`;
  }

  async keepPrompt(prompt: string): Promise<void> {
    await this.file;
    await writeFile(this.pathOf('prompt'), this.job.redact(prompt), { mode: 0o600 });
  }

  readonly write = (raw: string): void => {
    const text = this.job.redact(raw.endsWith('\n') ? raw : `${raw}\n`);
    const end = text.slice(-2000).trimEnd();
    if (end) this.job.report(this.who, end.slice(end.lastIndexOf('\n') + 1));
    if (this.written < HEAD_LENGTH) this.append(text);
    else this.tail.add(text);
  };

  /** Resolves once all is written. */
  async close(): Promise<void> {
    this.append(this.tail.toString());
    await this.enqueue((file) => file.close());
  }

  private append(text: string): void {
    this.written += text.length;
    if (text && !this.queued) void this.enqueue((file) => file.appendFile(this.takeQueued()));
    this.queued += text;
  }

  private takeQueued(): string {
    const { queued } = this;
    this.queued = '';
    return queued;
  }

  private enqueue(step: (file: FileHandle) => Promise<void>): Promise<unknown> {
    // A full disk is no reason to lose the run itself.
    this.writing = this.writing.then(async () => step(await this.file)).catch(() => {});
    return this.writing;
  }
}
