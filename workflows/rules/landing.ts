import type { Landed, Landing } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { describeUnpassedChecks, shortCommit, titleOf } from '../../text/index.js';
import { afterBranchChange } from './branch.js';
import { placeOf } from './briefs.js';
import { checksStatus, owesChecks } from './checks.js';
import { noteBase, resolveConflict } from './conflicts.js';
import { emit, end, goTo, leaveHold } from './flow.js';
import { startFollowing } from './following.js';
import { assigneesOf, hold } from './holds.js';
import { describeApproval, judge } from './judging.js';
import { delayAfter, endWithPullRequest, owesPublishing } from './pull-request.js';
import { reject } from './rounds.js';
import { pendingStage } from './stages.js';
import type { Outcomes, Step, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function isLanding({ step }: Task): boolean {
  return step.kind === 'land' || (step.kind === 'follow' && step.until === 'merged');
}

/** Every stage has passed the head commit, and someone has asked for it to land. */
export function beginLanding(before: Task): Task {
  // Approved work does what was asked, whoever wrote it.
  const task = update(before, { position: { inherited: [] } });
  if (owesPublishing(task)) return goTo(task, { kind: 'publish' });
  if (task.position.foundation) return startFollowing(task, { until: 'merged' });
  const { head, baseBranch } = task.position;
  return goTo(emit(task, { type: 'landing', commit: head.commit, baseBranch: baseBranch ?? '' }), { kind: 'land' });
}

export function landingOf(task: Task, { delay }: StepOf<'land'>): Landing {
  const { forge, position } = task;
  const waitedMs = delay ? delay.untilMs - delay.sinceMs : 0;
  const passedCi = task.review.passes.some(({ kind, commit }) => kind === 'ci' && commit === position.head.commit);
  const pullRequest =
    position.onForge && forge.pullRequest ? { number: forge.pullRequest.number, waitedMs, passedCi } : undefined;
  const { request, wording } = task.spec;
  return {
    ...placeOf(task),
    request: titleOf(request, LIMITS.titleLength),
    wording,
    checked: !owesChecks(task),
    pullRequest,
  };
}

/** With nobody to ask, the work stays approved. */
export function holdLanding(task: Task, why: string, retry: Step = { kind: 'judge' }): Task {
  const detail = `It could not land: ${why}`;
  if (assigneesOf(task).length === 0) return end(task, 'approved', `${describeApproval(task)} ${detail}`);
  return hold(task, { reason: 'blocked', detail, retry });
}

export function afterLanding(task: Task, step: StepOf<'land'>, outcome: Outcomes['land']): Task {
  switch (outcome.kind) {
    case 'landed':
      return endAsLanded(task, outcome);
    case 'checked': {
      const told = update(emit(task, { type: 'checks', ...outcome.report }), { upstream: { mustMerge: true } });
      const summary = `It was approved, but fails the checks once it is merged with ${task.position.baseBranch} as that is now.\n\n${outcome.output}`;
      // The files may come back the same, if a test flaked. They must not pass for approved again unchecked.
      return reject(update(told, { checks: { report: outcome.report }, ladder: { waived: null } }), {
        source: 'checks',
        summary,
        findings: [],
      });
    }
    case 'ci_changed':
      return judge(update(task, { review: { passes: task.review.passes.filter(({ kind }) => kind !== 'ci') } }));
    case 'unavailable':
      return goTo(task, { ...step, delay: delayAfter(task, step.delay, outcome) });
    case 'pull_request_ended':
      return endWithPullRequest(task, outcome);
    case 'base':
      return resolveConflict(
        noteBase(outcome.mustMerge ? update(task, { upstream: { mustMerge: true } }) : task, outcome),
      );
    case 'setup_failed':
    case 'stuck':
    case 'diverged':
      return holdLanding(task, outcome.detail);
    default:
      return afterBranchChange(task, outcome);
  }
}

/** A pause, a comment or `close` came too late, or the poller saw the merge. Only an ending forgoes the checks on it. */
export function afterAbandonedLanding(task: Task, outcome: Outcomes['land']): Task {
  if (outcome.kind !== 'landed') return task;
  const checksAgain = outcome.whyUnchecked && task.step.kind !== 'finish';
  return checksAgain ? goTo(task, { kind: 'land', isMerged: true }) : endAsLanded(task, outcome);
}

export function endAsLanded(before: Task, landed: Landed): Task {
  const { commit, report } = landed;
  const task = report ? emit(before, { type: 'checks', ...report }) : before;
  const { head, baseBranch } = task.position;
  const unread = task.notes.commentCount > 0 && pendingStage(task) ? ' A comment came too late to be read.' : '';
  const outcome = `Landed on ${baseBranch} as ${shortCommit(commit)}, from the approved commit ${shortCommit(head.commit)}${doubtAbout(task, landed)}.${unread}`;
  return goTo(leaveHold(task), { kind: 'finish', status: 'merged', outcome, mergeCommit: commit, removeBranch: true });
}

function doubtAbout(task: Task, { commit, report, whyUnchecked }: Landed): string {
  const moved = (had: string): string =>
    `. But ${task.position.baseBranch} ${had} moved when the forge merged it, and the checks`;
  const see = `See: lastword check ${shortCommit(commit)}`;
  if (whyUnchecked) return `${moved('may have')} could not run on the result (${whyUnchecked}). ${see}`;
  if (report) return report.passed ? '' : `${moved('had')} fail on the result. ${see}`;
  const waived = describeUnpassedChecks(checksStatus(task));
  return waived ? `, although ${waived}` : '';
}
