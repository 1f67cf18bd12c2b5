import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { approves, changesFiles, inTurn, neverApproves } from '../support/agents.ts';
import { scratch } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';
import { NOBODY } from './support.ts';

const costing = (usd, agent) => (run) => {
  run.reportUsage({ inputTokens: 100, outputTokens: 10, usd });
  return agent(run);
};

test('usage counts failed tries, and a cost that was not reported is unknown', async () => {
  const crashes = () => Promise.reject(new Error('down'));
  const { start } = await world({
    config: { agents: { coder: { backoff: '1ms' } } },
    agents: { coder: inTurn(costing(1, crashes), costing(Number.NaN, crashes), costing(2, changesFiles)) },
  });
  const task = await start();
  const { usage } = await task.result();
  expect(usage).toMatchObject({ runs: 4, unpricedRuns: 2, usd: 3, inputTokens: 300, outputTokens: 30 });
  expect((await eventsOf(task, 'run.finished')).map(({ usage }) => usage.usd)).toEqual([1, null, 2, null]);
});

test('a spent budget holds before the next run; a decision renews it, and reassign does not', async () => {
  const { start, trace } = await world({
    config: { policy: { budget: { usd: 3 } } },
    agents: { coder: costing(1, changesFiles), critic: costing(1, neverApproves) },
  });
  const task = await start();
  expect((await held(task)).hold.reason).toBe('budget');
  await task.reassign({ by: 'lead', hold: 1, to: 'other' });
  expect(trace()).toBe('i0 R s1');
  const { hold } = await task.state();
  await task.resume({ by: 'other', hold: hold.number });
  expect(await held(task, hold.number + 1)).toMatchObject({ hold: { reason: 'budget' }, usage: { usd: 6 } });
  expect(trace()).toBe('i0 R s1 R s2 R');
});

test('doctor says which agents a budget in dollars does not bind, until it has minutes too', async () => {
  const { cli, configure } = await world({ worker: false });
  const adviceOn = async (budget) => {
    const agents = { coder: { command: ['true'] }, critic: { command: ['true'] } };
    configure({ agents, checks: ['true'], sandbox: false, policy: { budget } });
    return (await cli('doctor', '--json')).json().checks[0].mend;
  };
  expect(await adviceOn({ usd: 5 })).toContain('report no cost (coder, critic)');
  expect(await adviceOn({ usd: 5, minutes: 60 })).toBeUndefined();
});

test('a budget in minutes binds agents that report no cost; with nobody to ask it is needs_work', async () => {
  const { start, trace } = await world({ agents: { coder: (run) => delay(100).then(() => changesFiles(run)) } });
  const task = await start({ ...NOBODY, policy: { budget: { minutes: 0.001 } } });
  expect(await task.result()).toMatchObject({ status: 'needs_work', usage: { usd: null } });
  expect(trace()).toBe('i0');
});

test('with every slot taken, other agents wait, and a decision and its notification do not', async () => {
  const told = join(scratch(), 'told');
  const { start, runs } = await world({
    config: { concurrency: 1, notify: [{ command: ['touch', told], on: ['task.ended'] }] },
    agents: {
      coder: inTurn(changesFiles, ({ signal }) => delay(600_000, null, { signal })),
      critic: (run) => ({ ...approves(run), verdict: 'blocked' }),
    },
  });
  const waiting = await start();
  await held(waiting);
  await Promise.all([start(), start()]);
  await expect.poll(() => runs.length).toBe(3);

  expect(await waiting.approve({ by: 'lead', hold: 1 })).toMatchObject({ status: 'accepted' });
  expect((await waiting.result()).status).toBe('approved');
  await expect.poll(() => existsSync(told)).toBe(true);
  expect(runs).toHaveLength(3);
});
