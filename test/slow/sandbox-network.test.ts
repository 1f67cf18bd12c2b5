import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APPROVE, NOBODY, sh } from '../failures/support.ts';
import { meddleWithHeldTask, REFUSED, UNREACHABLE } from '../sandbox/meddling.ts';
import { check, checkByCommand, greeter, PLANTED } from '../sandbox/support.ts';
import { writes } from '../support/agents.ts';
import { scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';

const linux = test.runIf(process.platform === 'linux');

/** Serves its task's name on a fixed port, waits until the other task serves too, and asks who answers. */
const APP_TEST = `
const fs = require('node:fs');
const [name, meeting] = [fs.readFileSync('name', 'utf8'), process.argv[2]];
require('node:http').createServer((_, response) => response.end(name)).listen(38080, '127.0.0.1', async () => {
  fs.writeFileSync(meeting + '/' + name, '');
  while (fs.readdirSync(meeting).length < 2) await new Promise((resolve) => setTimeout(resolve, 20));
  process.exit((await (await fetch('http://127.0.0.1:38080')).text()) === name ? 0 : 1);
});`;

linux('two tasks whose tests use one port at the same time each see their own server', async () => {
  const meeting = scratch();
  const { start } = await world({
    files: { 'test.cjs': APP_TEST },
    config: { checks: [`node test.cjs ${meeting}`], sandbox: { write: [meeting] } },
    agents: { coder: (run) => writes({ name: run.taskId })(run) },
  });
  const tasks = await Promise.all([start(NOBODY), start(NOBODY)]);
  const results = await Promise.all(tasks.map((task) => task.result()));
  expect(results).toMatchObject([1, 2].map(() => ({ status: 'approved', round: 0 })));
});

linux("only setup and a check with network: true reach the host's loopback", async () => {
  const { call } = await greeter();
  const { results, output } = await check(() => ({ setup: call, checks: [call, { run: call, network: true }] }));
  expect(results.map(({ passed }) => passed)).toEqual([false, true]);
  expect(output.split(PLANTED)).toHaveLength(3);
});

linux('no decision, termination or poll for work gets through from setup, a check or a command agent', async () => {
  const printed = await meddleWithHeldTask((line) => ({
    setup: line,
    checks: [line, { run: line, network: true }],
    agents: { coder: sh(`${line}; touch work.txt`), critic: sh(`${line}; ${APPROVE}`) },
  }));
  // Setup runs for the worker and for the checks.
  expect(printed.sort()).toEqual([...Array(5).fill(REFUSED), UNREACHABLE]);
});

test('checks with network: true run one at a time, across projects', async () => {
  const dir = scratch();
  const run = `echo in >> ${dir}/log; sleep 2; echo out >> ${dir}/log`;
  await Promise.all(
    [1, 2, 3].map(() => checkByCommand(() => ({ checks: [{ run, network: true }], sandbox: { write: [dir] } }))),
  );
  expect(readFileSync(join(dir, 'log'), 'utf8')).toBe('in\nout\n'.repeat(3));
});

test("a host's socket opens to a path that names it, and not to its folder", async () => {
  const dir = scratch();
  const { call } = await greeter(join(dir, 's'));
  const through = (path) => check(() => ({ checks: [call], sandbox: { write: [path] } }));
  expect((await through(dir)).status).toBe('failed');
  expect((await through(join(dir, 's'))).output).toContain(PLANTED);
});

test('a check can use a Unix socket of its own', async () => {
  const run = `node -e "const s = os.tmpdir() + '/s'; net.createServer(() => process.exit()).listen(s, () => net.connect(s))"`;
  expect((await check(() => ({ checks: [run] }))).status).toBe('passed');
});
