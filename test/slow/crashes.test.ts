import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { processesNaming, spawnWorker } from '../durability/processes.ts';
import { repositoryAt, scratch, writeFiles } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

const AGENT = fileURLToPath(new URL('../durability/waiting-agent.sh', import.meta.url));
const APPROVES = { command: ['echo', '{"verdict": "approved", "summary": "Good."}'], attempts: 1 };
const SIGN_OFF = { policy: { stages: [{ name: 'sign-off', approvers: ['lead'] }] } };

const wholeWork = (number) => `try ${number} began\ntry ${number} ended`;

/** Workers are processes here. The agent has one attempt, so a try that counted as failed would hold the task. */
async function worldOfProcesses(config = {}) {
  const tries = scratch();
  const agents = { coder: { command: ['sh', AGENT, tries], attempts: 1 }, critic: APPROVES };
  const place = await world({ worker: false, config: { agents, ...config } });
  const configPath = join(place.repo.dir, 'lastword.yaml');
  const fileOf = (task, number, name) => join(tries, `${task.id}.${number}`, name);
  const appears = (file) => expect.poll(() => existsSync(file)).toBe(true);
  return {
    ...place,
    tries,
    configPath,
    spawn: () => spawnWorker(configPath, place.env),
    began: (task, number) => appears(fileOf(task, number, 'cwd')),
    cwdOf: (task, number) => readFileSync(fileOf(task, number, 'cwd'), 'utf8').trim(),
    finish(task, number) {
      writeFileSync(fileOf(task, number, 'go'), '');
      return appears(fileOf(task, number, 'ended'));
    },
  };
}

async function expectWorkOfTry(number, task, repo) {
  const { status, branch, commit } = await task.result();
  expect([status, repo.git('rev-parse', branch)]).toEqual(['approved', commit]);
  expect(repo.git('show', `${branch}:work.txt`)).toBe(wholeWork(number));
  expect((await eventsOf(task, 'run.finished')).filter(({ failure }) => failure)).toEqual([]);
}

function patchesOf(stateDir, task) {
  const dir = join(stateDir, 'logs', task.id);
  return readdirSync(dir).flatMap((name) => (name.endsWith('.patch') ? [readFileSync(join(dir, name), 'utf8')] : []));
}

test("a killed worker's step is taken up by another, and what its try left is kept as a patch", async () => {
  const { start, spawn, began, finish, repo, stateDir, tries } = await worldOfProcesses();
  const doomed = await spawn();
  const task = await start();
  await began(task, 1);
  await spawn();
  await doomed.end('SIGKILL');
  const killedAt = Date.now();
  await expect.poll(() => processesNaming(tries), { timeout: 15_000 }).toEqual([]);
  await began(task, 2);
  console.log(`Taken up after ${((Date.now() - killedAt) / 1000).toFixed(1)} s`);

  await finish(task, 2);
  await expectWorkOfTry(2, task, repo);
  expect(patchesOf(stateDir, task)).toEqual([expect.stringContaining('+try 1 began')]);
});

test('a worker that thaws after its steps were given to another cannot move a branch or disturb their tries', async () => {
  const { start, spawn, began, finish, cwdOf, repo, tries } = await worldOfProcesses({ concurrency: 3 });
  const frozen = await spawn();
  const tasks = await Promise.all([start(), start(), start(SIGN_OFF)]);
  const [stillRunning, finished, overtaken] = tasks;
  await Promise.all(tasks.map((task) => began(task, 1)));
  frozen.signal('SIGSTOP');
  await Promise.all([finish(finished, 1), finish(overtaken, 1), spawn()]);
  await Promise.all(tasks.map((task) => began(task, 2)));
  await finish(overtaken, 2);
  await held(overtaken);
  const branches = repo.git('branch', '--verbose');

  frozen.signal('SIGCONT');
  // It drains first, so by its exit it has done all that it ever would.
  expect(await frozen.end('SIGTERM')).toBe(0);
  expect(repo.git('branch', '--verbose')).toBe(branches);
  for (const task of [stillRunning, finished]) {
    expect(readFileSync(join(cwdOf(task, 2), 'work.txt'), 'utf8')).toBe('try 2 began\n');
    await finish(task, 2);
  }
  await overtaken.approve({ by: 'lead', hold: 1 });
  for (const task of tasks) await expectWorkOfTry(2, task, repo);
  expect(processesNaming(tries)).toEqual([]);
});

test('an agent that ends within the drain time is recorded, and not run again', async () => {
  const { start, spawn, began, finish, repo } = await worldOfProcesses();
  const old = await spawn();
  const task = await start();
  await began(task, 1);
  const exited = old.end('SIGTERM');
  await expect.poll(() => old.log).toContain('Draining');
  await finish(task, 1);
  expect(await exited).toBe(0);
  await spawn();
  await expectWorkOfTry(1, task, repo);
});

test('an agent or a check that outlasts the drain time is run again, and has not failed', async () => {
  const checks = scratch();
  const { start, spawn, began, finish, repo, stateDir } = await worldOfProcesses({
    drainTime: '500ms',
    checks: [`if mkdir '${checks}/began'; then sleep 600; fi`],
  });
  const first = await spawn();
  const task = await start();
  await began(task, 1);
  expect(await first.end('SIGTERM')).toBe(0);
  const second = await spawn();
  await began(task, 2);
  await finish(task, 2);
  await expect.poll(() => readdirSync(checks)).toEqual(['began']);
  expect(await second.end('SIGTERM')).toBe(0);
  await spawn();
  await expectWorkOfTry(2, task, repo);
  expect(await eventsOf(task, 'checks')).toMatchObject([{ passed: true }]);
  expect(patchesOf(stateDir, task)).toEqual([expect.stringContaining('+try 1 began')]);
});

test('workers that share only the remote finish a task between them, though one is lost with its disk', async () => {
  const { start, began, finish, repo, configPath, env, cwdOf } = await worldOfProcesses({
    checks: ['grep -q "try 3" work.txt'],
  });
  const remote = repositoryAt(scratch());
  remote.git('clone', '--quiet', '--bare', repo.dir, '.');
  const config = { ...JSON.parse(readFileSync(configPath, 'utf8')), repo: pathToFileURL(remote.dir).href };
  rmSync(repo.dir, { recursive: true });
  const [lost, other] = [scratch(), scratch()];
  const spawnOn = (host) => {
    writeFiles(host, { 'lastword.yaml': JSON.stringify(config) });
    return spawnWorker(join(host, 'lastword.yaml'), { ...env, LASTWORD_STATE_DIR: host });
  };

  const doomed = await spawnOn(lost);
  const task = await start();
  await began(task, 1);
  await finish(task, 1);
  await began(task, 2);
  await spawnOn(other);
  await doomed.end('SIGKILL');
  rmSync(lost, { recursive: true, maxRetries: 5 });
  await began(task, 3);
  await finish(task, 3);

  const { status, round, branch, commit } = await task.result();
  expect([status, round, remote.git('rev-parse', branch)]).toEqual(['approved', 1, commit]);
  expect(remote.git('show', `${branch}:work.txt`)).toBe(`${wholeWork(1)}\n${wholeWork(3)}`);
  expect([cwdOf(task, 1).startsWith(lost), cwdOf(task, 3).startsWith(other)]).toEqual([true, true]);
  expect(remote.git('for-each-ref', 'refs/lastword')).toBe('');
});
