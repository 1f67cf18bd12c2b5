import { z } from 'zod';
import { textSchema, userIdSchema } from './fields.js';
import { requestSchema } from './input.js';
import { LIMITS } from './limits.js';

const commentSchema = textSchema(LIMITS.commentBytes);

const senderSchema = z.strictObject({
  by: userIdSchema,
  comment: commentSchema.optional(),
  /** Names the receipt. Sending an accepted decision again with the same id changes nothing. */
  requestId: z.string().min(1).max(100).optional(),
});

/** Naming the hold keeps a late decision from applying to work that its sender never saw. */
const onHoldSchema = senderSchema.extend({ hold: z.int().min(1) });

export const decisionSchemas = {
  approve: onHoldSchema.extend({
    /** The branch's new tip, if a person committed during the hold. */
    commit: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[0-9a-fA-F]{7,64}$/, 'must be a commit id of at least 7 digits')
      .optional(),
    /** On a hold for the plan: the spec to build, in place of the architect's. */
    spec: textSchema(LIMITS.specBytes).min(1, 'must not be empty').optional(),
  }),
  reject: onHoldSchema,
  requestChanges: onHoldSchema.extend({ comment: commentSchema.min(1, 'must say what to change') }),
  rescope: onHoldSchema.extend({ request: requestSchema }),
  resume: onHoldSchema,
  reassign: onHoldSchema.extend({ to: userIdSchema }),
  close: senderSchema.extend({ merged: z.boolean().optional(), hold: z.int().optional() }),
  comment: senderSchema.extend({ comment: commentSchema.min(1, 'must not be empty') }),
  pause: senderSchema,
  reopen: senderSchema.extend({ comment: commentSchema.min(1, 'must say what to change') }),
  land: senderSchema,
} as const;

export type DecisionName = keyof typeof decisionSchemas;
export type DecisionPayload<Name extends DecisionName> = z.infer<(typeof decisionSchemas)[Name]>;
export type Decision<Names extends DecisionName = DecisionName> = {
  [Name in Names]: DecisionPayload<Name> & { signal: Name };
}[Names];

/** These are for a finished task, whose workflow takes no signal. They go through `REOPENING_WORKFLOW_TYPE`. */
export type Reopening = Decision<'reopen' | 'land'>;

export function isReopening(name: string): name is Reopening['signal'] {
  return name === 'reopen' || name === 'land';
}

export function namesHold(name: DecisionName): boolean {
  return name !== 'close' && 'hold' in decisionSchemas[name].shape;
}

export function isDecisionName(name: string): name is DecisionName {
  return Object.hasOwn(decisionSchemas, name);
}

/** `pending`: delivered to Temporal, and not yet judged by a worker. */
export const receiptSchema = z.discriminatedUnion('status', [
  z.object({ status: z.literal('accepted'), requestId: z.string() }),
  z.object({ status: z.literal('refused'), requestId: z.string(), reason: z.string() }),
  z.object({ status: z.literal('pending'), requestId: z.string() }),
]);
export type Receipt = z.infer<typeof receiptSchema>;
