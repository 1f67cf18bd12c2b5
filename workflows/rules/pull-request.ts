import type { ForgeWait, Proposing, PullRequestEnd, PullRequestLink } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { titleOf } from '../../text/index.js';
import { afterBranchChange } from './branch.js';
import { isEmpty, mergedEnding } from './commits.js';
import { noteBase } from './conflicts.js';
import { emit, end, goTo, leaveHold } from './flow.js';
import { hold } from './holds.js';
import { judge } from './judging.js';
import { endAsLanded, isLanding } from './landing.js';
import { isPending } from './stages.js';
import type { Delay, Outcomes, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;

/** The wait before a step asks the forge again. It adds at most a fifth to an outage. */
export function delayAfter({ nowMs }: Task, last: Delay | undefined, { why, waitMs }: ForgeWait): Delay {
  const sinceMs = last?.sinceMs ?? nowMs;
  const ownMs = Math.min(Math.max(Math.round((nowMs - sinceMs) / 5), FIRST_WAIT_MS), LONGEST_WAIT_MS);
  return { sinceMs, untilMs: nowMs + Math.max(waitMs, ownMs), why };
}

function isReady(task: Task): boolean {
  return !task.terms.policy.stages.some((stage) => stage.reviewers && isPending(task, stage));
}

export function canHavePullRequest(task: Task): boolean {
  return task.position.onForge && !task.position.withheld && !isEmpty(task);
}

/** CI, people and the merge all need the head commit in a pull request. */
export function owesPublishing(task: Task): boolean {
  const { published } = task.forge;
  const isThere = published?.commit === task.position.head.commit && (published.isReady || !isReady(task));
  return canHavePullRequest(task) && !isThere;
}

export function owesDraft(task: Task): boolean {
  return canHavePullRequest(task) && !task.forge.pullRequest && task.step.kind !== 'publish';
}

export function proposingOf(task: Task): Proposing {
  const { position, spec, forge } = task;
  return {
    position,
    number: forge.pullRequest?.number ?? null,
    title: spec.wording.title ?? titleOf(spec.request, LIMITS.titleLength),
    description: spec.wording.description,
    issue: forge.issue,
    isReady: isReady(task),
    reopenedAtMs: forge.reopenedAtMs,
  };
}

export function notePullRequest(task: Task, pullRequest: PullRequestLink): Task {
  if (task.forge.pullRequest?.number === pullRequest.number) return task;
  return emit(update(task, { forge: { pullRequest } }), { type: 'pull_request.opened', ...pullRequest });
}

export function afterPublishing(before: Task, step: StepOf<'publish'>, outcome: Outcomes['publish']): Task {
  const { cause, delay } = step;
  if (outcome.kind === 'pull_request_ended') return endWithPullRequest(before, outcome);
  if (outcome.kind === 'published') {
    const published = { commit: before.position.head.commit, isReady: outcome.isReady };
    const task = update(noteBase(notePullRequest(before, outcome.pullRequest), outcome), { forge: { published } });
    return cause ? goTo(task, { kind: 'open', cause }) : judge(task);
  }
  // A hold does not wait for its draft.
  if (cause) return goTo(before, { kind: 'open', cause });
  switch (outcome.kind) {
    case 'unavailable':
      return before.holds.pause
        ? judge(before)
        : goTo(before, { kind: 'publish', delay: delayAfter(before, delay, outcome) });
    case 'stuck':
    case 'diverged': {
      const detail = `The pull request could not be brought up to date: ${outcome.detail}`;
      return hold(before, { reason: 'blocked', detail, retry: { kind: 'judge' } });
    }
    default:
      return afterBranchChange(before, outcome);
  }
}

/** What the poller has seen. */
export function afterPullRequestEnded(task: Task, ended: PullRequestEnd): Task {
  const { step, forge, position } = task;
  if (step.kind === 'finish' || ended.number !== forge.pullRequest?.number) return task;
  // Only what it had before it was reopened: its request is not done, which the next look at the base will find.
  const isDone = ended.commit === position.head.commit && isReady(task);
  if (ended.merge && position.inherited.includes(ended.commit) && !isDone)
    return step.kind === 'hold' ? goTo(task, { kind: 'remind' }) : task;
  // The forge may have merged onto a base that the checks have not seen, which the step finds out.
  if (ended.merge && ended.commit === position.head.commit && step.kind === 'land')
    return step.isMerged ? task : goTo(task, { kind: 'land', isMerged: true });
  return endWithPullRequest(task, ended);
}

export function endWithPullRequest(task: Task, { number, commit, merge }: PullRequestEnd): Task {
  if (!merge) return end(task, 'closed', `The pull request ${number} was closed.`);
  if (isLanding(task) && commit === task.position.head.commit && merge.commit)
    return endAsLanded(task, { kind: 'landed', commit: merge.commit });
  const { status, outcome } = mergedEnding(task, commit);
  return goTo(leaveHold(task), {
    kind: 'finish',
    status,
    outcome: `The pull request ${number} was merged${merge.by ? ` by ${merge.by}` : ''}. ${outcome}`,
    mergeCommit: merge.commit ?? undefined,
  });
}
