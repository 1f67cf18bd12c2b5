import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import pLimit from 'p-limit';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../dist/client/index.js';
import { LIMITS } from '../../dist/contract/index.js';
import { killableServer, spawnWorker } from '../durability/processes.ts';
import { expectWithinTemporalLimits, gated, KB, range, runsOf, swell } from '../durability/support.ts';
import { blocker, changesFiles, needsWork, neverApproves } from '../support/agents.ts';
import { scratch } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

const FULL = process.env.LONG_LIVES === 'full';
const SIZE = FULL
  ? { reminders: 5000, signals: 5000, humanRounds: 200 }
  : { reminders: 400, signals: 4200, humanRounds: 40 };
const PATIENT = { timeout: FULL ? 3_600_000 : 300_000 };

const SIGN_OFF = { name: 'sign-off', approvers: ['lead'] };
const HELD_AT_ONCE = { policy: { maxReviewRounds: 1 } };
const text = (bytes) => randomBytes(bytes / 2).toString('hex');
const seqsOf = async (events) => {
  const seqs = [];
  for await (const { seq } of events) seqs.push(seq);
  return seqs;
};

/** Ends the worker, and checks what must hold of any task that has continued as new. `live` was followed throughout. */
async function expectWhole({ temporal, lastword, stopWorker }, task, live) {
  const { seq, status } = await task.result();
  expect(await live).toEqual(range(1, seq));
  await stopWorker();
  for (const after of [0, 1, Math.floor(seq / 2), seq - 1, seq])
    expect(await seqsOf(task.events({ after }))).toEqual(range(after + 1, seq));

  const rows = async (filter) => (await lastword.list(filter)).tasks.map((row) => [row.id, row.status]);
  await expect.poll(() => rows()).toEqual([[task.id, status]]);
  expect([await rows({ status: 'waiting' }), await rows({ status: 'running' })]).toEqual([[], []]);
  const figures = await expectWithinTemporalLimits(temporal, task.id);
  console.log(expect.getState().currentTestName, JSON.stringify({ ...figures, seq }));
  return figures;
}

/** Sends signals that are refused, each with an id of its own. */
function flood({ temporal }, task, count) {
  const handle = temporal.workflow.getHandle(task.id);
  return pLimit(8).map(range(1, count), (number) =>
    handle.signal('approve', { by: 'stranger', hold: 1, requestId: `junk-${number}` }),
  );
}

async function expectEachRefusedOnce(task, count) {
  const numbers = (await eventsOf(task, 'decision.refused')).map(({ requestId }) => Number(requestId.slice(5)));
  expect(numbers.sort((a, b) => a - b)).toEqual(range(1, count));
}

test('50 fix rounds of 30 KB reviews', PATIENT, async () => {
  const critic = ({ round }) => needsWork(blocker(`Problem of round ${round}. ${text(30 * KB)}`));
  const place = await world({ agents: { critic } });
  const input = { id: `fifty-${text(8)}`, policy: { maxFixRounds: 50, respec: false } };
  const task = await place.start(input);
  const live = seqsOf(task.events());
  expect(await held(task)).toMatchObject({ round: 50, changesRequestedCount: 51, usage: { runs: 102 } });
  expect(place.runs).toHaveLength(102);
  for (const round of range(0, 49)) expect(place.prompts('worker').at(-1)).toContain(`Problem of round ${round}.`);
  // The start stays safe to repeat, and the hold is in the inbox once.
  expect((await place.start(input)).id).toBe(task.id);
  await expect.poll(async () => (await place.lastword.inbox('lead')).tasks.length).toBe(1);

  await task.approve({ by: 'lead', hold: 1 });
  expect((await expectWhole(place, task, live)).runs).toBeGreaterThan(1);
  expect((await eventsOf(task, 'review')).filter(({ findings }) => findings[0].message.length > 30 * KB)).toHaveLength(
    51,
  );
});

test(`a hold with ${SIZE.reminders} reminders`, PATIENT, async () => {
  // A stock server takes up to a second over the shortest timer.
  const quickTimers = ['history.timerProcessorMaxTimeShift="5ms"', 'history.timerProcessorMaxPollRPS=1000'];
  const flags = quickTimers.map((setting) => `--dynamic-config-value '${setting}'`).join(' ');
  const { address } = await killableServer(scratch(), flags);
  const config = { agents: { coder: { command: ['touch', 'work.txt'] } }, policy: { stages: [SIGN_OFF] } };
  const { repo, env, taskQueue } = await world({ config, worker: false });
  const worker = await spawnWorker(join(repo.dir, 'lastword.yaml'), { ...env, TEMPORAL_ADDRESS: address });
  const temporal = new Client({ connection: await Connection.connect({ address }) });
  onTestFinished(() => temporal.connection.close());
  const lastword = await connect({ taskQueue, client: temporal, timeoutMs: 30_000 });

  const task = await lastword.start({ request: 'Add a date filter', policy: { remindEvery: '1ms' } });
  const live = seqsOf(task.events());
  const { hold } = await held(task);
  while ((await task.state()).seq < SIZE.reminders + 10) await delay(1000);
  expect((await task.state()).hold).toEqual(hold);
  expect(await task.approve({ by: 'lead', hold: 1 })).toMatchObject({ status: 'accepted' });
  const place = { temporal, lastword, stopWorker: () => worker.end('SIGTERM') };
  expect((await expectWhole(place, task, live)).runs).toBeGreaterThan(1);
  expect((await eventsOf(task, 'hold.reminder')).length).toBeGreaterThanOrEqual(SIZE.reminders);
  expect(await task.result()).toMatchObject({ status: 'approved', usage: { runs: 1 } });
});

test(`${SIZE.signals} junk signals in a hold`, PATIENT, async () => {
  const place = await world({ agents: { critic: neverApproves } });
  const task = await place.start(HELD_AT_ONCE);
  const live = seqsOf(task.events());
  const { hold } = await held(task);
  const reassign = { by: 'lead', hold: 1, to: 'deputy', requestId: 'before' };
  await task.reassign(reassign);
  await flood(place, task, SIZE.signals);
  expect((await task.state()).hold).toEqual({ ...hold, assignees: ['deputy'] });
  expect(await task.reassign(reassign)).toMatchObject({ status: 'accepted' });
  expect(await task.approve({ by: 'deputy', hold: 1 })).toMatchObject({ status: 'accepted' });
  expect((await expectWhole(place, task, live)).runs).toBeGreaterThan(1);
  await expectEachRefusedOnce(task, SIZE.signals);
  expect(await eventsOf(task, 'decision.accepted')).toHaveLength(2);
});

test(`${SIZE.signals} junk signals while an agent runs do not disturb it`, PATIENT, async () => {
  const coder = gated(changesFiles);
  const place = await world({ agents: { coder: coder.agent } });
  const task = await place.start();
  const live = seqsOf(task.events());
  await coder.reached;
  await flood(place, task, SIZE.signals);
  coder.open();
  expect((await expectWhole(place, task, live)).runs).toBeGreaterThan(1);
  expect([(await task.result()).status, place.trace()]).toEqual(['approved', 'i0 R']);
  await expectEachRefusedOnce(task, SIZE.signals);
});

test(
  'a decision behind a backlog of junk is judged when a worker comes, and few refusals are notified',
  PATIENT,
  async () => {
    const heard = join(scratch(), 'heard');
    const notify = [
      { command: ['sh', '-c', 'echo $LASTWORD_EVENT >> "$0"', heard], on: ['decision.refused', 'task.ended'] },
    ];
    const place = await world({ agents: { critic: neverApproves }, config: { notify } });
    const task = await place.start(HELD_AT_ONCE);
    await held(task);
    await place.stopWorker();
    await flood(place, task, SIZE.signals);
    await place.temporal.workflow.getHandle(task.id).signal('approve', { by: 'lead', hold: 1 });
    await place.startWorker();
    expect((await task.result()).status).toBe('approved');
    await expectEachRefusedOnce(task, SIZE.signals);
    await expect
      .poll(() => readFileSync(heard, 'utf8').trim().split('\n').sort())
      .toEqual([...Array(LIMITS.queuedRefusals).fill('decision.refused'), 'task.ended']);
  },
);

test('junk that would overflow the history restarts the running agent, at no cost in attempts', PATIENT, async () => {
  const coder = gated(changesFiles);
  const place = await world({ agents: { coder: coder.agent }, config: { agents: { coder: { attempts: 1 } } } });
  const task = await place.start();
  const live = seqsOf(task.events());
  await coder.reached;
  const sent = await swell(place.temporal, task.id);
  coder.open();
  await expectWhole(place, task, live);
  expect([(await task.result()).status, place.trace()]).toEqual(['approved', 'i0 i0 R']);
  expect(await eventsOf(task, 'decision.refused')).toHaveLength(sent);
});

test(`${SIZE.humanRounds} human rounds`, PATIENT, async () => {
  const place = await world({ config: { policy: { stages: [SIGN_OFF] } } });
  const task = await place.start();
  const live = seqsOf(task.events());
  for await (const { type, hold } of task.events()) {
    if (type !== 'hold.opened') continue;
    const decision = { by: 'lead', hold: hold.number, comment: `Wish ${hold.number}. ${text(8 * KB)}` };
    const receipt = await (hold.number > SIZE.humanRounds ? task.approve(decision) : task.requestChanges(decision));
    expect(receipt.status).toBe('accepted');
  }
  expect((await expectWhole(place, task, live)).runs).toBeGreaterThan(1);
  expect(await task.result()).toMatchObject({ status: 'approved', usage: { runs: SIZE.humanRounds + 1 } });
  for (const number of range(1, SIZE.humanRounds)) expect(place.prompts('worker').at(-1)).toContain(`Wish ${number}.`);
});

test('a task outlives the retention of its first run, and only the events archived there go', PATIENT, async () => {
  const place = await world({ agents: { critic: neverApproves } });
  const task = await place.start(HELD_AT_ONCE);
  await held(task);
  for (const _ of range(1, 12)) await task.reassign({ by: 'lead', hold: 1, to: 'lead', comment: text(30 * KB) });
  await swell(place.temporal, task.id);
  const [{ runId }] = await runsOf(place.temporal, task.id);
  const workflowExecution = { workflowId: task.id, runId };
  await place.temporal.workflowService.deleteWorkflowExecution({ namespace: 'default', workflowExecution });
  const firstRun = place.temporal.workflow.getHandle(task.id, runId);
  await expect
    .poll(() => firstRun.describe().catch(({ name }) => name), { timeout: 200_000 })
    .toBe('WorkflowNotFoundError');

  await task.approve({ by: 'lead', hold: 1 });
  const seqs = await seqsOf(task.events());
  expect(seqs[0]).toBeGreaterThan(1);
  expect(seqs).toEqual(range(seqs[0], (await task.result()).seq));
});
