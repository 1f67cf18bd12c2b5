import type { Prepared, TaskStart } from '../contract/index.js';
import type { Caller } from '../host/git/store.js';
import { openStore } from '../host/git/store.js';
import { policyFor } from '../project/config/policy.js';
import { requireSandboxes } from '../project/sandboxes.js';
import type { Job } from '../project/settings.js';
import { landingTip } from './landing/attempt.js';
import { standingOf } from './other-tasks.js';
import { readConfiguration } from './read-configuration.js';
import { baseStatusOf } from './workspace/branch/base.js';
import { taskRulesOf } from './workspace/branch/position.js';
import { startingPosition } from './workspace/branch/start.js';
import { requireCommits } from './workspace/commit/make-commit.js';

/** Fixes a task's policy and starting point, or throws an error that names what is wrong. */
export async function prepare(job: Job, start: TaskStart): Promise<Prepared> {
  const { policy, position } = await examineStart(job, start);
  if (start.after && !(await standingOf(start.after))) throw new Error(`after: there is no task "${start.after}"`);
  const baseStatus = await baseStatusOf(await openStore(job.settings, job), position);
  return { kind: 'prepared', policy, position, baseStatus, configured: await readConfiguration(job) };
}

/** The part of that which changes nothing. */
export async function examineStart(
  job: Job & Caller,
  start: TaskStart,
): Promise<Pick<Prepared, 'policy' | 'position'>> {
  const policy = policyFor(job.settings, start.policy);
  await requireSandboxes(job.settings, policy);
  const store = await openStore(job.settings, job);
  const position = await startingPosition(store, taskRulesOf(job, start.taskId, policy), start);
  const ci = policy.stages.findIndex((stage) => stage.ci);
  if (ci >= 0 && !position.onForge)
    throw new Error(
      `policy.stages[${ci}].ci: needs ${job.settings.forge ? 'a base that is a branch' : '"forge" in the configuration'}`,
    );
  if (policy.land) await landingTip(store, position);
  await requireCommits(job, store, position);
  return { policy, position };
}
