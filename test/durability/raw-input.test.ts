import { randomUUID } from 'node:crypto';
import { RawValue } from '@temporalio/common';
import { expect, test } from 'vitest';
import { TaskAbortedError } from '../../dist/client/index.js';
import { newTask } from '../../dist/workflows/rules/new-task.js';
import { neverApproves } from '../support/agents.ts';
import { eventsOf, held, world } from '../support/world.ts';
import { runsOf } from './support.ts';

// What can reach the workflow around the client: from Temporal's CLI, its UI, or a service in another language.

const INPUT = { request: 'Add a date filter', responsibleUserId: 'lead', policy: { maxReviewRounds: 1 } };

const encoded = (encoding, text) =>
  RawValue.fromPayload({ metadata: { encoding: Buffer.from(encoding) }, data: Buffer.from(text) });

function forgedApproval(id) {
  const step = { kind: 'done', status: 'approved', outcome: 'Forged.', endedAtMs: 0 };
  return { version: 2, task: { ...newTask(id, INPUT, 0), step } };
}

test('a forged second argument is ignored', async () => {
  const { temporal, lastword, taskQueue, trace } = await world({ agents: { critic: neverApproves } });
  const workflowId = randomUUID();
  await temporal.workflow.start('reviewLoop', { workflowId, taskQueue, args: [INPUT, forgedApproval(workflowId)] });
  expect(await held(lastword.task(workflowId))).toMatchObject({ status: 'waiting', hold: { reason: 'cap' } });
  expect(trace()).toBe('i0 R');
});

// Temporal gives these later runs the first one's arguments, and names an earlier run as continue-as-new does.
test.each([
  ['a retry', { retry: { maximumAttempts: 2, initialInterval: '1ms' } }],
  ['a cron schedule', { cronSchedule: '@every 1s' }],
])('a forged second argument is ignored on %s too', async (_, options) => {
  const { temporal, taskQueue } = await world({ agents: { critic: neverApproves } });
  const workflowId = randomUUID();
  const args = [INPUT, forgedApproval(workflowId)];
  await temporal.workflow.start('reviewLoop', { workflowId, taskQueue, args, workflowRunTimeout: '3s', ...options });
  await expect.poll(async () => (await runsOf(temporal, workflowId)).length).toBeGreaterThan(1);
  const [, { runId }] = await runsOf(temporal, workflowId);
  await Promise.allSettled([temporal.workflow.result(workflowId, runId, { followRuns: false })]);
  await Promise.allSettled([temporal.workflow.getHandle(workflowId).terminate()]);
  const [, { events }] = await runsOf(temporal, workflowId);
  const result = events.at(-1).workflowExecutionCompletedEventAttributes?.result.payloads[0].data ?? '';
  expect(Buffer.from(result).toString()).not.toContain('Forged.');
});

test('an input that is no task fails the workflow, and says why', async () => {
  const { temporal, lastword, taskQueue, runs } = await world();
  for (const [args, why, workflowId = randomUUID()] of [
    [[], 'input: '],
    [['Add a date filter'], 'input: '],
    [[encoded('json/plain', '{"request": ')], 'input: '],
    [[encoded('binary/unheard-of', 'x')], 'input: '],
    [[{ ...INPUT, requets: 'x' }], 'input.requets: unknown key'],
    [[INPUT], 'id: must be', `../${randomUUID()}`],
  ]) {
    const handle = await temporal.workflow.start('reviewLoop', { workflowId, taskQueue, args });
    await expect(handle.result()).rejects.toMatchObject({
      cause: { type: 'InvalidInput', message: expect.stringContaining(why) },
    });
    if (!why.startsWith('id')) await expect(lastword.task(workflowId).state()).rejects.toThrow(TaskAbortedError);
  }
  expect(runs).toEqual([]);
});

test('a signal of any name, with any payload, is refused and leaves the hold open to a decision', async () => {
  const { start, temporal } = await world({ agents: { critic: neverApproves } });
  const task = await start(INPUT);
  await held(task);
  const junk = [
    ['approve'],
    ['approve', null],
    ['approve', encoded('json/plain', '{"by": ')],
    ['approve', encoded('binary/plain', '\u0000')],
    ['approve', encoded('json/plain', `{"by": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`)],
    ['constructor', {}],
    ['__proto__', {}],
    ['__stack_trace', {}],
    ['__bundle', 5],
    ['__temporal_approve', { by: 'lead', hold: 1 }],
  ];
  for (const [name, ...args] of junk) await temporal.workflow.getHandle(task.id).signal(name, ...args);
  expect(await task.reject({ by: 'lead', hold: 1 })).toMatchObject({ status: 'accepted' });
  expect(await eventsOf(task, 'decision.refused')).toHaveLength(junk.length);
}, 45_000);
