import type { SentDecision } from '../../client/receipts.js';
import type { TaskState } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { commitOnScreen } from './commit-on-screen.js';

export interface Sent extends SentDecision {
  /** This and `hold` are what the sender saw. */
  commit?: string;
}

/** How the task has changed since the sender saw it, in what the workflow does not check itself. */
export function objectionToStale(state: TaskState, { signal, hold, commit }: Sent): string | undefined {
  if (signal === 'close' && hold !== undefined && hold !== state.hold?.number)
    return `hold ${hold} is not open; ${state.hold ? `the open hold is ${state.hold.number}` : `the task is ${state.status}`}`;
  if (signal === 'approve' && state.hold?.reason !== 'plan') return undefined;
  const now = commitOnScreen(state);
  if (!commit || now?.startsWith(commit)) return undefined;
  return `the task is at ${shortCommit(now ?? 'no commit')}, not at ${shortCommit(commit)}`;
}
