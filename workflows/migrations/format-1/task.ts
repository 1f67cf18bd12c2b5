import type {
  Attempt,
  CheckReport,
  Comment,
  EventType,
  Finding,
  Hold,
  HoldReason,
  LadderPhase,
  Pass,
  Policy,
  Position,
  Remark,
  Review,
  Role,
  Snapshot,
  TaskEvent,
  Usage,
} from '../../../contract/index.js';
import type { AgentSlot, StepOf } from '../../rules/step.js';
import type { StoredReceipt } from '../../rules/task.js';

// What 0.1 hands over. Where it names a type of today's, that type has not changed since.

interface Panel {
  role: Role;
  seats: AgentSlot[];
}

export type Format1Step =
  | StepOf<'prepare' | 'check' | 'hold' | 'remind' | 'verify' | 'finish' | 'done'>
  | { kind: 'agents'; panel: Panel }
  | { kind: 'wait'; panel: Panel; untilMs: number; why: string }
  | { kind: 'open'; cause: { reason: HoldReason; detail: string; retry?: Format1Step } };

export interface Format1Task {
  nowMs: number;
  startedAtMs: number;
  step: Format1Step;
  turn: number;
  request: string;
  spec: string | null;
  metadata: Record<string, unknown>;
  responsibleUserId: string | null;
  createdByUserId: string | null;
  policy: Omit<Policy, 'approvePlan' | 'update' | 'land'>;
  hasChecks: boolean;
  notifyOn: EventType[];
  maxAgentRuns: number;
  position: Pick<Position, 'taskId' | 'baseBranch' | 'base' | 'commits' | 'protect'> & {
    head: Omit<Snapshot, 'touchedChecks' | 'files' | 'skippedStages' | 'markers'>;
  };
  phase: LadderPhase;
  round: number;
  rounds: number;
  roundStart: string;
  startOver: boolean;
  changesRequestedCount: number;
  stallsInARow: number;
  rejectedTrees: Record<string, 'checks' | 'other'>;
  changesAskedAt: string | null;
  unchangedSinceRequest: boolean;
  checks: CheckReport | null;
  waived: string | null;
  passes: Pass[];
  rejectedBy: string | null;
  decidingStage: string | null;
  seen: { stage: string; commit: string }[];
  findings: Finding[];
  followUps: Remark[];
  findingCount: number;
  attempts: Attempt[];
  reviewStands: boolean;
  approvingReview: Review | null;
  workerSummary: string | null;
  rootCause: string | null;
  comments: Comment[];
  held: { hold: Hold; retry?: Format1Step } | null;
  holdCount: number;
  waitedMs: number;
  receipts: StoredReceipt[];
  runCount: number;
  usage: Usage;
  budgetUsed: Usage;
  seq: number;
  events: TaskEvent[];
}
