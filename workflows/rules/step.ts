import type {
  BranchChange,
  Brief,
  CheckResult,
  Configured,
  Decision,
  EndStatus,
  HoldReason,
  Prepared,
  ReviewerReply,
  Role,
  RunResult,
  Stuck,
  Synced,
  TaskInput,
} from '../../contract/index.js';

/** What a task does next. Each kind has its own outcome. */
export type Step =
  | { kind: 'prepare'; input: Pick<TaskInput, 'base' | 'branch' | 'policy'>; plan: boolean }
  /** Reads the configuration, since a person's decision takes up the current recipe. */
  | { kind: 'refresh'; next: Step }
  | ({ kind: 'agents' } & Agents)
  | ({ kind: 'wait'; untilMs: number; why: string } & Agents)
  | {
      kind: 'check';
      /** A person's approval of what the checks have not seen, which counts if they pass. */
      approval?: { by: string; reason: HoldReason };
      /** These same files failed before, so failing again is a stall. */
      again?: boolean;
      /** The review that was under way when the recipe changed, and goes on if they pass. */
      review?: Step;
    }
  /** Brings the branch up to date, so that it is there when the person looks. */
  | { kind: 'open'; cause: HoldCause }
  | { kind: 'hold'; remindAtMs: number }
  | { kind: 'remind' }
  /** Looks whether the branch moved before an approval counts. Other decisions wait their turn. */
  | { kind: 'verify'; approval: Decision<'approve'>; queue: Decision[]; remindAtMs: number }
  | ({ kind: 'finish' } & Ending)
  | ({ kind: 'done'; endedAtMs: number } & Ending);

export type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;

export interface Outcomes {
  prepare: Prepared | Stuck;
  refresh: Configured | Stuck;
  agents: AgentOutcome | BranchChange;
  wait: null;
  check: CheckResult | BranchChange;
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
  result: RunResult;
}

export interface Ending {
  status: EndStatus;
  outcome: string;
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
