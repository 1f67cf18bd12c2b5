import { type Attempt, LIMITS, type Review } from '../../contract/index.js';
import { keepWithin, plural, shorten } from '../../text/index.js';
import { condenseRemark } from './findings.js';
import { emit } from './flow.js';
import { assigneesOf, hold } from './holds.js';
import { capOf, nextRung, type Rung } from './ladder.js';
import { convene } from './panels.js';
import { stageName } from './stages.js';
import type { Cause, Task } from './task.js';

export type Report = Pick<Review, 'source' | 'summary' | 'findings'>;

export function reviewOf(task: Task, verdict: Review['verdict'], report: Report): Review {
  const { phase, round, position } = task;
  return { ...report, verdict, stage: stageName(task), phase, round, commit: position.head.commit };
}

export function startRound(task: Task, { round, phase }: Rung): Task {
  const started = { ...task, round, phase };
  const rewrites = phase === 'respec' && task.phase !== 'respec';
  return rewrites ? convene(started, 'architect', [task.policy.architect]) : startWorker(started);
}

export function startWorker(task: Task): Task {
  const { worker, deepWorker } = task.policy;
  const started = { ...task, roundStart: task.position.head.commit };
  return convene(started, 'worker', [task.phase === 'deep' || task.phase === 'respec' ? deepWorker : worker]);
}

/**
 * Counts a rejection, then hands the work back or stops: at the cap, else at the ladder's end, else for `dispute`.
 * The cap only ever stops for a person. With none, the count goes on rising.
 */
export function reject(before: Task, report: Report, dispute?: Cause): Task {
  const task = recordRejection(before, reviewOf(before, 'needs_work', report));
  const count = task.changesRequestedCount;
  if (count >= (capOf(task.policy) ?? Number.POSITIVE_INFINITY) && assigneesOf(task).length > 0) {
    return hold(task, { reason: 'cap', detail: `The cap of ${plural(count, 'rejection')} in a row is reached.` });
  }
  const rung = nextRung(task.policy, task, task.stallsInARow);
  if (!rung) {
    const last = report.source === 'stall' ? 'the worker has stalled' : 'the work is still rejected';
    return hold(task, { reason: 'exhausted', detail: `No fix round is left after round ${task.round}, and ${last}.` });
  }
  return dispute ? hold(task, dispute) : startRound(task, rung);
}

function recordRejection(task: Task, review: Review): Task {
  const { tree } = task.position.head;
  const changesRequestedCount = task.changesRequestedCount + 1;
  const attempt = { from: task.roundStart, workerSummary: task.workerSummary, review, outdated: false };
  const earlier = task.rejectedTrees[tree];
  const onlyByChecks =
    review.source === 'stall' ? earlier === 'checks' : review.source === 'checks' && earlier !== 'other';
  return emit(
    {
      ...task,
      changesRequestedCount,
      stallsInARow: review.source === 'stall' ? task.stallsInARow + 1 : 0,
      rejectedTrees: { ...task.rejectedTrees, [tree]: onlyByChecks ? 'checks' : 'other' },
      findings: task.findings.map((finding) => ({ ...finding, roundsStood: finding.roundsStood + 1 })),
      attempts: keepWithin([...task.attempts, attempt], LIMITS.keptReviewBytes, condenseAttempt),
      reviewStands: true,
      approvingReview: null,
    },
    { type: 'review', ...review, changesRequestedCount },
  );
}

function condenseAttempt({ review, workerSummary, ...attempt }: Attempt): Attempt {
  return {
    ...attempt,
    workerSummary: workerSummary && shorten(workerSummary, 400),
    review: { ...review, summary: shorten(review.summary, 400), findings: review.findings.map(condenseRemark) },
  };
}
