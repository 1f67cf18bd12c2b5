import { execFile } from 'node:child_process';
import { workerEnvironment } from '../environment.js';

/** The user's own git settings apply, except those that would run a program or make a checkout differ from its commit. */
const OVERRIDES = Object.entries({
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.sparseCheckout': 'false',
  'core.splitIndex': 'false',
  'core.ignoreStat': 'false',
  'core.autocrlf': 'false',
  'core.safecrlf': 'false',
  'core.quotePath': 'false',
  'core.filesRefLockTimeout': '1000',
  // A commit that the workflow has recorded must be on disk.
  'core.fsync': 'committed,reference',
  'submodule.recurse': 'false',
  'push.gpgSign': 'false',
}).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

const OWN_ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_AUTHOR_NAME: 'lastword',
  GIT_AUTHOR_EMAIL: 'lastword@localhost',
  GIT_COMMITTER_NAME: 'lastword',
  GIT_COMMITTER_EMAIL: 'lastword@localhost',
};

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  /** Exit statuses that are an answer, not an error. */
  allow?: number[];
  signal?: AbortSignal;
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

export function runGit(args: readonly string[], { cwd, env, input, allow, signal }: GitOptions): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...workerEnvironment(), ...OWN_ENVIRONMENT, ...env }, maxBuffer: 2 ** 28, signal };
    const child = execFile('git', [...OVERRIDES, ...args], options, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === 'number' && (code === 0 || allow?.includes(code))) resolve({ code, stdout, stderr });
      else
        reject(
          new Error(
            `git ${args[0]} failed: ${stderr.trim() || (code === 'ENOENT' ? `git or ${cwd} is missing` : error?.message)}`,
          ),
        );
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The entries of output that was asked for with `-z`. */
export function entriesOf(output: string): string[] {
  return output.split('\0').filter(Boolean);
}
