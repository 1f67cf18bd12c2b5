import { defineSearchAttributeKey } from '@temporalio/common';
import { foldUser } from './fields.js';
import { jsonBytes } from './size.js';
import type { Hold, TaskState } from './state.js';

/** What lists and Temporal UI filter by. A namespace has room for few, so these are all. */
export const ATTRIBUTES = {
  status: defineSearchAttributeKey('LastwordStatus', 'KEYWORD'),
  phase: defineSearchAttributeKey('LastwordPhase', 'KEYWORD'),
  assignees: defineSearchAttributeKey('LastwordAssignees', 'KEYWORD_LIST'),
  heldSince: defineSearchAttributeKey('LastwordHeldSince', 'DATETIME'),
} as const;

/** One attribute takes 2 KB, which a stage's approvers share. */
const MAX_KEY_BYTES = 72;

/** A user id as it is indexed: in one letter case, short, and with nothing that a query could read as syntax. */
export function assigneeKey(userId: string): string {
  const code = (character: string): number => character.codePointAt(0) ?? 0;
  const key = foldUser(userId).replace(/[^\p{L}\p{N}@._+-]/gu, (character) => `%${code(character).toString(16)}`);
  if (jsonBytes(key) <= MAX_KEY_BYTES) return key;
  const hash = [...key].reduce((sum, character) => (Math.imul(sum, 31) + code(character)) >>> 0, 0);
  return `${[...key].slice(0, 15).join('')}%${hash.toString(16)}`;
}

/** A task's row in a list. It is kept in the memo, so that lists need no worker. */
export type TaskSummary = Pick<
  TaskState,
  'id' | 'status' | 'phase' | 'round' | 'usage' | 'startedAt' | 'endedAt' | 'waitedMs'
> & {
  title: string;
  /** Runs of the worker so far, across every human decision. */
  rounds: number;
  hold: Hold | null;
  /** These two are missing from the rows that 0.1 wrote. */
  hasLanded?: boolean;
  work?: Pick<TaskState, 'commit' | 'baseCommit' | 'baseBranch'>;
};

export interface TaskMemo {
  summary?: TaskSummary;
  /** Set by the client, to tell a repeated start from a conflicting one. */
  inputHash?: string;
  /** In a task that was reopened, the run that had finished. */
  earlierRunId?: string;
}

/** The status attribute of a notification that some target has not taken. */
export const UNDELIVERED = 'undelivered';

export interface Undelivered {
  deliveryId: string;
  event: string;
  target: string;
  error: string;
  retrying: boolean;
}

export interface NotificationMemo {
  undelivered?: Undelivered[];
}
