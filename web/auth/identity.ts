import { sameUser, userIdSchema } from '../../contract/index.js';
import type { OidcSettings } from '../../project/config/web.js';

export interface Claims {
  sub: string;
  email?: unknown;
  email_verified?: unknown;
}

/** Gitea and Forgejo, which by default let anyone register with any address, and call it verified. */
export function isGitea({ jwks_uri }: { jwks_uri?: string }): boolean {
  return jwks_uri?.endsWith('/login/oauth/keys') === true;
}

/** The user id of whoever signed in, or why they have none. Holds are decided by user id, so a doubtful address is none. */
export function identify(
  { people, trustEmail }: OidcSettings,
  { sub, email, email_verified: verified }: Claims,
  provider: { jwks_uri?: string },
): { user: string } | { refusal: string } {
  const named = Object.keys(people).find((user) => people[user] === sub);
  if (named) return { user: named };

  const refusal = (why: string, or = ''): { refusal: string } => ({
    refusal: `${why} Whoever runs lastword can add your account, whose subject is "${sub}", to web.oidc.people${or}.`,
  });
  const address = userIdSchema.safeParse(email).data;
  // Outside ASCII, two addresses can fold to one user id.
  if (!address || !/^[!-~]+@[!-~]+$/.test(address)) return refusal('The provider gave no usable e-mail address.');
  if (Object.keys(people).some((user) => sameUser(user, address))) return refusal(`${address} is another account's.`);
  if (verified === false || verified === 'false') return refusal(`${address} has not been confirmed.`);
  if (trustEmail ?? (verified === true && !isGitea(provider))) return { user: address };
  return refusal(
    `Nothing shows that ${address} is yours.`,
    ', or set web.oidc.trustEmail if the provider lets nobody claim an address that is not theirs',
  );
}
