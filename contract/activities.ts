import type { BranchChange, BranchStatus, Position, Snapshot, Stuck } from './branch.js';
import type { Brief, Place } from './briefs.js';
import type { EventType, TaskEvent } from './events.js';
import type { TaskInput } from './input.js';
import type { Policy } from './policy.js';
import type { RecordedRecipe } from './recipe.js';
import type { ArchitectReply, ReviewerReply, WorkerReply } from './replies.js';
import type { CheckReport, LeftOut, RunUsage, TaskState } from './state.js';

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

/** What came of the files that a worker left. */
export interface Work {
  head: Snapshot;
  leftOut: LeftOut[];
  ignoredFiles: string[];
}

export type RunResult =
  /** `usage` is null for the work of an earlier try, which was counted then. */
  | ({ kind: 'worked'; reply: WorkerReply; usage: RunUsage | null } & Work)
  | { kind: 'reviewed'; reply: ReviewerReply; usage: RunUsage }
  | { kind: 'designed'; reply: ArchitectReply; usage: RunUsage }
  | { kind: 'failed'; failure: Failure; retry: RetrySettings; usage: RunUsage | null };

export type CheckResult =
  { kind: 'checked'; report: CheckReport; output: string } | { kind: 'setup_failed'; detail: string };

export type TaskStart = { taskId: string } & Pick<TaskInput, 'base' | 'branch' | 'policy'>;

/** The parts of the configuration that the rules use, as they stand now. */
export interface Configured {
  kind: 'configured';
  recipe: RecordedRecipe;
  notifyOn: EventType[];
}

export interface Prepared {
  kind: 'prepared';
  policy: Policy;
  position: Position;
  configured: Configured;
}

export interface Synced {
  branch: BranchStatus;
  /** Missing if no worker could take the step. */
  configured?: Configured;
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

/** What a step that has not begun is waiting for. */
export type Wait = 'slot' | 'worker';

/** These run agents and checks, `concurrency` at a time. Each first brings the branch up to date. */
export interface SlowActivities {
  runAgent(brief: Brief): Promise<RunResult | BranchChange>;
  runChecks(place: Place): Promise<CheckResult | BranchChange>;
}

export interface DeliveryFailure {
  error: string;
  /** The target wants no more. */
  gone?: boolean;
  /** How long the target asked to be left alone. */
  retryAfterMs?: number;
}

export interface QuickActivities {
  prepare(start: TaskStart): Promise<Prepared | Stuck>;
  readConfiguration(): Promise<Configured>;
  syncBranch(position: Position): Promise<Synced>;
  /** Leaves the branch at the last commit, if `publish`, and removes the checkouts. */
  finish(position: Position, publish: boolean): Promise<Synced>;
  /** Tries the named targets, or all. Returns how it failed with each that did not take it. */
  notify(notification: Notification, only: string[] | null): Promise<Record<string, DeliveryFailure>>;
  /** Only counts them. Its argument is the point, since that puts the events in the history for good. */
  archiveEvents(events: TaskEvent[]): Promise<number>;
}

export interface Activities {
  slow: SlowActivities;
  quick: QuickActivities;
}
