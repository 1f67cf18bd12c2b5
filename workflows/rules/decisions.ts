import type { Decision } from '../../contract/index.js';
import { oneLine } from '../../text/index.js';
import { renewAgents } from './agents.js';
import { end, goTo, leaveHold, unreachable } from './flow.js';
import { remind } from './holds.js';
import { accept, refuse } from './receipts.js';
import { beginRound, workerStep } from './rounds.js';
import type { OpenHold, Task } from './task.js';
import { newLadder, newReview, newSpec, newUnattended, update } from './task.js';

export type HoldDecision = Exclude<Decision, { signal: 'close' }>;

export function withComment(what: string, { by, comment }: Decision): string {
  return `${what} by ${by}${comment ? `: ${oneLine(comment, 500)}` : '.'}`;
}

/** A person's decision renews the budget, and gives files that were rejected a new hearing. */
export function release(task: Task, decision: Decision): Task {
  return { ...leaveHold(accept(task, decision)), unattended: newUnattended(task.nowMs) };
}

function sendBack(task: Task): Task {
  return goTo(beginRound(task), { kind: 'refresh', next: workerStep(task) });
}

export function carryOut(task: Task, open: OpenHold, decision: HoldDecision): Task {
  switch (decision.signal) {
    case 'approve': {
      const remindAtMs = task.step.kind === 'hold' ? task.step.remindAtMs : task.nowMs;
      return goTo(task, { kind: 'verify', approval: decision, queue: [], remindAtMs });
    }
    case 'reject':
      return end(release(task, decision), 'rejected', withComment('Rejected', decision));
    case 'requestChanges':
      return sendBack({ ...release(task, decision), ladder: newLadder('standard', task.position.head.tree) });
    case 'rescope':
      return sendBack({
        ...release(task, decision),
        spec: newSpec(decision.request),
        review: newReview(),
        ladder: newLadder('initial'),
      });
    case 'resume': {
      const { retry } = open;
      if (!retry) return refuse(task, decision, 'this hold has no step to resume');
      const next = retry.kind === 'agents' ? renewAgents(retry) : retry;
      return goTo(release(task, decision), { kind: 'refresh', next });
    }
    case 'reassign':
      return remind(
        update(accept(task, decision), {
          terms: { responsibleUserId: decision.to },
          holds: { open: { ...open, hold: { ...open.hold, assignees: [decision.to] } } },
        }),
      );
    default:
      return unreachable(decision);
  }
}
