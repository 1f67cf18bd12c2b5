import {
  type Decision,
  decisionSchemas,
  describeIssues,
  type Hold,
  isDecisionName,
  isResumable,
  type News,
  NO_USAGE,
  oneLine,
  sameUser,
  shortCommit,
} from '../contract/index.js';
import { adoptCommit, endAsMerged } from './commits.js';
import { end, goTo, leaveHold, unreachable } from './flow.js';
import { remind } from './holds.js';
import { approveAsPerson } from './judging.js';
import { reconvene } from './panels.js';
import { accept, type Envelope, isRepeat, refuse } from './receipts.js';
import { startRound } from './rounds.js';
import { stageName } from './stages.js';
import type { Held, Step, Task } from './task.js';

type Verifying = Extract<Step, { kind: 'verify' }>;
type HoldDecision = Exclude<Decision, { signal: 'close' }>;

const MAX_QUEUED = 10;

/** Any signal at all, with whatever payload. One that is not a valid decision is recorded, and changes nothing. */
export function receiveSignal(task: Task, name: string, payload: unknown): Task {
  if (!isDecisionName(name)) return refuse(task, envelopeOf(name, payload), 'there is no such signal');
  const parsed = decisionSchemas[name].safeParse(payload);
  if (!parsed.success) return refuse(task, envelopeOf(name, payload), `malformed: ${describeIssues(parsed.error)}`);
  return decide(task, { ...parsed.data, signal: name } as Decision);
}

function envelopeOf(name: string, payload: unknown): Envelope {
  const { by, hold, requestId } = decisionSchemas.reject.shape;
  const fields: Record<string, unknown> = Object(payload);
  return {
    signal: oneLine(name),
    by: by.safeParse(fields.by).data,
    hold: hold.safeParse(fields.hold).data,
    requestId: requestId.safeParse(fields.requestId).data,
  };
}

function decide(task: Task, decision: Decision): Task {
  const { step, held } = task;
  if (isRepeat(task, decision)) return task;
  if (step.kind === 'finish' || step.kind === 'done')
    return refuse(task, decision, `the task has ended as ${step.status}`);
  if (decision.signal === 'close') {
    const outcome = withComment(`Closed${decision.merged ? ' as merged' : ''}`, decision);
    return close(accept(task, decision), decision.merged ? 'merged' : 'closed', outcome);
  }
  if (!held) return refuse(task, decision, `nothing is held: ${describeHoldNumber(task, decision.hold)}`);
  const objection = objectionTo(task, held.hold, decision);
  if (objection) return refuse(task, decision, objection);
  if (step.kind !== 'verify') return carryOut(task, held, decision);
  if (step.queue.length >= MAX_QUEUED) return refuse(task, decision, 'earlier decisions are still being judged');
  return { ...task, step: { ...step, queue: [...step.queue, decision] } };
}

/** Ends the task from outside, and answers the decisions that were still waiting. */
export function close(task: Task, status: 'closed' | 'merged', outcome: string): Task {
  const waiting = task.step.kind === 'verify' ? [task.step.approval, ...task.step.queue] : [];
  return waiting.reduce(decide, end(task, status, outcome));
}

function describeHoldNumber(task: Task, number: number): string {
  return `hold ${number} ${number <= task.holdCount ? 'has already been decided' : 'has not opened'}`;
}

function objectionTo(task: Task, hold: Hold, { signal, by, hold: number }: HoldDecision): string | undefined {
  if (number !== hold.number) return `${describeHoldNumber(task, number)}; the open hold is ${hold.number}`;
  const allowed = signal === 'reassign' ? [...hold.assignees, ...task.policy.admins] : hold.assignees;
  if (!allowed.some((user) => sameUser(user, by)))
    return `${by} is not an assignee; the hold waits for ${hold.assignees.join(' or ')}`;
  if (signal === 'resume' && !isResumable(hold.reason)) return `a hold for ${hold.reason} has no step to resume`;
  return undefined;
}

function withComment(what: string, { by, comment }: Decision): string {
  return `${what} by ${by}${comment ? `: ${oneLine(comment, 500)}` : '.'}`;
}

/** A person's decision renews the budget, and gives files that were rejected a new hearing. */
function release(task: Task, decision: Decision): Task {
  return { ...leaveHold(accept(task, decision)), budgetUsed: NO_USAGE, rejectedTrees: {}, stallsInARow: 0 };
}

function restartLadder(task: Task, phase: 'initial' | 'standard'): Task {
  return startRound({ ...task, changesRequestedCount: 0, waived: null, startOver: false }, { round: 0, phase });
}

function carryOut(task: Task, held: Held, decision: HoldDecision): Task {
  switch (decision.signal) {
    case 'approve': {
      const remindAtMs = task.step.kind === 'hold' ? task.step.remindAtMs : task.nowMs;
      return goTo(task, { kind: 'verify', approval: decision, queue: [], remindAtMs });
    }
    case 'reject':
      return end(release(task, decision), 'rejected', withComment('Rejected', decision));
    case 'requestChanges':
      return restartLadder({ ...release(task, decision), changesAskedAt: held.hold.commit }, 'standard');
    case 'rescope':
      return restartLadder({ ...release(task, decision), ...CLEAN_SLATE, request: decision.request }, 'initial');
    case 'resume': {
      const { retry } = held;
      if (!retry) return refuse(task, decision, 'this hold has no step to resume');
      const released = release(task, decision);
      return retry.kind === 'agents' ? reconvene(released, retry.panel) : goTo(released, retry);
    }
    case 'reassign': {
      const hold = { ...held.hold, assignees: [decision.to] };
      return remind({ ...accept(task, decision), responsibleUserId: decision.to, held: { ...held, hold } }, hold);
    }
    default:
      return unreachable(decision);
  }
}

const CLEAN_SLATE = {
  spec: null,
  rootCause: null,
  findings: [],
  attempts: [],
  reviewStands: false,
  approvingReview: null,
  passes: [],
  seen: [],
  rejectedBy: null,
  changesAskedAt: null,
} satisfies Partial<Task>;

/** Judges an approval now that the branch has been looked at, then the decisions that came after it. */
export function afterVerifying(task: Task, step: Verifying, hold: Hold, news: News | null): Task {
  const objection = objectionToApproval(task, step.approval, news);
  const judged = objection
    ? goTo(refuse(task, step.approval, objection), { kind: 'hold', remindAtMs: step.remindAtMs })
    : approve(release(task, step.approval), step.approval.by, hold, news);
  return step.queue.reduce(decide, judged);
}

function objectionToApproval(
  { position }: Task,
  { commit, comment }: Decision<'approve'>,
  news: News | null,
): string | undefined {
  if (news?.kind === 'stuck') return news.detail;
  if (news?.kind === 'merged') return undefined;
  const { head, base } = news ?? position;
  const tip = shortCommit(head.commit);
  if (commit === undefined && news)
    return `the branch has moved to ${tip} since the hold opened; to approve that, name it as the commit (--commit ${tip})`;
  if (commit !== undefined && !head.commit.startsWith(commit)) return `the branch is at ${tip}, not at ${commit}`;
  if (head.tree === base.tree && !comment) return 'the commit changes nothing; approving that needs a comment';
  return undefined;
}

function approve(task: Task, by: string, hold: Hold, news: News | null): Task {
  const stage = stageName(task);
  if (news?.kind === 'merged') return endAsMerged(task, news.commit);
  if (news?.kind !== 'ahead' && news?.kind !== 'diverged') return approveAsPerson(task, stage, by);
  const adopted = adoptCommit(task, news);
  if (!task.hasChecks) return approveAsPerson(adopted, stage, by);
  return goTo(adopted, { kind: 'check', approval: { stage, by, reason: hold.reason } });
}
