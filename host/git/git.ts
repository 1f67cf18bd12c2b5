import { createRequire } from 'node:module';
import type { Tinypool } from 'tinypool';
import { workerEnvironment } from '../environment.js';
import { type GitCall, type GitExit, spawnGit } from './spawn.js';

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

let spawner: Tinypool | undefined;

/**
 * From now on, git is started by a small process of its own. Starting a program copies the starter's page tables, which
 * blocks a process the size of a Temporal worker for longer than most git commands run.
 */
export async function startGitSpawner(): Promise<void> {
  const { Tinypool } = await import('tinypool');
  spawner ??= new Tinypool({
    filename: createRequire(import.meta.url).resolve('#git-spawner'),
    runtime: 'child_process',
    execArgv: [],
    minThreads: 1,
    maxThreads: 1,
    concurrentTasksPerWorker: 1000,
  });
}

export function gitCall(args: readonly string[], { cwd, env, input }: GitOptions): GitCall {
  return { args: [...OVERRIDES, ...args], cwd, input, env: { ...workerEnvironment(), ...OWN_ENVIRONMENT, ...env } };
}

export async function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, allow, signal } = options;
  const call = gitCall(args, options);
  // The spawner could abort one call only by ending them all.
  const { code, stdout, stderr }: GitExit = await (spawner && !signal ? spawner.run(call) : spawnGit(call, signal));
  if (typeof code === 'number' && (code === 0 || allow?.includes(code))) return { code, stdout, stderr };
  throw new Error(`git ${args[0]} failed: ${stderr.trim() || (code === 'ENOENT' ? `git or ${cwd} is missing` : code)}`);
}

/** The entries of output that was asked for with `-z`. */
export function entriesOf(output: string): string[] {
  return output.split('\0').filter(Boolean);
}
