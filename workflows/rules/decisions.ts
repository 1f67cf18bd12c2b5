import type { Decision } from '../../contract/index.js';
import { oneLine } from '../../text/index.js';
import { agentsStep, renewAgents } from './agents.js';
import { hasWorkToJudge } from './answers.js';
import { beginMerge } from './conflicts.js';
import { end, goTo, leaveHold, unreachable } from './flow.js';
import { followStep } from './following.js';
import { remind } from './holds.js';
import { recordAcceptance, recordRefusal } from './receipts.js';
import { beginRound, workerStep } from './rounds.js';
import { isPending } from './stages.js';
import { countComment } from './steering.js';
import type { Step } from './step.js';
import type { OpenHold, Task } from './task.js';
import { newLadder, newReview, newSpec, newUnattended, update } from './task.js';

export type HoldDecision = Extract<Decision, { hold: number }>;

/** Such as "Rejected by lead: not needed". */
export function describeDecision(what: string, { by, comment }: Decision): string {
  return `${what} by ${by}${comment ? `: ${oneLine(comment, 500)}` : '.'}`;
}

/** A person's decision renews the budget, and gives files that were rejected a new hearing. */
export function release(task: Task, decision: Decision): Task {
  const released = { ...leaveHold(recordAcceptance(task, decision)), unattended: newUnattended(task.nowMs) };
  // They may have mended the base branch, which would otherwise reach the task only by a conflict.
  const isBaseBroken = task.checks.report?.results.some(({ failsOnBase }) => failsOnBase);
  return isBaseBroken && task.terms.policy.update ? update(released, { upstream: { mustMerge: true } }) : released;
}

/** Until the plan is approved, it is the architect that works on it. */
export function nextAgents(task: Task): Step {
  return task.spec.needsApproval ? agentsStep('architect', [task.terms.policy.architect]) : workerStep(task);
}

function sendBack(task: Task): Task {
  const { awaits } = task.terms;
  if (awaits) return goTo(task, { kind: 'refresh', next: followStep(task, { ...awaits, anyway: true }) });
  return goTo(beginRound(task), { kind: 'refresh', next: nextAgents(task) });
}

/** A fresh ladder for what a person has asked for. */
export function askForChanges(task: Task): Task {
  if (task.spec.needsApproval || task.terms.awaits) return sendBack(task);
  // If the files come back the same, someone must be left to judge that. CI reads no comment.
  const hasReader = task.terms.policy.stages.some((stage) => !stage.ci && isPending(task, stage));
  const review = hasReader ? task.review : { ...task.review, passes: [] };
  return sendBack({ ...task, review, ladder: newLadder('standard', task.position.head.tree) });
}

function approvePlan(before: Task, { spec }: Decision<'approve'>): Task {
  const task = update(before, { spec: { needsApproval: false, text: spec ?? before.spec.text } });
  return hasWorkToJudge(task) ? goTo(task, { kind: 'refresh', next: { kind: 'judge' } }) : sendBack(task);
}

export function carryOut(task: Task, open: OpenHold, decision: HoldDecision): Task {
  switch (decision.signal) {
    case 'approve': {
      if (open.hold.reason === 'plan') return approvePlan(release(task, decision), decision);
      const remindAtMs = task.step.kind === 'hold' ? task.step.remindAtMs : task.nowMs;
      return goTo(task, { kind: 'verify', approval: decision, queue: [], remindAtMs });
    }
    case 'reject':
      return end(release(task, decision), 'rejected', describeDecision('Rejected', decision));
    case 'requestChanges':
      return askForChanges(release(task, decision));
    case 'rescope':
      return sendBack({
        ...release(task, decision),
        spec: { ...newSpec(decision.request), needsApproval: task.terms.policy.approvePlan },
        review: newReview(),
        ladder: newLadder('initial'),
      });
    case 'resume': {
      const { retry } = open;
      if (!retry) return recordRefusal(task, decision, 'this hold has no step to resume');
      const next = retry.kind === 'agents' ? renewAgents(retry) : retry;
      // There may be no step left in which anyone would read it.
      const isComment = open.hold.reason === 'paused' && decision.comment;
      const released = isComment ? countComment(release(task, decision)) : release(task, decision);
      return goTo(open.hold.reason === 'conflict' ? beginMerge(released) : released, { kind: 'refresh', next });
    }
    case 'reassign':
      return remind(
        update(recordAcceptance(task, decision), {
          terms: { responsibleUserId: decision.to },
          holds: { open: { ...open, hold: { ...open.hold, assignees: [decision.to] } } },
        }),
      );
    default:
      return unreachable(decision);
  }
}
