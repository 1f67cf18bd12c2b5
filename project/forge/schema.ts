import { z } from 'zod';
import { durationMs, durationSchema, lineSchema, userIdSchema, wordSchema } from '../../contract/index.js';

const FORGE_TYPES = ['github', 'gitea'] as const;
export type ForgeType = (typeof FORGE_TYPES)[number];

const URL_RULE = 'must be an http or https URL with no user or password, such as https://git.example.com';

export const forgeSchema = z.strictObject(
  {
    type: wordSchema(FORGE_TYPES).optional(),
    url: lineSchema
      .refine((url) => /^https?:\/\/[^@?#\s]+$/i.test(url) && URL.canParse(url), { message: URL_RULE, abort: true })
      .transform((url) =>
        new URL(url).href.replace(/(\/api\/v[13])?\/*$/, '').replace('//api.github.com', '//github.com'),
      )
      .optional(),
    repo: lineSchema
      .transform((repo) => repo.replace(/^\/|(\.git)?\/?$/gi, ''))
      .pipe(z.string().regex(/^\w[\w.-]*\/(?!\.+$)[\w.-]+$/, 'must be an owner and a name, such as acme/shop'))
      .optional(),
    token: z.string('is required, such as "${FORGE_TOKEN}"').trim().min(1, 'must not be empty'),
    people: z
      .record(
        userIdSchema,
        lineSchema.transform((login) => login.replace(/^@/, '')),
        'must map user ids to logins, such as { lead@example.com: lead }',
      )
      .default({}),
    label: lineSchema.refine((label) => !label.includes(','), 'must be one label, with no comma').optional(),
    pollEvery: durationSchema.refine((every) => durationMs(every) >= 50, 'must be at least 50ms').default('30s'),
    ciGrace: durationSchema.default('5m'),
    ciTimeout: durationSchema.default('6h'),
  },
  { error: (issue) => (issue.code === 'invalid_type' ? 'must be a mapping, with at least "token"' : undefined) },
);
export type ForgeConfig = z.infer<typeof forgeSchema>;
