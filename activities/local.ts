import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { prepare } from '../activities/prepare.js';
import type { TaskInput } from '../contract/index.js';
import { openStore, RemoteError } from '../host/git/store.js';
import { readConfig } from '../project/config/read.js';
import { resolveSettings } from '../project/config/resolve.js';
import type { Project } from '../project/project.js';
import { redactorFor } from '../project/secrets.js';
import type { Job } from '../project/settings.js';
import { patchArgs } from './workspace/diff.js';

// What the command line does in its own process, with the repository and the configuration.

export function localJob(project: Project): Job {
  const { settings } = resolveSettings(readConfig(project.configPath), project);
  return { settings, signal: new AbortController().signal, redact: redactorFor(settings), report: () => {} };
}

/** Throws what the worker would fail the task with, before its id is used up. */
export async function preflight(project: Project, taskId: string, input: TaskInput): Promise<void> {
  const job = localJob(project);
  await prepare(job.settings, { ...job, once: true }, taskId, input).catch((error: unknown) => {
    // The worker waits for a remote that is down, and says so.
    if (!(error instanceof RemoteError)) throw error;
  });
}

export async function hasUncommittedChanges(project: Project): Promise<boolean> {
  const { repo } = localJob(project).settings;
  if (repo.kind !== 'path') return false;
  const args = ['--no-optional-locks', 'status', '--porcelain', '--', ':/', ':(exclude,glob)**/lastword.*'];
  // A bare repository has no status, and no changes.
  const { stdout } = await promisify(execFile)('git', args, { cwd: repo.location, maxBuffer: 2 ** 28 }).catch(() => ({
    stdout: '',
  }));
  return stdout !== '';
}

export async function diffBetween(project: Project, from: string, to: string): Promise<string> {
  const job = localJob(project);
  const store = await openStore(job.settings);
  if (!(await store.resolve(to))) await store.fetch({ ...job, once: true });
  return (await store.run(patchArgs(from, to))).stdout;
}
