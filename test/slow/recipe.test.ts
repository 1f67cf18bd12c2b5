import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ONE_ROUND } from '../approval/support.ts';
import { gated, runsOf } from '../durability/support.ts';
import { changesFiles } from '../support/agents.ts';
import { approved } from '../support/branches.ts';
import { writeFiles } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

/** A task whose configuration loses its checks while the worker runs. */
async function losingChecks(checks, meanwhile = () => {}) {
  const worker = gated(changesFiles);
  const made = await world({ config: { checks }, agents: { coder: worker.agent } });
  const task = await made.start(ONE_ROUND);
  await worker.reached;
  made.configure({});
  meanwhile(made);
  worker.open();
  return { ...made, task, state: await held(task) };
}

const asAnotherHost = ({ stateDir }) => rmSync(join(stateDir, 'recipes'), { recursive: true });

test.for([
  ['on this host', () => {}],
  ['on a host that never saw them', asAnotherHost],
])('a task keeps the checks that it started with, %s', async ([, meanwhile]) => {
  const { state } = await losingChecks(['false'], meanwhile);
  expect(state.checks).toMatchObject({ status: 'failed', results: [{ run: 'false' }] });
});

test("a person's decision takes up the current ones, and an event says what changed", async () => {
  const { task } = await losingChecks(['false']);
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'Again' });
  expect(await task.result()).toMatchObject({ status: 'approved', checks: { status: 'none' } });
  expect(await eventsOf(task, 'recipe.changed')).toMatchObject([
    { changes: [{ key: 'checks', from: expect.stringContaining('false'), to: 'none' }] },
  ]);
});

test('a secret that is written in a check still reaches it, and not Temporal', async () => {
  vi.stubEnv('SHOP_TOKEN', 'kq83-hd72-ZZ19');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { task, state, temporal } = await losingChecks(['echo kq83-hd72-ZZ19 | grep -v ^kq83']);
  expect(state.checks.status).toBe('failed');
  const [{ events }] = await runsOf(temporal, task.id);
  const payloads = events
    .map((event) => event[event.attributes])
    .flatMap(({ input, result }) => (input ?? result)?.payloads ?? []);
  expect(payloads.map(({ data }) => Buffer.from(data ?? '').toString()).join()).not.toContain('kq83-hd72-ZZ19');
});

test.for([
  ['is not installed', 'no-such-program --version', 'could not start'],
  ['is not executable', './README.md', 'could not start'],
  ['hangs', { run: 'sleep 60', timeout: '300ms' }, 'timed out'],
])('a check that %s, on the base too, holds the task after one agent run', async ([, check, why]) => {
  const { start, trace } = await world({ config: { checks: [check] } });
  const state = await held(await start());
  expect(state).toMatchObject({
    hold: { reason: 'blocked', detail: expect.stringContaining(why) },
    changesRequestedCount: 0,
  });
  expect(trace()).toBe('i0');
});

test('once the check is mended, `resume` goes on with no new run of the worker', async () => {
  const { start, trace, configure } = await world({ config: { checks: ['no-such-program'] } });
  const task = await start();
  await held(task);
  configure({ checks: ['true'] });
  await task.resume({ by: 'lead', hold: 1 });
  expect([(await task.result()).checks.status, trace()]).toEqual(['passed', 'i0 R']);
});

test("a check that only the change keeps from starting is the worker's to mend", async () => {
  const { start } = await world({ files: { 'work.txt': 'true\n' }, config: { checks: ['sh work.txt'] } });
  expect(await held(await start(ONE_ROUND))).toMatchObject({ hold: { reason: 'cap' }, checks: { status: 'failed' } });
});

test('of a failure that the base shares, the worker is shown both outputs, and told how to ask for a person', async () => {
  const { start } = await world({ config: { checks: ['echo files: $(ls); false'] } });
  expect((await held(await start(ONE_ROUND))).latestReview.summary).toMatch(
    /answer `blocked`\.\nfiles: README.md work.txt\n\nOn the base .*\nfiles: README.md$/,
  );
});

test('a base is tried once for all the tasks that start from it', async () => {
  const { start, stateDir, cli } = await world({ config: { checks: ['test ! -e work.txt'], concurrency: 4 } });
  const tasks = await Promise.all([1, 2, 3].map(() => start(ONE_ROUND)));
  await Promise.all(tasks.map((task) => held(task)));
  const logs = await Promise.all(tasks.map(({ id }) => cli('logs', id, '--no-prompts')));
  expect(logs.filter(({ stdout }) => stdout.includes('[on the base'))).toHaveLength(1);
  expect(tasks.flatMap(({ id }) => readdirSync(join(stateDir, 'checkouts', id)))).not.toContain('base-1');
});

test.for([
  ['passes', { checks: ['test -e README.md'] }, 0, 'passed'],
  ['fails', { checks: ['test -e uncommitted'] }, 1, 'failed'],
  ['cannot start', { checks: ['no-such-program'] }, 1, 'blocked'],
  ['has a set-up that fails', { setup: 'false', checks: ['true'] }, 1, 'blocked'],
  ['has a formatter that is missing', { format: ['no-such-program'], checks: ['true'] }, 1, 'failed'],
  ['has no checks', {}, 1, 'none'],
])('`lastword check` on a commit that %s', async ([, config, code, status]) => {
  const { cli, repo, stateDir } = await world({ config, worker: false });
  writeFiles(repo.dir, { uncommitted: '' });
  const result = await cli('check', '--json');
  expect([result.code, result.json().status]).toEqual([code, status]);
  expect(readdirSync(join(stateDir, 'checkouts'))).toEqual([]);
});

test('`lastword check REF` tells a fault of that commit from one of the base', async () => {
  const { cli, repo } = await world({ config: { checks: ['test ! -e broken', 'false'] }, worker: false });
  repo.git('branch', 'draft');
  repo.commitOn('draft', { broken: '' });
  const { stdout } = await cli('check', 'draft');
  expect(stdout).toMatch(/test ! -e broken: failed \(.*\n {2}false: failed, and also fails on the base/);
});

test('`lastword check` prints the output of a failing check once', async () => {
  const { cli } = await world({ config: { checks: ['expr 40 + 2; false'] }, worker: false });
  expect((await cli('check')).stdout.match(/^42$/gm)).toHaveLength(1);
});

test('`lastword check` names a ref that does not exist', async () => {
  const { cli } = await world({ worker: false });
  expect(await cli('check', 'nowhere')).toMatchObject({ code: 1, stderr: expect.stringContaining('"nowhere" is not') });
});

test('a task with no checks is approved, and they are not said to have passed', async () => {
  const { start } = await world();
  expect((await approved(await start())).checks).toEqual({ status: 'none', results: [] });
});
