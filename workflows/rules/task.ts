import type {
  Attempt,
  CheckReport,
  Comment,
  Decision,
  EndStatus,
  EventType,
  Finding,
  Hold,
  HoldReason,
  Pass,
  Phase,
  Policy,
  Position,
  Remark,
  Review,
  ReviewerReply,
  Role,
  TaskEvent,
  TaskInput,
  Usage,
} from '../../contract/index.js';

/** All that the rules know of a task. It is plain JSON, and is what continue-as-new carries. */
export type Task = Readonly<{
  nowMs: number;
  startedAtMs: number;
  step: Step;
  /** Goes up with every new step, so that what comes of an abandoned one is known to be stale. */
  turn: number;

  request: string;
  spec: string | null;
  metadata: Record<string, unknown>;
  responsibleUserId: string | null;
  createdByUserId: string | null;
  policy: Policy;
  hasChecks: boolean;
  notifyOn: readonly EventType[];
  maxAgentRuns: number;
  position: Position;

  phase: Phase;
  round: number;
  /** Finished runs of the worker. Unlike `round`, it never starts again. */
  rounds: number;
  /** The commit that this round began from. */
  roundStart: string;
  startOver: boolean;
  changesRequestedCount: number;
  stallsInARow: number;
  /** The files rejected since the last rewrite or human decision, by tree. */
  rejectedTrees: Readonly<Record<string, 'checks' | 'other'>>;
  /** The files that a person last asked for changes to, by tree, and whether they have come back the same. */
  changesAskedAt: string | null;
  unchangedSinceRequest: boolean;

  checks: CheckReport | null;
  /** A commit that a person approved, which checks and `protect` no longer hold up. */
  waived: string | null;
  passes: readonly Pass[];
  /** The agent stage that rejected last, which hears the fix first. */
  rejectedBy: string | null;
  /** The stage that a person approved their own commit for. It stays the current one while the checks have their say. */
  decidingStage: string | null;
  /** The commit that each agent stage last reviewed. */
  seen: readonly { stage: string; commit: string }[];

  findings: readonly Finding[];
  followUps: readonly Remark[];
  findingCount: number;
  attempts: readonly Attempt[];
  /** Whether the last attempt's review is still the worker's to answer. */
  reviewStands: boolean;
  /** The latest review, if it approved. Otherwise the latest is the last attempt's. */
  approvingReview: Review | null;
  workerSummary: string | null;
  rootCause: string | null;
  comments: readonly Comment[];

  held: Held | null;
  holdCount: number;
  waitedMs: number;
  receipts: readonly Verdict[];

  runCount: number;
  usage: Usage;
  /** What was spent since a person last decided. */
  budgetUsed: Usage;

  seq: number;
  /** The recent events. Older ones have been archived in the history. */
  events: readonly TaskEvent[];
}>;

export type Step =
  | { kind: 'prepare'; input: Pick<TaskInput, 'base' | 'branch' | 'policy'>; plan: boolean }
  | { kind: 'agents'; panel: Panel }
  | { kind: 'wait'; panel: Panel; untilMs: number; why: string }
  | CheckStep
  /** Brings the branch up to date, so that it is there when the person looks. */
  | { kind: 'open'; cause: Cause }
  | { kind: 'hold'; remindAtMs: number }
  | { kind: 'remind' }
  /** Looks whether the branch moved before an approval counts. Other decisions wait their turn. */
  | { kind: 'verify'; approval: Decision<'approve'>; queue: Decision[]; remindAtMs: number }
  | ({ kind: 'finish' } & Ending)
  | ({ kind: 'done'; endedAtMs: number } & Ending);

export interface CheckStep {
  kind: 'check';
  /** A person's approval of their own commit, which counts if the checks pass. */
  approval?: { by: string; reason: HoldReason };
  /** These same files failed before, so failing again is a stall. */
  again?: boolean;
}

export interface Ending {
  status: EndStatus;
  outcome: string;
}

/** The agents of one step: the worker, the architect, or a stage's reviewers. */
export interface Panel {
  role: Role;
  seats: Seat[];
}

export interface Seat {
  /** The agent that the policy names. */
  name: string;
  /** That agent, or its fallback. */
  agent: string;
  /** The number of its latest try; 0 before the first. */
  run: number;
  failures: number;
  rateLimits: number;
  rateLimitWaitMs: number;
  complaint: string | null;
  state:
    | { kind: 'due'; atMs: number }
    | { kind: 'running' }
    | { kind: 'answered'; reply: ReviewerReply }
    | { kind: 'stopped'; reason: 'blocked' | 'agent_failed'; detail: string; reply?: ReviewerReply };
}

export interface Cause {
  reason: HoldReason;
  detail: string;
  /** The step that `resume` takes again. */
  retry?: Step;
}

export interface Held {
  hold: Hold;
  retry?: Step;
}

/** What was said to one decision. */
export interface Verdict {
  requestId: string;
  /** Tells a repeat of the decision from another one that reuses its id. */
  fingerprint: string;
  refusal: string | null;
}
