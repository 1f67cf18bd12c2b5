import { PassThrough } from 'node:stream';
import { onAbort, untilAborted, withTimeout } from '../abort.js';
import { runProcess } from '../process/run.js';
import { GitError } from './errors.js';
import { failureOf, gitCall } from './git.js';

/** Short, so that an idle worker holds nothing open in the repository. */
const LINGER_MS = 300;
/** In a partial clone, git may have to fetch an object to answer. */
const TIMEOUT_MS = 5 * 60 * 1000;

export const LOOK_UP = ['cat-file', '--batch-check=%(objectname)'];

/** Git answers a name that stands for nothing in words. */
export function objectIn(answer: string): string | undefined {
  return /^[0-9a-f]+$/.exec(answer)?.[0];
}

/**
 * One `git cat-file` that answers the questions of all tasks. Every step asks where its branch is,
 * and git reads refs afresh each time.
 */
export class NameReader {
  private session?: Session;

  constructor(private readonly gitDir: () => string) {}

  /** The object that each name stands for, if any. */
  async ask(names: string[], signal: AbortSignal): Promise<(string | undefined)[]> {
    return await withTimeout(signal, TIMEOUT_MS, async (limited, timedOut) => {
      // Git cannot drop one question. A caller that gives up ends it, and the others ask a new one.
      while (!limited.aborted) {
        const gitDir = this.gitDir();
        if (!this.session?.open || this.session.gitDir !== gitDir) this.session = new Session(gitDir);
        const answers = await this.session.ask(names, limited);
        if (answers) return answers.map(objectIn);
      }
      throw timedOut() ? new GitError('cat-file', limited.reason.message) : limited.reason;
    });
  }
}

class Session {
  open = true;
  private readonly input = new PassThrough();
  private readonly stopping = new AbortController();
  /** Aborts once git has ended. If it was not stopped, the reason is its failure. */
  private readonly ended = new AbortController();
  private readonly waiting: ((answer: string) => void)[] = [];
  private idle?: NodeJS.Timeout;

  constructor(readonly gitDir: string) {
    let stderr = '';
    runProcess({
      ...gitCall(LOOK_UP, { env: { GIT_DIR: gitDir } }),
      cwd: '/',
      input: this.input,
      signal: this.stopping.signal,
      onStdout: (lines) => this.hear(lines),
      onStderr: (lines) => {
        stderr = lines;
      },
    })
      .then(
        (exit) => failureOf(LOOK_UP, exit, stderr),
        (cause: Error) => new GitError('cat-file', cause.message, { cause }),
      )
      .then((failure) => {
        this.open = false;
        this.ended.abort(failure);
      });
  }

  /** A line for each name, or nothing if this or another caller's signal ended git first. */
  async ask(names: string[], signal: AbortSignal): Promise<string[] | undefined> {
    clearTimeout(this.idle);
    const answers = names.map((name) => {
      this.input.write(`${name}\n`);
      return new Promise<string>((resolve) => this.waiting.push(resolve));
    });
    const forget = onAbort(signal, () => {
      this.open = false;
      this.stopping.abort();
    });
    try {
      return await untilAborted(this.ended.signal, Promise.all(answers));
    } catch (error) {
      if (this.stopping.signal.aborted) return undefined;
      throw error;
    } finally {
      forget();
      if (this.waiting.length === 0) this.linger();
    }
  }

  private hear(lines: string): void {
    for (const line of lines.split('\n').slice(0, -1)) this.waiting.shift()?.(line);
  }

  private linger(): void {
    clearTimeout(this.idle);
    this.idle = setTimeout(() => {
      this.open = false;
      this.input.end();
    }, LINGER_MS);
  }
}
