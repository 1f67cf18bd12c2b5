import type { EventType, TaskEvent } from './events.js';
import type { TaskInput } from './input.js';
import type { Phase, Policy } from './policy.js';
import type { ArchitectReply, ReviewerReply, WorkerReply } from './replies.js';
import type { ChangeSize, CheckReport, Finding, Remark, Review, RunUsage, TaskState } from './state.js';

export interface Revision {
  commit: string;
  tree: string;
}

/** A commit, with what the rules need to know of how it differs from the base. */
export interface Snapshot extends Revision {
  change: ChangeSize;
  protectedPaths: string[];
  /** Tests of the base that it deletes or changes. */
  touchedTests: string[];
}

/** Where a task stands in git. It holds only ids, so any worker can take any step. */
export interface Position {
  taskId: string;
  baseBranch: string | null;
  base: Revision;
  /** The last commit that the workflow recorded: the only one that may move the branch. */
  head: Snapshot;
  /** The recorded commits that differ from the base. */
  commits: string[];
  protect: string[];
}

/** What a look at the repository found, where all was not as the task left it. */
export type News =
  | { kind: 'merged'; commit: string }
  | { kind: 'ahead'; head: Snapshot; base: Revision }
  | { kind: 'diverged'; head: Snapshot; base: Revision; detail: string }
  | Stuck;

/** The engine cannot go on until a person mends something. */
export interface Stuck {
  kind: 'stuck';
  detail: string;
}

export interface Comment {
  by: string;
  signal: string;
  text: string;
  /** What the task was blocked on, if the comment answers that. */
  question?: string;
}

/** One rejected round. */
export interface Attempt {
  /** The commit that the round began from. */
  from: string;
  workerSummary: string | null;
  review: Review;
  /** It was made under a spec that has since been rewritten. */
  outdated: boolean;
}

interface CommonBrief {
  position: Position;
  /** Numbers the task's agent runs, failed tries included. */
  run: number;
  agent: string;
  stage: string;
  phase: Phase;
  round: number;
  request: string;
  spec: string | null;
  comments: readonly Comment[];
  /** What was wrong with the reply of the try before. */
  complaint: string | null;
  findings: readonly Finding[];
}

export interface WorkerBrief extends CommonBrief {
  role: 'worker';
  /** The latest only, or in a deep fix every one under this spec. */
  attempts: readonly Attempt[];
  startOver: boolean;
}

export interface ReviewerBrief extends CommonBrief {
  role: 'reviewer';
  /** The commit that this stage last reviewed. */
  seen: string | null;
  workerSummary: string | null;
  followUps: readonly Remark[];
  unchangedSinceRequest: boolean;
  /** How many reviewers share the stage's limits. */
  reviewers: number;
}

export interface ArchitectBrief extends CommonBrief {
  role: 'architect';
  /** Empty when it plans. */
  attempts: readonly Attempt[];
}

/** Exactly the context that one agent run is given. */
export type Brief = WorkerBrief | ReviewerBrief | ArchitectBrief;

export interface Failure {
  /**
   * `permanent` is not helped by trying again, and `setup` not by another agent either. `engine` is no fault of the
   * agent's: its checkout could not be made, or its work committed.
   */
  kind: 'transient' | 'rate_limit' | 'bad_reply' | 'permanent' | 'setup' | 'engine';
  message: string;
  resetsAtMs?: number;
}

export interface RetrySettings {
  attempts: number;
  backoffMs: number;
  fallback: string | null;
}

export type RunResult =
  /** `usage` is null for the work of an earlier try, which was counted then. */
  | { kind: 'worked'; reply: WorkerReply; head: Snapshot; usage: RunUsage | null }
  | { kind: 'reviewed'; reply: ReviewerReply; usage: RunUsage }
  | { kind: 'designed'; reply: ArchitectReply; usage: RunUsage }
  | { kind: 'failed'; failure: Failure; retry: RetrySettings; usage: RunUsage | null };

export type CheckResult =
  { kind: 'checked'; report: CheckReport; output: string } | { kind: 'setup_failed'; detail: string };

export interface Prepared {
  kind: 'prepared';
  policy: Policy;
  position: Position;
  hasChecks: boolean;
  notifyOn: EventType[];
}

/** `notifyOn` is the configuration's as it stands now, so that a held task follows an edit. */
export interface Synced {
  kind: 'synced';
  news: News | null;
  notifyOn: EventType[];
}

export interface Notification {
  /** The same on every try, so that a receiver can drop repeats. */
  deliveryId: string;
  event: TaskEvent;
  state: TaskState;
}

/** What a running agent or check is doing: the activity's heartbeat. */
export interface Progress {
  who: string;
  doing: string;
}

/** These run agents and checks, `concurrency` at a time. Each first brings the branch up to date. */
export interface SlowActivities {
  runAgent(brief: Brief): Promise<RunResult | News>;
  runChecks(job: Pick<CommonBrief, 'position' | 'stage' | 'phase' | 'round'>): Promise<CheckResult | News>;
}

export interface QuickActivities {
  prepare(taskId: string, input: Pick<TaskInput, 'base' | 'branch' | 'policy'>): Promise<Prepared | Stuck>;
  syncBranch(position: Position): Promise<Synced>;
  /** Leaves the branch at the last commit, if `publish`, and removes the checkouts. */
  finish(position: Position, publish: boolean): Promise<Synced>;
  /** Tries the named targets, or all. Returns the error of each that did not take it. */
  notify(notification: Notification, only: string[] | null): Promise<Record<string, string>>;
  /** Does nothing: its argument is the point, since that puts the events in the history for good. */
  archiveEvents(events: TaskEvent[]): Promise<void>;
}
