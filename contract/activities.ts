import type { BaseChange, BranchChange, BranchStatus, Position, Snapshot, Stuck, WithBaseStatus } from './branch.js';
import type { Brief, Comment, Place, Wording } from './briefs.js';
import type { Reopening } from './decisions.js';
import type { EventType, TaskEvent } from './events.js';
import type {
  CiQuestion,
  CiResult,
  ForgeWait,
  Polled,
  PollMemory,
  Proposing,
  PublishResult,
  PullRequestEnd,
  Showing,
  ShowResult,
} from './forge.js';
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
  /** If the round merged the base branch in. */
  merged?: Pick<Position, 'base' | 'lastMerge'>;
}

export type RunResult =
  /** `usage` is null for the work of an earlier try, which was counted then. */
  | ({ kind: 'worked'; reply: WorkerReply; usage: RunUsage | null } & Work)
  | { kind: 'reviewed'; reply: ReviewerReply; usage: RunUsage }
  | { kind: 'designed'; reply: ArchitectReply; usage: RunUsage }
  | { kind: 'failed'; failure: Failure; retry: RetrySettings; usage: RunUsage | null };

export type CheckResult =
  { kind: 'checked'; report: CheckReport; output: string } | { kind: 'setup_failed'; detail: string };

export type TaskStart = { taskId: string } & Pick<TaskInput, 'base' | 'branch' | 'after' | 'policy'>;

/** The parts of the configuration that the rules use, as they stand now. */
export interface Configured {
  kind: 'configured';
  recipe: RecordedRecipe;
  notifyOn: EventType[];
}

export interface Prepared extends WithBaseStatus {
  kind: 'prepared';
  policy: Policy;
  position: Position;
  configured: Configured;
}

export interface Synced extends WithBaseStatus {
  branch: BranchStatus;
  /** Missing if no worker could take the step. */
  configured?: Configured;
}

/** Approved work, and all that it takes to put it on the base branch. */
export interface Landing extends Place {
  request: string;
  wording: Wording;
  /** The checks have passed the head commit, or a person has waived them. */
  checked: boolean;
  /** What to merge on a forge, how long that has been put off, and whether the approval rests on the forge's checks. */
  pullRequest?: { number: number; waitedMs: number; passedCi?: boolean };
}

export interface Landed {
  kind: 'landed';
  commit: string;
  /** The checks on those very files, if they had to run. They can have failed only if a forge merged first. */
  report?: CheckReport;
  /** Why they could not run on what a forge had merged. */
  whyUnchecked?: string;
}

export type LandingResult =
  | Landed
  /** A check of the forge's has begun or failed since the CI stage passed. */
  | { kind: 'ci_changed' }
  | CheckResult
  | PullRequestEnd
  | ForgeWait
  | BaseChange
  | BranchChange;

/** A question about the task that this one comes after. */
export interface Following {
  position: Position;
  after: string;
  /** `approved`: to start from its work. `merged`: to land. */
  until: 'approved' | 'merged';
  /** Whether this task was given a base branch of its own. */
  hasOwnBase: boolean;
}

export type FollowingResult =
  | { kind: 'waiting' }
  | { kind: 'ready'; position: Position }
  /** The other task will not get there. `position` is for going on without it. */
  | { kind: 'ended'; how: string; position: Position }
  | Stuck;

/** What it takes to reopen a task, beyond its state. */
export interface TaskMemory {
  comments: readonly Comment[];
  /** The recorded commits that differ from the base. */
  commits: string[];
  /** A person has approved the plan for the request as it now stands. */
  isPlanApproved: boolean;
  counts: { holds: number; tries: number; workerRuns: number; findings: number };
}

/** A finished task, as Temporal and git have it. */
export interface Past extends Omit<TaskMemory, 'commits'> {
  kind: 'past';
  runId: string;
  inputHash?: string;
  state: TaskState;
  /** The recent events. */
  events: TaskEvent[];
  position: Position;
  configured: Configured;
}

export type Recalled = Past | { kind: 'repeat' } | { kind: 'refused'; reason: string } | Stuck;

/** What becomes of the branch when a task ends. */
export type BranchFate = 'publish' | 'leave' | 'remove';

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
  runAgent(brief: Brief): Promise<(RunResult & WithBaseStatus) | BaseChange | BranchChange>;
  runChecks(place: Place): Promise<(CheckResult & WithBaseStatus) | BranchChange>;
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
  /** It may run the checks. It takes no slot, so that no agent holds up a landing: there is one at a time anyway. */
  land(landing: Landing): Promise<LandingResult>;
  /** `isOptional`: a hold is waiting to open, so a slow forge is given up on. */
  publish(proposing: Proposing, isOptional: boolean): Promise<PublishResult>;
  showOnForge(showing: Showing): Promise<ShowResult>;
  readCi(question: CiQuestion): Promise<CiResult>;
  pollForge(taskQueue: string, memory: PollMemory | null): Promise<Polled>;
  follow(following: Following): Promise<FollowingResult>;
  /** Reads a finished task, unless it has accepted that decision already. */
  recall(taskId: string, decision: Reopening & { requestId: string }): Promise<Recalled>;
  /** Also removes the checkouts. */
  finish(position: Position, branch: BranchFate): Promise<Synced>;
  /** Tries the named targets, or all. Returns how it failed with each that did not take it. */
  notify(notification: Notification, only: string[] | null): Promise<Record<string, DeliveryFailure>>;
  /** Only counts them. Its argument is the point, since that puts the events in the history for good. */
  archiveEvents(events: TaskEvent[]): Promise<number>;
}

export interface Activities {
  slow: SlowActivities;
  quick: QuickActivities;
}
