import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { gitCall } from './git.js';

/** Short, so that an idle worker holds nothing open in the repository. */
const LINGER_MS = 300;

export const LOOK_UP = ['cat-file', '--batch-check=%(objectname)'];

/** Git answers a name that stands for nothing in words. */
export function objectIn(answer: string): string | undefined {
  return /^[0-9a-f]+$/.exec(answer)?.[0];
}

interface Question {
  resolve(id: string | undefined): void;
  reject(error: Error): void;
}

/** One `git cat-file` that answers many questions. Every step asks where its branch is, and git reads refs afresh each time. */
export class NameReader {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly questions: Question[] = [];
  private idle?: NodeJS.Timeout;
  ended = false;

  constructor(gitDir: string) {
    const { args, ...options } = gitCall(LOOK_UP, { cwd: gitDir, env: { GIT_DIR: gitDir } });
    this.child = spawn('git', args, { ...options, detached: true });
    let stderr = '';
    const fail = (): void => {
      this.ended = true;
      for (const { reject } of this.questions.splice(0))
        reject(new Error(`git cat-file failed: ${stderr.trim() || `git or ${gitDir} is missing`}`));
    };
    this.child.on('error', fail).on('close', fail);
    this.child.stdin.on('error', () => {});
    this.child.stderr.on('data', (text) => {
      stderr = String(text);
    });
    createInterface({ input: this.child.stdout }).on('line', (line) => this.answer(line));
  }

  /** The object that `name` stands for, if any. */
  ask(name: string): Promise<string | undefined> {
    clearTimeout(this.idle);
    this.child.stdin.write(`${name}\n`);
    return new Promise((resolve, reject) => this.questions.push({ resolve, reject }));
  }

  private answer(line: string): void {
    this.questions.shift()?.resolve(objectIn(line));
    if (this.questions.length > 0) return;
    this.idle = setTimeout(() => {
      this.ended = true;
      this.child.stdin.end();
    }, LINGER_MS);
  }
}
