import type { Position, TaskInput } from '../../contract/index.js';
import { NO_USAGE, resolvePolicy } from '../../contract/index.js';
import { startAgents } from './agents.js';
import { beginWork } from './answers.js';
import { emit, end } from './flow.js';
import { maxAgentRuns } from './ladder.js';
import { takeUpConfiguration } from './recipe.js';
import type { Outcomes, StepOf } from './step.js';
import type { Task } from './task.js';
import { newLadder, newLastRun, newReview, newSpec, newUnattended, RULES_VERSION, update } from './task.js';

export function newTask(taskId: string, input: TaskInput, nowMs: number): Task {
  const { request, spec, plan, base, branch, policy } = input;
  return {
    version: RULES_VERSION,
    nowMs,
    step: { kind: 'prepare', input: { base, branch, policy }, plan: plan ?? false },
    turn: 0,
    terms: {
      startedAtMs: nowMs,
      metadata: input.metadata ?? {},
      createdByUserId: input.createdByUserId ?? null,
      responsibleUserId: input.responsibleUserId ?? null,
      // These three, and the position, are placeholders until the first step has been taken.
      policy: resolvePolicy(policy),
      maxAgentRuns: 0,
      notifyOn: [],
    },
    position: nowhere(taskId),
    spec: newSpec(request, spec || null),
    review: newReview(),
    ladder: newLadder('initial'),
    unattended: newUnattended(),
    lastRun: newLastRun(),
    checks: { configured: false, report: null },
    notes: { comments: [], followUps: [], findingCount: 0 },
    holds: { open: null, count: 0, waitedMs: 0 },
    spending: { tries: 0, workerRuns: 0, usage: NO_USAGE },
    log: { seq: 0, events: [], receipts: [] },
  };
}

function nowhere(taskId: string): Position {
  const base = { commit: '', tree: '' };
  const change = { files: 0, insertions: 0, deletions: 0 };
  return {
    taskId,
    baseBranch: null,
    base,
    head: { ...base, change, protectedPaths: [], touchedTests: [], touchedChecks: [] },
    withheld: false,
    seenTip: null,
    commits: [],
    protect: [],
    recipe: null,
  };
}

export function afterPreparing(before: Task, { plan }: StepOf<'prepare'>, outcome: Outcomes['prepare']): Task {
  if (outcome.kind === 'stuck') return end(before, 'failed', outcome.detail);
  const { policy, position, configured } = outcome;
  const { base, head, baseBranch } = position;
  const bound = maxAgentRuns(policy, { plan, fromBranch: head.commit !== base.commit });
  const placed = update(before, {
    terms: { policy, maxAgentRuns: bound },
    position,
    checks: { configured: configured.recipe.checks.length > 0 },
    ladder: { roundStart: base.commit },
  });
  const task = emit(takeUpConfiguration(placed, configured), {
    type: 'task.started',
    baseCommit: base.commit,
    baseBranch,
    maxAgentRuns: bound,
  });
  return plan ? startAgents(task, 'architect', [policy.architect]) : beginWork(task);
}
