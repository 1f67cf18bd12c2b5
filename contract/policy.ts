import { z } from 'zod';
import {
  agentNameSchema,
  durationSchema,
  globSchema,
  lineSchema,
  textSchema,
  userIdSchema,
  wordSchema,
} from './fields.js';
import { LIMITS } from './limits.js';

const STRATEGIES = ['escalate', 'standard', 'handoff'] as const;
export const PHASES = ['initial', 'standard', 'deep', 'respec', 'merge'] as const;
export type Phase = (typeof PHASES)[number];
/** A `merge` round is no step of the ladder. */
export type LadderPhase = Exclude<Phase, 'merge'>;

const NOBODY = 'must name at least one';
const distinct = (names: string[]): boolean => new Set(names.map((name) => name.toLowerCase())).size === names.length;

export const stageSchema = z
  .strictObject({
    name: lineSchema.max(64),
    /** Agents that review side by side. The stage passes when all approve. */
    reviewers: z
      .array(agentNameSchema)
      .min(1, NOBODY)
      .max(LIMITS.reviewersPerStage)
      .refine(distinct, 'names an agent twice')
      .optional(),
    /** People, of whom any one may pass the stage. */
    approvers: z.array(userIdSchema).min(1, NOBODY).max(LIMITS.peoplePerList).optional(),
    /** The forge's checks on the commit must pass. */
    ci: z.literal(true, 'must be true, or left out').optional(),
    /** What its reviewers look for. */
    instructions: textSchema(LIMITS.instructionBytes).optional(),
    /** Globs. The stage is skipped when the change touches none. Default: it is never skipped. */
    paths: z
      .array(globSchema.max(100), 'must be a list, such as ["auth/**"]')
      .min(1, NOBODY)
      .max(LIMITS.pathsPerStage)
      .optional(),
  })
  .refine(
    (stage) => [stage.reviewers, stage.approvers, stage.ci].filter(Boolean).length === 1,
    'needs either reviewers or approvers or ci, and only one',
  );
export type Stage = z.infer<typeof stageSchema>;

export const budgetSchema = z.strictObject({
  usd: z.number().positive().optional(),
  minutes: z.number().positive().optional(),
});

export const policySchema = z.strictObject({
  /** Default: `claude`. */
  worker: agentNameSchema,
  /** Runs the `deep` and `respec` phases. Default: the worker. */
  deepWorker: agentNameSchema,
  /** Default: the first reviewer. */
  architect: agentNameSchema,
  /** Default: one stage, reviewed by the worker's agent. */
  stages: z
    .array(stageSchema)
    .min(1, NOBODY)
    .max(LIMITS.stages)
    .refine((stages) => distinct(stages.map((stage) => stage.name)), 'two stages have the same name')
    .refine(
      (stages) => stages.every((stage, index) => stage.approvers || !stages[index - 1]?.approvers),
      'human stages must come last',
    ),
  /** Default: `escalate`. */
  strategy: wordSchema(STRATEGIES),
  /** Default: 5. */
  maxFixRounds: z.int().min(0).max(50),
  /** The cap on consecutive rejections. Default: null, which is 3 for `handoff` and otherwise the ladder's end. */
  maxReviewRounds: z.int().min(1).max(50).nullable(),
  /** Default: true. */
  respec: z.boolean(),
  /** What may be spent between two human decisions. Default: no limit. */
  budget: budgetSchema,
  /** Default: `24h`. */
  remindEvery: durationSchema,
  /** People who may reassign any hold, and comment on, pause, reopen and land any task. Default: none. */
  admins: z.array(userIdSchema).max(LIMITS.peoplePerList),
  /** The architect writes a spec first, and a person approves it before any worker runs. Default: false. */
  approvePlan: z.boolean(),
  /** A conflict with the base branch is resolved before the work is reviewed or approved. Default: true. */
  update: z.boolean(),
  /** Approved work is put on the base branch. Default: false. */
  land: z.boolean(),
});
export type Policy = z.infer<typeof policySchema>;

export const policyOverridesSchema = policySchema.partial();
export type PolicyOverrides = z.infer<typeof policyOverridesSchema>;

/** A task's overrides, on the configuration's, on the defaults. */
export function resolvePolicy(configured: PolicyOverrides = {}, overrides: PolicyOverrides = {}): Policy {
  const given = <K extends keyof Policy>(key: K): PolicyOverrides[K] =>
    overrides[key] === undefined ? configured[key] : overrides[key];
  const worker = given('worker') ?? 'claude';
  const stages = given('stages') ?? [{ name: 'review', reviewers: [worker] }];
  return {
    worker,
    deepWorker: given('deepWorker') ?? worker,
    architect: given('architect') ?? stages.find((stage) => stage.reviewers)?.reviewers?.[0] ?? worker,
    stages,
    strategy: given('strategy') ?? 'escalate',
    maxFixRounds: given('maxFixRounds') ?? 5,
    maxReviewRounds: given('maxReviewRounds') ?? null,
    respec: given('respec') ?? true,
    budget: given('budget') ?? {},
    remindEvery: given('remindEvery') ?? '24h',
    admins: given('admins') ?? [],
    approvePlan: given('approvePlan') ?? false,
    update: given('update') ?? true,
    land: given('land') ?? false,
  };
}
