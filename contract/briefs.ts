import type { Position } from './branch.js';
import type { Phase } from './policy.js';
import type { WorkerReply } from './replies.js';
import type { Finding, Remark, Review, TaskState } from './state.js';

export interface Comment {
  by: string;
  signal: string;
  text: string;
  /** What the task was blocked on, if the comment answers that. */
  question?: string;
  /** It was written while the plan waited for approval. */
  onPlan?: true;
  /** The request has been replaced since. */
  outdated?: true;
}

/** What the worker calls the whole change. */
export type Wording = Pick<TaskState, 'title' | 'description'>;

/** A reply that leaves one out keeps the earlier one. */
export function wordingAfter(earlier: Wording, { title, description }: WorkerReply): Wording {
  return { title: title || earlier.title, description: description || earlier.description };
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

/** What the worker said of one run. */
export interface Summary {
  /** The commit that the run left, where that is known. */
  commit: string | null;
  text: string;
}

/** The point in a task at which something runs. */
export interface Place {
  position: Position;
  stage: string;
  phase: Phase;
  round: number;
  /** When a person last decided on the task, and may have mended the machine. 0 if nobody has. */
  decidedAtMs: number;
}

interface CommonBrief extends Place {
  /** Numbers the task's agent runs, failed tries included. */
  run: number;
  agent: string;
  request: string;
  spec: string | null;
  /** Earlier work on the request is in the base already. */
  partlyMerged: boolean;
  comments: readonly Comment[];
  /** What was wrong with the reply of the try before. */
  complaint: string | null;
  findings: readonly Finding[];
  /** New files of the worker's last run that git ignores, and that the commit therefore lacks. */
  ignoredFiles: readonly string[];
}

export interface WorkerBrief extends CommonBrief {
  role: 'worker';
  /** The latest only, or in a deep fix every one under this spec. */
  attempts: readonly Attempt[];
  startOver: boolean;
  /** When the base branch is merged into the files that it is given. */
  merge: 'never' | 'on_conflict' | 'always';
  wording: Wording;
}

export interface ReviewerBrief extends CommonBrief {
  role: 'reviewer';
  instructions: string | null;
  /** The commit that this stage last reviewed. */
  seen: string | null;
  /** Every one that this stage has not heard, oldest first. */
  summaries: readonly Summary[];
  checks: Pick<TaskState['checks'], 'status' | 'results'>;
  followUps: readonly Remark[];
  /** This stage's findings that a person overruled, with ids such as `overruled-F1`. It cannot raise them again. */
  overruled: readonly Remark[];
  unchangedSinceRequest: boolean;
  /** How many reviewers share the stage's limits. */
  reviewers: number;
}

export interface ArchitectBrief extends CommonBrief {
  role: 'architect';
  /** Empty when it plans. */
  attempts: readonly Attempt[];
  /** A person reads the spec before any worker does. */
  needsApproval: boolean;
}

/** Exactly the context that one agent run is given. */
export type Brief = WorkerBrief | ReviewerBrief | ArchitectBrief;
