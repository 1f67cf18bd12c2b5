import { z } from 'zod';
import { revisionSchema, sizeRule, taskIdSchema, textSchema, userIdSchema } from './fields.js';
import { LIMITS } from './limits.js';
import { policyOverridesSchema } from './policy.js';
import { jsonBytes } from './size.js';

export const requestSchema = textSchema(LIMITS.requestBytes).min(1, 'must not be empty');

/** Depth is looked at first: a cycle or a deep nest would overflow the stack of whatever measured it. */
function isShallowJson(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint';
  return depth > 0 && Object.values(value).every((field) => isShallowJson(field, depth - 1));
}

export const metadataSchema = z
  .record(z.string(), z.unknown())
  .refine((value) => isShallowJson(value, LIMITS.metadataDepth), {
    message: `must be JSON, nested at most ${LIMITS.metadataDepth} deep`,
    abort: true,
  })
  .refine((value) => jsonBytes(value) <= LIMITS.metadataBytes, sizeRule(LIMITS.metadataBytes));

export const taskInputSchema = z.strictObject({
  /** What is wanted. Only a person's `rescope` changes it. */
  request: requestSchema,
  /** How to build it. Default: the request alone. */
  spec: textSchema(LIMITS.specBytes).optional(),
  /** Have the architect write the spec first. Default: false. */
  plan: z.boolean().optional(),
  /** Default: the branch that the repository has checked out, as committed. */
  base: revisionSchema.optional(),
  /** Existing work to check and review, instead of a first run of the worker. */
  branch: revisionSchema.optional(),
  /** Waits until that task is approved or merged, starts from its work, and lands after it. */
  after: taskIdSchema.optional(),
  /** The number of the forge's issue that the task's pull request closes. */
  issue: z.int().min(1).optional(),
  /** Default: the policy in the worker's configuration. */
  policy: policyOverridesSchema.optional(),
  /** Who holds go to. Default: the creator. With neither, the task never waits, except on a human stage. */
  responsibleUserId: userIdSchema.optional(),
  createdByUserId: userIdSchema.optional(),
  /** Comes back in the state and in every notification. */
  metadata: metadataSchema.optional(),
});
export type TaskInput = z.infer<typeof taskInputSchema>;

/** The rules of an input that span its fields and its id. */
export function conflictInInput(id: string | undefined, { after, branch }: TaskInput): string | undefined {
  if (after === undefined) return undefined;
  if (after === id) return 'after: a task cannot come after itself';
  return branch === undefined ? undefined : "after: cannot go with branch, since the task starts from the other's work";
}

export const workflowStartSchema = z
  .object({ id: taskIdSchema, input: taskInputSchema })
  .superRefine(({ id, input }, context) => {
    const conflict = conflictInInput(id, input);
    if (conflict) context.addIssue(conflict);
  });

export function branchOf(taskId: string): string {
  return `lastword/${taskId}`;
}
