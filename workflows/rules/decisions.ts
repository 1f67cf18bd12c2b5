import { type Decision, NO_USAGE } from '../../contract/index.js';
import { oneLine } from '../../text/index.js';
import { end, goTo, leaveHold, unreachable } from './flow.js';
import { remind } from './holds.js';
import { reconvene } from './panels.js';
import { accept, refuse } from './receipts.js';
import { startRound } from './rounds.js';
import type { Held, Task } from './task.js';

export type HoldDecision = Exclude<Decision, { signal: 'close' }>;

export function withComment(what: string, { by, comment }: Decision): string {
  return `${what} by ${by}${comment ? `: ${oneLine(comment, 500)}` : '.'}`;
}

/** A person's decision renews the budget, and gives files that were rejected a new hearing. */
export function release(task: Task, decision: Decision): Task {
  return { ...leaveHold(accept(task, decision)), budgetUsed: NO_USAGE, rejectedTrees: {}, stallsInARow: 0 };
}

function restartLadder(task: Task, phase: 'initial' | 'standard'): Task {
  const fresh = {
    changesRequestedCount: 0,
    waived: null,
    decidingStage: null,
    startOver: false,
    unchangedSinceRequest: false,
  };
  return startRound({ ...task, ...fresh }, { round: 0, phase });
}

export function carryOut(task: Task, held: Held, decision: HoldDecision): Task {
  switch (decision.signal) {
    case 'approve': {
      const remindAtMs = task.step.kind === 'hold' ? task.step.remindAtMs : task.nowMs;
      return goTo(task, { kind: 'verify', approval: decision, queue: [], remindAtMs });
    }
    case 'reject':
      return end(release(task, decision), 'rejected', withComment('Rejected', decision));
    case 'requestChanges':
      return restartLadder({ ...release(task, decision), changesAskedAt: task.position.head.tree }, 'standard');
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
