import { z } from 'zod';
import { PHASES } from './policy.js';
import { ROLES } from './replies.js';
import {
  changeSizeSchema,
  checkReportSchema,
  END_STATUSES,
  holdSchema,
  passSchema,
  pullRequestLinkSchema,
  reviewSchema,
  runUsageSchema,
} from './state.js';

function event<const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ seq: z.int(), at: z.iso.datetime(), type: z.literal(type), ...shape });
}

const round = { round: z.int(), phase: z.enum(PHASES) };
const run = { run: z.int(), role: z.enum(ROLES), agent: z.string() };
const decision = {
  signal: z.string(),
  by: z.string().optional(),
  hold: z.int().optional(),
  requestId: z.string().optional(),
};

export const taskEventSchema = z.discriminatedUnion('type', [
  event('task.started', { baseCommit: z.string(), baseBranch: z.string().nullable(), maxAgentRuns: z.int() }),
  event('task.waiting', { after: z.string(), until: z.enum(['approved', 'merged']) }),
  event('phase', { ...round, agent: z.string() }),
  event('run.started', run),
  event('run.finished', { ...run, usage: runUsageSchema.nullable(), failure: z.string().nullable() }),
  event('run.waiting', { agent: z.string(), until: z.iso.datetime() }),
  event('spec', { rootCause: z.string().nullable(), startOver: z.boolean() }),
  event('commit', {
    ...round,
    author: z.enum(['worker', 'person']),
    commit: z.string(),
    previous: z.string(),
    change: changeSizeSchema,
    summary: z.string(),
  }),
  event('dispute', { id: z.string(), reason: z.string() }),
  event('checks', checkReportSchema.shape),
  event('review', { ...reviewSchema.shape, changesRequestedCount: z.int() }),
  event('conflict', { baseTip: z.string(), paths: z.array(z.string()) }),
  event('pull_request.opened', pullRequestLinkSchema.shape),
  event('landing', { commit: z.string(), baseBranch: z.string() }),
  event('stage.passed', passSchema.shape),
  event('hold.opened', { hold: holdSchema }),
  event('hold.reminder', { hold: z.int(), assignees: z.array(z.string()) }),
  event('decision.accepted', { ...decision, comment: z.string().optional(), to: z.string().optional() }),
  event('decision.refused', { ...decision, reason: z.string() }),
  event('recipe.changed', { changes: z.array(z.object({ key: z.string(), from: z.string(), to: z.string() })) }),
  event('task.ended', { status: z.enum(END_STATUSES), outcome: z.string() }),
]);

export type TaskEvent = z.infer<typeof taskEventSchema>;
export type EventType = TaskEvent['type'];

export const EVENT_TYPES = taskEventSchema.options.map((option) => option.shape.type.value) as [
  EventType,
  ...EventType[],
];
