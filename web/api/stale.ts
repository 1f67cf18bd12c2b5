import type { SentDecision } from '../../client/receipts.js';
import type { TaskState } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { commitOnScreen } from './commit-on-screen.js';
import type { Repository } from './repository.js';

export interface Sent extends SentDecision {
  /** This and `hold` are what the sender saw. */
  commit?: string;
}

export function describeClosedHold({ hold, status }: TaskState, number?: number): string {
  return `hold ${number} is not open; ${hold ? `the open hold is ${hold.number}` : `the task is ${status}`}`;
}

/** How the task has changed since the sender saw it, in what the workflow does not check itself. */
export async function objectionToStale(
  state: TaskState,
  { signal, hold, commit }: Sent,
  repository: Repository,
): Promise<string | undefined> {
  if (signal === 'close' && hold !== undefined && hold !== state.hold?.number) return describeClosedHold(state, hold);
  if (!commit || (signal === 'approve' && state.hold?.reason !== 'plan')) return undefined;
  const now = commitOnScreen((await repository.look(state)).state);
  if (now?.startsWith(commit)) return undefined;
  return `the task is at ${shortCommit(now ?? 'no commit')}, not at ${shortCommit(commit)}`;
}
