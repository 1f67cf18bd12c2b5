import { NO_USAGE, resolvePolicy, type TaskInput } from '../../contract/index.js';
import type { Task } from './task.js';

export function newTask(taskId: string, input: TaskInput, nowMs: number): Task {
  const { request, spec, plan, base, branch, policy, metadata, responsibleUserId, createdByUserId } = input;
  // The policy and the position are placeholders until the first step has read the configuration and the repository.
  const nowhere = { commit: '', tree: '' };
  const head = { ...nowhere, change: { files: 0, insertions: 0, deletions: 0 }, protectedPaths: [], touchedTests: [] };
  return {
    nowMs,
    startedAtMs: nowMs,
    step: { kind: 'prepare', input: { base, branch, policy }, plan: plan ?? false },
    turn: 0,
    request,
    spec: spec || null,
    metadata: metadata ?? {},
    responsibleUserId: responsibleUserId ?? null,
    createdByUserId: createdByUserId ?? null,
    policy: resolvePolicy(policy),
    hasChecks: false,
    notifyOn: [],
    maxAgentRuns: 0,
    position: { taskId, baseBranch: null, base: nowhere, head, commits: [], protect: [] },
    phase: 'initial',
    round: 0,
    rounds: 0,
    roundStart: '',
    startOver: false,
    changesRequestedCount: 0,
    stallsInARow: 0,
    rejectedTrees: {},
    changesAskedAt: null,
    unchangedSinceRequest: false,
    checks: null,
    waived: null,
    passes: [],
    rejectedBy: null,
    decidingStage: null,
    seen: [],
    findings: [],
    followUps: [],
    findingCount: 0,
    attempts: [],
    reviewStands: false,
    approvingReview: null,
    workerSummary: null,
    rootCause: null,
    comments: [],
    held: null,
    holdCount: 0,
    waitedMs: 0,
    receipts: [],
    runCount: 0,
    usage: NO_USAGE,
    budgetUsed: NO_USAGE,
    seq: 0,
    events: [],
  };
}
