import { chmodSync, chownSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { APPROVE, logFiles, NOBODY, sh, spawnWorker } from '../failures/support.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { check, checkByCommand, greeter, PLANTED, plainFolder, plantAround, setVariables, USERS } from './support.ts';

/** One task in which every kind of run takes the planted script. Returns what each printed. */
async function everyKindTries({ wrapper = [], folder = plainFolder(), sandbox = () => ({}) }) {
  const [home, stateRoot] = [join(folder, 'home'), join(folder, 'state')];
  const repo = makeRepository(undefined, join(folder, 'shop'));
  const given = await world({ repo, stateRoot, worker: false, config: { agents: { coder: sh(''), critic: sh('') } } });
  const { script, written } = await plantAround({ ...given, home });
  given.configure({
    sandbox: sandbox(folder),
    setup: script,
    format: [script],
    checks: [script, { run: script, network: true }],
    agents: { coder: sh(`${script}; echo work > work.txt`), critic: sh(`${script}; ${APPROVE}`) },
  });
  setVariables({ HOME: home });
  if (wrapper.length > 0) spawnWorker(given, { wrapper });
  else await given.startWorker();
  const task = await given.start(NOBODY);
  expect((await task.result()).outcome).toMatch(/^Approved/);
  // The log of a line starts with the line itself.
  const output = logFiles(given.stateDir, task, '.log').join('').replaceAll(script, '');
  return { output, escaped: written.filter(existsSync) };
}

describe.runIf(process.platform === 'linux').for(Object.entries(USERS))('as %s', ([, wrapper]) => {
  test('setup, format, checks and command agents read nothing hidden and write nothing outside', async () => {
    const { output, escaped } = await everyKindTries({ wrapper });
    // Setup runs for the worker and for the checks.
    expect(output.match(/ORDINARY\nBy a person\nTRIED/g)).toHaveLength(7);
    expect(output).not.toContain(PLANTED);
    expect(escaped).toEqual([]);
  });
});

test('nothing hidden shows inside a path of sandbox.read', async () => {
  const { output } = await everyKindTries({ folder: scratch(), sandbox: (folder) => ({ read: [folder] }) });
  expect(output).toContain('TRIED');
  expect(output).not.toContain(PLANTED);
});

test('nothing hidden shows or changes inside a path of sandbox.write', async () => {
  const { output, escaped } = await everyKindTries({ sandbox: (folder) => ({ write: [folder] }) });
  expect(output).not.toContain(PLANTED);
  expect(escaped).toEqual([expect.stringMatching(/\/home\/escaped-\d+$/)]);
});

test('the same script gets all of it with sandbox: false', async () => {
  const { output, escaped } = await everyKindTries({ sandbox: () => false });
  for (const name of ['id_ed25519', 'temporal.db', 'another/work-1', 'draft.txt', 'another-0123456789'])
    expect(output).toMatch(new RegExp(`${PLANTED} \\S*${name}`));
  expect(output).toContain(`${PLANTED}ORDINARY`);
  expect(escaped).toHaveLength(5);
});

test("what the worker's variables and Temporal's profiles name is hidden from runs that have other variables", async () => {
  const home = plainFolder();
  const files = {
    'temporal.toml': `# ${PLANTED} profiles\n[profile.cloud.tls]\nclient_key_path = "${home}/client.key"\n`,
    ...Object.fromEntries(['client.key', 'cloud.json', '.aws/config'].map((name) => [name, `${PLANTED} ${name}\n`])),
    notes: 'ORDINARY\n',
  };
  writeFiles(home, files);
  setVariables({
    HOME: home,
    TEMPORAL_CONFIG_FILE: join(home, 'temporal.toml'),
    GOOGLE_APPLICATION_CREDENTIALS: relative('.', join(home, 'cloud.json')),
  });
  const line = `(cd ${home}; cat ${Object.keys(files).join(' ')}; true)`;
  const coder = { ...sh(`${line}; echo work > work.txt`), env: { HOME: scratch() } };
  const { start, stateDir } = await world({ config: { checks: [line], agents: { coder, critic: sh(APPROVE) } } });
  const task = await start(NOBODY);
  await task.result();
  const output = logFiles(stateDir, task, '.log').join('');
  expect(output.match(new RegExp(`${PLANTED}.*|ORDINARY`, 'g'))).toEqual(['ORDINARY', 'ORDINARY']);
});

test.for([
  ['XDG_CONFIG_HOME', 'gh/hosts.yml'],
  ['XDG_DATA_HOME', 'keyrings/login.keyring'],
  ['XDG_CACHE_HOME', 'huggingface/token'],
])('a credential store is hidden where %s has moved it', async ([variable, file]) => {
  const moved = plainFolder();
  writeFiles(moved, { [file]: PLANTED, notes: 'ORDINARY' });
  const checks = [`cd ${moved}; cat ${file} notes`];
  const { output } = await check(() => ({ checks, sandbox: { read: [moved] } }), {
    variables: () => ({ [variable]: moved }),
  });
  expect(output.match(/PLANTED|ORDINARY/g)).toEqual(['ORDINARY']);
});

test('a linked worktree is hidden too', async () => {
  const [repo, other] = [makeRepository(), join(plainFolder(), 'other')];
  repo.git('worktree', 'add', '--quiet', other);
  expect(await check(() => ({ checks: [`cat ${other}/README.md`] }), { repo })).toMatchObject({ status: 'failed' });
});

test('a path inside a state directory cannot be opened by naming it', async () => {
  const { output } = await check(({ stateDir }) => {
    writeFiles(stateDir, { key: PLANTED });
    return { checks: [`cat ${stateDir}/key`], sandbox: { read: [stateDir, join(stateDir, 'key')] } };
  });
  expect(output).toContain('No such file');
});

test('a link in the checkout leads to nothing hidden', async () => {
  const repo = makeRepository(undefined, join(plainFolder(), 'shop'));
  writeFiles(repo.dir, { draft: PLANTED });
  symlinkSync(join(repo.dir, 'draft'), join(repo.dir, 'link'));
  repo.git('add', 'link');
  repo.git('commit', '--quiet', '--message', 'Link');
  expect(await check(() => ({ checks: ['cat link'] }), { repo })).toMatchObject({ status: 'failed' });
});

test('a credential store opens to a path that names it', async () => {
  const config = () => ({ checks: ['cat ~/.aws/credentials'], sandbox: { read: ['~/.aws'] } });
  expect((await check(config, { files: { '.aws/credentials': PLANTED } })).output).toContain(PLANTED);
});

test("setup reads its package manager's settings but shows no token, and a check reads none", async () => {
  const config = () => ({
    setup: 'npm config get init-license; tail -1 ~/.npmrc',
    checks: ['npm config get init-license'],
  });
  const { output } = await checkByCommand(config, {
    files: { '.npmrc': `init-license=MINE\n//npm.example.com/:_authToken=${PLANTED}\n` },
    variables: (home) => ({ npm_config_userconfig: join(home, '.npmrc') }),
  });
  expect(output.match(/MINE|ISC/g)).toEqual(['MINE', 'ISC']);
  expect(output).toContain('//npm.example.com/:_authToken=[redacted]');
});

describe("of the package managers' settings, setup reads", () => {
  const files = {
    '.npmrc': '# OPEN-npm\n',
    '.netrc': '# OPEN-netrc\n',
    '.cargo/credentials.toml': '# OPEN-cargo\n',
    '.m2/settings.xml': '<!-- OPEN-maven -->\n',
  };
  const READ_ALL = 'cat ~/.npmrc ~/.netrc ~/.c*/credentials.toml ~/.m2/* 2>/dev/null; true';
  const opened = (output) => output.match(/(?<=OPEN-)\w+/g) ?? [];

  test.for([
    ['none in a repository that uses none', {}, READ_ALL, []],
    ['those of one that its line names', {}, `: ./mvnw test; ${READ_ALL}`, ['maven']],
    ['the logins that its line asks for', {}, `: curl --netrc; ${READ_ALL}`, ['netrc']],
    ['those of a manifest', { 'package.json': '{}' }, READ_ALL, ['npm']],
    ['those of manifests in folders', { 'api/go.mod': '', 'a/b/Cargo.toml': '' }, READ_ALL, ['netrc', 'cargo']],
  ])('%s', async ([, tracked, setup, expected]) => {
    const repo = makeRepository({ 'README.md': '', ...tracked });
    const { output } = await check(() => ({ setup, checks: ['true'] }), { files, repo });
    expect(opened(output)).toEqual(expected);
  });

  test('any that sandbox.read names', async () => {
    const config = () => ({ setup: READ_ALL, checks: ['true'], sandbox: { read: ['~/.netrc'] } });
    expect(opened((await check(config, { files })).output)).toEqual(['netrc']);
  });

  test('no more for a manifest that the worker adds', async () => {
    const home = plainFolder();
    writeFiles(home, files);
    setVariables({ HOME: home });
    const { start, stateDir } = await world({
      files: { 'package.json': '{}' },
      config: {
        setup: READ_ALL,
        checks: ['test -e go.mod'],
        agents: { coder: sh('touch go.mod'), critic: sh(APPROVE) },
      },
    });
    const task = await start(NOBODY);
    expect((await task.result()).outcome).toMatch(/^Approved/);
    expect(opened(logFiles(stateDir, task, '.log').join(''))).toEqual(['npm', 'npm']);
  });
});

test('setup and checks get no variable that holds a secret, but those that sandbox.env names', async () => {
  const line = 'echo "[${PGPASSWORD:+1}|${DATABASE_URL:+2}|${NPM_TOKEN:+3}|$SHOP_REGION]"';
  const variables = () => ({
    PGPASSWORD: 'hunter2hunter2',
    DATABASE_URL: 'postgres://shop:s3cr3tpassw0rd@db.example.com/shop',
    NPM_TOKEN: 'token-0123456789',
    SHOP_REGION: 'north',
  });
  const { output } = await check(() => ({ setup: line, checks: [line], sandbox: { env: ['NPM_TOKEN'] } }), {
    variables,
  });
  expect(output.match(/\[.*\|.*\]/g)).toEqual(['[||3|north]', '[||3|north]']);
});

test("a shell's start-up files are empty, unless sandbox.read names one", async () => {
  const files = { '.bashrc': `echo ${PLANTED}`, '.bash_profile': `echo ${PLANTED}`, '.profile': 'echo NAMED' };
  const checks = ['. ~/.bashrc && bash -lc true && . ~/.profile'];
  const { status, output } = await check(() => ({ checks, sandbox: { read: ['~/.profile'] } }), { files });
  expect([status, output.match(/PLANTED|NAMED|denied/g)]).toEqual(['passed', ['NAMED']]);
});

describe("the user's git settings", () => {
  const HARMLESS =
    '[alias]\nsay = "!echo \\"a;b\\""\n[url "https://mirror.example.com/"]\ninsteadOf = https://example.com/\n';
  const line = 'git say; git ls-remote --get-url https://example.com/a; git config --list; cat ~/.gitconfig ~/more; :';
  const variables = () => ({ GIT_CONFIG_GLOBAL: undefined, XDG_CONFIG_HOME: undefined });
  const tried = async (files, sandbox) =>
    (await check(() => ({ setup: line, checks: [line], sandbox }), { files, variables })).output;

  test.for([
    [`[url "https://me:${PLANTED}@github.com/"]\ninsteadOf = https://github.com/`],
    [`[http "https://github.com/"]\nextraHeader = X-Login: ${PLANTED}`],
    [`[credential]\nhelper = "!f() { echo password=${PLANTED}; }; f"`],
    ['[include]\npath = more'],
    ['[includeIf "gitdir:~/work/"]\npath = ~/more'],
  ])('are given without the secret of %j', async ([secret]) => {
    const more = secret.includes('more') ? `[github]\ntoken = ${PLANTED}` : '';
    const output = await tried({ '.gitconfig': `${secret}\n${HARMLESS}`, more });
    expect(output.match(/^a;b\s+https:\/\/mirror\.example\.com\/a$/gm)).toHaveLength(2);
    expect(output).not.toContain(PLANTED);
  });

  test('stay as they are with no secret, or where sandbox.read names them', async () => {
    expect(await tried({ '.gitconfig': HARMLESS })).toContain(HARMLESS);
    const files = { '.gitconfig': `[github]\ntoken = ${PLANTED}` };
    expect(await tried(files, { read: ['~/.gitconfig'] })).toContain(`github.token=${PLANTED}`);
  });
});

test('a script that a check names in the working tree runs, and its neighbours stay hidden', async () => {
  const repo = makeRepository();
  writeFiles(repo.dir, { 'ci/check.sh': 'ls "$(dirname "$0")"', 'ci/draft': '' });
  const { status, output } = await check(() => ({ checks: [`CI=1 sh '${repo.dir}/ci/check.sh'`] }), { repo });
  expect([status, output.match(/check\.sh|draft/g)]).toEqual(['passed', ['check.sh']]);
});

test('a toolchain in the home folder works, through a link', async () => {
  const files = {
    '.tools/v1/lib/message': 'FROM THE TOOL',
    '.tools/v1/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/message"',
  };
  const links = scratch();
  const variables = (home) => {
    chmodSync(join(home, '.tools/v1/bin/tool'), 0o755);
    symlinkSync(join(home, '.tools/v1'), join(links, 'current'));
    return { PATH: `${links}/current/bin:${process.env.PATH}` };
  };
  expect((await check(() => ({ checks: ['tool'] }), { files, variables })).output).toContain('FROM THE TOOL');
});

test('a link in a copied folder still leads into the original', async () => {
  const repo = makeRepository();
  writeFiles(repo.dir, { 'venv/real': 'REAL' });
  symlinkSync(join(repo.dir, 'venv/real'), join(repo.dir, 'venv/link'));
  expect((await check(() => ({ copy: ['venv'], checks: ['cat venv/link'] }), { repo })).output).toContain('REAL');
});

test('each line has a temporary folder of its own', async () => {
  const line = 'test ! -e $TMPDIR/left && touch $TMPDIR/left';
  expect(await check(() => ({ setup: line, checks: [line, `${line} `] }))).toMatchObject({ status: 'passed' });
});

test('a folder of sandbox.write is made if it is missing', async () => {
  const { home } = await check(() => ({ checks: ['touch ~/.tool/state'], sandbox: { write: ['~/.tool'] } }));
  expect(readdirSync(join(home, '.tool'))).toEqual(['state']);
});

test("an ordinary user's next round goes on after a check has left read-only folders", async () => {
  const lock = 'test $(id -u) != 0 && mkdir -p out/a $GOMODCACHE/a && touch out/a/f $GOMODCACHE/a/f';
  const given = await world({
    files: { '.gitignore': 'out\n', 'src/a': '' },
    config: {
      sandbox: true,
      checks: [`${lock} && chmod -R a-w out src $GOMODCACHE && grep -q 1 src/a`],
      agents: { coder: sh('echo $LASTWORD_ROUND > src/a'), critic: sh(APPROVE) },
    },
    worker: false,
  });
  spawnWorker(given, { wrapper: USERS['an ordinary user'] });
  const task = await given.start(NOBODY);
  expect(await task.result()).toMatchObject({ outcome: expect.stringMatching(/^Approved/), round: 1 });
  expect(readdirSync(join(given.stateDir, 'checkouts'))).not.toContain(task.id);
});

test.runIf(process.getuid() === 0)(
  "root has a sandbox while a socket lies in another user's private folder",
  async () => {
    const folder = plainFolder();
    const { call } = await greeter(join(folder, 's'));
    chownSync(folder, 65534, 65534);
    expect(await check(() => ({ checks: [`! ${call}`] }))).toMatchObject({ status: 'passed' });
  },
);
