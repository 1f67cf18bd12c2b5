// A worker starts from a person's shell. What that lends a check, a fresh clone would not have.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepository, writeFiles } from '../support/repository.ts';
import { check, PLANTED, plainFolder } from './support.ts';

const withVariables = (variables, config, repo) => check(() => config, { variables: () => variables, repo });

test("npm's settings that npx hands on do not skip a script, and its registry stays", async () => {
  const repo = makeRepository({ 'package.json': JSON.stringify({ scripts: { pretest: 'exit 1', test: 'true' } }) });
  const variables = {
    npm_execpath: '/npm-cli.js',
    npm_config_ignore_scripts: 'true',
    npm_config_registry: 'http://mirror/',
  };
  const { status, output } = await withVariables(
    variables,
    { checks: ['echo "<$npm_config_registry>"; npm test'] },
    repo,
  );
  expect([status, output.match(/<http.*>/)?.[0]]).toEqual(['failed', '<http://mirror/>']);
});

test('CDPATH leads no check into another project', async () => {
  const code = plainFolder();
  writeFiles(code, { 'api/test.sh': 'true' });
  const repo = makeRepository({ 'api/test.sh': 'false' });
  expect(
    await withVariables({ CDPATH: code }, { checks: ['cd api && sh test.sh'], sandbox: { read: [code] } }, repo),
  ).toMatchObject({
    status: 'failed',
  });
});

test.for([
  ['NODE_PATH', (dir) => ({ NODE_PATH: join(dir, 'node_modules') }), undefined, 'failed'],
  ['a folder above the checkout', (dir) => ({ LASTWORD_STATE_DIR: join(dir, 'state') }), undefined, 'failed'],
  ['NODE_PATH in sandbox.env', (dir) => ({ NODE_PATH: join(dir, 'node_modules') }), { env: ['NODE_PATH'] }, 'passed'],
])('a package that the commit lacks, from %s', async ([, variables, sandbox, status]) => {
  const dir = plainFolder();
  writeFiles(dir, { 'node_modules/leftpad/index.js': '' });
  expect(
    await withVariables(variables(dir), { checks: ['node -r leftpad -e 0'], sandbox: { read: [dir], ...sandbox } }),
  ).toMatchObject({ status });
});

test('a check that misses a package is told of the variable that was withheld, and one of Nix is kept', async () => {
  const variables = { NODE_PATH: plainFolder(), PYTHONPATH: '/nix/store/a-shop/lib' };
  const { output } = await withVariables(variables, { checks: ['echo "<$PYTHONPATH>"; node -r leftpad -e 0'] });
  expect(output).toMatch(/<\/nix\/store\/a-shop\/lib>.*NODE_PATH was withheld/s);
});

test('a check has the files of Git LFS, though the user skips them', async () => {
  const repo = makeRepository({ '.gitattributes': '*.bin filter=lfs -text\n' });
  repo.git('lfs', 'install', '--local');
  repo.commit({ 'a.bin': 'DATA' });
  expect((await withVariables({ GIT_LFS_SKIP_SMUDGE: '1' }, { checks: ['cat a.bin'] }, repo)).output).toContain('DATA');
});

test('git keeps the settings of its variables that hold no secret', async () => {
  const settings = [
    [`url.https://me:${PLANTED}@example.com/.insteadOf`, 'https://example.com/'],
    ['shop.region', 'north'],
  ];
  const variables = Object.fromEntries(
    settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  );
  const { output } = await withVariables({ ...variables, GIT_CONFIG_COUNT: '2' }, { checks: ['git config --list'] });
  expect(output.match(/shop\.region.*|insteadof/g)).toEqual(['shop.region=north']);
});

const ownSettings = () => ({ GIT_CONFIG_GLOBAL: undefined, XDG_CONFIG_HOME: undefined });

test('a check can commit, though the user signs every commit', async () => {
  const files = {
    '.gitconfig': '[commit]\ngpgSign\n[gpg]\nprogram = false\n[user]\nname = Jo\nemail = jo@example.com\n',
  };
  const checks = [
    'cd $TMPDIR && git init -q && git commit -q --allow-empty -m Test && HOME=$TMPDIR git config --global a.b c',
  ];
  expect(await check(() => ({ checks }), { files, variables: ownSettings })).toMatchObject({ status: 'passed' });
});

test("the logins that the user's git settings name are hidden", async () => {
  const logins = ['.gitcookies', 'cookies', 'client.key', 'my logins', 'store'];
  const files = {
    ...Object.fromEntries(logins.map((name) => [name, PLANTED])),
    '.gitconfig': `[http]\ncookieFile = ~/cookies\n[http "https://example.com/"]\nsslKey = ~/client.key
[credential]\nhelper = store --file ~/store\nhelper = store --file=\\"$HOME/my logins\\"\n# ORDINARY`,
  };
  const checks = ['cat ~/.gitc* ~/cookies ~/client.key ~/my* ~/store'];
  const { output } = await check(() => ({ checks }), { files, variables: ownSettings });
  expect(output.match(/PLANTED|ORDINARY/g)).toEqual(['ORDINARY']);
});

test('a setup that cannot connect is told of the proxy that was withheld', async () => {
  const variables = { HTTPS_PROXY: `http://me:${PLANTED}@proxy.example.com` };
  const { output } = await withVariables(variables, { setup: 'echo getaddrinfo ENOTFOUND; false', checks: ['true'] });
  expect(output).toContain('HTTPS_PROXY holds a secret, so it was withheld');
});
