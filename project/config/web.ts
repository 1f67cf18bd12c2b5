import { z } from 'zod';
import { isLoopback } from '../../client/connection.js';
import { lineSchema, userIdSchema } from '../../contract/index.js';

const TOKEN_LENGTH = 16;

const subjectSchema = z.union([lineSchema, z.int().transform(String)], 'must be text');

export const oidcSchema = z.strictObject({
  issuer: lineSchema,
  clientId: lineSchema,
  clientSecret: lineSchema,
  /** Default: an address counts if the provider says that it is verified, unless it is known to say so of all. */
  trustEmail: z.boolean().optional(),
  /** User id to the provider's `sub`. */
  people: z.record(userIdSchema, subjectSchema).default({}),
});

export const webSchema = z
  .strictObject({
    url: lineSchema.optional(),
    oidc: oidcSchema.optional(),
    allow: z.array(userIdSchema, 'must be a list, such as ["*@example.com"]').default([]),
    /** User id to bearer token. */
    tokens: z.record(userIdSchema, lineSchema).default({}),
    temporalUi: lineSchema.optional(),
  })
  .refine(({ oidc, url }) => !oidc || url, { path: ['url'], message: 'is required with "oidc"' })
  .refine(({ oidc, allow }) => !oidc || allow.length > 0, { path: ['allow'], message: 'must say who may sign in' });

export type WebConfig = z.infer<typeof webSchema>;
export type OidcSettings = z.infer<typeof oidcSchema>;

export interface WebSettings extends WebConfig {
  /** What stands in the way of `lastword serve`. A worker needs none of its secrets. */
  problems: string[];
}

/** `expand` fills in variables, and adds to `problems` what it cannot. */
export function resolveWeb(
  { url, oidc, allow, tokens, temporalUi }: WebConfig,
  expand: (field: string, text: string) => string,
  problems: string[],
): WebSettings {
  const address = (field: string, text: string | undefined, isSecure = false): string | undefined => {
    const filled = text && expand(`web.${field}`, text);
    if (!filled) return undefined;
    if (!/^https?:\/\/[^?#@\s]+$/i.test(filled) || !URL.canParse(filled)) {
      problems.push(`web.${field}: must be an http or https URL, with no user or query`);
      return undefined;
    }
    const { protocol, host, href } = new URL(filled);
    if (isSecure && protocol === 'http:' && !isLoopback(host)) problems.push(`web.${field}: must be an https URL`);
    return href;
  };
  const token = (user: string, text: string): string => {
    const filled = expand(`web.tokens.${user}`, text);
    if (filled && filled.length < TOKEN_LENGTH)
      problems.push(
        `web.tokens.${user}: must be at least ${TOKEN_LENGTH} characters. Make one with: openssl rand -hex 32`,
      );
    return filled;
  };
  return {
    url: address('url', url)?.replace(/\/+$/, ''),
    temporalUi: address('temporalUi', temporalUi)?.replace(/\/+$/, ''),
    allow,
    tokens: Object.fromEntries(Object.entries(tokens).map(([user, text]) => [user, token(user, text)])),
    oidc: oidc && {
      ...oidc,
      issuer: address('oidc.issuer', oidc.issuer, true) ?? '',
      clientId: expand('web.oidc.clientId', oidc.clientId),
      clientSecret: expand('web.oidc.clientSecret', oidc.clientSecret),
    },
    problems,
  };
}

export function secretsOfWeb({ oidc, tokens }: WebSettings): string[] {
  return [oidc?.clientSecret ?? '', ...Object.values(tokens)].filter(Boolean);
}
