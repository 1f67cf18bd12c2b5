import type { Context } from 'hono';
import { foldUser, isAmong } from '../../contract/index.js';
import { isSame } from '../../host/access/key.js';
import type { Me } from '../api/shapes.js';
import { refuse } from '../errors.js';
import type { Site } from '../site.js';
import { userOfPageToken } from './page-token.js';
import { session } from './session.js';

/** `via` is `key` for the person at this machine, who could edit the configuration anyway. */
export type Viewer = Omit<Me, 'taskQueue'>;

export type Env = { Variables: { viewer: Viewer } };

/** Who sent the request. Nothing in its body or its query has a say. */
export async function viewerOf(c: Context, site: Site): Promise<Viewer | undefined> {
  const sender = await senderOf(c, site);
  if (!sender) return undefined;
  if (sender.via === 'key') return { ...sender, isAdmin: true };
  if (site.isBroken)
    refuse(503, "The server's configuration cannot be read, so it cannot tell who is let in. Its log says why.");
  return { ...sender, isAdmin: isAmong(site.settings.policy.admins ?? [], sender.user) };
}

async function senderOf(c: Context, site: Site): Promise<Omit<Viewer, 'isAdmin'> | undefined> {
  const { web } = site.settings;
  const bearer = /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  if (!bearer) {
    const user = await session.read(c, web);
    return user && isAllowed(web.allow, user) ? { user, via: 'oidc' } : undefined;
  }
  const service = site.holderOf(bearer);
  if (service) return { user: service, via: 'token' };
  const { key } = site;
  const user = key && (isSame(bearer, key) ? await site.localUser() : userOfPageToken(key, bearer));
  return user ? { user, via: 'key' } : undefined;
}

/** A `*` stands for any text without an `@`. Alone, it stands for everyone. */
export function isAllowed(allow: string[], user: string): boolean {
  const matches = (pattern: string): boolean =>
    new RegExp(`^${foldUser(pattern).split(/\*+/).map(RegExp.escape).join('[^@]*')}$`).test(foldUser(user));
  return allow.some((pattern) => pattern === '*' || matches(pattern));
}
