import { isAbsolute, normalize } from 'node:path';
import bytes from 'bytes';
import { z } from 'zod';
import {
  agentNameSchema,
  budgetSchema,
  durationSchema,
  EVENT_TYPES,
  LIMITS,
  policyOverridesSchema,
  stageSchema,
  wordSchema,
} from '../../contract/index.js';
import { forgeSchema } from '../forge/schema.js';
import { oidcSchema, webSchema } from './web.js';

export const PROGRAMS = ['claude', 'codex'] as const;

const scalar = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const line = scalar.pipe(z.string().trim().min(1, 'must not be empty'));
const words = z.array(scalar, 'must be a list of words, such as [node, review.js]');
const command = words.refine(([program]) => !!program?.trim(), 'must name a program');

const timedLineSchema = z.strictObject(
  { run: line, timeout: durationSchema.default('30m') },
  { error: (issue) => (issue.code === 'invalid_type' ? 'must be one shell line. Join several with &&' : undefined) },
);
const checkLineSchema = timedLineSchema.extend({ network: z.boolean().optional() });
const orJustRun = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value: string | z.input<Schema>) => (typeof value === 'object' ? value : { run: value }), schema);
const shellLineSchema = orJustRun(timedLineSchema);

const sandboxPaths = z
  .array(
    z
      .string('must be a path. YAML reads a bare ~ as nothing: put it in quotes')
      .trim()
      .min(1, 'must not be empty')
      .refine((path) => !/[*?]|\$\{/.test(path), 'must be one file or folder, with no pattern or variable'),
    'must be a list, such as [~/fixtures]',
  )
  .default([]);
const sandboxListsSchema = z.strictObject(
  {
    read: sandboxPaths,
    write: sandboxPaths,
    env: z
      .array(
        line.pipe(z.string().regex(/^\w+$/, 'must be the name of a variable')),
        'must be a list, such as [NPM_TOKEN]',
      )
      .default([]),
  },
  { error: (issue) => (issue.code === 'invalid_type' ? 'must be false, or have "read", "write" or "env"' : undefined) },
);
// Not a union, whose error would name neither the key nor the rule.
const sandboxSchema = z
  .preprocess(
    (value: boolean | z.input<typeof sandboxListsSchema>) => (typeof value === 'boolean' ? (value ? {} : null) : value),
    sandboxListsSchema.nullable(),
  )
  .transform((lists) => lists ?? (false as const));

const agentSchema = z
  .strictObject({
    use: wordSchema(PROGRAMS).optional(),
    command: command.optional(),
    model: line.optional(),
    args: words.optional(),
    env: z.record(z.string(), scalar).default({}),
    sandbox: sandboxSchema.optional(),
    timeout: durationSchema.default('60m'),
    attempts: z.int().min(1).max(20).default(3),
    backoff: durationSchema.default('2s'),
    fallback: agentNameSchema.optional(),
  })
  .refine(
    ({ command, use, model, args }) => !command || [use, model, args].every((value) => value === undefined),
    'a "command" takes no "use", "model" or "args"',
  );
export type AgentConfig = z.infer<typeof agentSchema>;
export const defaultAgentConfig: AgentConfig = agentSchema.parse({});

const targetSchema = z
  .strictObject({
    webhook: line.optional(),
    secret: line.optional(),
    slack: line.optional(),
    command: command.optional(),
    on: z.array(wordSchema(EVENT_TYPES)).min(1).default(['hold.opened', 'hold.reminder', 'task.ended']),
  })
  .refine(
    ({ webhook, slack, command }) => [webhook, slack, command].filter(Boolean).length === 1,
    'needs exactly one of "webhook", "slack" and "command"',
  )
  .refine(({ webhook, secret }) => webhook || !secret, 'only a "webhook" takes a "secret"');
export type TargetConfig = z.infer<typeof targetSchema>;

const innerPathSchema = line
  .transform((path) => normalize(path).replace(/\/$/, ''))
  .refine((path) => !isAbsolute(path) && !/^(\.|\.\.|\.git)(\/|$)/i.test(path), 'must be a path inside the repository');

const SIZE_RULE = 'must be a size with a unit, such as 500KB, 50MB or 2GB';
const sizeSchema = z
  .string(SIZE_RULE)
  .trim()
  .regex(/^\d{1,9}(\.\d+)? *([kmg]i?)?b$/i, SIZE_RULE)
  .transform((text) => bytes.parse(text.replace(/i/i, '')) ?? 0)
  .refine((size) => size > 0, SIZE_RULE);

const commitSchema = z.strictObject({
  author: line
    .pipe(
      z.string().regex(/^[^<>\n]+<[^<>\s]+>$/, 'must be a name and an address, such as "Shop Bot <bot@example.com>"'),
    )
    .transform((text) => ({
      name: text.slice(0, text.indexOf('<')).trim(),
      email: text.slice(text.indexOf('<') + 1, -1),
    }))
    .optional(),
  signOff: z.boolean().default(false),
  sign: z.boolean().default(false),
});

export const configSchema = z.strictObject(
  {
    repo: line.default('.'),
    taskQueue: line
      .pipe(z.string().regex(/^[\w.:/-]{1,200}$/, 'must be letters, digits and any of _ . : / -'))
      .optional(),
    setup: shellLineSchema.optional(),
    copy: z.array(innerPathSchema, 'must be a list, such as [.env]').default([]),
    checks: z.array(orJustRun(checkLineSchema), 'must be a list, such as [npm test]').max(LIMITS.checks).default([]),
    format: z.array(shellLineSchema, 'must be a list, such as [gofmt -w .]').max(LIMITS.checks).default([]),
    cache: z.array(innerPathSchema, 'must be a list, such as [target]').default([]),
    maxFileSize: sizeSchema.prefault('50MB'),
    sandbox: sandboxSchema.prefault(true),
    concurrency: z.int().min(1).max(200).default(2),
    protect: z
      .array(
        line.refine((glob) => !glob.startsWith('!'), 'cannot be negated'),
        'must be a list, such as [".github/**"]',
      )
      .max(100)
      .default([]),
    commit: commitSchema.prefault({}),
    agents: z.record(agentNameSchema, agentSchema).default({}),
    policy: policyOverridesSchema.default({}),
    notify: z.array(targetSchema).max(20).default([]),
    forge: forgeSchema.optional(),
    web: webSchema.prefault({}),
    keepLogs: durationSchema.default('30d'),
    drainTime: durationSchema.default('10m'),
  },
  { error: (issue) => (issue.code === 'invalid_type' ? 'must be a mapping of keys to values' : undefined) },
);

/** The contents of `lastword.yaml`. */
export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.infer<typeof configSchema>;

export const CONFIG_KEYS = [
  configSchema,
  checkLineSchema,
  sandboxListsSchema,
  commitSchema,
  agentSchema,
  targetSchema,
  policyOverridesSchema,
  stageSchema,
  budgetSchema,
  forgeSchema,
  webSchema,
  oidcSchema,
].flatMap((schema) => Object.keys(schema.shape));
