import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import pRetry from 'p-retry';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../dist/client/index.js';
import { passesOnClone, remoteOf } from '../approval/support.ts';
import { killableServer, spawnWorker } from '../durability/processes.ts';
import { range } from '../durability/support.ts';
import { makeRepository, scratch } from '../support/repository.ts';
import { eventsOf } from '../support/world.ts';

const AGENT = fileURLToPath(new URL('../landing/crowd-agent.sh', import.meta.url));
const CHECKS = ['test -z "$(cat numbers/* 2>/dev/null | sort | uniq -d)"'];
const IDS = Object.entries({ alone: 11, pair: 6, number: 3 }).flatMap(([kind, count]) =>
  range(0, count - 1).map((index) => `${kind}-${index}`),
);

const throughOutages = (call) => pRetry(call, { retries: 600, minTimeout: 500, factor: 1 });

/** A server, and two workers as on two hosts, each with a state directory of its own. */
async function crowd({ byUrl }) {
  const dir = scratch();
  const repo = makeRepository(undefined, join(dir, 'shop'));
  const base = byUrl ? remoteOf(repo) : repo;
  const [config, ledger] = [join(repo.dir, 'lastword.yaml'), join(dir, 'ledger')];
  const agents = { coder: { command: ['sh', AGENT, ledger] } };
  const settings = {
    repo: base.url,
    taskQueue: 'crowd',
    concurrency: 3,
    sandbox: { write: [dir] },
    checks: CHECKS,
    agents,
  };
  writeFileSync(config, JSON.stringify({ ...settings, policy: { worker: 'coder' } }));
  const server = await killableServer(dir);
  const startWorker = (host) =>
    spawnWorker(config, { TEMPORAL_ADDRESS: server.address, LASTWORD_STATE_DIR: join(dir, `host-${host}`) });
  const lastword = await connect({ taskQueue: 'crowd', address: server.address });
  onTestFinished(() => lastword.close());
  const start = (id, land = true) =>
    lastword.start({ id, request: `Add ${id}`, responsibleUserId: 'lead', policy: { land } });
  const runsOf = (id) =>
    readFileSync(ledger, 'utf8')
      .split('\n')
      .filter((line) => line.startsWith(`${id} `))
      .map((line) => line.slice(id.length + 1));
  return { dir, repo, base, server, startWorker, start, runsOf };
}

async function endOf(task) {
  const hold = await throughOutages(async () => {
    for await (const event of task.events()) if (event.type === 'hold.opened') return event.hold;
  });
  expect(hold?.detail, task.id).toBeUndefined();
  return await throughOutages(() => task.result());
}

function expectAllLandedOnce(base, results) {
  expect(results.map(({ status }) => status)).toEqual(IDS.map(() => 'merged'));
  const subjects = base.git('log', '--format=%s', 'main').split('\n');
  expect(subjects.filter((subject) => subject.startsWith('Add ')).sort()).toEqual(IDS.map((id) => `Add ${id}`).sort());
  expect(base.git('rev-list', '--merges', 'main')).toBe('');
  for (const commit of base.git('rev-list', 'main').split('\n'))
    expect(passesOnClone(base, commit, { checks: CHECKS }), commit).toBe(true);
  const files = base.git('grep', '-h', '', 'main', '--', '*.txt').split('\n');
  expect(files.sort()).toEqual(IDS.filter((id) => !id.startsWith('number')).sort());
  expect(base.git('branch', '--format=%(refname:short)')).toBe('main');
}

test('twenty tasks land on one base, and only those that collide cost more runs', { timeout: 600_000 }, async () => {
  const { base, startWorker, start, runsOf } = await crowd({ byUrl: false });
  const tasks = await Promise.all(IDS.map((id) => start(id)));
  await Promise.all([startWorker(0), startWorker(1)]);
  expectAllLandedOnce(base, await Promise.all(tasks.map(endOf)));
  expect(base.git('status', '--porcelain', '-uno')).toBe('');

  for (const id of IDS.filter((each) => each.startsWith('alone')))
    expect(runsOf(id)).toEqual(['worker initial', 'reviewer initial']);
  const afterFirstRound = IDS.filter((id) => id.startsWith('pair'))
    .flatMap(runsOf)
    .filter((run) => !run.endsWith('initial'));
  expect(afterFirstRound.sort()).toEqual([...Array(3).fill('reviewer merge'), ...Array(3).fill('worker merge')]);
  expect(IDS.filter((id) => runsOf(id).includes('worker standard'))).toHaveLength(2);
});

test('the same by URL, while workers and the server are killed and a person pushes', { timeout: 900_000 }, async () => {
  const { repo, base, server, startWorker, start } = await crowd({ byUrl: true });
  const workers = await Promise.all([startWorker(0), startWorker(1)]);
  const tasks = await Promise.all(IDS.map((id) => start(id)));
  const ending = Promise.all(tasks.map(endOf));
  const landings = () => base.git('log', '--format=%s', 'main').match(/^Add /gm)?.length ?? 0;
  const pushed = [];
  for (const [index, count] of [1, 5, 9, 13].entries()) {
    while (landings() < count) await Promise.race([ending, delay(50)]);
    if (index === 1) await server.killAndRestart();
    else {
      await workers[index % 2].end('SIGKILL');
      workers[index % 2] = await startWorker(index % 2);
    }
    await throughOutages(() => {
      repo.git('fetch', '--quiet', base.dir, 'main');
      repo.git('reset', '--hard', 'FETCH_HEAD');
      const commit = repo.commit({ [`person-${index}.md`]: 'x' });
      repo.git('push', '--quiet', base.dir, 'main');
      pushed.push(commit);
    });
  }
  expectAllLandedOnce(base, await ending);
  expect(base.git('rev-list', 'main').split('\n')).toEqual(expect.arrayContaining(pushed));
});

test('a kill between moving the base and recording it lands nothing twice, though the base moves on', async () => {
  const { dir, repo, base, startWorker, start } = await crowd({ byUrl: true });
  const moved = join(dir, 'moved');
  writeFileSync(
    join(base.dir, 'hooks/post-receive'),
    `#!/bin/sh\ngrep -q refs/heads/main && mkdir '${moved}' && exec sleep 60\ntrue\n`,
    { mode: 0o755 },
  );
  const worker = await startWorker(0);
  const task = await start('alone-0');
  await expect.poll(() => existsSync(moved)).toBe(true);
  await worker.end('SIGKILL');

  const landing = base.git('rev-parse', 'main');
  repo.git('pull', '--quiet', base.dir, 'main');
  const theirs = repo.commit({ 'alone-0.txt': 'rewritten\n' });
  repo.git('push', '--quiet', base.dir, 'main');
  await startWorker(1);
  expect(await endOf(task)).toMatchObject({ status: 'merged', mergeCommit: landing });
  expect(base.git('rev-parse', 'main')).toBe(theirs);
});

test('a reopening goes through a kill of the worker and of the server, as one new run', async () => {
  const { server, startWorker, start } = await crowd({ byUrl: false });
  const worker = await startWorker(0);
  const task = await start('alone-0', false);
  await endOf(task);
  const decision = { by: 'lead', comment: 'Look again', requestId: 'once' };
  const sent = task.reopen(decision).catch(() => {});
  await delay(30);
  await Promise.all([worker.end('SIGKILL'), server.killAndRestart()]);
  await Promise.all([sent, startWorker(1)]);
  await expect
    .poll(async () => (await task.reopen(decision).catch(() => ({}))).status, { timeout: 120_000 })
    .toBe('accepted');
  const { seq } = await endOf(task);
  expect((await eventsOf(task)).map((event) => event.seq)).toEqual(range(1, seq));
  expect(await eventsOf(task, 'decision.accepted')).toHaveLength(1);
});
