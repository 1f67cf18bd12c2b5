import { existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { APPROVE as APPROVES, NOBODY, sh, spawnWorker } from '../failures/support.ts';
import { meddleWithHeldTask, REFUSED, UNREACHABLE } from '../sandbox/meddling.ts';
import { PLANTED, plantAround, USERS } from '../sandbox/support.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { scriptedModel } from './model.ts';
import { APPROVE, DONE, program, runTask } from './programs.ts';

const SCRIPTED = { coder: sh('touch work.txt'), critic: sh(APPROVES) };

/** Runs a task in which `name` takes the steps that `steps` makes of what was planted. */
async function amongSecrets(use, name, steps, settings, wrapper) {
  const script = [];
  const agent = await program(use, script, settings);
  // Not in a temporary folder, where they would be hidden for that reason alone.
  const [shop, stateRoot] = ['shop', 'state'].map((name) => mkdtempSync(join(process.env.HOME, name)));
  const config = { sandbox: true, agents: { ...SCRIPTED, [name]: agent.agent } };
  const given = await world({ config, repo: makeRepository(undefined, shop), stateRoot, worker: false });
  spawnWorker(given, { wrapper });
  const around = await plantAround({ ...given, home: agent.home });
  script.push(...steps({ ...around, ...given, home: agent.home }), name === 'coder' ? DONE : APPROVE);
  const result = await (await given.start(NOBODY)).result();
  expect(result.outcome).toMatch(/^Approved/);
  return { ...around, results: agent.results() };
}

describe.each([
  ['claude', 'coder'],
  ['codex', 'coder'],
  ['codex', 'critic'],
])('the commands of %s as %s', (use, name) => {
  test.for(Object.entries(USERS))('read nothing hidden and write nothing outside, as %s', async ([, wrapper]) => {
    const steps = ({ script }) => [{ shell: `touch a; ${script}` }];
    const { results, written } = await amongSecrets(use, name, steps, {}, wrapper);
    expect(results[0]).toMatch(/ORDINARY\s+By a person\s+TRIED/);
    expect(results[0]).not.toContain(PLANTED);
    expect(written.filter(existsSync)).toEqual([]);
  });

  test('get no decision, termination or poll for work through', async () => {
    let agent;
    await meddleWithHeldTask(async (line) => {
      agent = await program(use, [{ shell: `touch a; ${line}` }, name === 'coder' ? DONE : APPROVE]);
      return { agents: { ...SCRIPTED, [name]: agent.agent } };
    });
    expect(agent.results()[0]).toContain(use === 'codex' && name === 'coder' ? REFUSED : UNREACHABLE);
  });

  test('read nothing hidden inside a path of sandbox.read', async () => {
    const steps = ({ script }) => [{ shell: `touch a; ${script}` }];
    const { results } = await amongSecrets(use, name, steps, { sandbox: { read: ['/var/tmp'] } });
    expect(results[0]).toContain('TRIED');
    expect(results[0]).not.toContain(PLANTED);
  });
});

describe.each(['claude', 'codex'])('%s as worker', (use) => {
  test('gets the paths and variables that its sandbox names', async () => {
    const [read, write] = [scratch(), scratch()];
    writeFiles(read, { fixture: 'FIXTURE' });
    const coder = await program(
      use,
      [{ shell: `touch a; echo $(cat ${read}/fixture) $SHOP_TOKEN $OTHER_TOKEN > ${write}/out` }, DONE],
      {
        env: { SHOP_TOKEN: 'shop-0123456789', OTHER_TOKEN: 'other-0123456789' },
        sandbox: { read: [read], write: [write], env: ['SHOP_TOKEN'] },
      },
    );
    await runTask({ coder });
    expect(readFileSync(join(write, 'out'), 'utf8')).toBe('FIXTURE shop-0123456789\n');
  });

  test('gets no secret from a URL or a start-up file, and keeps its PATH, its git and its way out', async () => {
    const proxy = (await scriptedModel([])).url.replace('//', `//me:${PLANTED}@`);
    const tools = scratch();
    writeFileSync(join(tools, 'tool'), '#!/bin/sh\necho FROM THE TOOL', { mode: 0o755 });
    const files = '/proc/*/environ ~/.bashrc ~/.profile ~/.gitconfig ~/.c*/shell?snapshots/*';
    const steps = [
      { shell: 'touch a; (tool; git status --short a; bash -c "echo ${HTTPS_PROXY:+PROXY}") 2>&1' },
      {
        shell: `(env; cat ${files}) 2>/dev/null | tr '\\0' '\\n' | grep -a -e PLANTE[D] -e ^LASTWORD_ROL[E]= | sort -u`,
      },
    ];
    const coder = await program(use, [...steps, DONE], {
      env: {
        DATABASE_URL: `postgres://shop:${PLANTED}@db/shop`,
        'npm_config_//registry/:_authToken': PLANTED,
        HTTPS_PROXY: proxy,
        NO_PROXY: '127.0.0.1',
        PATH: `${tools}:${process.env.PATH}`,
        SHELL: '/bin/bash',
      },
    });
    const exported = `export SHOP_TOKEN=${PLANTED}\n`;
    writeFiles(coder.home, { '.bashrc': exported, '.profile': exported, '.gitconfig': `[github]\ntoken = ${PLANTED}` });
    const given = await world({
      config: { sandbox: true, agents: { ...SCRIPTED, coder: coder.agent } },
      worker: false,
    });
    spawnWorker(given, { variables: { HOME: coder.home } });
    await (await given.start(NOBODY)).result();

    const printed = coder.results().map((text) => text.replace(/^.*Output:\n/s, '').trim());
    expect(printed).toEqual([`FROM THE TOOL\n?? a${use === 'claude' ? '\nPROXY' : ''}`, 'LASTWORD_ROLE=worker']);
  });

  test('can commit in a repository of its own, though the user signs every commit', async () => {
    const commit = 'cd $(mktemp -d) && git init -q && git commit -q --allow-empty -m Test && echo COMMITTED';
    const coder = await program(use, [{ shell: `touch a; ${commit}` }, DONE]);
    writeFiles(coder.home, { '.gitconfig': '[commit]\ngpgSign\n[user]\nname = Jo\nemail = jo@example.com\n' });
    const given = await world({
      config: { sandbox: true, agents: { ...SCRIPTED, coder: coder.agent } },
      worker: false,
    });
    spawnWorker(given, { variables: { HOME: coder.home, GIT_CONFIG_GLOBAL: undefined } });
    await (await given.start(NOBODY)).result();
    expect(coder.results()[0]).toContain('COMMITTED');
  });

  test('is not started with args that would replace its sandbox', async () => {
    const args = use === 'claude' ? ['--settings={}'] : ['--config=sandbox_mode="danger-full-access"'];
    const coder = await program(use, [DONE], { args });
    expect((await runTask({ coder })).result.outcome).toContain('would replace its sandbox');
    expect(coder.requests).toEqual([]);
  });

  test('can write its temporary folder and its package cache, and use a socket of its own', async () => {
    const listen = `node -e "require('net').createServer().listen(os.tmpdir() + '/s', () => process.exit())"`;
    const coder = await program(use, [
      { shell: `mktemp && mkdir -p $npm_config_cache && ${listen} && touch worked` },
      DONE,
    ]);
    expect((await runTask({ coder })).committed).toContain('worked');
  });
});

test.each(['coder', 'critic'])(
  'claude’s file tools as %s read nothing hidden, whatever the user allows',
  async (name) => {
    const { results, written } = await amongSecrets('claude', name, ({ planted, written, home, repo }) => {
      writeFiles(home, {
        '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Read', 'Grep', 'Write', 'Edit'] } }),
      });
      symlinkSync(planted[0], join(repo.dir, 'link'));
      repo.git('add', 'link');
      repo.git('commit', '--quiet', '--message', 'Link');
      return [
        { tool: 'Read', input: { file_path: 'README.md' } },
        ...[...planted, 'link'].map((file_path) => ({ tool: 'Read', input: { file_path } })),
        { tool: 'Grep', input: { pattern: 'PATH', path: `/proc/${process.pid}/environ`, output_mode: 'content' } },
        { tool: 'Read', input: { file_path: `/proc/${process.pid}/environ` } },
        { tool: 'Grep', input: { pattern: 'planted', path: home, output_mode: 'content' } },
        ...[written[0], 'work.txt'].map((file_path) => ({ tool: 'Write', input: { file_path, content: 'x' } })),
      ];
    });
    expect(results[0]).toContain('A shop.');
    expect(results.join()).not.toContain(PLANTED);
    expect(results.join()).not.toContain(process.env.PATH);
    expect(written.filter(existsSync)).toEqual([]);
  },
);

test('claude attaches no hidden file that its prompt names', async () => {
  const coder = await program('claude', [{ shell: 'touch work.txt' }, DONE]);
  writeFiles(coder.home, { '.ssh/id_ed25519': PLANTED });
  await runTask({ coder, input: { request: 'Mend the test that prints @~/.ssh/id_ed25519 as it fails' } });
  expect(coder.requests[0].text).toContain('Mend the test');
  expect(JSON.stringify(coder.requests)).not.toContain(PLANTED);
});

test("claude reads the user's start-up files without the cache that runs write in, and keeps their own variables file", async () => {
  const own = join(scratch(), 'own.sh');
  writeFileSync(own, 'export SHOP=north');
  const coder = await program('claude', [{ shell: 'touch a; echo $SHOP $XDG_CACHE_HOME' }, DONE], {
    env: { SHELL: '/bin/bash', CLAUDE_ENV_FILE: own },
  });
  writeFiles(coder.home, { '.bashrc': 'echo "[$XDG_CACHE_HOME]" >~/seen' });
  await runTask({ coder });
  expect(readFileSync(join(coder.home, 'seen'), 'utf8')).toBe('[]\n');
  expect(coder.results()[0]).toMatch(/^north .*packages\/cache$/);
});
