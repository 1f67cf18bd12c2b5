import type { Hold, Pass } from '../../../contract/index.js';
import { overruledIn } from '../../rules/reopening.js';
import { roundLinesAfter } from '../../rules/round-lines.js';
import type { Step } from '../../rules/step.js';
import type { Task } from '../../rules/task.js';
import { newForge, newSpec, newUpstream } from '../../rules/task.js';
import type { Format1Step, Format1Task } from './task.js';

/** A task of 0.1 as a task of today. It adds no event, and loses no count, finding, comment or receipt. */
export function upgradeFormat1(old: Format1Task): Task {
  const step = upgradeStep(old.step, old);
  const { head } = old.position;
  return {
    version: 2,
    nowMs: old.nowMs,
    // It has no recipe yet. A held task gets one with its decision.
    step: ['agents', 'wait', 'check'].includes(step.kind) ? { kind: 'refresh', next: step } : step,
    turn: old.turn,
    terms: {
      startedAtMs: old.startedAtMs,
      metadata: old.metadata,
      createdByUserId: old.createdByUserId,
      responsibleUserId: old.responsibleUserId,
      // Merge rounds would break the bound that it started with.
      policy: { ...old.policy, approvePlan: false, update: false, land: false },
      after: null,
      awaits: null,
      lands: false,
      maxAgentRuns: old.maxAgentRuns,
      notifyOn: old.notifyOn,
    },
    position: {
      ...old.position,
      head: { ...head, files: [], touchedChecks: [], skippedStages: [], markers: [] },
      onForge: false,
      inherited: [],
      foundation: null,
      lastMerge: null,
      update: false,
      stagePaths: [],
      withheld: false,
      seenTip: old.held && branchWasCurrent(old.held.hold) ? head.commit : null,
      recipe: null,
    },
    forge: newForge(),
    upstream: newUpstream(),
    spec: { ...newSpec(old.request, old.spec), rootCause: old.rootCause },
    review: {
      findings: old.findings,
      overruled: overruledIn(
        old.followUps,
        old.passes.filter(({ kind }) => kind === 'person').map(({ stage }) => stage),
      ),
      attempts: old.attempts,
      unanswered: old.reviewStands,
      approving: old.approvingReview,
      passes: old.passes,
      rejectedBy: old.rejectedBy,
      seen: old.seen,
      summaries: [],
    },
    ladder: {
      phase: old.phase,
      round: old.round,
      merging: false,
      roundStart: old.roundStart,
      startOver: old.startOver,
      rejectionsInARow: old.changesRequestedCount,
      changesAskedAt: old.changesAskedAt,
      unchangedSinceRequest: old.unchangedSinceRequest,
      waived: old.waived
        ? { commit: old.waived, checks: !(old.checks?.commit === old.waived && old.checks.passed) }
        : null,
      decidingStage: old.decidingStage ?? stageUnderWay(old),
    },
    unattended: {
      sinceMs: 0,
      usage: old.budgetUsed,
      stallsInARow: old.stallsInARow,
      mergeRounds: 0,
      rejected: old.rejectedTrees,
    },
    lastRun: { summary: old.workerSummary, leftOut: [], ignoredFiles: [] },
    checks: { configured: old.hasChecks, report: old.checks },
    notes: { comments: old.comments, commentCount: 0, followUps: old.followUps, findingCount: old.findingCount },
    holds: {
      open: old.held && { hold: old.held.hold, retry: old.held.retry && upgradeStep(old.held.retry, old) },
      count: old.holdCount,
      waitedMs: old.waitedMs,
      pause: null,
    },
    spending: { tries: old.runCount, workerRuns: old.rounds, usage: old.usage },
    log: { seq: old.seq, events: old.events, receipts: old.receipts, history: old.events.reduce(roundLinesAfter, []) },
  };
}

function upgradeStep(step: Format1Step, old: Format1Task): Step {
  if (step.kind === 'check')
    return { ...step, approval: step.approval && { ...step.approval, stage: old.decidingStage } };
  if (step.kind === 'open') {
    const { retry, ...cause } = step.cause;
    return { kind: 'open', cause: { ...cause, retry: retry && upgradeStep(retry, old) } };
  }
  if (!('panel' in step)) return step;
  const { panel, ...rest } = step;
  return { ...rest, role: panel.role, slots: panel.seats };
}

/** 0.1 held as `blocked`, or added a line to the detail, when it could not bring the branch up to date. */
function branchWasCurrent({ reason, detail }: Hold): boolean {
  return reason !== 'blocked' && !detail.includes('\n');
}

/**
 * In 0.1 an agent stage that a person had passed stayed passed. Today it reviews later commits, but it must not take
 * the place of the stage whose reviewers are running, or whose hold is open.
 */
function stageUnderWay({ policy, passes, position, rejectedBy }: Format1Task): string | null {
  const passOf = (name: string): Pass | undefined => passes.find(({ stage }) => stage === name);
  const pending = policy.stages.filter(({ name }) => passOf(name)?.commit !== position.head.commit);
  const owed = pending.filter(({ name, reviewers }) => !(reviewers && passOf(name)?.kind === 'person'));
  if (owed.length === pending.length) return null;
  return (owed.find(({ name }) => name === rejectedBy) ?? owed[0])?.name ?? null;
}
