import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { create } from 'tar';
import { expect, inject, onTestFinished, test } from 'vitest';
import { fromArchive } from '../../../dist/host/fetch-program.js';
import { pidsOf, processesIn, slowWorker } from '../../cli/background.ts';
import { CONFIG, embeddedProject, holdTask, onOwnPorts } from '../../cli/project.ts';
import { runCli } from '../../support/cli.ts';
import { scratch, writeFiles } from '../../support/repository.ts';

async function listen(port, handler) {
  const server = createServer(handler).listen(port, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

test('commands that race start one server; tasks outlast it, even when its ports are then taken', async () => {
  const { cli, env } = await onOwnPorts(embeddedProject());
  const ups = await Promise.all([1, 2, 3].map(() => cli('up', '--json')));
  const { address, uiUrl, apiKey } = ups[0].json();
  expect(ups.map((up) => up.json().address)).toEqual([address, address, address]);
  expect(ups.filter(({ stderr }) => stderr.includes('Started Temporal'))).toHaveLength(1);
  expect(['temporal', 'gate', 'worker'].map((kind) => pidsOf({ env }, kind).length)).toEqual([1, 1, 1]);
  expect(address).toMatch(/^127\.0\.0\.1:/);
  expect(await (await fetch(uiUrl)).text()).toContain('<html');
  const namespace = execFileSync(inject('temporal').cli, [
    'operator',
    'namespace',
    'describe',
    '--address',
    address,
    '--api-key',
    apiKey,
    '--tls=false',
    '-o',
    'json',
  ]);
  expect(Number.parseInt(JSON.parse(namespace).config.workflowExecutionRetentionTtl, 10)).toBeGreaterThan(
    99 * 365 * 24 * 3600,
  );

  expect((await cli('run', 'Easy', '--id', 'easy')).code).toBe(0);
  expect((await cli('run', 'STUBBORN', '--id', 'hard', '--max-review-rounds', '1')).code).toBe(3);
  expect((await cli('down', '--json')).json()).toEqual({ stopped: true });
  expect(processesIn(env.LASTWORD_STATE_DIR)).toEqual([]);

  for (const url of [`http://${address}`, uiUrl]) await listen(Number(new URL(url).port));
  expect((await cli('show', 'easy', '--json')).json().status).toBe('approved');
  expect((await cli('up', '--json')).json().address).not.toBe(address);
  expect((await cli('approve', 'hard', '--hold', '1')).code).toBe(0);
  expect((await cli('watch', 'hard')).code).toBe(0);
});

test('a server that is killed comes back, and a killed gate takes the server and the worker with it', async () => {
  const project = embeddedProject();
  const { cli, env } = project;
  await holdTask(cli);

  process.kill(pidsOf(project, 'temporal')[0], 'SIGKILL');
  await expect.poll(async () => (await cli('show', 'hard', '--json')).json().status).toBe('waiting');

  process.kill(pidsOf(project, 'gate')[0], 'SIGKILL');
  await expect.poll(() => processesIn(env.LASTWORD_STATE_DIR)).toEqual([]);
  expect((await cli('reject', 'hard', '--hold', '1')).code).toBe(0);
});

test.for(['repository', 'state directory'])('the background processes end once their %s is gone', async (what) => {
  const { cli, cwd, env } = embeddedProject();
  const { stateDir } = (await cli('up', '--json')).json();
  rmSync(what === 'repository' ? cwd : stateDir, { recursive: true });
  await expect.poll(() => processesIn(env.LASTWORD_STATE_DIR)).toEqual([]);
});

test.for(['worker', 'gate'])('when the %s is killed under `run`, that starts it again', async (kind) => {
  const agent = slowWorker();
  const project = await onOwnPorts(embeddedProject(agent.config));
  const { ended } = project.spawn('run', 'Slow');
  await agent.began();
  process.kill(pidsOf(project, kind)[0], 'SIGKILL');
  agent.letGo();
  const { code, stdout, stderr } = await ended;
  expect(code, stdout + stderr).toBe(0);
  expect(stderr).toMatch(/Started .*\nStarted /s);
});

test('`down` during `run` stops the agent and ends `run`, which says why; the task goes on later', async () => {
  const agent = slowWorker();
  const { cli, spawn, env } = embeddedProject(agent.config);
  const { ended } = spawn('run', 'Slow', '--id', 'slow');
  await agent.began();
  await cli('down');
  expect(await ended).toMatchObject({ code: 1, stderr: expect.stringContaining('stopped by "lastword down"') });
  expect(processesIn(env.LASTWORD_STATE_DIR)).toEqual([]);
  agent.letGo();
  expect((await cli('watch', 'slow')).code).toBe(0);
});

test.for([
  ['running', '{"identity":'],
  ['stopped', '{"identity":'],
  ['stopped', '{"identity":7,"ports":{"port":"x","uiPort":-1}}'],
])('with the server %s, the record %s loses no task and starts no second server', async ([state, text]) => {
  const project = embeddedProject();
  const { cli } = project;
  await holdTask(cli);
  const { stateDir } = (await cli('up', '--json')).json();
  if (state === 'stopped') await cli('down');
  writeFileSync(join(stateDir, 'embedded.json'), text);
  expect((await cli('show', 'hard', '--json')).json().status).toBe('waiting');
  expect(pidsOf(project, 'temporal')).toHaveLength(1);
});

test('a TEMPORAL_CLI_PATH that names nothing is an error, not a download', async () => {
  const { cwd, env } = embeddedProject();
  const { code, stderr } = await runCli(['up'], { cwd, env: { ...env, TEMPORAL_CLI_PATH: '/nonexistent/temporal' } });
  expect([code, stderr]).toEqual([1, 'error: TEMPORAL_CLI_PATH: /nonexistent/temporal is not an executable file\n']);
});

test('a program is taken out of a download only if that has the right checksum', async () => {
  const [source, target] = [scratch(), scratch()];
  writeFiles(source, { temporal: 'the program', LICENSE: 'text' });
  const archive = await buffer(create({ cwd: source, gzip: true }, ['LICENSE', 'temporal']));
  const port = await listen(0, ({ url }, response) =>
    url === '/cli' ? response.end(archive) : response.writeHead(404).end(),
  );
  const get = (path, sha256) =>
    fromArchive({ url: `http://127.0.0.1:${port}${path}`, sha256, file: 'temporal' }, target);

  await expect(get('/gone', '')).rejects.toThrow('HTTP 404');
  await expect(get('/cli', '0'.repeat(64))).rejects.toThrow('SHA-256');
  expect(readdirSync(target)).toEqual([]);
  expect(readFileSync(await get('/cli', createHash('sha256').update(archive).digest('hex')), 'utf8')).toBe(
    'the program',
  );
});

/** A folder with the real CLI as `temporal`, which claims to have that server, and notes each start. */
function cliClaiming(server) {
  const dir = scratch();
  const script = `[ "$1" = --version ] && exec echo "temporal version 1.4.0 (Server ${server}, UI 2.39.0)"
    touch '${dir}/started'; exec '${inject('temporal').cli}' "$@"`;
  writeFileSync(join(dir, 'temporal'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return dir;
}

test('a database is opened only by the version of the server that made it', async () => {
  const { cli, cliAt, cwd } = embeddedProject();
  const old = cliClaiming('1.28.0');
  await cliAt(cwd, { TEMPORAL_CLI_PATH: join(old, 'temporal') })('up');
  await cli('down');
  expect(await cli('up')).toMatchObject({ code: 1, stderr: expect.stringMatching(/temporal.db was made by .* 1.28/) });
  expect((await cliAt(cwd, { TEMPORAL_CLI_PATH: '', PATH: `${old}:${process.env.PATH}` })('up')).code).toBe(0);
});

test('for a new database, the pinned CLI goes before another on PATH', async () => {
  const { cliAt, cwd } = embeddedProject();
  const [other, pinned, cache] = [cliClaiming('1.28.0'), cliClaiming('1.31.0'), scratch()];
  const cacheDir = join(cache, process.platform === 'darwin' ? 'Library/Caches' : '', 'lastword');
  cpSync(join(pinned, 'temporal'), join(cacheDir, 'temporal-1.7.0'));
  await cliAt(cwd, { TEMPORAL_CLI_PATH: '', HOME: cache, XDG_CACHE_HOME: cache, PATH: `${other}:${process.env.PATH}` })(
    'up',
  );
  expect([other, pinned].map((dir) => readdirSync(dir).includes('started'))).toEqual([false, true]);
});

test('with http_proxy set, Temporal and loopback are reached directly, and other hosts through the proxy', async () => {
  const [proxied, direct] = [[], []];
  const noting = (urls) => listen(0, ({ url }, response) => urls.push(url) && response.end());
  const proxy = `http://127.0.0.1:${await noting(proxied)}`;
  const notify = [`http://127.0.0.1:${await noting(direct)}/near`, 'http://hooks.invalid/far'];
  const { cliAt, cwd } = embeddedProject(
    `${CONFIG}notify: ${JSON.stringify(notify.map((webhook) => ({ webhook, on: ['task.ended'] })))}`,
  );
  const cli = cliAt(cwd, {
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: '',
    NO_PROXY: '',
    NODE_USE_ENV_PROXY: '1',
  });
  expect((await cli('run', 'Easy')).code).toBe(0);
  await expect.poll(() => [direct, proxied]).toEqual([['/near'], ['http://hooks.invalid/far']]);
});

test('the demo climbs every phase to a hold, approves it off a terminal, and leaves nothing running', () => {
  const dir = scratch();
  const env = {
    ...process.env,
    TMPDIR: dir,
    TEMPORAL_CLI_PATH: inject('temporal').cli,
    TEMPORAL_ADDRESS: '127.0.0.1:1',
  };
  const output = execFileSync(process.execPath, ['examples/demo/demo.mjs'], {
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    timeout: 100_000,
  });
  expect(output).toMatch(
    /Page: +http\S+\/tasks\/date-filter#.*Temporal UI: http.*first attempt.*standard fix.*deep fix.*rewritten spec.*Hold 1.*sends approve itself.*date-filter: approved/s,
  );
  expect(processesIn(dir)).toEqual([]);
});
