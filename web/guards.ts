import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { isLocalHost } from '../host/access/origins.js';
import { refuse } from './errors.js';
import type { Site } from './site.js';

/** Room for every field at its limit, even if the sender escapes all that is not ASCII. */
const BODY_MEGABYTES = 2;

export const strictHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'self'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    // No string can become markup, even by a mistake of ours.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: ["'none'"],
  },
  xFrameOptions: 'DENY',
  referrerPolicy: 'same-origin',
  // That is for whoever has the certificate to say.
  strictTransportSecurity: false,
});

export const smallBodies: MiddlewareHandler = bodyLimit({
  maxSize: BODY_MEGABYTES * 1024 * 1024,
  onError: () => refuse(413, `The body must be at most ${BODY_MEGABYTES} MB.`),
});

/** Another site can have a browser follow a link here, and nothing more. */
export function ownPagesOnly(site: Site): MiddlewareHandler {
  return async (c, next) => {
    const { url, oidc, tokens } = site.settings.web;
    const { host = '', origin, 'content-type': type = '' } = c.req.header();
    const isForOthers = url || oidc || Object.keys(tokens).length > 0;
    if (!isForOthers && !isLocalHost(host)) refuse(403, 'This server answers only on loopback.');
    if (origin && origin !== (url ? new URL(url).origin : undefined) && origin !== `http://${host}`)
      refuse(403, 'This server answers only its own pages.');
    // No form can send this type, and no script of another site may without asking first.
    if (!['GET', 'HEAD'].includes(c.req.method) && !/^application\/json\s*(;|$)/i.test(type))
      refuse(415, 'Send JSON, with Content-Type: application/json.');
    await next();
  };
}
