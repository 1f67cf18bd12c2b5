import type { Synced } from '../../contract/index.js';
import {
  type Decision,
  decisionSchemas,
  type Hold,
  isAmong,
  isDecisionName,
  isResumable,
  PULL_REQUEST_ENDED,
  pullRequestEndSchema,
  sendersOf,
} from '../../contract/index.js';
import { describeIssues, oneLine } from '../../text/index.js';
import { approve, objectionToApproval } from './approvals.js';
import { noteSync } from './branch.js';
import { afterOvertaking } from './conflicts.js';
import { carryOut, describeDecision, type HoldDecision, release } from './decisions.js';
import { end, goTo } from './flow.js';
import { afterPullRequestEnded } from './pull-request.js';
import { type Envelope, isRepeat, recordAcceptance, recordRefusal, unjudged } from './receipts.js';
import { reopen } from './reopening.js';
import { steer } from './steering.js';
import type { StepOf } from './step.js';
import type { Task } from './task.js';

// Which signals count, and in what order. What a decision then does is in decisions.ts.

const MAX_QUEUED = 10;

/** Any signal at all, with whatever payload. One that is not a valid decision is recorded, and changes nothing. */
export function receiveSignal(task: Task, name: string, payload: unknown): Task {
  const ended = name === PULL_REQUEST_ENDED ? pullRequestEndSchema.safeParse(payload).data : undefined;
  if (ended) {
    const next = afterPullRequestEnded(task, ended);
    return next === task ? task : unjudged(task).reduce(decide, next);
  }
  if (!isDecisionName(name)) return recordRefusal(task, envelopeOf(name, payload), 'there is no such signal');
  const parsed = decisionSchemas[name].safeParse(payload);
  if (!parsed.success)
    return recordRefusal(task, envelopeOf(name, payload), `malformed: ${describeIssues(parsed.error)}`);
  return decide(task, { ...parsed.data, signal: name } as Decision);
}

function envelopeOf(name: string, payload: unknown): Envelope {
  const { by, hold, requestId } = decisionSchemas.reject.shape;
  const fields: Partial<Record<keyof Envelope, unknown>> = typeof payload === 'object' && payload ? payload : {};
  return {
    signal: oneLine(name),
    by: by.safeParse(fields.by).data,
    hold: hold.safeParse(fields.hold).data,
    requestId: requestId.safeParse(fields.requestId).data,
  };
}

function decide(task: Task, decision: Decision): Task {
  const { step } = task;
  const { open } = task.holds;
  if (isRepeat(task, decision)) return task;
  if (decision.signal === 'reopen' || decision.signal === 'land') return reopen(task, decision);
  if (step.kind === 'finish' || step.kind === 'done')
    return recordRefusal(task, decision, `the task has ended as ${step.status}`);
  if (decision.signal === 'comment' || decision.signal === 'pause') return steer(task, decision);
  if (decision.signal === 'close') {
    const outcome = describeDecision(`Closed${decision.merged ? ' as merged' : ''}`, decision);
    return close(recordAcceptance(task, decision), decision.merged ? 'merged' : 'closed', outcome);
  }
  if (!open) return recordRefusal(task, decision, `nothing is held: ${describeHoldNumber(task, decision.hold)}`);
  const objection = objectionTo(task, open.hold, decision);
  if (objection) return recordRefusal(task, decision, objection);
  if (step.kind !== 'verify') return carryOut(task, open, decision);
  if (step.queue.length >= MAX_QUEUED) return recordRefusal(task, decision, 'earlier decisions are still being judged');
  return { ...task, step: { ...step, queue: [...step.queue, decision] } };
}

/** Ends the task from outside, and answers the decisions that were still waiting. */
export function close(task: Task, status: 'closed' | 'merged', outcome: string): Task {
  return unjudged(task).reduce(decide, end(task, status, outcome));
}

function describeHoldNumber(task: Task, number: number): string {
  return `hold ${number} ${number <= task.holds.count ? 'has already been decided' : 'has not opened'}`;
}

function objectionTo(task: Task, hold: Hold, decision: HoldDecision): string | undefined {
  const { signal, by, hold: number } = decision;
  if (number !== hold.number) return `${describeHoldNumber(task, number)}; the open hold is ${hold.number}`;
  if (!isAmong(sendersOf(signal, task.terms, hold), by))
    return `${by} is not an assignee; the hold waits for ${hold.assignees.join(' or ')}`;
  if (signal === 'resume' && !isResumable(hold.reason)) return `a hold for ${hold.reason} has no step to resume`;
  if (signal === 'approve' && decision.spec !== undefined && hold.reason !== 'plan')
    return 'only the approval of a plan takes a spec';
  return undefined;
}

/** Judges an approval now that the branch has been looked at, then the decisions that came after it. */
export function afterVerifying(before: Task, { approval, queue, remindAtMs }: StepOf<'verify'>, synced: Synced): Task {
  const task = noteSync(before, synced);
  const objection = objectionToApproval(task, approval, synced.branch);
  const reason = task.holds.open?.hold.reason ?? 'approval';
  if (!objection) return queue.reduce(decide, approve(release(task, approval), { by: approval.by, reason }, synced));
  const refused = recordRefusal(task, approval, objection);
  const { branch } = synced;
  return queue.reduce(
    decide,
    branch.kind === 'overtaken' ? afterOvertaking(refused, branch) : goTo(refused, { kind: 'hold', remindAtMs }),
  );
}
