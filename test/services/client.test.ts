import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import {
  connect,
  InsideAgentError,
  InvalidInputError,
  LastwordError,
  NoWorkerError,
  TaskAbortedError,
  TaskConflictError,
  TaskNotFoundError,
  TemporalError,
} from '../../dist/client/index.js';
import { neverApproves } from '../support/agents.ts';
import { freePort } from '../support/ports.ts';
import { eventsOf, held, world } from '../support/world.ts';

const HOLD_AT_ONCE = { config: { policy: { maxReviewRounds: 1 } }, agents: { critic: neverApproves } };

const errorOf = (promise) => promise.then(expect.unreachable, (error) => error);

test('starting an id again gives the same task, running or finished; another input or queue is a conflict', async () => {
  const { start, trace, temporal } = await world();
  const input = { id: randomUUID(), metadata: { a: 1, b: 2 } };
  const [first] = await Promise.all([start(input), start(input), start(input)]);
  const result = await first.result();
  expect(await (await start({ ...input, metadata: { b: 2, a: 1 } })).result()).toEqual(result);
  expect(trace()).toBe('i0 R');

  const conflict = await errorOf(start({ ...input, request: 'Something else' }));
  expect(conflict).toBeInstanceOf(TaskConflictError);
  expect(conflict).toMatchObject({ name: 'TaskConflictError', taskId: input.id });
  const elsewhere = await connect({ taskQueue: 'another-queue', client: temporal });
  await expect(
    elsewhere.start({ ...input, request: 'Add a date filter', responsibleUserId: 'lead' }),
  ).rejects.toBeInstanceOf(TaskConflictError);
});

test('bad input is named, and nothing is sent', async () => {
  const { start, lastword, temporal } = await world({ worker: false });
  const noQueue = await connect({ client: temporal });
  const cases = [
    [() => start({ request: ' ' }), 'request: must not be empty'],
    [() => start({ id: '../x' }), 'id: must be'],
    [() => start({ policy: { maxFixRounds: 51 } }), 'policy.maxFixRounds'],
    [() => start({ responsible: 'lead' }), 'responsible: unknown key'],
    [() => noQueue.start({ request: 'x' }), 'taskQueue'],
    [() => lastword.task('a b').state(), 'id: must be'],
    [() => lastword.task('a').approve({ by: 'lead' }), 'hold'],
    [() => lastword.task('a').requestChanges({ by: 'lead', hold: 1 }), 'comment'],
    [() => lastword.task('a').decide('merge', { by: 'lead' }), 'signal'],
    [() => lastword.task('a').events({ after: Number.NaN }).next(), 'after'],
    [() => lastword.list({ status: 'done' }), 'status'],
    [() => lastword.list({ limit: 0 }), 'limit'],
    [() => lastword.list({ cursor: 'nonsense' }), 'cursor'],
    [() => lastword.inbox('lead', { cursor: 'nonsense' }), 'cursor'],
    [() => lastword.inbox(''), 'user'],
  ];
  for (const [call, message] of cases) {
    const error = await errorOf((async () => await call())());
    expect.soft(error, message).toBeInstanceOf(InvalidInputError);
    expect.soft(error.message).toContain(message);
  }
  expect((await lastword.list()).tasks).toEqual([]);
});

test('an unknown id, or that of another kind of workflow, is not a task', async () => {
  const { lastword, temporal, taskQueue } = await world({ worker: false });
  const other = await temporal.workflow.start('payroll', { workflowId: randomUUID(), taskQueue });
  const unknown = lastword.task('no-such-task');
  const calls = [
    unknown.state(),
    unknown.result(),
    unknown.events().next(),
    unknown.close({ by: 'lead' }),
    lastword.task(other.workflowId).close({ by: 'lead' }),
  ];
  for (const error of await Promise.all(calls.map(errorOf))) expect(error).toBeInstanceOf(TaskNotFoundError);
  expect((await other.fetchHistory()).events.filter((event) => event.workflowExecutionSignaledEventAttributes)).toEqual(
    [],
  );
});

test('a Temporal that is not there, a broken setting or a missing namespace is a typed error', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const unreachable = await errorOf(connect({ address, timeoutMs: 300 }));
  expect(unreachable).toBeInstanceOf(TemporalError);
  expect(unreachable).toBeInstanceOf(LastwordError);
  expect(unreachable.message).toContain(address);

  const lost = await connect({ address: inject('temporal').address, namespace: 'nowhere', taskQueue: 'shop' });
  onTestFinished(() => lost.close());
  for (const error of await Promise.all(
    [lost.list(), lost.start({ request: 'x' }), lost.task('a').state()].map(errorOf),
  )) {
    expect(error).toBeInstanceOf(TemporalError);
    expect(error.message).toContain('nowhere');
  }

  vi.stubEnv('TEMPORAL_TLS_SERVER_CA_CERT_PATH', '/nonexistent/ca.pem');
  onTestFinished(vi.unstubAllEnvs);
  const broken = await errorOf(connect({ address }));
  expect(broken).toBeInstanceOf(TemporalError);
  expect(broken.message).toContain('/nonexistent/ca.pem');
});

test('a call after close is a typed error, and does not end the process', async () => {
  const lastword = await connect({ address: inject('temporal').address });
  await lastword.close();
  expect(await errorOf(lastword.list())).toBeInstanceOf(TemporalError);
});

test('options override the key and TLS settings of the environment', async () => {
  vi.stubEnv('TEMPORAL_API_KEY', 'for-another-server');
  onTestFinished(vi.unstubAllEnvs);
  const lastword = await connect({ address: inject('temporal').address, taskQueue: 'unused', apiKey: '', tls: false });
  onTestFinished(() => lastword.close());
  expect(await lastword.list()).toEqual({ tasks: [], next: null });
});

test('events come once and in order, resume from any seq, and stop on a signal', async () => {
  const { start } = await world(HOLD_AT_ONCE);
  const task = await start();
  const seen = [];
  const stop = new AbortController();
  for await (const event of task.events({ signal: stop.signal })) {
    seen.push(event);
    if (event.seq === 3) stop.abort();
  }
  expect(seen.map(({ seq }) => seq)).toEqual([1, 2, 3]);
  for await (const event of task.events({ after: 3 })) {
    seen.push(event);
    if (event.type === 'hold.opened') await task.approve({ by: 'lead', hold: 1 });
  }
  expect(seen.map(({ seq }) => seq)).toEqual(seen.map((_, index) => index + 1));
  expect(seen.at(-1)).toMatchObject({ type: 'task.ended', status: 'approved' });
  expect(await eventsOf(task)).toEqual(seen);
  expect(await task.events({ after: seen.length }).next()).toEqual({ done: true, value: undefined });
});

test('a receipt says accepted, refused and why, or pending while no worker runs', async () => {
  const { start, stopWorker, startWorker, temporal, taskQueue } = await world(HOLD_AT_ONCE);
  const task = await start();
  await held(task);
  expect(await task.approve({ by: 'stranger', hold: 1 })).toMatchObject({
    status: 'refused',
    reason: expect.stringContaining('not an assignee'),
  });

  vi.stubEnv('LASTWORD_ROLE', 'worker');
  await expect(task.approve({ by: 'lead', hold: 1 })).rejects.toBeInstanceOf(InsideAgentError);
  vi.unstubAllEnvs();

  await stopWorker();
  const impatient = (await connect({ taskQueue, client: temporal, timeoutMs: 500 })).task(task.id);
  const decision = { by: 'lead', hold: 1, requestId: 'click-1' };
  await expect(impatient.state()).rejects.toBeInstanceOf(NoWorkerError);
  expect(await impatient.approve(decision)).toEqual({ status: 'pending', requestId: 'click-1' });

  await startWorker();
  expect((await task.result()).status).toBe('approved');
  expect(await task.approve(decision)).toEqual({ status: 'accepted', requestId: 'click-1' });
  expect(await task.reject({ by: 'lead', hold: 1 })).toMatchObject({ reason: 'the task has ended as approved' });
});

test('a task terminated in Temporal has no result, leaves the inbox and is listed as closed', async () => {
  const { start, lastword, temporal } = await world(HOLD_AT_ONCE);
  const task = await start();
  await held(task);
  await temporal.workflow.getHandle(task.id).terminate('by an operator');

  for (const error of await Promise.all([task.result(), task.state(), task.events().next()].map(errorOf))) {
    expect(error).toBeInstanceOf(TaskAbortedError);
    expect(error.message).toContain('by an operator');
  }
  await expect
    .poll(async () => (await lastword.list({ status: 'closed' })).tasks)
    .toMatchObject([{ id: task.id, status: 'closed', hold: null, endedAt: expect.any(String) }]);
  expect((await lastword.inbox('lead')).tasks).toEqual([]);
  expect((await lastword.list({ status: 'waiting' })).tasks).toEqual([]);
});

test('lastword/client loads no worker code', () => {
  // The inspector sees every script that is compiled, whether it was imported or required.
  const script = `
    const session = new (await import('node:inspector')).Session();
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => console.log(params.url));
    await import('lastword/client');
    session.post('Debugger.enable');`;
  const loaded = execFileSync(process.execPath, ['--input-type=module', '--eval', script], { encoding: 'utf8' });
  expect(loaded).toContain('/dist/client/task.js');
  expect(loaded).toContain('/@temporalio/client/');
  const workerCode =
    /\/dist\/(worker\/|activities\/|workflows\/(?!contract))|@temporalio\/(worker|workflow|activity|core-bridge)\//;
  expect(loaded.split('\n').filter((url) => workerCode.test(url))).toEqual([]);
});
