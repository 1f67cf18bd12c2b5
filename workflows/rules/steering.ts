import type { Decision } from '../../contract/index.js';
import { isAmong, sendersOf } from '../../contract/index.js';
import { runAgents } from './agents.js';
import { describeDecision } from './decisions.js';
import { goTo } from './flow.js';
import { holdPaused } from './holds.js';
import { isLanding } from './landing.js';
import { recordAcceptance, recordRefusal } from './receipts.js';
import { pendingStage } from './stages.js';
import type { Task } from './task.js';
import { update } from './task.js';

// What the task's owners may do at any time.

export function objectionToSender({ terms, holds }: Task, { by, signal }: Decision): string | undefined {
  const allowed = sendersOf(signal, terms, holds.open?.hold);
  if (isAmong(allowed, by)) return undefined;
  const who =
    allowed.length > 0
      ? [...new Set(allowed)].join(' or ')
      : 'its responsible person, its creator or an admin, and it has none';
  return `${by} may not send ${signal} to this task: that is for ${who}`;
}

export function steer(task: Task, decision: Decision<'comment' | 'pause'>): Task {
  const objection = objectionToSender(task, decision);
  if (objection) return recordRefusal(task, decision, objection);
  if (task.step.kind === 'land' && task.step.isMerged)
    return recordRefusal(task, decision, 'its pull request has been merged');
  return decision.signal === 'comment' ? comment(task, decision) : pause(task, decision);
}

/** Every reviewer who approves has to have read a comment, so the agents' passes lapse. The stage under way stays the same. */
export function countComment(task: Task): Task {
  return update(task, {
    notes: { commentCount: task.notes.commentCount + 1 },
    review: { passes: task.review.passes.filter(({ kind }) => kind !== 'agents') },
    ladder: { decidingStage: pendingStage(task)?.name ?? null },
    // It may be the answer to a finding, so the same files are heard again.
    unattended: { rejected: {} },
  });
}

function comment(before: Task, decision: Decision<'comment'>): Task {
  const task = countComment(recordAcceptance(before, decision));
  if (!isLanding(task)) return task;
  if (pendingStage(task)) return goTo(task, { kind: 'judge' });
  return recordRefusal(
    before,
    decision,
    'the task is in line to land, and no agent is left to read this; pause it, and request changes',
  );
}

function pause(before: Task, decision: Decision<'pause'>): Task {
  const { open } = before.holds;
  if (open)
    return recordRefusal(before, decision, `the task is held already (hold ${open.hold.number}: ${open.hold.reason})`);
  const task = update(recordAcceptance(before, decision), {
    holds: { pause: { by: decision.by, detail: describeDecision('Paused', decision) } },
  });
  // A wait has nothing to finish first.
  const { step } = task;
  if (isLanding(task) || step.kind === 'ci' || (step.kind === 'publish' && step.delay))
    return holdPaused(task, { kind: 'judge' });
  if (step.kind === 'wait') return runAgents(task, step);
  return step.kind === 'follow' ? holdPaused(task, step) : task;
}
