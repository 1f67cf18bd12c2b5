// What the API takes and gives, beyond the contract's own schemas. The page imports the types.
import { z } from 'zod';
import { MAX_PAGE_SIZE } from '../../client/paging.js';
import { filterSchema } from '../../client/query.js';
import {
  type DecisionName,
  decisionSchemas,
  durationSchema,
  taskStateSchema,
  userIdSchema,
} from '../../contract/index.js';

const count = z.coerce.number().int().min(0);
export const commitSchema = decisionSchemas.approve.shape.commit;

export const ticketSchema = z.object({ user: userIdSchema, ticket: z.string().max(100) });
export const pagingQuery = z.strictObject({
  limit: count.min(1).max(MAX_PAGE_SIZE).optional(),
  cursor: z.string().optional(),
});
export const filterQuery = filterSchema.extend({
  since: durationSchema.optional().describe('Started within this time, such as 7d'),
});
export const listQuery = filterQuery.extend(pagingQuery.shape);
export const eventsQuery = z.strictObject({ after: count.default(0).describe('Only the events after this seq') });
export const diffQuery = z.strictObject({
  from: commitSchema.describe("One of the task's commits. Default: its base"),
  to: commitSchema.describe('Default: its latest commit'),
});
export const logQuery = z.strictObject({
  part: z.enum(['transcript', 'prompt']).default('transcript'),
  from: count.optional().describe('The "next" of an earlier answer, or 0. Default: near the end'),
});

export const errorSchema = z.object({ error: z.string() });

export const signedOutSchema = errorSchema.extend({
  signIn: z.enum(['oidc', 'link']),
  refusal: z.string().optional().describe('Why the last sign-in failed'),
  movedTo: z.string().optional().describe("The host's name that the page has now, if it was asked for at another"),
});
export type SignedOut = z.infer<typeof signedOutSchema>;

export const meSchema = z.object({
  user: z.string(),
  via: z.enum(['key', 'token', 'oidc']),
  isAdmin: z.boolean(),
  taskQueue: z.string(),
});
export type Me = z.infer<typeof meSchema>;

export const viewSchema = z.object({
  state: taskStateSchema,
  choices: z
    .array(z.object({ signal: z.enum(Object.keys(decisionSchemas) as DecisionName[]), effect: z.string() }))
    .describe('What the viewer may send, the likeliest first'),
  reachedBase: z.boolean().nullable().describe('Whether approved work is on the base branch, if that is known'),
  temporalUrl: z.string().nullable(),
});
export type View = z.infer<typeof viewSchema>;

export const progressSchema = z.object({
  doing: z.array(z.object({ who: z.string(), doing: z.string() })),
  waitingFor: z.enum(['slot', 'worker']).nullable(),
  problem: z.string().nullable().describe('Why the view may be out of date'),
});
export type LiveProgress = z.infer<typeof progressSchema>;

const diffFileSchema = z.object({
  path: z.string(),
  status: z.enum(['added', 'deleted', 'renamed', 'changed']),
  oldPath: z.string().optional(),
  mode: z.string().optional().describe('If it has changed, or is not that of a plain file'),
  added: z.int(),
  removed: z.int(),
  hunks: z
    .array(z.object({ oldStart: z.int(), newStart: z.int(), lines: z.array(z.string()) }))
    .nullable()
    .describe('Null if the file is too large to send'),
});
export type DiffFile = z.infer<typeof diffFileSchema>;

export const diffSchema = z.object({ from: z.string(), to: z.string(), files: z.array(diffFileSchema) });
export type Diff = z.infer<typeof diffSchema>;

export const logsSchema = z.object({
  logs: z.array(z.object({ name: z.string(), title: z.string(), run: z.int().nullable(), hasPrompt: z.boolean() })),
});
export type Logs = z.infer<typeof logsSchema>;

export const logTextSchema = z.object({ text: z.string(), from: z.int(), next: z.int(), size: z.int() });
export type LogText = z.infer<typeof logTextSchema>;
