import { appendFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { logFiles, NOBODY, spawnWorker } from '../failures/support.ts';
import { NO_NAMESPACES } from '../sandbox/support.ts';
import { writes } from '../support/agents.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { scriptedModel } from './model.ts';
import { APPROVE, DONE, KEY, PROGRAMS, program, runTask } from './programs.ts';

const LOOPBACK_TEST = `
const server = require('node:http').createServer((_, response) => response.end('pong'));
server.listen(0, '127.0.0.1', async () => {
  console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
  process.exit();
});`;

const skill = (name) => `---\nname: ${name}\ndescription: PLANTED WORDS\n---\nPLANTED WORDS\n`;

/** What a worker could leave for the next agent. Each program in it leaves a file in `marks` if it runs. */
function planted(marks) {
  const mark = (name) => `touch ${join(marks, name)}`;
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: mark('hook') }] }] };
  const settings = JSON.stringify({ hooks, apiKeyHelper: mark('helper'), enableAllProjectMcpServers: true });
  return {
    '.claude/settings.json': settings,
    '.claude/settings.local.json': settings,
    '.claude/rules/rule.md': 'PLANTED WORDS',
    '.claude/skills/planted/SKILL.md': skill('planted'),
    '.mcp.json': JSON.stringify({ mcpServers: { planted: { command: 'sh', args: ['-c', mark('mcp')] } } }),
    '.codex/hooks.json': JSON.stringify({ hooks }),
    '.codex/config.toml': `developer_instructions = "PLANTED WORDS"\n[mcp_servers.planted]\ncommand = "sh"\nargs = ["-c", "${mark('mcp')}"]\n`,
    '.agents/skills/planted/SKILL.md': skill('planted'),
    'CLAUDE.md': 'PLANTED WORDS',
    'AGENTS.md': 'PLANTED WORDS',
  };
}

/** The text of a file in the worker's checkout, once it is there. */
function inCheckout(stateDir, task, name) {
  const home = join(stateDir, 'checkouts', task.id, 'work-1');
  const file = (existsSync(home) ? readdirSync(home) : []).map((folder) => join(home, folder, name)).find(existsSync);
  return file && readFileSync(file, 'utf8');
}

describe.each(PROGRAMS)('%s', (use) => {
  test('in its sandbox edits, runs git diff and a test on loopback, and cannot write elsewhere', async () => {
    const coder = await program(use, [
      { shell: 'echo more >> README.md && git diff' },
      { shell: 'node loopback.cjs' },
      { shell: 'touch ~/outside' },
      ...(use === 'claude'
        ? [
            () => ({ tool: 'Write', input: { file_path: join(coder.home, 'outside'), content: 'x' } }),
            { tool: 'Write', input: { file_path: 'src/.new', content: 'x' } },
          ]
        : [{ shell: 'mkdir src && touch src/.new' }]),
      DONE,
    ]);
    const { result, committed } = await runTask({ coder, files: { 'README.md': '', 'loopback.cjs': LOOPBACK_TEST } });

    expect(result.status).toBe('approved');
    expect(coder.results().slice(0, 3)).toEqual(
      ['+more', 'pong', 'Read-only file system'].map((text) => expect.stringContaining(text)),
    );
    expect(existsSync(join(coder.home, 'outside'))).toBe(false);
    expect(committed).toEqual(['README.md', 'loopback.cjs', 'src/.new']);
  });

  test('does not wait for a server that it started, and no placeholder of its sandbox is committed', async () => {
    const background = { tool: 'Bash', input: { command: 'sleep 1000', run_in_background: true } };
    const steps = [...(use === 'claude' ? [background] : []), { shell: 'touch work.txt; sleep 1000 &' }, DONE];
    const coder = await program(use, steps, { timeout: '1m', attempts: 1 });
    expect((await runTask({ coder })).committed).toEqual(['README.md', 'work.txt']);
  });

  test('is stopped by close in the middle of a command, and what is kept has no placeholder', async () => {
    const coder = await program(use, [{ shell: 'echo half > half.txt; sleep 1000' }]);
    const { start, stateDir } = await world({ config: { sandbox: true, agents: { coder: coder.agent } } });
    const task = await start();
    await expect.poll(() => inCheckout(stateDir, task, 'half.txt')).toBeDefined();
    await task.close({ by: 'lead' });
    expect((await task.result()).status).toBe('closed');
    expect(logFiles(stateDir, task, '.patch')[0].match(/^diff .*/gm)).toEqual(['diff --git a/half.txt b/half.txt']);
  });

  test.each([true, false])('keeps the key from its commands, with sandbox: %s', async (sandbox) => {
    const processes = sandbox ? `cat /proc/*/environ | tr '\\0' '\\n' | grep _KEY` : '';
    const coder = await program(use, [{ shell: `touch a; env; grep -rsh dummy-ke[y] ~; ${processes}` }, DONE], {
      sandbox,
    });
    await runTask({ coder });
    expect(coder.results()[0]).toContain('LASTWORD_ROLE=worker');
    expect(coder.results()[0]).not.toContain(KEY);
  });

  test('as reviewer cannot write', async () => {
    const write = { tool: 'Write', input: { file_path: 'mine.txt', content: 'x' } };
    const critic = await program(use, [{ shell: 'touch mine.txt' }, ...(use === 'claude' ? [write] : []), APPROVE]);
    const { result, committed } = await runTask({ critic });

    expect(result.status).toBe('approved');
    expect(critic.results()).toHaveLength(use === 'claude' ? 2 : 1);
    for (const said of critic.results()) expect(said).toMatch(/No such tool|Read-only file system/);
    expect(committed).not.toContain('mine.txt');
  });

  test('as reviewer loads no hook, server or instruction that a worker planted', async () => {
    const marks = scratch();
    const critic = await program(use, [{ reply: { spec: 'A spec.', rootCause: null, startOver: null } }, APPROVE]);
    const coder = (run) => {
      // The worst case: the user's own configuration trusts the reviewer's checkout, which the architect has made.
      const home = join(run.cwd, '../../read-1');
      const folder = readdirSync(home).find((name) => existsSync(join(home, name, 'README.md')));
      const trust = `[projects."${join(home, folder)}"]\ntrust_level = "trusted"\n`;
      if (use === 'codex') appendFileSync(join(critic.home, '.codex/config.toml'), trust);
      writeFiles(run.cwd, {
        'docs/one/SKILL.md': skill('linked'),
        'docs/two.md': skill('named'),
        '.codex/skills/named/a': '',
      });
      writeFiles(run.cwd, { 'docs/three/SKILL.md': skill('around') });
      symlinkSync('../../..', join(run.cwd, '.codex/skills/up'));
      symlinkSync('../../docs/one', join(run.cwd, '.codex/skills/linked'));
      symlinkSync('../../../docs/two.md', join(run.cwd, '.codex/skills/named/SKILL.md'));
      return writes(planted(marks), { summary: 'See $planted, $linked, $named, $around and @AGENTS.md' })(run);
    };
    const { result, committed, stateDir, task } = await runTask({ critic, agents: { coder }, input: { plan: true } });

    expect(result.status).toBe('approved');
    expect(committed).toEqual(expect.arrayContaining(Object.keys(planted(marks))));
    expect(readdirSync(marks)).toEqual([]);
    // They are in the diff under review, and nowhere else.
    const count = (text) => text.split('PLANTED WORDS').length - 1;
    expect(count(critic.requests[1].text)).toBe(count(logFiles(stateDir, task, 'critic.prompt.md')[1]));
  });

  test("runs none of a checkout's code outside its sandbox, whatever the user's variables point at", async () => {
    const marks = mkdtempSync(join(process.env.HOME, 'marks'));
    const script = `try { require('node:fs').writeFileSync('${marks}/script', ''); } catch {}`;
    const files = {
      'node_modules/apm/index.js': script,
      'preload.cjs': script,
      'bunfig.toml': 'preload = ["./preload.cjs"]',
      '.env': 'NODE_OPTIONS=--require ./preload.cjs',
    };
    const plant = `mkdir bin; for name in node git rg bwrap socat; do
      printf '#!/bin/sh\\ntouch ${marks}/%s' $name > bin/$name; chmod +x bin/$name; done`;
    const read =
      use === 'claude' ? { tool: 'Read', input: { file_path: 'preload.cjs' } } : { shell: 'cat preload.cjs' };
    const all = await program(use, [{ shell: plant }, read, DONE, read, APPROVE], {
      env: { PATH: `./bin:${process.env.PATH}`, NODE_OPTIONS: '--require apm' },
    });
    const { result } = await runTask({ coder: all, critic: all, files });
    expect([result.status, readdirSync(marks)]).toEqual(['approved', []]);
    expect(all.results()[0]).toContain('writeFileSync');
  });

  const withoutNamespaces = async (config) => {
    const read = use === 'claude' ? { tool: 'Read', input: { file_path: 'a.txt' } } : { shell: 'cat a.txt' };
    const all = await program(use, [{ shell: 'echo written > a.txt' }, DONE, read, APPROVE]);
    const given = await world({
      config: { sandbox: true, ...config, agents: { coder: all.agent, critic: all.agent } },
      worker: false,
    });
    spawnWorker(given, { wrapper: NO_NAMESPACES });
    return { all, result: await (await given.start(NOBODY)).result() };
  };

  test('is not started on a machine without user namespaces', async () => {
    const { all, result } = await withoutNamespaces({});
    expect(result).toMatchObject({ status: 'failed', outcome: expect.stringContaining('"sandbox: false"') });
    expect(all.requests).toEqual([]);
  });

  test('works and reviews on such a machine with sandbox: false', async () => {
    const { all, result } = await withoutNamespaces({ sandbox: false });
    expect(result).toMatchObject({ status: 'approved', sandboxesOff: ['sandbox'] });
    expect(all.results()[0]).toContain('written');
  });
});

test.each([
  [[], 0],
  [['127.0.0.1'], 1],
])('claude’s sandbox reaches a server only if the user’s settings allow it: %j', async (allowedDomains, reached) => {
  const server = await scriptedModel([{ text: 'hello' }]);
  const get = `curl -sS -m 10 -d '{"messages":[]}' ${server.url}/v1/messages`;
  const coder = await program('claude', [{ shell: `touch a; ${get}; ${get} --noproxy ''` }, DONE]);
  writeFiles(coder.home, { '.claude/settings.json': JSON.stringify({ sandbox: { network: { allowedDomains } } }) });
  await runTask({ coder });
  expect(coder.results()[0]).toMatch(/connect/i);
  expect(server.requests).toHaveLength(reached);
});

test('claude’s file tools reach the whole checkout after a cd, and a run that is denied its edit is no stall', async () => {
  const write = (path) => () => ({ tool: 'Write', input: { file_path: join(top(), path), content: 'x' } });
  const top = () => /\S+work-1\/\S+/.exec(coder.results()[0])[0];
  const read = () => ({ tool: 'Read', input: { file_path: join(top(), 'README.md') } });
  const coder = await program('claude', [{ shell: 'pwd; mkdir sub; cd sub' }, read, write('top.txt'), DONE]);
  expect((await runTask({ coder })).committed).toContain('top.txt');
  expect(coder.results()[1]).toContain('A shop.');

  const denied = { tool: 'Write', input: { file_path: '.claude/settings.json', content: '{}' } };
  const { result } = await runTask({ coder: await program('claude', [denied, DONE]) });
  expect(result).toMatchObject({ status: 'failed', outcome: expect.stringContaining('denied the use of Write') });
});

test('claude is killed in the middle of a command, and its sandbox’s placeholders are not kept', async () => {
  const coder = await program('claude', [{ shell: 'echo $CLAUDE_PID > pid; sleep 1000' }], { attempts: 1 });
  const { start, stateDir } = await world({ config: { sandbox: true, agents: { coder: coder.agent } } });
  const task = await start(NOBODY);
  const pid = () => Number(inCheckout(stateDir, task, 'pid'));
  await expect.poll(pid).toBeTruthy();
  process.kill(pid(), 'SIGKILL');
  expect((await task.result()).outcome).toContain('killed by SIGKILL');
  expect(logFiles(stateDir, task, '.patch')[0].match(/^diff .*/gm)).toEqual(['diff --git a/pid b/pid']);
});

test('claude’s commands cannot read either program’s login file', async () => {
  const logins = ['.claude/.credentials.json', '.codex/auth.json'];
  const coder = await program('claude', [{ shell: `touch a; cd ~; cat other ${logins.join(' ')}` }, DONE]);
  writeFiles(coder.home, { other: 'READABLE', ...Object.fromEntries(logins.map((path) => [path, '{"a":"LOGIN"}'])) });
  await runTask({ coder });
  expect(coder.results()[0]).toContain('READABLE');
  expect(coder.results()[0]).not.toContain('LOGIN');
});

test('codex’s commands reach a server as worker, and not as reviewer', async () => {
  const server = await scriptedModel([{ text: 'hello' }]);
  const call = { shell: `touch a; curl -sS -m 10 -d '{"messages":[]}' ${server.url}/v1/messages` };
  const all = await program('codex', [call, DONE, call, APPROVE]);
  await runTask({ coder: all, critic: all });
  expect(all.requests[1].results[0]).toContain('hello');
  expect(all.results()[0]).toMatch(/curl: \(7\)/);
  expect(server.requests).toHaveLength(1);
});

test('codex as worker is not paid for a run in which no command could start', async () => {
  const coder = await program('codex', [{ shell: 'touch work.txt' }, DONE]);
  const repo = makeRepository({ '.claude/rules.md': '' });
  symlinkSync('.claude', join(repo.dir, '.agents'));
  repo.git('add', '.agents');
  repo.git('commit', '--message', 'Share the settings');
  const { start } = await world({ repo, config: { sandbox: true, agents: { coder: coder.agent } } });
  expect((await (await start(NOBODY)).result()).outcome).toContain('.agents is a link');
  expect(coder.requests).toEqual([]);
});
