import { type Context, Hono } from 'hono';
import * as openid from 'openid-client';
import { fetchOutward } from '../../host/http.js';
import type { OidcSettings } from '../../project/config/web.js';
import { messageOf, oneLine } from '../../text/index.js';
import { refuse } from '../errors.js';
import { log } from '../log.js';
import type { Site } from '../site.js';
import { identify, isGitea } from './identity.js';
import { SignedCookie, session } from './session.js';
import { isAllowed } from './viewer.js';

const attempt = new SignedCookie<{ state: string; nonce: string; verifier: string; next: string }>(
  'lastword-sign-in',
  900,
);

/** In a cookie and not in the address, so that no link can put words on the page. */
export const refusal = new SignedCookie<string>('lastword-refusal', 60);

/** Asked at each sign-in, which is rare, so that the server starts and stays right whatever the provider does. */
function discover({ issuer, clientId, clientSecret }: OidcSettings): Promise<openid.Configuration> {
  return openid.discovery(new URL(issuer), clientId, clientSecret, undefined, {
    [openid.customFetch]: fetchOutward as unknown as openid.CustomFetch,
    // The configuration allows plain HTTP on loopback only.
    execute: issuer.startsWith('http:') ? [openid.allowInsecureRequests] : [],
    timeout: 10,
  });
}

export function oidcRoutes(site: Site): Hono {
  /** Whatever goes wrong, the person is brought back to the page and told. */
  const step = (take: (c: Context, oidc: OidcSettings, url: string) => Promise<string>) => async (c: Context) => {
    const { web } = site.settings;
    if (!web.oidc || !web.url) refuse(404, 'This server has no web.oidc.');
    const next = await take(c, web.oidc, web.url).catch(async (error: Error) => {
      const why = oneLine(
        [error, error.cause instanceof Error ? error.cause : []].flat().map(messageOf).join(': '),
        600,
      );
      log('info', `A sign-in failed: ${why}`);
      await refusal.write(c, web, why);
      return `${web.url}/`;
    });
    return c.redirect(next);
  };

  const begin = step(async (c, oidc, url) => {
    const provider = await discover(oidc).catch((cause: unknown) => {
      throw new Error('The sign-in provider cannot be used', { cause });
    });
    const [state, nonce, verifier] = [openid.randomState(), openid.randomNonce(), openid.randomPKCECodeVerifier()];
    const next = /^\/[!-~]{0,1000}$/.exec(c.req.query('next') ?? '')?.[0] ?? '/';
    await attempt.write(c, site.settings.web, { state, nonce, verifier, next });
    return openid.buildAuthorizationUrl(provider, {
      redirect_uri: `${url}/auth/callback`,
      // With no scope of its own, Gitea's token could write as the user.
      scope: `openid email${isGitea(provider.serverMetadata()) ? ' read:user' : ''}`,
      state,
      nonce,
      code_challenge: await openid.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    }).href;
  });

  const finish = step(async (c, oidc, url) => {
    const { web } = site.settings;
    const begun = await attempt.read(c, web);
    if (!begun) throw new Error('This sign-in did not begin in this browser, or took too long. Try again.');
    attempt.remove(c, web);
    const provider = await discover(oidc);
    const tokens = await openid.authorizationCodeGrant(
      provider,
      new URL(`${url}/auth/callback${new URL(c.req.url).search}`),
      {
        expectedState: begun.state,
        expectedNonce: begun.nonce,
        pkceCodeVerifier: begun.verifier,
      },
    );
    const fromToken = tokens.claims() as openid.IDToken;
    // Some providers put the address in the ID token, and some only in the user info.
    const claims = fromToken.email
      ? fromToken
      : await openid.fetchUserInfo(provider, tokens.access_token, fromToken.sub);
    const identity = identify(oidc, claims, provider.serverMetadata());
    if ('refusal' in identity) throw new Error(identity.refusal);
    if (!isAllowed(web.allow, identity.user))
      throw new Error(`${identity.user} is not allowed here. Whoever runs lastword can add you to web.allow.`);
    await session.write(c, web, identity.user);
    refusal.remove(c, web);
    return `${url}${begun.next}`;
  });

  return new Hono()
    .get('/sign-in', begin)
    .get('/callback', finish)
    .post('/sign-out', (c) => {
      session.remove(c, site.settings.web);
      return c.json({});
    });
}
