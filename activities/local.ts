import type { TaskInput } from '../contract/index.js';
import { RemoteError } from '../host/git/errors.js';
import { runGit } from '../host/git/git.js';
import { openStore } from '../host/git/store.js';
import { findProgram } from '../host/programs.js';
import { policyFor } from '../project/config/policy.js';
import { readSettings } from '../project/config/source.js';
import type { Project } from '../project/project.js';
import { secretsOf } from '../project/secrets.js';
import type { Agent, Job } from '../project/settings.js';
import { examineStart } from './prepare.js';
import { exactDiff, readableDiff } from './workspace/diff.js';

// What the command line does in its own process, with the repository and the configuration.

export async function localJob(project: Project): Promise<Job> {
  const settings = readSettings(project);
  const secrets = await secretsOf(settings);
  return { settings, signal: new AbortController().signal, secrets, redact: secrets.redact, report: () => {} };
}

/** Throws what is sure to stop the task, before its id is used up. */
export async function preflight(project: Project, taskId: string, input: TaskInput): Promise<void> {
  const job = await localJob(project);
  await examineStart({ ...job, once: true }, { ...input, taskId }).catch((error: unknown) => {
    // The worker waits for a remote that is down, and says so.
    if (!(error instanceof RemoteError)) throw error;
  });
  const { worker, stages } = policyFor(job.settings, input.policy);
  const reviewers = stages.flatMap(({ reviewers = [], paths }) => (paths ? [] : reviewers));
  for (const name of input.branch ? reviewers : [worker, ...reviewers]) requireProgram(job.settings.agents.get(name));
}

/** A reviewer that cannot start would be found only after the worker had been paid. */
function requireProgram(agent?: Agent): void {
  if (!agent || agent.kind === 'function' || agent.retry.fallback) return;
  const [program = ''] = agent.kind === 'command' ? agent.command : [agent.kind];
  // A path may be of a file in the checkout.
  if (program.includes('/') || findProgram(program, { ...process.env, ...agent.env }, '/')) return;
  throw new Error(
    `The agent ${agent.name} needs the program "${program}", which is not installed. Install it, or name another agent in "policy". For more, run: lastword doctor`,
  );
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
