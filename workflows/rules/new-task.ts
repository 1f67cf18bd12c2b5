import type { Position, TaskInput } from '../../contract/index.js';
import { NO_USAGE, resolvePolicy } from '../../contract/index.js';
import { startAgents } from './agents.js';
import { beginWork } from './answers.js';
import { noteBase } from './conflicts.js';
import { emit, end } from './flow.js';
import { startFollowing } from './following.js';
import { assigneesOf } from './holds.js';
import { maxAgentRuns } from './ladder.js';
import { takeUpConfiguration } from './recipe.js';
import type { Outcomes, StepOf } from './step.js';
import type { Task } from './task.js';
import {
  newForge,
  newLadder,
  newLastRun,
  newReview,
  newSpec,
  newUnattended,
  newUpstream,
  RULES_VERSION,
  update,
} from './task.js';

export function newTask(taskId: string, input: TaskInput, nowMs: number): Task {
  const { request, spec, plan, base, branch, after, policy } = input;
  return {
    version: RULES_VERSION,
    nowMs,
    step: { kind: 'prepare', input: { base, branch, after, policy }, plan: plan ?? false },
    turn: 0,
    terms: {
      startedAtMs: nowMs,
      metadata: input.metadata ?? {},
      createdByUserId: input.createdByUserId ?? null,
      responsibleUserId: input.responsibleUserId ?? null,
      after: after ?? null,
      awaits: null,
      // These four, and the position, are placeholders until the first step has been taken.
      policy: resolvePolicy(policy),
      maxAgentRuns: 0,
      lands: false,
      notifyOn: [],
    },
    position: placeholderPosition(taskId),
    forge: newForge(input.issue),
    upstream: newUpstream(),
    spec: newSpec(request, spec || null),
    review: newReview(),
    ladder: newLadder('initial'),
    unattended: newUnattended(),
    lastRun: newLastRun(),
    checks: { configured: false, report: null },
    notes: { comments: [], commentCount: 0, followUps: [], findingCount: 0 },
    holds: { open: null, count: 0, waitedMs: 0, pause: null },
    spending: { tries: 0, workerRuns: 0, usage: NO_USAGE },
    log: { seq: 0, events: [], receipts: [], history: [] },
  };
}

function placeholderPosition(taskId: string): Position {
  const base = { commit: '', tree: '' };
  const change = { files: 0, insertions: 0, deletions: 0 };
  return {
    taskId,
    baseBranch: null,
    onForge: false,
    base,
    head: {
      ...base,
      change,
      files: [],
      protectedPaths: [],
      touchedTests: [],
      touchedChecks: [],
      skippedStages: [],
      markers: [],
    },
    withheld: false,
    seenTip: null,
    commits: [],
    inherited: [],
    foundation: null,
    lastMerge: null,
    update: false,
    stagePaths: [],
    protect: [],
    recipe: null,
  };
}

export function afterPreparing(before: Task, step: StepOf<'prepare'>, outcome: Outcomes['prepare']): Task {
  if (outcome.kind === 'stuck') return end(before, 'failed', outcome.detail);
  const { policy, position, configured } = outcome;
  const { base, head, baseBranch } = position;
  const plan = step.plan || policy.approvePlan;
  const bound = maxAgentRuns(policy, { plan, fromBranch: head.commit !== base.commit });
  const placed = update(noteBase(before, outcome), {
    terms: { policy, maxAgentRuns: bound, lands: policy.land },
    spec: { needsApproval: policy.approvePlan },
    position,
    checks: { configured: configured.recipe.checks.length > 0 },
    ladder: { roundStart: base.commit },
  });
  if (policy.approvePlan && assigneesOf(placed, 'plan').length === 0)
    return end(
      update(before, { terms: { policy } }),
      'failed',
      'policy.approvePlan: the task has no person to approve its plan',
    );
  const task = emit(takeUpConfiguration(placed, configured), {
    type: 'task.started',
    baseCommit: base.commit,
    baseBranch,
    maxAgentRuns: bound,
  });
  const hasOwnBase = step.input.base !== undefined;
  const awaits = { until: 'approved', plan, hasOwnBase } as const;
  return task.terms.after ? startFollowing(update(task, { terms: { awaits } }), awaits) : begin(task, plan);
}

export function begin(task: Task, plan: boolean): Task {
  return plan ? startAgents(task, 'architect', [task.terms.policy.architect]) : beginWork(task);
}
