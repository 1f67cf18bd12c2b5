import { randomBytes } from 'node:crypto';
import type { CheckReport, Position } from '../contract/index.js';
import { removeFolder } from '../host/files.js';
import { findBase } from '../host/git/base.js';
import type { Store } from '../host/git/store.js';
import { openStore } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { checkoutsDir } from '../project/state-directory.js';
import { positionAt, taskRulesOf } from './workspace/branch/position.js';
import { Checkout } from './workspace/checkout/checkout.js';
import type { Workspace } from './workspace/checkout/provision.js';
import { checkCommit } from './workspace/checks/check-commit.js';
import { runLine } from './workspace/shell.js';

/** What `lastword check` found. Only `passed` is what a task would call passed. */
export interface LocalCheck {
  status: 'passed' | 'failed' | 'blocked' | 'none';
  commit: string;
  results: CheckReport['results'];
  /** What the worker, or the hold, would say. */
  detail: string;
}

/** Runs `setup` and the checks on a commit as a task would, with no agent and no server. Default: a task's base. */
export async function checkLocally(job: Job, ref: string | undefined, log: Workspace['log']): Promise<LocalCheck> {
  const { stateDir } = job.settings;
  const store = await openStore(job.settings, { ...job, once: true });
  const position = await positionOf(job, store, ref);
  const place = { position, stage: 'check', phase: 'initial', round: 0, decidedAtMs: Date.now() } as const;
  const { commit } = position.head;
  try {
    const workspace = { job, place, log, checkout: await Checkout.acquire(store, stateDir, position, 'work') };
    const result = await checkCommit(workspace);
    if (result.kind !== 'checked') return { status: 'blocked', commit, results: [], detail: result.detail };
    const { passed, results } = result.report;
    const detail = passed && (await formatterThatCannotStart(workspace));
    if (detail) return { status: 'failed', commit, results, detail };
    return {
      status: results.length === 0 ? 'none' : passed ? 'passed' : 'failed',
      commit,
      results,
      detail: result.output,
    };
  } finally {
    await removeFolder(checkoutsDir(stateDir, position.taskId));
  }
}

async function positionOf(job: Job, store: Store, ref: string | undefined): Promise<Position> {
  const { branch, tip } = await findBase(store);
  const head = ref === undefined ? tip : await store.resolve(ref);
  if (!head) throw new Error(`"${ref}" is not a branch, tag or commit of the repository`);
  const base = (await store.resolve((await store.mergeBase(tip.commit, head.commit)) ?? head.commit)) ?? head;
  const rules = taskRulesOf(job, `check-${randomBytes(4).toString('hex')}`, { update: false, stages: [] });
  return await positionAt(store, rules, { baseBranch: branch, base, head });
}

/** A task would go on without it, and only its log would say so. */
async function formatterThatCannotStart(workspace: Workspace): Promise<string | undefined> {
  for (const line of workspace.job.settings.format) {
    const { fault, failure, output } = await runLine(workspace, 'format', line);
    if (fault) return `The formatter \`${workspace.job.redact(line.run)}\` ${failure}.\n${output}`;
  }
  return undefined;
}
