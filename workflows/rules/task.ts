import type {
  Attempt,
  BaseStatus,
  CheckReport,
  Comment,
  EventType,
  Finding,
  Hold,
  LadderPhase,
  LeftOut,
  Pass,
  Policy,
  Position,
  PullRequestLink,
  Remark,
  Review,
  RoundLine,
  TaskEvent,
  Usage,
  Wording,
} from '../../contract/index.js';
import { NO_USAGE } from '../../contract/index.js';
import type { FollowGoal, Step } from './step.js';

/** The version of these rules. Each task has the one that it runs under: see docs/changing-the-workflow.md. */
export const RULES_VERSION = 2;

/** All that the rules know of a task. It is plain JSON, and is what continue-as-new carries. */
export interface Task extends Groups {
  readonly version: number;
  readonly nowMs: number;
  readonly step: Step;
  /** Goes up with every new step, so that what comes of an abandoned one is known to be stale. */
  readonly turn: number;
}

/** The state, grouped by how long it lasts. To start a group again is to call its constructor. */
interface Groups {
  readonly terms: Terms;
  readonly position: Readonly<Position>;
  readonly upstream: Upstream;
  readonly forge: Forge;
  readonly spec: Spec;
  readonly review: ReviewState;
  readonly ladder: Ladder;
  readonly unattended: Unattended;
  readonly lastRun: LastRun;
  readonly checks: Checks;
  readonly notes: Notes;
  readonly holds: Holds;
  readonly spending: Spending;
  readonly log: Log;
}

/** Settled at the start, but for the last four. */
type Terms = Readonly<{
  startedAtMs: number;
  metadata: Record<string, unknown>;
  createdByUserId: string | null;
  policy: Policy;
  maxAgentRuns: number;
  after: string | null;
  /** Until it has begun, the wait for that task. */
  awaits: FollowGoal | null;
  lands: boolean;
  responsibleUserId: string | null;
  notifyOn: readonly EventType[];
}>;

/** What was last seen of the branch and the base branch. Lasts until the next commit. */
type Upstream = Readonly<{
  baseStatus: BaseStatus | null;
  /** A person's commit on the branch. */
  branchTip: string | null;
  /** The worker's next run begins from a merge of the base branch, even a clean one. */
  mustMerge: boolean;
}>;

export function newUpstream(): Upstream {
  return { baseStatus: null, branchTip: null, mustMerge: false };
}

/** The task's pull request. Lasts as long as the task. */
type Forge = Readonly<{
  pullRequest: PullRequestLink | null;
  /** What it was last given. `isReady`: as no draft. */
  published: { commit: string; isReady: boolean } | null;
  issue: number | null;
  /** When the task was last reopened, or 0. */
  reopenedAtMs: number;
}>;

export function newForge(issue: number | null = null): Forge {
  return { pullRequest: null, published: null, issue, reopenedAtMs: 0 };
}

/** What is to be built. Lasts until `rescope`. */
type Spec = Readonly<{
  request: string;
  text: string | null;
  rootCause: string | null;
  /** No worker runs until a person has approved it. */
  needsApproval: boolean;
  /** Earlier work on it has reached the base branch, so the change is only the rest. */
  partlyMerged: boolean;
  wording: Wording;
}>;

export function newSpec(request: string, text: string | null = null): Spec {
  return {
    request,
    text,
    rootCause: null,
    needsApproval: false,
    partlyMerged: false,
    wording: { title: null, description: null },
  };
}

/** What the stages have made of the work. Lasts until `rescope`. */
type ReviewState = Readonly<{
  /** The open blockers. */
  findings: readonly Finding[];
  /** The follow-ups that were blockers until a person approved that stage. */
  overruled: readonly { stage: string; id: string }[];
  attempts: readonly Attempt[];
  /** Whether the last attempt's review is still the worker's to answer. */
  unanswered: boolean;
  /** The latest review, if it approved. Otherwise the latest is the last attempt's. */
  approving: Review | null;
  passes: readonly Pass[];
  /** The agent stage that rejected last, which hears the fix first. */
  rejectedBy: string | null;
  /** The commit that each agent stage last reviewed. */
  seen: readonly { stage: string; commit: string }[];
  /** What the worker has said, and the stages that have reviewed since. */
  summaries: readonly { commit: string; text: string; heardBy: readonly string[] }[];
}>;

export function newReview(): ReviewState {
  return {
    findings: [],
    overruled: [],
    attempts: [],
    unanswered: false,
    approving: null,
    passes: [],
    rejectedBy: null,
    seen: [],
    summaries: [],
  };
}

/** One climb. Lasts until `requestChanges` or `rescope`. */
type Ladder = Readonly<{
  phase: LadderPhase;
  round: number;
  /** A merge round has followed that one. */
  merging: boolean;
  /** The commit that this round began from. */
  roundStart: string;
  /** The next attempt begins from the base's files. */
  startOver: boolean;
  rejectionsInARow: number;
  /** The files that a person asked for changes to, by tree, and whether they have come back the same. */
  changesAskedAt: string | null;
  unchangedSinceRequest: boolean;
  /** A commit that a person approved, which no gate holds up any more. Nor do the checks, if it had not passed them then. */
  waived: { commit: string; checks: boolean } | null;
  /** The stage that stays the current one: while the checks judge what a person approved, or after a comment. */
  decidingStage: string | null;
}>;

export function newLadder(phase: LadderPhase, changesAskedAt: string | null = null): Ladder {
  return {
    phase,
    round: 0,
    merging: false,
    roundStart: '',
    startOver: false,
    rejectionsInARow: 0,
    changesAskedAt,
    unchangedSinceRequest: false,
    waived: null,
    decidingStage: null,
  };
}

/** The time since a person last decided. */
type Unattended = Readonly<{
  /** When that was, or 0. */
  sinceMs: number;
  /** What counts against the budget. */
  usage: Usage;
  stallsInARow: number;
  mergeRounds: number;
  /** The files that were rejected, and whether by nothing but the checks or CI, which can flake. */
  rejected: Readonly<Record<string, 'checks' | 'ci' | 'other'>>;
}>;

export function newUnattended(sinceMs = 0): Unattended {
  return { sinceMs, usage: NO_USAGE, stallsInARow: 0, mergeRounds: 0, rejected: {} };
}

/** The worker's last run. */
type LastRun = Readonly<{ summary: string | null; leftOut: readonly LeftOut[]; ignoredFiles: readonly string[] }>;

export function newLastRun(summary: string | null = null): LastRun {
  return { summary, leftOut: [], ignoredFiles: [] };
}

type Checks = Readonly<{ configured: boolean; report: CheckReport | null }>;

// The rest lasts as long as the task.

type Notes = Readonly<{
  comments: readonly Comment[];
  /** Counts the `comment` signals, so that a review can tell that it has missed one. */
  commentCount: number;
  followUps: readonly Remark[];
  findingCount: number;
}>;

type Holds = Readonly<{
  open: OpenHold | null;
  count: number;
  waitedMs: number;
  /** A pause that was asked for, until its hold opens. */
  pause: { by: string; detail: string } | null;
}>;

export interface OpenHold {
  hold: Hold;
  /** The step that `resume` takes again. */
  retry?: Step;
}

type Spending = Readonly<{
  /** Every try of every agent. */
  tries: number;
  /** The worker's finished runs. */
  workerRuns: number;
  usage: Usage;
}>;

type Log = Readonly<{
  seq: number;
  /** The recent events. Older ones have been archived in the history. */
  events: readonly TaskEvent[];
  receipts: readonly StoredReceipt[];
  history: readonly RoundLine[];
}>;

export interface StoredReceipt {
  requestId: string;
  /** Tells a repeat of the decision from another one that reuses its id. */
  fingerprint: string;
  refusal: string | null;
}

type Changes = { [Group in keyof Groups]?: Partial<Groups[Group]> };

/** The task with some fields of some groups changed. */
export function update(task: Task, changes: Changes): Task {
  const groups = Object.keys(changes) as (keyof Groups)[];
  return groups.reduce((next, group) => Object.assign(next, { [group]: { ...task[group], ...changes[group] } }), {
    ...task,
  });
}
