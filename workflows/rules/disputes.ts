import type { WorkerReply } from '../../contract/index.js';
import { foldId } from './findings.js';
import { emit } from './flow.js';
import { filesKey } from './reports.js';
import type { Task } from './task.js';
import { update } from './task.js';

export interface Disputes {
  /** Some finding is disputed for the first time, and so is owed a hearing. */
  fresh: boolean;
  /** The findings disputed again after a reviewer upheld them. */
  again: string[];
}

/** Takes in the worker's answer to the open findings. New files claim a fix for each that it does not dispute. */
export function takeDisputes(task: Task, reply: WorkerReply): [Task, Disputes] {
  const isNew = task.position.head.commit !== task.ladder.roundStart;
  const isAnswer = !reply.blocked && !task.ladder.merging;
  const claims = isNew && isAnswer && task.unattended.rejected[filesKey(task)] !== 'other';
  const disputes: Disputes = { fresh: false, again: [] };
  let next = task;
  const findings = task.review.findings.map((finding) => {
    const reason = reply.disputes?.find(({ id }) => foldId(id) === finding.id)?.reason;
    const awaitsHearing = finding.dispute?.upheld === false;
    if (reason === undefined) return claims && !awaitsHearing ? { ...finding, fixClaimed: true } : finding;
    if (!finding.dispute) disputes.fresh = true;
    if (finding.dispute?.upheld) disputes.again.push(finding.id);
    next = emit(next, { type: 'dispute', id: finding.id, reason });
    return { ...finding, fixClaimed: undefined, dispute: { reason, upheld: finding.dispute?.upheld ?? false } };
  });
  return [update(next, { review: { findings } }), disputes];
}
