import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { APPROVE, logFiles, NOBODY, sh, spawnWorker } from '../failures/support.ts';
import { SHARED_SCRATCH, scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

const linux = process.platform === 'linux';

/** A script that leaves children of every awkward kind. They all hold its output open. */
function family() {
  const pids = join(scratch(), 'pids');
  // In a sandbox their ids are not the host's, so they are known by this.
  const sleep = `sleep 120.${randomInt(1e8, 1e9)}`;
  const child = (prelude = '') => `/bin/sh -c '${prelude} echo $$ >> ${pids}; exec ${sleep}'`;
  const children = [
    `${child()} &`,
    `${child('trap "" TERM;')} &`,
    `perl -e 'setpgrp; exec @ARGV' ${child()} &`,
    ...(linux ? [`(setsid env -i ${child()} &);`] : []),
  ];
  const listed = () => (existsSync(pids) ? readFileSync(pids, 'utf8').trim().split('\n').map(Number) : []);
  return {
    script: `echo $$ >> ${pids}; ${children.join(' ')} until [ $(wc -l < ${pids}) -gt ${children.length} ]; do sleep 0.02; done`,
    born: () => expect.poll(listed).toHaveLength(children.length + 1),
    alive: () =>
      execFileSync('ps', ['-Awwo', 'command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
        .split('\n')
        .filter((line) => line.includes(sleep)),
  };
}

describe.each([
  ['in the sandbox', SHARED_SCRATCH],
  ['without one', false],
])('%s', (_, sandbox) => {
  test('no descendant outlives an agent that ends by itself', async () => {
    const { script, born, alive } = family();
    const { start } = await world({ config: { sandbox, agents: { critic: sh(`${script}; ${APPROVE}`) } } });
    expect((await (await start()).result()).status).toBe('approved');
    await born();
    expect(alive()).toEqual([]);
  });

  test.each([
    ['close', (task) => task.close({ by: 'anyone' })],
    ['cancellation', (task, { temporal }) => temporal.workflow.getHandle(task.id).cancel()],
  ])('%s ends an agent’s whole tree within 5 s, and keeps its files off the branch', async (_, stop) => {
    const { script, born, alive } = family();
    const coder = sh(`echo half > half.txt; ${script}; wait`);
    // As the embedded worker. Any other hears of it later the longer the agent has run, and has 10 s.
    const given = await world({ config: { sandbox, agents: { coder } }, heartbeatMs: 500 });
    const task = await given.start();
    await born();
    expect(alive()).not.toEqual([]);
    await stop(task, given);
    await expect.poll(alive, { timeout: 5000 }).toEqual([]);
    expect(await task.result()).toMatchObject({ status: 'closed', change: { files: 0 }, usage: { runs: 1 } });
    expect(logFiles(given.stateDir, task, '.patch')).toEqual([expect.stringContaining('+half')]);
  });

  test('a timeout ends the tree within 5 s', async () => {
    const { script, born, alive } = family();
    // The sandbox and the children have to start within it.
    const coder = sh(`${script}; wait`, { timeout: '5s', attempts: 1 });
    const { hold, usage } = await held(await (await world({ config: { sandbox, agents: { coder } } })).start());
    await born();
    expect(alive()).toEqual([]);
    expect(hold.detail).toContain('coder failed: timed out after 5.0s');
    expect(usage.ms).toBeLessThan(5000 + 5000);
  });

  test('the tree ends when the Temporal worker is killed outright', async () => {
    const { script, born, alive } = family();
    const agents = { coder: sh(`${script}; wait`, { env: { NODE_OPTIONS: '' } }), critic: sh(APPROVE) };
    const given = await world({ config: { sandbox, agents }, worker: false });
    // Such a module is found only from the worker's own folder. The agent has no use for it.
    writeFiles(given.repo.dir, { 'node_modules/apm/index.js': '' });
    const { worker } = spawnWorker(given, { variables: { NODE_OPTIONS: '--require apm' } });
    await given.start();
    await born();
    worker.kill('SIGKILL');
    await expect.poll(alive, { timeout: 10_000 }).toEqual([]);
  });

  test('an agent that is stopped has time to clean up', async () => {
    const dir = scratch();
    const coder = sh(
      `trap 'trap "" TERM; sleep 0.2; touch ${dir}/cleaned; exit' TERM; touch ${dir}/ready; sleep 120 & wait`,
    );
    const task = await (await world({ config: { sandbox, agents: { coder } } })).start();
    await expect.poll(() => existsSync(join(dir, 'ready'))).toBe(true);
    await task.close({ by: 'lead' });
    await task.result();
    expect(existsSync(join(dir, 'cleaned'))).toBe(true);
  });
});

test('a function that ignores its signal is left behind', async () => {
  const { start, runs } = await world({
    config: { agents: { coder: { timeout: '50ms', attempts: 1 } } },
    agents: { coder: () => new Promise(() => {}) },
  });
  expect((await (await start(NOBODY)).result()).outcome).toContain('timed out');
  expect(runs[0].signal.aborted).toBe(true);
});
