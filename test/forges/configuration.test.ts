import { expect, test } from 'vitest';
import { parseConfig } from '../../dist/project/config/read.js';
import { addressOf } from '../../dist/project/forge/remotes.js';
import { resolveForge, userOf } from '../../dist/project/forge/settings.js';
import { runCli } from '../support/cli.ts';
import { makeRepository } from '../support/repository.ts';

test.each([
  ['git@github.com:acme/shop.git', 'https://github.com'],
  ['ssh://git@ssh.github.com:443/acme/shop', 'https://github.com'],
  ['https://user:secret@GitHub.com/acme/shop/', 'https://github.com'],
  ['http://git.example.com:3000/gitea/acme/shop.git', 'http://git.example.com:3000/gitea'],
])('the remote %s is on %s', (remote, url) => {
  expect(addressOf(remote)).toEqual({ url, repo: 'acme/shop' });
});

test.each(['/srv/acme/shop.git', '../shop', 'file:///srv/acme/shop.git'])('%s is on no forge', (remote) => {
  expect(addressOf(remote)).toBeUndefined();
});

test('the key is read as people write it', () => {
  const forge = {
    Type: ' GitHub ',
    URL: 'https://api.github.com/',
    repo: 'acme/shop.git',
    token: ' t ',
    people: { a: '@b' },
  };
  expect(parseConfig({ forge }).forge).toMatchObject({
    type: 'github',
    url: 'https://github.com',
    repo: 'acme/shop',
    token: 't',
    people: { a: 'b' },
  });
});

test.each([
  [{}, /forge\.token: is required/],
  [{ token: 't', type: 'gitlab' }, /forge\.type/],
  [{ token: 't', url: 'git.example.com' }, /forge\.url: must be an http/],
  [{ token: 't', repo: 'acme/..' }, /forge\.repo: must be an owner and a name/],
  [{ token: 't', pollEvery: '30' }, /forge\.pollEvery: must be a duration/],
])('%j is refused', (forge, message) => {
  expect(() => parseConfig({ forge })).toThrow(message);
});

function forgeOf(remotes, given = {}) {
  const repo = makeRepository({});
  for (const [name, url] of Object.entries(remotes)) repo.git('remote', 'add', name, url);
  return resolveForge(parseConfig({ forge: { token: 't', ...given } }).forge, 't', {
    kind: 'path',
    location: repo.dir,
  });
}

test("the remote is the one for the forge's repository, and git gets the token only for the forge's host", async () => {
  const remotes = { origin: 'git@github.com:me/shop.git', upstream: 'https://github.com/acme/shop.git' };
  expect(await forgeOf(remotes).remote()).toEqual({ name: 'origin', url: remotes.origin, config: {} });
  const upstream = await forgeOf(remotes, { repo: 'acme/shop' }).remote();
  expect([upstream.name, ...Object.keys(upstream.config)]).toEqual([
    'upstream',
    'http.https://github.com/.extraHeader',
  ]);
  expect((await forgeOf(remotes, { repo: 'acme/shop', url: 'https://git.example.com' }).remote()).config).toEqual({});
  await expect(forgeOf({}).locate()).rejects.toThrow('forge.url: is required');
});

test('a login does not pass for a user id that has another login', () => {
  const forge = { people: { lead: 'real-lead', 'dev@example.com': 'Dev' } };
  const users = ['real-lead', 'lead', 'dev', 'other'].map((login) => userOf(forge, login, ['lead']));
  expect(users).toEqual(['lead', 'lead (on the forge)', 'dev@example.com', 'other']);
});

test('with no token, init only suggests the forge', async () => {
  const repo = makeRepository();
  repo.git('remote', 'add', 'origin', 'git@github.com:acme/shop.git');
  const { stdout } = await runCli(['init'], { cwd: repo.dir, env: { FORGE_TOKEN: '' } });
  expect(stdout).toContain('acme/shop on https://github.com (github). For pull requests, set FORGE_TOKEN');
  repo.git('add', '.');
  expect(repo.git('show', ':lastword.yaml')).toContain('\n# forge:\n#   type: github');
});
