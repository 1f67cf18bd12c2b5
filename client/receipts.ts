import { setTimeout as delay } from 'node:timers/promises';
import {
  type DecisionName,
  type Receipt,
  receiptQuery,
  sameUser,
  type TaskEvent,
  type TaskResult,
} from '../contract/index.js';
import { NoWorkerError } from './errors.js';
import type { TaskReader } from './reader.js';

const FIRST_POLL_MS = 2;
const LAST_POLL_MS = 250;

/** What tells one decision from every other. */
export interface SentDecision {
  signal: DecisionName;
  requestId: string;
  by: string;
  hold?: number;
}

/** Waits for the task to judge a decision. It is `pending` if no worker has done so in time. */
export async function awaitReceipt(reader: TaskReader, sent: SentDecision): Promise<Receipt> {
  const pending: Receipt = { status: 'pending', requestId: sent.requestId };
  const deadline = Date.now() + reader.timeoutMs;
  for (let pollMs = FIRST_POLL_MS; Date.now() < deadline; pollMs = Math.min(pollMs * 2, LAST_POLL_MS)) {
    try {
      const receipt = await reader.ask(receiptQuery, [sent.requestId], (result) => receiptIn(reader, result, sent));
      if (receipt.status !== 'pending') return receipt;
    } catch (error) {
      if (!(error instanceof NoWorkerError)) throw error;
    }
    await delay(pollMs);
  }
  return pending;
}

/** A finished task answers no query, so its events say what became of the decision. */
async function receiptIn(reader: TaskReader, result: TaskResult, sent: SentDecision): Promise<Receipt> {
  const { requestId } = sent;
  const events = await reader.withArchived(0, result.events);
  if (events.some((event) => accepts(event, sent))) return { status: 'accepted', requestId };
  const judged = events.filter((event) => judges(event, sent));
  const reason = judged.findLast((event) => event.type === 'decision.refused')?.reason;
  return { status: 'refused', requestId, reason: reason ?? `the task has ended as ${result.status}` };
}

function judges(event: TaskEvent, { signal, requestId, by, hold }: SentDecision): boolean {
  return (
    'signal' in event &&
    event.requestId === requestId &&
    event.signal === signal &&
    event.hold === hold &&
    sameUser(event.by ?? '', by)
  );
}

/** Whether the event is the acceptance of that very decision. */
export function accepts(event: TaskEvent, sent: SentDecision): boolean {
  return event.type === 'decision.accepted' && judges(event, sent);
}
