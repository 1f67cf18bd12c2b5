import { type Environment, workerEnvironment } from '../environment.js';
import { capture } from '../process/capture.js';
import { describeExit, type Exit } from '../process/run.js';
import { GitError } from './errors.js';

/** Long enough to check out a very large repository through its filters. */
const TIMEOUT_MS = 15 * 60 * 1000;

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
  // On macOS the default does not flush the disk's own cache: see `core.fsyncMethod` in git-config(1).
  'core.fsyncMethod': 'fsync',
  'submodule.recurse': 'false',
  'push.gpgSign': 'false',
}).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

const OWN_ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  // A commit's id must stand for its own files, whatever `git replace` says.
  GIT_NO_REPLACE_OBJECTS: '1',
  // A clone has the files, and not their pointers.
  GIT_LFS_SKIP_SMUDGE: '0',
  GIT_AUTHOR_NAME: 'lastword',
  GIT_AUTHOR_EMAIL: 'lastword@localhost',
  GIT_COMMITTER_NAME: 'lastword',
  GIT_COMMITTER_EMAIL: 'lastword@localhost',
};

export interface GitOptions {
  cwd: string;
  env?: Environment;
  input?: string | Uint8Array;
  /** Exit statuses that are an answer, not an error. */
  allow?: number[];
  /** Ends git and all that it started. The call then throws the signal's reason. */
  signal?: AbortSignal;
  /** Default: 15 minutes. */
  timeoutMs?: number;
  /** For the user's own working tree, which only their own settings read rightly. Default: false. */
  asUser?: boolean;
  /** It is not ended with this process, or when its time is up. Default: false. */
  mustEnd?: boolean;
}

export interface GitResult {
  code: number;
  /** Standard output as it came. File names and diffs need not be UTF-8. */
  bytes: Buffer;
  /** The same, read as UTF-8. */
  readonly stdout: string;
  stderr: string;
}

export function gitCall(
  args: readonly string[],
  { env, asUser }: Pick<GitOptions, 'env' | 'asUser'>,
): { command: string[]; env: Environment } {
  return {
    command: ['git', ...(asUser ? [] : OVERRIDES), ...args],
    env: { ...workerEnvironment(), ...(!asUser && OWN_ENVIRONMENT), ...env },
  };
}

/** The one way to run git. A failure is a `GitError`. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, input, allow, signal, mustEnd, timeoutMs = TIMEOUT_MS } = options;
  const { command, env } = gitCall(args, options);
  const result = await capture(command, { cwd, env, input, signal, mustEnd, timeoutMs }).catch((cause: Error) => {
    signal?.throwIfAborted();
    throw new GitError(subcommandOf(args), cause.message, { cause });
  });
  const { code, stdout: bytes, stderr } = result;
  if (code === null || (code !== 0 && !allow?.includes(code))) throw failureOf(args, result, stderr);
  return {
    code,
    bytes,
    stderr,
    get stdout() {
      return bytes.toString();
    },
  };
}

export function failureOf(args: readonly string[], exit: Exit, stderr: string): GitError {
  return new GitError(subcommandOf(args), stderr.trim() || `it ${describeExit(exit)}`);
}

function subcommandOf(args: readonly string[]): string {
  return args.find((arg, index) => !arg.startsWith('-') && !/^-[cC]$/.test(args[index - 1] ?? '')) ?? args.join(' ');
}

/** The entries of output that was asked for with `-z`. */
export function entriesOf(output: string): string[] {
  return output.split('\0').filter(Boolean);
}
