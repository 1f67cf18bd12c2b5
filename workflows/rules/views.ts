import { branchOf, type Status, sandboxesOff, type TaskState, type TaskSummary } from '../../contract/index.js';
import { oneLine, titleOf } from '../../text/index.js';
import { checksState } from './checks.js';
import { conflictsOf, knownBaseStatus } from './conflicts.js';
import { describeStep } from './describe-step.js';
import { isoTime, roundOf } from './flow.js';
import { stageName } from './stages.js';
import type { Ending } from './step.js';
import type { Task } from './task.js';

/** A verdict is final at once. Any other end shows when the agent has stopped and the branch is up to date. */
function endingOf({ step }: Task): Ending | undefined {
  const isVerdict = step.kind === 'finish' && (step.status === 'approved' || step.status === 'rejected');
  return step.kind === 'done' || isVerdict ? step : undefined;
}

function statusOf(task: Task): Status {
  return endingOf(task)?.status ?? (task.holds.open ? 'waiting' : 'running');
}

/** The public state: what the query, the result and notifications hold. */
export function stateOf(task: Task): TaskState {
  const { step, terms, position, spec, ladder, review, lastRun } = task;
  return {
    id: position.taskId,
    status: statusOf(task),
    outcome: endingOf(task)?.outcome ?? null,
    now: describeStep(task),
    request: spec.request,
    spec: spec.text,
    ...spec.wording,
    after: terms.after,
    issue: task.forge.issue,
    pullRequest: task.forge.pullRequest,
    policy: terms.policy,
    responsibleUserId: terms.responsibleUserId,
    createdByUserId: terms.createdByUserId,
    metadata: terms.metadata,
    stage: stageName(task),
    ...roundOf(task),
    changesRequestedCount: ladder.rejectionsInARow,
    maxAgentRuns: terms.maxAgentRuns,
    branch: branchOf(position.taskId),
    commit: position.head.commit || null,
    baseCommit: position.base.commit || null,
    baseBranch: position.baseBranch,
    change: position.head.change,
    files: position.head.files,
    moved: { branch: task.upstream.branchTip, base: knownBaseStatus(task)?.tip ?? null, conflicts: conflictsOf(task) },
    mergeCommit: endingOf(task)?.mergeCommit ?? null,
    history: [...task.log.history],
    onBranch: !position.withheld,
    protectedPaths: position.head.protectedPaths,
    touchedTests: position.head.touchedTests,
    touchedChecks: position.head.touchedChecks,
    leftOut: [...lastRun.leftOut],
    ignoredFiles: [...lastRun.ignoredFiles],
    unchangedSinceRequest: ladder.unchangedSinceRequest,
    hold: task.holds.open?.hold ?? null,
    findings: [...review.findings],
    followUps: [...task.notes.followUps],
    latestReview: review.approving ?? review.attempts.at(-1)?.review ?? null,
    workerSummary: lastRun.summary,
    rootCause: spec.rootCause,
    sandboxesOff: position.recipe ? sandboxesOff(position.recipe) : [],
    checks: checksState(task),
    recipeId: position.recipe?.id,
    passes: [...review.passes],
    usage: task.spending.usage,
    startedAt: isoTime(terms.startedAtMs),
    endedAt: step.kind === 'done' ? isoTime(step.endedAtMs) : null,
    waitedMs: task.holds.waitedMs,
    seq: task.log.seq,
  };
}

export function summaryOf(task: Task): TaskSummary {
  const state = stateOf(task);
  const { id, status, phase, round, usage, startedAt, endedAt, waitedMs, hold, commit, baseCommit, baseBranch } = state;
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
    title: titleOf(state.request),
    rounds: task.spending.workerRuns,
    hold: brief,
    hasLanded: state.mergeCommit !== null,
    work: { commit, baseCommit, baseBranch },
  };
}
