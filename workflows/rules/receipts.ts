import { type Decision, foldUser, LIMITS, type Receipt } from '../../contract/index.js';
import { commentsAfter, oneLine } from '../../text/index.js';
import { emit } from './flow.js';
import type { StoredReceipt, Task } from './task.js';
import { update } from './task.js';

/** As much of a signal as is worth recording. A malformed one may have only its name. */
export interface Envelope {
  signal: string;
  by?: string;
  hold?: number;
  requestId?: string;
}

function fingerprintOf({ signal, by, hold }: Envelope): string {
  return `${signal} ${hold} ${foldUser(by ?? '')}`;
}

/** Refusals are kept apart from acceptances, so that a flood of junk cannot push one out. */
function storeReceipt(task: Task, envelope: Envelope, refusal: string | null): Task {
  const { requestId } = envelope;
  if (requestId === undefined) return task;
  const receipt: StoredReceipt = { requestId, refusal, fingerprint: refusal === null ? fingerprintOf(envelope) : '' };
  const alike = task.log.receipts.filter((other) => (other.refusal === null) === (refusal === null));
  const oldest = alike.length >= LIMITS.keptReceipts ? alike[0] : undefined;
  return update(task, { log: { receipts: [...task.log.receipts.filter((other) => other !== oldest), receipt] } });
}

export function isRepeat(task: Task, decision: Envelope): boolean {
  const fingerprint = fingerprintOf(decision);
  return task.log.receipts.some(
    (receipt) => receipt.requestId === decision.requestId && receipt.fingerprint === fingerprint,
  );
}

/** A result has no receipts, so a task that is reopened takes them from its recent events. */
export function restoreReceipts(task: Task): Task {
  return task.log.events
    .filter((event) => event.type === 'decision.accepted')
    .reduce((next, event) => (isRepeat(next, event) ? next : storeReceipt(next, event, null)), task);
}

/** The decisions that wait while the branch is looked at, in order. */
export function unjudged({ step }: Task): Decision[] {
  return step.kind === 'verify' ? [step.approval, ...step.queue] : [];
}

export function receiptOf(task: Task, requestId: string): Receipt {
  const receipt = task.log.receipts.findLast((candidate) => candidate.requestId === requestId);
  if (!receipt || unjudged(task).some((decision) => decision.requestId === requestId))
    return { status: 'pending', requestId };
  return receipt.refusal === null
    ? { status: 'accepted', requestId }
    : { status: 'refused', requestId, reason: receipt.refusal };
}

export function recordRefusal(task: Task, envelope: Envelope, why: string): Task {
  const { signal, by, hold, requestId } = envelope;
  const reason = oneLine(why, 500);
  return emit(storeReceipt(task, envelope, reason), { type: 'decision.refused', signal, by, hold, requestId, reason });
}

export function recordAcceptance(task: Task, decision: Decision): Task {
  const { signal, by, hold, requestId }: Envelope = decision;
  const comments = commentsAfter(task.notes.comments, decision, task.holds.open?.hold);
  const to = decision.signal === 'reassign' ? decision.to : undefined;
  const filed = storeReceipt(update(task, { notes: { comments } }), decision, null);
  return emit(filed, { type: 'decision.accepted', signal, by, hold, requestId, comment: decision.comment, to });
}
