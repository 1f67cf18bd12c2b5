import { expect, test, vi } from 'vitest';
import { parseConfig } from '../../dist/project/config/read.js';
import { resolveSettings } from '../../dist/project/config/resolve.js';
import { usableWeb } from '../../dist/project/config/web.js';
import { identify } from '../../dist/web/auth/identity.js';
import { isAllowed } from '../../dist/web/auth/viewer.js';
import { scratch } from '../support/repository.ts';

const GITEA = { jwks_uri: 'https://git.example.com/login/oauth/keys' };
const OTHER = { jwks_uri: 'https://id.example.com/jwks' };
const lead = { sub: '7', email: 'lead@example.com', email_verified: true };

test.for([
  ['a verified address', {}, lead, OTHER, 'lead@example.com'],
  ['an address of which nothing is said', {}, { ...lead, email_verified: undefined }, OTHER, undefined],
  ['the same, on trust', { trustEmail: true }, { ...lead, email_verified: undefined }, OTHER, 'lead@example.com'],
  ['an unverified address, even on trust', { trustEmail: true }, { ...lead, email_verified: false }, OTHER, undefined],
  ['a verified address that is not trusted', { trustEmail: false }, lead, OTHER, undefined],
  ['an address that Gitea calls verified', {}, lead, GITEA, undefined],
  ['the same, on trust', { trustEmail: true }, lead, GITEA, 'lead@example.com'],
  ['a named subject, whatever its address', { people: { boss: '7' } }, lead, GITEA, 'boss'],
  ["a named person's address on another account", { people: { 'Lead@example.com': '8' } }, lead, OTHER, undefined],
  ['an address that would fold into another', {}, { ...lead, email: '\u212aim@example.com' }, OTHER, undefined],
  ["an address that is a service's name", {}, { ...lead, email: 'tickets' }, OTHER, undefined],
])('who signs in with %s', ([, settings, claims, provider, user]) => {
  expect(identify({ people: {}, ...settings }, claims, provider).user).toBe(user);
});

test.for([
  ['*@example.com', 'Lead@Example.com', true],
  ['*@example.com', 'lead@example.com.evil.test', false],
  ['*@example.com', 'lead@exampleXcom', false],
  ['*@example.com', 'lead@evil.test@example.com', false],
  ['lead+a@example.com', 'lead+a@example.com', true],
  ['*', 'anyone@anywhere.test', true],
])('allow: %s and %s', ([pattern, user, expected]) => {
  expect(isAllowed([pattern], user)).toBe(expected);
});

function resolved(web) {
  const dir = scratch();
  return resolveSettings(parseConfig({ web }), { dir, configPath: `${dir}/lastword.yaml`, stateDir: dir });
}

const oidc = { issuer: 'https://id.example.com', clientId: 'lastword', clientSecret: '${WEB_TEST_SECRET}' };
const team = { url: 'https://lastword.example.com/', oidc, allow: ['*@example.com'] };

test("a worker needs none of the page's secrets, and withholds those that it has", () => {
  const without = resolved(team);
  expect([without.problems, without.settings.web.url]).toEqual([[], 'https://lastword.example.com']);
  expect(without.settings.web.problems).toEqual([expect.stringContaining('WEB_TEST_SECRET is not set')]);
  vi.stubEnv('WEB_TEST_SECRET', 'plain words');
  expect(resolved(team).settings.withheld).toContain('plain words');
  vi.unstubAllEnvs();
});

test('a sign-in that could not work, or would be easy to get past, is an error that names its key', () => {
  expect(() => resolved({ ...team, url: undefined })).toThrow('web.url: is required');
  vi.stubEnv('WEB_TEST_SECRET', 'long enough to sign with');
  vi.stubEnv('WEB_TEST_SHORT', 'short');
  const tokens = { good: '${WEB_TEST_SECRET}' };
  const written = 'written in the file itself';
  for (const [change, key, keepsOidc] of [
    [{ allow: [] }, 'web.allow', true],
    [{ url: 'javascript:1' }, 'web.url', false],
    [{ oidc: { ...oidc, issuer: 'http://id.example.com' } }, 'web.oidc.issuer', false],
    ...[written, `${written}\${WEB_TEST_SHORT}`, '${WEB_TEST_SHORT}', '${WEB_TEST_UNSET}'].flatMap((secret) => [
      [{ tokens: { ...tokens, bot: secret } }, 'web.tokens.bot', true],
      [{ oidc: { ...oidc, clientSecret: secret } }, 'web.oidc.clientSecret', false],
    ]),
  ]) {
    const web = usableWeb(resolved({ ...team, tokens, ...change }).settings.web);
    expect(web.problems.map((problem) => problem.split(':')[0])).toEqual([key]);
    expect([Object.keys(web.tokens), !!web.oidc]).toEqual([['good'], keepsOidc]);
  }
  vi.unstubAllEnvs();
});
