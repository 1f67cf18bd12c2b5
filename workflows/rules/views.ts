import { branchOf, type Status, type TaskState, type TaskSummary } from '../../contract/index.js';
import { oneLine } from '../../text/index.js';
import { isoTime } from './flow.js';
import { checksStatus } from './judging.js';
import { stageName } from './stages.js';
import type { Ending, Task } from './task.js';

/** A verdict is final at once. Any other end shows when the agent has stopped and the branch is up to date. */
function endingOf({ step }: Task): Ending | undefined {
  const isVerdict = step.kind === 'finish' && (step.status === 'approved' || step.status === 'rejected');
  return step.kind === 'done' || isVerdict ? step : undefined;
}

function statusOf(task: Task): Status {
  return endingOf(task)?.status ?? (task.held ? 'waiting' : 'running');
}

/** The public state: what the query, the result and notifications hold. */
export function stateOf(task: Task): TaskState {
  const { position, step } = task;
  const checks = checksStatus(task);
  return {
    id: position.taskId,
    status: statusOf(task),
    outcome: endingOf(task)?.outcome ?? null,
    request: task.request,
    spec: task.spec,
    policy: task.policy,
    responsibleUserId: task.responsibleUserId,
    createdByUserId: task.createdByUserId,
    metadata: task.metadata,
    stage: stageName(task),
    phase: task.phase,
    round: task.round,
    changesRequestedCount: task.changesRequestedCount,
    maxAgentRuns: task.maxAgentRuns,
    branch: branchOf(position.taskId),
    commit: position.head.commit || null,
    baseCommit: position.base.commit || null,
    baseBranch: position.baseBranch,
    change: position.head.change,
    protectedPaths: position.head.protectedPaths,
    touchedTests: position.head.touchedTests,
    unchangedSinceRequest: task.unchangedSinceRequest,
    hold: task.held?.hold ?? null,
    findings: [...task.findings],
    followUps: [...task.followUps],
    latestReview: task.approvingReview ?? task.attempts.at(-1)?.review ?? null,
    workerSummary: task.workerSummary,
    rootCause: task.rootCause,
    checks: { status: checks, results: checks === 'not_run' ? [] : (task.checks?.results ?? []) },
    passes: [...task.passes],
    usage: task.usage,
    startedAt: isoTime(task.startedAtMs),
    endedAt: step.kind === 'done' ? isoTime(step.endedAtMs) : null,
    waitedMs: task.waitedMs,
    seq: task.seq,
  };
}

export function summaryOf(task: Task): TaskSummary {
  const { id, status, phase, round, usage, startedAt, endedAt, waitedMs, request, hold } = stateOf(task);
  const brief = hold && { ...hold, detail: oneLine(hold.detail, 200) };
  return {
    id,
    status,
    phase,
    round,
    usage,
    startedAt,
    endedAt,
    waitedMs,
    title: oneLine(request),
    rounds: task.rounds,
    hold: brief,
  };
}
