import type {
  BaseChange,
  BranchChange,
  Brief,
  CheckResult,
  CiResult,
  Configured,
  Decision,
  EndStatus,
  FollowingResult,
  HoldReason,
  LandingResult,
  Prepared,
  PublishResult,
  ReviewerReply,
  Role,
  RunResult,
  Stuck,
  Synced,
  TaskInput,
  WithBaseStatus,
} from '../../contract/index.js';

/** What a task does next. Each kind has its own outcome. */
export type Step =
  | { kind: 'prepare'; input: Pick<TaskInput, 'base' | 'branch' | 'after' | 'policy'>; plan: boolean }
  /** Asks after the task that this one comes after, at `atMs`. */
  | ({ kind: 'follow'; sinceMs: number; atMs: number } & FollowGoal)
  /** Reads the configuration, since a person's decision takes up the current recipe. */
  | { kind: 'refresh'; next: Step }
  | ({ kind: 'agents' } & Agents)
  | ({ kind: 'wait'; untilMs: number; why: string } & Agents)
  | {
      kind: 'check';
      /** A person's approval of what the checks have not seen, which counts if they pass. */
      approval?: Approval;
      /** These same files failed before, so failing again is a stall. */
      again?: boolean;
      /** The review that was under way when the recipe changed, and goes on if they pass. */
      review?: Step;
    }
  /** Looks at the branch and the base again, before the head commit is judged. */
  | { kind: 'judge' }
  /** Puts the head commit in the pull request. With a `cause`, it is one try before that hold opens. */
  | { kind: 'publish'; cause?: HoldCause; delay?: Delay }
  /** Asks the forge about its checks, at `atMs`. `names` are those that were running or, if `hasPassed`, had passed. */
  | { kind: 'ci'; sinceMs: number; atMs: number; names: string[]; hasPassed: boolean; delay?: Delay }
  /**
   * Waits its turn, and puts the approved work on the base branch. `isMerged`: the pull request is known to be
   * merged, and what it became has yet to be looked at.
   */
  | { kind: 'land'; delay?: Delay; isMerged?: boolean }
  /** Brings the branch up to date, so that it is there when the person looks. */
  | { kind: 'open'; cause: HoldCause }
  | { kind: 'hold'; remindAtMs: number }
  | { kind: 'remind' }
  /** Looks whether the branch moved before an approval counts. Other decisions wait their turn. */
  | { kind: 'verify'; approval: Decision<'approve'>; queue: Decision[]; remindAtMs: number }
  | ({ kind: 'finish'; removeBranch?: boolean } & Ending)
  | ({ kind: 'done'; endedAtMs: number } & Ending);

export interface Approval {
  by: string;
  reason: HoldReason;
  /** What it passes. Null if every stage had passed, as when a landing is held: a later commit then faces them all. */
  stage: string | null;
}

/** The forge has put a step off. */
export interface Delay {
  sinceMs: number;
  untilMs: number;
  why: string;
}

/** Why a task waits for another. `anyway`: a person has heard that the other ended badly. */
export type FollowGoal = { anyway?: boolean } & (
  | { until: 'approved'; plan: boolean; hasOwnBase: boolean }
  | { until: 'merged' }
);

export type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;

export interface Outcomes {
  prepare: Prepared | Stuck;
  follow: FollowingResult;
  refresh: Configured | Stuck;
  agents: AgentOutcome | NotRun;
  wait: null;
  check: (CheckResult & WithBaseStatus) | BranchChange;
  judge: Synced;
  publish: PublishResult;
  ci: CiResult;
  land: LandingResult;
  open: Synced;
  hold: null;
  remind: Synced;
  verify: Synced;
  finish: Synced;
}

export type StepResult<Kind extends keyof Outcomes = keyof Outcomes> = {
  [Each in Kind]: { step: Each; outcome: Outcomes[Each] };
}[Kind];

/** One try of one agent. */
export interface AgentOutcome {
  kind: 'ran';
  by: Pick<Brief, 'run' | 'role' | 'agent'>;
  result: RunResult & WithBaseStatus;
}

/** Why the try with the number `run` did not begin. */
export type NotRun = (BaseChange | BranchChange) & { run: number };

export interface Ending {
  status: EndStatus;
  outcome: string;
  mergeCommit?: string;
}

/** Who runs in one step: the worker, the architect, or a stage's reviewers. */
export interface Agents {
  role: Role;
  slots: AgentSlot[];
}

export interface AgentSlot {
  /** The agent that the policy names. */
  name: string;
  /** That agent, or its fallback. */
  agent: string;
  /** The number of its latest try; 0 before the first. */
  run: number;
  /** How many `comment` signals there had been when that try began. */
  heard?: number;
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

export interface HoldCause {
  reason: HoldReason;
  detail: string;
  /** The step that `resume` takes again. */
  retry?: Step;
}
