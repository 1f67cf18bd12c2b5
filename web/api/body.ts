import type { Context } from 'hono';
import { sameUser } from '../../contract/index.js';
import { refuse } from '../errors.js';

export async function jsonBody(c: Context): Promise<Record<string, unknown>> {
  const body: unknown = await c.req.json().catch((error: unknown) => {
    if (error instanceof SyntaxError) refuse(400, 'The body is not valid JSON.');
    throw error;
  });
  if (typeof body !== 'object' || !body || Array.isArray(body)) refuse(400, 'The body must be a JSON object.');
  return body as Record<string, unknown>;
}

/** The body, with `field` set to whoever is signed in. Naming someone else is an error, and is not quietly put right. */
export function signedBy(user: string, field: string, body: Record<string, unknown>): Record<string, unknown> {
  const given = body[field] ?? user;
  if (typeof given !== 'string' || !sameUser(given, user))
    refuse(403, `${field}: comes from the sign-in, and you are ${user}`);
  return { ...body, [field]: user };
}
