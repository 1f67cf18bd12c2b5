import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { neverApproves } from '../support/agents.ts';
import { eventsOf, held, world } from '../support/world.ts';

const ajv = addFormats(new Ajv());
const schemaOf = (name) => createRequire(import.meta.url)(`lastword/schemas/${name}.json`);
const errorsOf = (name, value) => (ajv.validate(schemaOf(name), value) ? null : ajv.errorsText());

test("a service with only Temporal's client and the schemas can run a task", async () => {
  const critic = (run) => (run.role === 'architect' ? { spec: 'A spec.' } : neverApproves(run));
  const { temporal, taskQueue, lastword } = await world({ config: { checks: ['true'] }, agents: { critic } });
  const input = {
    request: 'Add a date filter',
    plan: true,
    responsibleUserId: 'lead',
    policy: { strategy: 'handoff', maxReviewRounds: 1, remindEvery: '12h', budget: { usd: 5 } },
    metadata: { ticket: 42 },
  };
  const decision = { by: 'lead', hold: 1, requestId: 'click-1' };
  const handle = await temporal.workflow.start('reviewLoop', { workflowId: randomUUID(), taskQueue, args: [input] });
  const task = lastword.task(handle.workflowId);
  await held(task);
  const waiting = await handle.query('state');
  await handle.signal('approve', 'not a decision');
  await handle.signal('approve', decision);
  const result = await handle.result();
  const events = await eventsOf(task);

  expect(result.status).toBe('approved');
  expect(new Set(events.map(({ type }) => type)).size).toBeGreaterThanOrEqual(13);
  const real = [
    ['input', input],
    ['signal.approve', decision],
    ['receipt', await handle.query('receipt', 'click-1')],
    ['state', waiting],
    ['state', result],
    ...events.map((event) => ['event', event]),
  ];
  for (const [name, value] of real) expect(errorsOf(name, value), name).toBeNull();
});

test.each([
  ['input', {}],
  ['input', { request: 'x', responsible: 'lead' }],
  ['input', { request: 'x', policy: { strategy: 'harder' } }],
  ['input', { request: 'x', policy: { maxFixRounds: 51 } }],
  ['signal.approve', { by: 'lead' }],
  ['signal.requestChanges', { by: 'lead', hold: 1 }],
  ['signal.reassign', { by: 'lead', hold: 1 }],
  ['state', { id: 'a', status: 'running' }],
  ['event', { seq: 1, at: '2026-01-01T00:00:00.000Z', type: 'hold.opened' }],
])('the %s schema refuses %j', (name, value) => {
  expect(errorsOf(name, value)).toEqual(expect.any(String));
});
