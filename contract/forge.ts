import { z } from 'zod';
import type { BranchChange, Position, Stuck, WithBaseStatus } from './branch.js';
import { lineSchema } from './fields.js';
import type { PullRequestLink, TaskState } from './state.js';

/** One for each task queue. It asks the forge what has changed, and tells the tasks. */
export const POLLER_WORKFLOW_TYPE = 'pollForge';

export function pollerId(taskQueue: string): string {
  return `forge:${taskQueue}`;
}

/** What one poll leaves for the next. */
export interface PollMemory {
  /** The repository and label that the rest is of. */
  subject: string;
  pullRequests: Cursor;
  issues: Cursor;
}

export interface Cursor {
  sinceMs: number;
  /** The numbers to look at even if they have not changed. */
  again: number[];
  /** Those to look at once their task has moved on. */
  kept?: ({ number: number } & TaskVersion)[];
}

/** A task as it stood at some moment. */
export interface TaskVersion {
  taskId: string;
  version: string;
}

/** Null once the configuration has no forge. */
export type Polled = { memory: PollMemory; waitMs: number; problem: string | null } | null;

/** The poller's signal to a task whose pull request is no longer open. It can do no more than `close`. */
export const PULL_REQUEST_ENDED = 'pullRequestEnded';

const commitSchema = z.string().regex(/^[0-9a-f]{40,64}$/);

export const pullRequestEndSchema = z.object({
  kind: z.literal('pull_request_ended'),
  number: z.int(),
  /** Its last commit. */
  commit: commitSchema,
  /** Null if it was closed. */
  merge: z.object({ by: lineSchema.max(254).nullable(), commit: commitSchema.nullable() }).nullable(),
});
export type PullRequestEnd = z.infer<typeof pullRequestEndSchema>;

/** The forge is down, slow or rate limited. */
export interface ForgeWait {
  kind: 'unavailable';
  why: string;
  /** What the forge asked for, or 0. */
  waitMs: number;
}

/** All that it takes to open a task's pull request, or to bring it up to date. */
export interface Proposing {
  position: Position;
  number: number | null;
  title: string;
  description: string | null;
  issue: number | null;
  /** The agent stages have passed, so it is no draft. */
  isReady: boolean;
  /** When the task was last reopened, or 0. A pull request that was closed before that is reopened too. */
  reopenedAtMs: number;
}

export type PublishResult =
  | ({ kind: 'published'; pullRequest: PullRequestLink; isReady: boolean } & WithBaseStatus)
  | PullRequestEnd
  | ForgeWait
  | BranchChange;

export interface Showing extends Proposing {
  state: TaskState;
  /** The task has ended as approved, or has only to land. */
  isApproved: boolean;
  /** The commit that is known to be on the forge. */
  published: string | null;
}

/** `pullRequest`: one that the task did not know of. */
export type ShowResult = { kind: 'shown'; pullRequest: PullRequestLink | null } | ForgeWait | Stuck;

export interface CiQuestion {
  commit: string;
  baseBranch: string;
  waitedMs: number;
}

export type CiResult =
  | { kind: 'pending'; names: string[]; waitMs: number }
  /** `settleMs`: how long to wait for checks that have yet to announce themselves. */
  | { kind: 'passed'; names: string[]; settleMs: number }
  | { kind: 'failed'; output: string }
  /** They will not pass or fail by themselves. */
  | Stuck
  | ForgeWait;
