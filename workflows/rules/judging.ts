import { describeUnpassedChecks, plural, shortCommit } from '../../text/index.js';
import { startAgents } from './agents.js';
import { checksStatus, owesChecks } from './checks.js';
import { awaitCi } from './ci.js';
import { isEmpty } from './commits.js';
import { conflictsOf, resolveConflict } from './conflicts.js';
import type { Opinion } from './findings.js';
import { remarkOf, takeFindings } from './findings.js';
import { emit, end, goTo } from './flow.js';
import { hold, holdPaused } from './holds.js';
import { beginLanding } from './landing.js';
import { owesPublishing } from './pull-request.js';
import type { Report } from './reports.js';
import { didNothing, gateReport, stallReport } from './reports.js';
import { reject, reviewOf } from './rounds.js';
import { passStage, pendingStage, skipStages, stageName } from './stages.js';
import { markSummariesHeard } from './summaries.js';
import type { Task } from './task.js';
import { update } from './task.js';

/** Takes the head commit to whatever has yet to pass it, cheapest first. The only way to `approved` is through here. */
export function judge(before: Task): Task {
  if (before.holds.pause) return holdPaused(before, { kind: 'judge' });
  const objection = objectionOfEngine(before);
  if (objection) return reject(before, objection);
  // If they fail, the fix round resolves any conflict too.
  if (owesChecks(before)) return goTo(before, { kind: 'check' });
  if (conflictsOf(before).length > 0) return resolveConflict(before);

  const task = skipStages(before);
  const stage = pendingStage(task);
  if (stage?.reviewers) return startAgents(task, 'reviewer', stage.reviewers);
  if (owesPublishing(task)) return goTo(task, { kind: 'publish' });
  if (stage?.ci) return awaitCi(task);
  if (stage) return hold(task, { reason: 'approval', detail: `The stage "${stage.name}" needs a person's approval.` });
  return task.terms.lands && !isEmpty(task) ? beginLanding(task) : end(task, 'approved', describeApproval(task));
}

function objectionOfEngine(task: Task): Report | undefined {
  if (task.ladder.waived?.commit === task.position.head.commit) return undefined;
  return didNothing(task) ? stallReport(task) : gateReport(task);
}

/** Whether the gates, the checks and the stages are all done with the head commit. */
export function hasPassedAll(task: Task): boolean {
  return !objectionOfEngine(task) && !owesChecks(task) && !pendingStage(task);
}

export function describeApproval(task: Task): string {
  const { commit, protectedPaths, skippedStages } = task.position.head;
  if (isEmpty(task)) return 'Approved as nothing to change.';
  const caveats = [
    describeUnpassedChecks(checksStatus(task)),
    protectedPaths.length > 0 && `it changes ${plural(protectedPaths.length, 'protected path')}`,
    task.lastRun.leftOut.length > 0 && "some of the worker's files were left out of it",
  ].filter(Boolean);
  const skipped = skippedStages.map((stage) => ` The stage "${stage}" was skipped: none of its paths is changed.`);
  return `Approved at ${shortCommit(commit)}${caveats.length > 0 ? `, although ${caveats.join(' and ')}` : ''}.${skipped.join('')}`;
}

export function afterReview(before: Task, opinions: readonly Opinion[]): Task {
  const stage = stageName(before);
  const seen = [
    ...before.review.seen.filter((other) => other.stage !== stage),
    { stage, commit: before.position.head.commit },
  ];
  const [taken, found] = takeFindings(markSummariesHeard(before), opinions);
  const task = update(taken, { review: { seen } });

  const against = opinions.filter(({ reply }) => reply.verdict !== 'approved');
  const summary = (against.length > 0 ? against : opinions)
    .map(({ reviewer, reply }) => (opinions.length > 1 ? `${reviewer}: ${reply.summary}` : reply.summary))
    .join('\n\n');
  const report: Report = { source: 'reviewers', summary, findings: found.map(remarkOf) };
  if (against.length > 0) return reject(update(task, { review: { rejectedBy: stage } }), report);

  const approving = reviewOf(task, 'approved', report);
  const told = emit(update(task, { review: { approving } }), {
    type: 'review',
    ...approving,
    changesRequestedCount: 0,
  });
  return judge(passStage(told, { stage, kind: 'agents', by: opinions.map(({ reviewer }) => reviewer) }));
}
