import type { TaskInput } from '../contract/index.js';
import { RemoteError } from '../host/git/errors.js';
import { runGit } from '../host/git/git.js';
import { openStore } from '../host/git/store.js';
import { readSettings } from '../project/config/source.js';
import type { Project } from '../project/project.js';
import { secretsOf } from '../project/secrets.js';
import type { Job } from '../project/settings.js';

import { examineStart } from './prepare.js';

import { exactDiff, readableDiff } from './workspace/diff.js';

// What the command line does in its own process, with the repository and the configuration.

export async function localJob(project: Project): Promise<Job> {
  const settings = readSettings(project);
  const secrets = await secretsOf(settings);
  return { settings, signal: new AbortController().signal, secrets, redact: secrets.redact, report: () => {} };
}

/** Throws what the worker would fail the task with, before its id is used up. */
export async function preflight(project: Project, taskId: string, input: TaskInput): Promise<void> {
  const job = await localJob(project);
  await examineStart({ ...job, once: true }, { ...input, taskId }).catch((error: unknown) => {
    // The worker waits for a remote that is down, and says so.
    if (!(error instanceof RemoteError)) throw error;
  });
}

export async function hasUncommittedChanges(project: Project): Promise<boolean> {
  const { repo } = readSettings(project);
  if (repo.kind !== 'path') return false;
  const args = ['--no-optional-locks', 'status', '--porcelain', '--', ':/', ':(exclude,glob)**/lastword.*'];
  // A bare repository has no status, and no changes.
  const { bytes } = await runGit(args, { cwd: repo.location, asUser: true, allow: [128] });
  return bytes.length > 0;
}

/** `exact` is for `git apply`, and `readable` for a person. */
export async function diffBetween(
  project: Project,
  from: string,
  to: string,
  form: 'exact' | 'readable',
): Promise<Buffer> {
  const job = await localJob(project);
  const store = await openStore(job.settings, { ...job, once: true });
  if (!(await store.resolve(to))) await store.fetch();
  return form === 'exact' ? await exactDiff(store, from, to) : Buffer.from(await readableDiff(store, from, to));
}
