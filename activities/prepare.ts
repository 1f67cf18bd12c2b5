import type { Prepared, TaskStart } from '../contract/index.js';
import type { Caller } from '../host/git/store.js';
import { openStore } from '../host/git/store.js';
import { withOwnFiles } from '../project/config/own-files.js';
import { policyFor } from '../project/config/policy.js';
import { recordedRecipe } from '../project/recipes.js';
import { requireSandboxes } from '../project/sandboxes.js';
import type { Job } from '../project/settings.js';
import { readConfiguration } from './read-configuration.js';
import { startingPosition } from './workspace/branch/start.js';

/** Fixes a task's policy and starting point, or throws an error that names what is wrong. */
export async function prepare(job: Job, start: TaskStart): Promise<Prepared> {
  return { kind: 'prepared', ...(await examineStart(job, start)), configured: await readConfiguration(job) };
}

/** The part of that which changes nothing. */
export async function examineStart(
  job: Job & Caller,
  start: TaskStart,
): Promise<Pick<Prepared, 'policy' | 'position'>> {
  const policy = policyFor(job.settings, start.policy);
  await requireSandboxes(job.settings, policy);
  const task = { ...start, protect: withOwnFiles(job.settings.protect, job.settings), recipe: recordedRecipe(job) };
  return { policy, position: await startingPosition(await openStore(job.settings, job), task) };
}
