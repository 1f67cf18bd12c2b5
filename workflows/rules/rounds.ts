import type { Attempt, Review } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { keepWithin, plural, shorten } from '../../text/index.js';
import { agentsStep, runAgents, startAgents } from './agents.js';
import { condenseRemark, standOnceMore } from './findings.js';
import { emit, roundOf } from './flow.js';
import { assigneesOf, hold } from './holds.js';
import type { PlannedRound } from './ladder.js';
import { capOf, nextRound } from './ladder.js';
import type { Report } from './reports.js';
import { filesKey } from './reports.js';
import { stageName } from './stages.js';
import type { HoldCause, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function reviewOf(task: Task, verdict: Review['verdict'], report: Report): Review {
  return { ...report, verdict, stage: stageName(task), ...roundOf(task), commit: task.position.head.commit };
}

function startRound(task: Task, next: PlannedRound): Task {
  const started = update(task, { ladder: { ...next, merging: false } });
  const rewrites = next.phase === 'respec' && task.ladder.phase !== 'respec';
  return rewrites ? startAgents(started, 'architect', [task.terms.policy.architect]) : startWorker(started);
}

export function beginRound(task: Task): Task {
  return update(task, { ladder: { roundStart: task.position.head.commit } });
}

export function workerStep({ terms: { policy }, ladder: { phase } }: Task): StepOf<'agents'> {
  return agentsStep('worker', [phase === 'deep' || phase === 'respec' ? policy.deepWorker : policy.worker]);
}

export function startWorker(task: Task): Task {
  return runAgents(beginRound(task), workerStep(task));
}

/**
 * Counts a rejection, then hands the work back or stops: at the cap, else at the ladder's end, else for `dispute`.
 * The cap only ever stops for a person. With none, the count goes on rising.
 */
export function reject(before: Task, report: Report, dispute?: HoldCause): Task {
  const task = recordRejection(before, reviewOf(before, 'needs_work', report));
  const { policy } = task.terms;
  const { round, rejectionsInARow: count } = task.ladder;
  if (count >= (capOf(policy) ?? Number.POSITIVE_INFINITY) && assigneesOf(task).length > 0) {
    return hold(task, { reason: 'cap', detail: `The cap of ${plural(count, 'rejection')} in a row is reached.` });
  }
  const next = nextRound(policy, task.ladder, task.unattended.stallsInARow);
  if (!next) {
    const last = report.source === 'stall' ? 'the worker has stalled' : 'the work is still rejected';
    return hold(task, { reason: 'exhausted', detail: `No fix round is left after round ${round}, and ${last}.` });
  }
  return dispute ? hold(task, dispute) : startRound(task, next);
}

function recordRejection(task: Task, review: Review): Task {
  const { rejected, stallsInARow } = task.unattended;
  const { findings, attempts } = task.review;
  const count = task.ladder.rejectionsInARow + 1;
  const attempt = { from: task.ladder.roundStart, workerSummary: task.lastRun.summary, review, outdated: false };
  const earlier = rejected[filesKey(task)];
  const source = review.source === 'stall' ? earlier : review.source;
  const by = earlier !== 'other' && (source === 'checks' || source === 'ci') ? source : 'other';
  const counted = update(task, {
    ladder: { rejectionsInARow: count },
    unattended: {
      stallsInARow: review.source === 'stall' ? stallsInARow + 1 : 0,
      rejected: { ...rejected, [filesKey(task)]: by },
    },
    review: {
      findings: review.source === 'reviewers' ? findings.map(standOnceMore) : findings,
      attempts: keepWithin([...attempts, attempt], LIMITS.keptReviewBytes, condenseAttempt),
      unanswered: true,
      approving: null,
    },
  });
  return emit(counted, { type: 'review', ...review, changesRequestedCount: count });
}

function condenseAttempt({ review, workerSummary, ...attempt }: Attempt): Attempt {
  return {
    ...attempt,
    workerSummary: workerSummary && shorten(workerSummary, 400),
    review: { ...review, summary: shorten(review.summary, 400), findings: review.findings.map(condenseRemark) },
  };
}
