import { z } from 'zod';
import { isLoopback } from '../../client/connection.js';
import { lineSchema, userIdSchema } from '../../contract/index.js';
import { derive } from '../../host/access/key.js';
import { Variables } from './variables.js';

const SECRET_LENGTH = 16;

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
  .refine(({ oidc, url }) => !oidc || url, { path: ['url'], message: 'is required with "oidc"' });

export type WebConfig = z.infer<typeof webSchema>;
export type OidcSettings = z.infer<typeof oidcSchema>;

export interface WebSettings extends WebConfig {
  /** What stands in the way of `lastword serve`. A worker needs none of its secrets. */
  problems: string[];
}

export function resolveWeb({ url, oidc, allow, tokens, temporalUi }: WebConfig): WebSettings {
  const problems: string[] = [];
  const variables = new Variables(problems);
  const address = (field: string, text: string | undefined, isSecure = false): string | undefined => {
    const filled = text && variables.expand(`web.${field}`, text);
    if (!filled) return undefined;
    if (!/^https?:\/\/[^?#@\s]+$/i.test(filled) || !URL.canParse(filled)) {
      problems.push(`web.${field}: must be an http or https URL, with no user or query`);
      return undefined;
    }
    const { protocol, host, href } = new URL(filled);
    if (isSecure && protocol === 'http:' && !isLoopback(host)) problems.push(`web.${field}: must be an https URL`);
    return href;
  };
  const secret = (field: string, text: string, advice = ''): string => {
    const known = problems.length;
    const filled = variables.expandSecret(`web.${field}`, text);
    if (problems.length === known && filled.length < SECRET_LENGTH)
      problems.push(`web.${field}: must be at least ${SECRET_LENGTH} characters${advice}`);
    return filled;
  };
  const token = (user: string, text: string): string =>
    secret(`tokens.${user}`, text, '. Make one with: openssl rand -hex 32');
  if (oidc && allow.length === 0) problems.push('web.allow: must say who may sign in');
  return {
    url: address('url', url)?.replace(/\/+$/, ''),
    temporalUi: address('temporalUi', temporalUi)?.replace(/\/+$/, ''),
    allow,
    tokens: Object.fromEntries(Object.entries(tokens).map(([user, text]) => [user, token(user, text)])),
    oidc: oidc && {
      ...oidc,
      issuer: address('oidc.issuer', oidc.issuer, true) ?? '',
      clientId: variables.expand('web.oidc.clientId', oidc.clientId),
      clientSecret: secret('oidc.clientSecret', oidc.clientSecret),
    },
    problems,
  };
}

/** Without each way in that has a problem. */
export function usableWeb(web: WebSettings): WebSettings {
  const isSound = (start: string): boolean => !web.problems.some((problem) => problem.startsWith(`web.${start}`));
  return {
    ...web,
    tokens: Object.fromEntries(Object.entries(web.tokens).filter(([user]) => isSound(`tokens.${user}: `))),
    oidc: isSound('oidc.') && isSound('url: ') ? web.oidc : undefined,
  };
}

export const digestOfToken = (token: string): string => derive(token, 'web token');

/** By user id. A digest recognises a token, and cannot stand in for it. */
export function tokenDigestsOf(web: WebSettings): Record<string, string> {
  return Object.fromEntries(Object.entries(usableWeb(web).tokens).map(([user, token]) => [user, digestOfToken(token)]));
}

export function secretsOfWeb({ oidc, tokens }: WebSettings): string[] {
  return [oidc?.clientSecret ?? '', ...Object.values(tokens)].filter(Boolean);
}
