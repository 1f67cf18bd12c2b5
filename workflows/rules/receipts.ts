import { type Decision, foldUser, LIMITS, type Receipt } from '../../contract/index.js';
import { keepWithin, oneLine, shorten } from '../../text/index.js';
import { emit } from './flow.js';
import type { Task, Verdict } from './task.js';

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
function fileVerdict(task: Task, envelope: Envelope, refusal: string | null): Task {
  const { requestId } = envelope;
  if (requestId === undefined) return task;
  const verdict: Verdict = { requestId, refusal, fingerprint: refusal === null ? fingerprintOf(envelope) : '' };
  const alike = task.receipts.filter((other) => (other.refusal === null) === (refusal === null));
  const oldest = alike.length >= LIMITS.keptReceipts ? alike[0] : undefined;
  return { ...task, receipts: [...task.receipts.filter((other) => other !== oldest), verdict] };
}

export function isRepeat(task: Task, decision: Decision): boolean {
  const fingerprint = fingerprintOf(decision);
  return task.receipts.some(
    (verdict) => verdict.requestId === decision.requestId && verdict.fingerprint === fingerprint,
  );
}

/** The decisions that wait while the branch is looked at, in order. */
export function unjudged({ step }: Task): Decision[] {
  return step.kind === 'verify' ? [step.approval, ...step.queue] : [];
}

export function receiptOf(task: Task, requestId: string): Receipt {
  const verdict = task.receipts.findLast((candidate) => candidate.requestId === requestId);
  if (!verdict || unjudged(task).some((decision) => decision.requestId === requestId))
    return { status: 'pending', requestId };
  return verdict.refusal === null
    ? { status: 'accepted', requestId }
    : { status: 'refused', requestId, reason: verdict.refusal };
}

export function refuse(task: Task, envelope: Envelope, why: string): Task {
  const { signal, by, hold, requestId } = envelope;
  const reason = oneLine(why, 500);
  return emit(fileVerdict(task, envelope, reason), { type: 'decision.refused', signal, by, hold, requestId, reason });
}

export function accept(task: Task, decision: Decision): Task {
  const { signal, by, hold, requestId, comment } = decision;
  // The next agent starts with a fresh context, and would have the answer without the question.
  const question = task.held?.hold.reason === 'blocked' ? shorten(task.held.hold.detail, LIMITS.causeBytes) : undefined;
  const comments = comment
    ? keepWithin([...task.comments, { by, signal, text: comment, question }], LIMITS.keptCommentBytes, (old) => ({
        ...old,
        text: shorten(old.text, 500),
        question: old.question && shorten(old.question, 500),
      }))
    : task.comments;
  const to = decision.signal === 'reassign' ? decision.to : undefined;
  const filed = fileVerdict({ ...task, comments }, decision, null);
  return emit(filed, { type: 'decision.accepted', signal, by, hold, requestId, comment, to });
}
