import { z } from 'zod';
import { CHECK_STATUSES } from './check-status.js';
import { metadataSchema } from './input.js';
import { PHASES, policySchema } from './policy.js';
import { severitySchema } from './replies.js';

export const END_STATUSES = ['approved', 'rejected', 'needs_work', 'merged', 'closed', 'failed'] as const;
export const STATUSES = ['running', 'waiting', ...END_STATUSES] as const;
export type EndStatus = (typeof END_STATUSES)[number];
export type Status = (typeof STATUSES)[number];

export function hasEnded(status: Status): status is EndStatus {
  return status !== 'running' && status !== 'waiting';
}

export const HOLD_REASONS = [
  'cap',
  'exhausted',
  'dispute',
  'blocked',
  'budget',
  'agent_failed',
  'approval',
  'plan',
  'paused',
  'conflict',
] as const;
export type HoldReason = (typeof HOLD_REASONS)[number];

export function isResumable(reason: HoldReason): boolean {
  return ['blocked', 'budget', 'agent_failed', 'paused', 'conflict'].includes(reason);
}

export const holdSchema = z.object({
  number: z.int(),
  reason: z.enum(HOLD_REASONS),
  /** Why the task stopped, in words. */
  detail: z.string(),
  assignees: z.array(z.string()),
  commit: z.string(),
  since: z.iso.datetime(),
});
export type Hold = z.infer<typeof holdSchema>;

const remarkSchema = z.object({
  id: z.string(),
  severity: severitySchema,
  message: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
});
/** A finding as one review worded it. */
export type Remark = z.infer<typeof remarkSchema>;

const findingSchema = remarkSchema.extend({
  reviewer: z.string(),
  raisedInRound: z.int(),
  /** Its stage had already reviewed the work once without raising it. */
  late: z.boolean(),
  /** How many reviews have found it, the first included. */
  roundsStood: z.int(),
  /** The worker has changed the files in answer to it, and no reviewer has looked since. */
  fixClaimed: z.boolean().optional(),
  dispute: z.object({ reason: z.string(), upheld: z.boolean() }).optional(),
});
export type Finding = z.infer<typeof findingSchema>;

export const reviewSchema = z.object({
  source: z.enum(['reviewers', 'checks', 'ci', 'protect', 'left_out', 'markers', 'stall']),
  verdict: z.enum(['approved', 'needs_work']),
  stage: z.string(),
  phase: z.enum(PHASES),
  round: z.int(),
  commit: z.string(),
  summary: z.string(),
  findings: z.array(remarkSchema),
});
export type Review = z.infer<typeof reviewSchema>;

/** A null is a figure that the agent did not report. */
export const runUsageSchema = z.object({
  ms: z.number(),
  inputTokens: z.number().nullable(),
  outputTokens: z.number().nullable(),
  usd: z.number().nullable(),
});
export type RunUsage = z.infer<typeof runUsageSchema>;

/** Sums over every try, failed ones included. `usd` leaves out the `unpricedRuns`. */
export const usageSchema = runUsageSchema.extend({ runs: z.int(), unpricedRuns: z.int() });
export type Usage = z.infer<typeof usageSchema>;

export const checkReportSchema = z.object({
  commit: z.string(),
  passed: z.boolean(),
  results: z.array(
    z.object({
      run: z.string(),
      passed: z.boolean(),
      failsOnBase: z.boolean(),
      ms: z.number(),
      /** What to change, if the sandbox seems to be why it failed. */
      advice: z.string().optional(),
    }),
  ),
});
export type CheckReport = z.infer<typeof checkReportSchema>;

export const passSchema = z.object({
  stage: z.string(),
  /** `skipped`: the change touches none of the stage's `paths`. */
  kind: z.enum(['agents', 'ci', 'person', 'skipped']),
  by: z.array(z.string()),
  commit: z.string(),
});
export type Pass = z.infer<typeof passSchema>;

export const changeSizeSchema = z.object({ files: z.int(), insertions: z.int(), deletions: z.int() });
export type ChangeSize = z.infer<typeof changeSizeSchema>;

/** A file or folder of the worker's that may not be committed. */
const leftOutSchema = z.object({ path: z.string(), why: z.string() });
export type LeftOut = z.infer<typeof leftOutSchema>;

/** One commit of the task, and the last word on it so far. */
const roundLineSchema = z.object({
  round: z.int(),
  phase: z.enum(PHASES),
  author: z.enum(['worker', 'person']),
  commit: z.string(),
  verdict: reviewSchema.shape.verdict.nullable(),
  /** Who gave the verdict: a stage, the checks or a gate. */
  judge: z.string().nullable(),
  /** The review's, or before that the worker's. */
  summary: z.string(),
});
export type RoundLine = z.infer<typeof roundLineSchema>;

export const pullRequestLinkSchema = z.object({ number: z.int(), url: z.string() });
export type PullRequestLink = z.infer<typeof pullRequestLinkSchema>;

export const taskStateSchema = z.object({
  id: z.string(),
  status: z.enum(STATUSES),
  /** Why the task ended, in words. */
  outcome: z.string().nullable(),
  /** What an open task is doing or waiting for, in words. Null in a hold. */
  now: z.string().nullable(),
  request: z.string(),
  spec: z.string().nullable(),
  /** The worker's, of the whole change. */
  title: z.string().nullable(),
  description: z.string().nullable(),
  /** The task that this one comes after. */
  after: z.string().nullable(),
  /** The forge's issue that the pull request closes. */
  issue: z.int().nullable(),
  pullRequest: pullRequestLinkSchema.nullable(),
  policy: policySchema,
  responsibleUserId: z.string().nullable(),
  createdByUserId: z.string().nullable(),
  metadata: metadataSchema,
  stage: z.string(),
  phase: z.enum(PHASES),
  round: z.int(),
  changesRequestedCount: z.int(),
  maxAgentRuns: z.int(),
  branch: z.string(),
  /** This and `baseCommit` are null until a worker has found the base. */
  commit: z.string().nullable(),
  baseCommit: z.string().nullable(),
  baseBranch: z.string().nullable(),
  change: changeSizeSchema,
  /** The changed files, as "M path". */
  files: z.array(z.string()),
  /** As last seen: a person's commit on the branch, the base branch's new tip, and the paths that conflict with that. */
  moved: z.object({ branch: z.string().nullable(), base: z.string().nullable(), conflicts: z.array(z.string()) }),
  /** The commit that lastword put on the base branch. */
  mergeCommit: z.string().nullable(),
  /** The latest rounds, oldest first. */
  history: z.array(roundLineSchema),
  /** False while `commit` changes a protected path, and no person has approved it. */
  onBranch: z.boolean(),
  /** The protected paths that `commit` changes, and its edits to the base's tests and to what the checks run. */
  protectedPaths: z.array(z.string()),
  touchedTests: z.array(z.string()),
  touchedChecks: z.array(z.string()),
  /** What the worker's last run left that `commit` lacks: files that may not be committed, and new ones that git ignores. */
  leftOut: z.array(leftOutSchema),
  ignoredFiles: z.array(z.string()),
  /** The files came back as they were after a person asked for changes. */
  unchangedSinceRequest: z.boolean(),
  hold: holdSchema.nullable(),
  /** The open blockers. */
  findings: z.array(findingSchema),
  /** Notes, and blockers that a person approved the work in spite of. */
  followUps: z.array(remarkSchema),
  latestReview: reviewSchema.nullable(),
  workerSummary: z.string().nullable(),
  rootCause: z.string().nullable(),
  /** The keys of the task's configuration that turn a sandbox off, such as `sandbox`. */
  sandboxesOff: z.array(z.string()),
  /** How the checks stand at `commit`. `none`: the configuration has no checks. */
  checks: z.object({
    status: z.enum(CHECK_STATUSES),
    results: checkReportSchema.shape.results,
  }),
  /** Names the `setup`, checks and sandbox that the task runs under. */
  recipeId: z.string().optional(),
  passes: z.array(passSchema),
  usage: usageSchema,
  startedAt: z.iso.datetime(),
  endedAt: z.iso.datetime().nullable(),
  /** Time spent in holds that have been decided. */
  waitedMs: z.number(),
  /** The `seq` of the latest event. */
  seq: z.int(),
});
export type TaskState = z.infer<typeof taskStateSchema>;

/** Who may comment on, pause, reopen and land a task. */
export function ownersOf(task: Pick<TaskState, 'responsibleUserId' | 'createdByUserId' | 'policy'>): string[] {
  return [task.responsibleUserId ?? [], task.createdByUserId ?? [], task.policy.admins].flat();
}
