import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../dist/client/index.js';
import { groupMarkPrefix, markedIn } from '../../dist/host/process/table.js';
import { remoteOf } from '../approval/support.ts';
import { processesNaming } from '../durability/processes.ts';
import { gated } from '../durability/support.ts';
import { changesFiles, writes } from '../support/agents.ts';
import { approved, changesOf } from '../support/branches.ts';
import { repositoryAt, scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';

// Nothing waits for ever, or in silence.

test('`close` ends a task whose commit hangs in a git filter, and the filter with it', async () => {
  const started = join(scratch(), 'started');
  const { start, repo } = await world({
    files: { '.gitattributes': 'slow filter=slow\n' },
    agents: { coder: writes({ slow: 'x' }) },
  });
  repo.git('config', 'filter.slow.clean', `touch ${started}; sleep 600; : ${started}`);
  const task = await start();
  await expect.poll(() => existsSync(started)).toBe(true);
  await task.close({ by: 'lead' });
  expect((await task.result()).status).toBe('closed');
  expect(processesNaming(started)).toEqual([]);
});

test('a task that waits for a slot says so', async () => {
  const first = gated(changesFiles);
  const { start, cli } = await world({ config: { concurrency: 1 }, agents: { coder: first.agent } });
  const running = await start();
  await first.reached;
  const waiting = await start();
  await expect.poll(() => waiting.waitingFor()).toBe('slot');
  expect(await running.waitingFor()).toBeNull();
  expect((await cli('show', waiting.id)).stdout).toContain('waiting for a free slot');
  first.open();
});

test("a free slot goes to a review before it goes to another task's worker", async () => {
  const first = gated(changesFiles);
  const { start, trace } = await world({ config: { concurrency: 1 }, agents: { coder: first.agent } });
  const tasks = await Promise.all([1, 2, 3, 4, 5].map(() => start()));
  await first.reached;
  const waits = () => Promise.all(tasks.map((task) => task.waitingFor()));
  await expect.poll(async () => (await waits()).filter((wait) => wait === 'slot')).toHaveLength(4);
  first.open();
  await Promise.all(tasks.map((task) => task.result()));
  expect(trace()).toMatch(/R i0/);
});

test('a task whose worker has gone says so', async () => {
  const agent = gated(changesFiles);
  const { start, stopWorker } = await world({ agents: { coder: agent.agent } });
  const task = await start();
  await agent.reached;
  await stopWorker();
  await expect.poll(() => task.waitingFor()).toBe('worker');
});

test('someone who follows a task sends no query while nothing happens', async () => {
  const agent = gated(changesFiles);
  const { start, temporal, taskQueue } = await world({ agents: { coder: agent.agent } });
  const { id } = await start();
  await agent.reached;
  let queries = 0;
  const query = (input, next) => {
    queries++;
    return next(input);
  };
  const client = new Client({ connection: temporal.connection, interceptors: { workflow: [{ query }] } });
  const ended = approved((await connect({ taskQueue, client, timeoutMs: 30_000 })).task(id));
  await expect.poll(() => queries).toBe(1);
  await delay(2000);
  expect(queries).toBe(1);
  agent.open();
  await ended;
});

test('a remote that answers 403 is a refused login, and is not asked again and again', async () => {
  let requests = 0;
  const server = createServer((_, response) => {
    requests++;
    response.writeHead(403).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const { start } = await world({ config: { repo: `http://127.0.0.1:${server.address().port}/shop.git` } });
  expect(await (await start()).result()).toMatchObject({ status: 'failed', outcome: expect.stringContaining('403') });
  expect(requests).toBe(1);
});

test('a remote with SHA-256 ids works', async () => {
  const repo = repositoryAt(scratch());
  repo.git('init', '--quiet', '--initial-branch=main', '--object-format=sha256');
  repo.commit({ 'README.md': 'A shop.\n' });
  const remote = remoteOf(repo);
  const { start } = await world({ repo, config: { repo: remote.url, checks: ['git log'] } });
  expect(changesOf(remote, await approved(await start()))).toEqual(['A work.txt']);
});

test('where letter case is ignored, an id that differs from a branch only in that is refused', async () => {
  const { start, repo } = await world();
  repo.git('config', 'core.ignoreCase', 'true');
  repo.git('branch', 'lastword/Same-Letters');
  expect((await (await start({ id: 'same-letters' })).result()).outcome).toContain(
    'lastword/Same-Letters is in the way',
  );
});

test('a list that has shown every task offers no more', async () => {
  const { start, lastword, cli } = await world();
  await approved(await start());
  await expect.poll(async () => (await lastword.list()).tasks).toMatchObject([{ endedAt: expect.any(String) }]);
  expect((await cli('list', '--limit', '1')).stderr).toBe('');
});

test("macOS's way finds a shell whose environment cannot be seen, by its process group", async () => {
  const mark = String(process.pid).padStart(17, '9');
  const [shell, ...args] = [...groupMarkPrefix(mark, 'darwin'), '/bin/sh', '-c', 'echo; sleep 600; :'];
  const run = spawn(shell, args, { detached: true });
  onTestFinished(() => void process.kill(-run.pid, 'SIGKILL'));
  await once(run.stdout, 'data');
  const found = () => markedIn(execFileSync('ps', ['-axww', '-o', 'pid=,pgid=,command='], { encoding: 'utf8' }), mark);
  await expect.poll(found).toContain(run.pid);
  expect(found()).not.toContain(process.pid);
});

test('what a worker and its guardian leave when both are killed, the next worker ends', async () => {
  const { stateDir, startWorker } = await world({ worker: false });
  const name = scratch();
  const script = `
    import { recordOwnMark } from './dist/host/process/orphans.js';
    import { runProcess } from './dist/host/process/run.js';
    await recordOwnMark(process.env.STATE);
    const command = ['sh', '-c', 'echo; for i in $(seq 120); do sleep 1; done', process.env.NAME];
    await runProcess({ command, cwd: '/', env: process.env, signal: new AbortController().signal, onStdout: console.log });`;
  const worker = spawn(process.execPath, ['--input-type=module', '-e', script], {
    env: { ...process.env, STATE: stateDir, NAME: name },
  });
  await once(worker.stdout, 'data');
  const children = execFileSync('ps', ['-axww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' });
  const [, guardian] = new RegExp(`^ *(\\d+) +${worker.pid} .*lastword-guardian`, 'm').exec(children);
  process.kill(Number(guardian), 'SIGKILL');
  worker.kill('SIGKILL');
  await once(worker, 'exit');
  expect(processesNaming(name)).not.toEqual([]);
  await startWorker();
  expect(processesNaming(name)).toEqual([]);
});
