// A browser sends its cookies to every port of a host, so on loopback any other server could see ours. A page that a
// link signed in keeps a token in `localStorage` instead, which no other port can read.
import { type Context, Hono } from 'hono';
import { validate } from '../../client/errors.js';
import { derive, isSame } from '../../host/access/key.js';
import { isAmongOrigins } from '../../host/access/origins.js';
import { ticketCollector } from '../../host/access/tickets.js';
import { signInPurpose } from '../../project/links.js';
import { jsonBody } from '../api/body.js';
import { ticketSchema } from '../api/shapes.js';
import { refuse } from '../errors.js';
import type { Site } from '../site.js';

function pageToken(key: string, user: string): string {
  return `${Buffer.from(user).toString('base64url')}.${derive(key, `page token ${user}`)}`;
}

export function userOfPageToken(key: string, token: string): string | undefined {
  const user = Buffer.from(token.split('.')[0] ?? '', 'base64url').toString();
  return isSame(token, pageToken(key, user)) ? user : undefined;
}

/** The host's name that links now have, if the request came to another, where someone else's script may be. */
export function movedTo(c: Context, site: Site): string | undefined {
  const origins = site.options.origins?.();
  return origins && !isAmongOrigins(origins, c.req.header('host') ?? '') ? new URL(origins.named).hostname : undefined;
}

export function ticketRoutes(site: Site): Hono {
  const redeem = ticketCollector(site.options.usedTickets);
  return new Hono().post('/ticket', async (c) => {
    const { user, ticket } = validate(ticketSchema, await jsonBody(c));
    const { key } = site;
    if (movedTo(c, site)) refuse(401, 'This link is from before a restart, or its address has been changed.');
    if (!key || !redeem(key, ticket, signInPurpose(user))) refuse(401, 'This link has been used, or is too old.');
    return c.json({ token: pageToken(key, user) });
  });
}
