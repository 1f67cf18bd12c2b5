import type { Past, Remark, Reopening, TaskMemory } from '../../contract/index.js';
import { hasEnded, isUnpassed } from '../../contract/index.js';
import { describeStillOpen } from '../../text/index.js';
import { isEmpty } from './commits.js';
import { askForChanges, release } from './decisions.js';
import { goTo } from './flow.js';
import { ladderOf, maxAgentRuns } from './ladder.js';
import { beginLanding } from './landing.js';
import { newTask } from './new-task.js';
import { recordRefusal, restoreReceipts } from './receipts.js';
import { objectionToSender } from './steering.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function taskMemoryOf({ notes, position, spec, holds, spending }: Task): TaskMemory {
  const { tries, workerRuns } = spending;
  return {
    comments: notes.comments,
    commits: position.commits,
    isPlanApproved: !spec.needsApproval,
    counts: { holds: holds.count, tries, workerRuns, findings: notes.findingCount },
  };
}

/** The finished task as the rules would have it. One way serves the results of every release. */
export function taskFromPast(
  { state, events, comments, counts, position, configured, isPlanApproved }: Past,
  nowMs: number,
): Task {
  const { id, policy, latestReview: review, checks } = state;
  const { head, base } = position;
  const isApproved = state.status === 'approved';
  const hasBegun = counts.tries > 0 || head.tree !== base.tree;
  const rejection = review?.verdict === 'needs_work' && !isApproved ? review : undefined;
  const isChecked =
    checks.status === 'failed' || (checks.status === 'passed' && state.recipeId === configured.recipe.id);
  // A later commit may have had agents pass a stage that a person had overruled.
  const stages = policy.stages.map(({ name }) => name);
  const task = update(newTask(id, { request: state.request, metadata: state.metadata }, nowMs), {
    terms: {
      startedAtMs: Date.parse(state.startedAt),
      createdByUserId: state.createdByUserId,
      responsibleUserId: state.responsibleUserId,
      policy,
      maxAgentRuns: maxAgentRuns(policy, { plan: policy.approvePlan, fromBranch: false }),
      after: state.after,
      awaits: state.after && !hasBegun ? { until: 'approved', plan: policy.approvePlan, hasOwnBase: false } : null,
      lands: policy.land,
      notifyOn: configured.notifyOn,
    },
    position: { ...position, approvedCommit: isApproved ? head.commit : undefined },
    forge: { pullRequest: state.pullRequest, issue: state.issue, reopenedAtMs: nowMs },
    spec: {
      text: state.spec,
      rootCause: state.rootCause,
      needsApproval: policy.approvePlan && !isPlanApproved,
      wording: { title: state.title, description: state.description },
    },
    review: {
      findings: state.findings,
      overruled: overruledIn(state.followUps, stages),
      attempts: rejection
        ? [{ from: base.commit, workerSummary: state.workerSummary, review: rejection, outdated: false }]
        : [],
      unanswered: !!rejection,
      approving: review?.verdict === 'approved' ? review : null,
      passes: state.passes,
      rejectedBy: rejection?.source === 'reviewers' || rejection?.source === 'ci' ? rejection.stage : null,
      seen: state.passes
        .filter(({ kind, commit }) => kind === 'agents' && commit === head.commit)
        .map(({ stage, commit }) => ({ stage, commit })),
    },
    ladder: {
      phase: ladderOf(policy)[state.round - 1]?.phase ?? (state.phase === 'standard' ? 'standard' : 'initial'),
      round: state.round,
      roundStart: head.commit,
      waived: isApproved ? { commit: head.commit, checks: isUnpassed(checks.status) } : null,
    },
    lastRun: { summary: state.workerSummary },
    checks: {
      configured: configured.recipe.checks.length > 0,
      report: isChecked ? { commit: head.commit, passed: checks.status === 'passed', results: checks.results } : null,
    },
    notes: { comments, followUps: state.followUps, findingCount: counts.findings },
    holds: { count: counts.holds, waitedMs: state.waitedMs },
    spending: { tries: counts.tries, workerRuns: counts.workerRuns, usage: state.usage },
    log: { seq: state.seq, events, history: state.history },
  });
  const status = hasEnded(state.status) ? state.status : 'closed';
  return goTo(task, { kind: 'done', status, outcome: state.outcome ?? '', endedAtMs: nowMs });
}

/** A result does not say which stage a finding was overruled in, so it counts for each of `stages`. */
export function overruledIn(followUps: readonly Remark[], stages: readonly string[]): Task['review']['overruled'] {
  const ids = followUps.filter(({ severity }) => severity === 'blocker').map(({ id }) => id);
  return stages.flatMap((stage) => ids.map((id) => ({ stage, id })));
}

export function objectionToReopening(task: Task, decision: Reopening): string | undefined {
  const { step, position } = task;
  if (step.kind !== 'done') return describeStillOpen(decision.signal);
  if (step.status === 'merged') return 'the task has been merged; start a new one';
  if (decision.signal === 'reopen') return objectionToSender(task, decision);
  if (step.status !== 'approved') return `only approved work lands, and the task has ended as ${step.status}`;
  if (isEmpty(task)) return 'the task was approved as nothing to change';
  if (!position.baseBranch) return 'the task did not start from a branch, so it has nowhere to land';
  return objectionToSender(task, decision);
}

export function reopen(before: Task, decision: Reopening): Task {
  const objection = objectionToReopening(before, decision);
  if (objection) return recordRefusal(before, decision, objection);
  const task = release(restoreReceipts(before), decision);
  if (decision.signal === 'land') return beginLanding(update(task, { terms: { lands: true } }));
  return askForChanges(update(task, { position: { inherited: task.position.commits }, review: { passes: [] } }));
}
