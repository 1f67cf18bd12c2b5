import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { neverApproves } from '../support/agents.ts';
import { world } from '../support/world.ts';

test('the ticket service starts a task, hears its events and closes it on a merge', async () => {
  const { env, taskQueue, lastword } = await world({
    config: { policy: { maxReviewRounds: 2 } },
    agents: { critic: neverApproves },
  });
  const service = spawn(process.execPath, ['examples/ticket-service/server.mjs'], {
    env: { ...process.env, ...env, TASK_QUEUE: taskQueue, TOKEN: 'token', PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void service.kill());
  const lines = [];
  service.stdout.on('data', (block) => lines.push(...String(block).trim().split('\n')));
  await expect.poll(() => lines[0]).toContain('Listening');
  const post = async (path, body, token = 'token') => {
    const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
    const response = await fetch(`${lines[0].split(' ').at(-1)}/${path}`, request);
    return [response.status, await response.json()];
  };

  const ticket = { number: 9042, text: 'Add a date filter', assignee: 'lead' };
  expect((await post('tickets', ticket, 'guess'))[0]).toBe(401);
  expect(await post('tickets', ticket)).toEqual([200, { task: 'ticket-9042' }]);
  expect(await post('tickets', ticket)).toEqual([200, { task: 'ticket-9042' }]);
  expect((await post('tickets', { ...ticket, text: 'Another' }))[0]).toBe(409);
  expect((await post('tickets', { ...ticket, text: '' }))[0]).toBe(400);
  await expect.poll(() => lines).toContain('ticket-9042: waits for lead');

  const merge = { branch: 'lastword/ticket-9042', by: 'lead' };
  expect(await post('merged', merge)).toMatchObject([200, { status: 'accepted' }]);
  await expect
    .poll(() => lines.slice(1))
    .toEqual(['round 0', 'round 1', 'waits for lead', 'merged'].map((line) => `ticket-9042: ${line}`));
  expect(await post('merged', merge)).toMatchObject([200, { status: 'accepted' }]);
  expect((await lastword.task('ticket-9042').state()).metadata).toEqual({ ticket: 9042 });
});
