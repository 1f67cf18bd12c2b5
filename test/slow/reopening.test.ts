import { expect, test, vi } from 'vitest';
import { connect, NoWorkerError } from '../../dist/client/index.js';
import { gated, range } from '../durability/support.ts';
import { approves, changesFiles, inTurn, neverApproves } from '../support/agents.ts';
import { approved, changesOf, squash } from '../support/branches.ts';
import { eventsOf, held, world } from '../support/world.ts';

const again = (comment, more) => ({ by: 'lead', comment, ...more });
const ACCEPTED = { status: 'accepted' };
const refusal = (pattern) => ({ status: 'refused', reason: expect.stringMatching(pattern) });

test('a task that is reopened twice keeps its id, branch, comments and numbers, and is listed once', async () => {
  const { start, cli, repo, lastword, trace, prompts } = await world({
    agents: { critic: inTurn(neverApproves, () => neverApproves({ round: 7 }), approves) },
  });
  const input = { id: `twice-${Date.now()}`, policy: { maxReviewRounds: 1 } };
  const task = await start(input);
  await held(task);
  await task.reject({ by: 'lead', hold: 1, comment: 'Not like this' });
  const first = await task.result();

  expect(await cli('reopen', task.id, '-m', 'Try an index', '--as', 'lead')).toMatchObject({ code: 0 });
  expect(await held(task, 2)).toMatchObject({ findings: [{ id: 'F2' }], round: 0, usage: { runs: 4 } });
  await task.approve({ by: 'lead', hold: 2 });
  await task.result();
  expect(await task.reopen(again('And the times'))).toMatchObject(ACCEPTED);
  const last = await task.result();

  expect([last.status, last.startedAt, trace()]).toEqual(['approved', first.startedAt, 'i0 R s0 R s0 R']);
  expect(prompts('worker')[2]).toMatch(/Not like this.*Try an index.*And the times/s);
  expect(repo.git('rev-parse', `${last.branch}~2`)).toBe(first.commit);
  expect((await eventsOf(task)).map(({ seq }) => seq)).toEqual(range(1, last.seq));
  expect((await eventsOf(task, 'run.started')).map(({ run }) => run)).toEqual(range(1, 6));
  await expect
    .poll(async () => (await lastword.list()).tasks.map(({ status, rounds }) => [status, rounds]))
    .toEqual([['approved', 3]]);
  expect((await lastword.list({ status: 'rejected' })).tasks).toEqual([]);
  expect((await (await start(input)).state()).seq).toBe(last.seq);
});

test('of two people who reopen at once one is heard, and a repeat changes nothing', async () => {
  const work = gated(changesFiles);
  const { start, trace } = await world({ agents: { coder: inTurn(changesFiles, work.agent) } });
  const task = await start({ createdByUserId: 'maker' });
  await approved(task);
  const sent = ['lead', 'maker'].map((by) => again('More', { by, requestId: by }));
  const receipts = await Promise.all(sent.map((decision) => task.reopen(decision)));
  expect(receipts.map(({ status }) => status).sort()).toEqual(['accepted', 'refused']);
  work.open();
  await task.result();
  expect(await task.reopen(sent[receipts.findIndex(({ status }) => status === 'accepted')])).toMatchObject(ACCEPTED);
  expect([(await task.result()).status, trace()]).toEqual(['approved', 'i0 R s0 R']);
});

test('a decision that is sent again after a reopening is not applied again', async () => {
  const [first, second] = [gated(changesFiles), gated(changesFiles)];
  const { start } = await world({ agents: { coder: inTurn(first.agent, second.agent) } });
  const task = await start();
  const [comment, close] = [again('By day', { requestId: 'a' }), { by: 'lead', requestId: 'b' }];
  await first.reached;
  await task.comment(comment);
  await task.close(close);
  await task.result();
  await task.reopen(again('After all'));
  expect([await task.comment(comment), await task.close(close)]).toMatchObject([ACCEPTED, ACCEPTED]);
  second.open();
  expect((await task.result()).status).toBe('approved');
  expect((await eventsOf(task, 'decision.accepted')).map(({ signal }) => signal)).toEqual([
    'comment',
    'close',
    'reopen',
  ]);
});

test('a read that a reopening overtakes does not wait for the next end', async () => {
  const { start, temporal } = await world({
    config: { policy: { stages: [{ name: 'sign-off', approvers: ['lead'] }] } },
  });
  const task = await start();
  await held(task);
  await task.reject({ by: 'lead', hold: 1 });
  const first = await task.result();
  // By this call, the read has found the task finished.
  const service = temporal.workflowService;
  vi.spyOn(service, 'getWorkflowExecutionHistory').mockImplementationOnce(async (request) => {
    await task.reopen(again('More'));
    await held(task, 2);
    return await service.getWorkflowExecutionHistory(request);
  });
  expect(await task.state()).toEqual(first);
  expect((await task.state()).hold.number).toBe(2);
});

test('a refused reopening leaves the task as it was', async () => {
  const work = gated(changesFiles);
  const { start, temporal } = await world({ agents: { coder: work.agent } });
  const task = await start();
  expect(await task.reopen(again('More'))).toMatchObject(refusal(/is open/));
  work.open();
  const result = await approved(task);
  const { runId } = await temporal.workflow.getHandle(task.id).describe();
  expect(await task.reopen(again('More', { by: 'stranger' }))).toMatchObject(refusal(/that is for lead/));
  expect([await task.state(), (await temporal.workflow.getHandle(task.id).describe()).runId]).toEqual([result, runId]);
  await task.land({ by: 'lead' });
  await task.result();
  expect(await task.reopen(again('More'))).toMatchObject(refusal(/merged/));
});

test.for([
  ['while it is being sent', 1],
  ['after that', 500],
])(
  'a reopening that is sent with no worker running, and given up %s, is carried out by the next',
  async ([, timeoutMs]) => {
    const { start, stopWorker, startWorker, taskQueue, temporal, trace } = await world();
    const task = await start();
    await approved(task);
    await stopWorker();
    const impatient = (await connect({ taskQueue, client: temporal, timeoutMs })).task(task.id);
    expect(await impatient.reopen(again('More', { requestId: 'once' }))).toMatchObject({ status: 'pending' });
    await expect(impatient.reopen(again('Other'))).rejects.toThrow(NoWorkerError);
    await startWorker();
    expect(await task.reopen(again('More', { requestId: 'once' }))).toMatchObject(ACCEPTED);
    expect([(await task.result()).status, trace()]).toEqual(['approved', 'i0 R s0 R']);
  },
);

test('no caller can hand in a past, not even the very one that `reopenTask` gave', async () => {
  const { start, temporal, taskQueue } = await world();
  const task = await start();
  await approved(task);
  await task.reopen(again('More'));
  await task.result();
  const { events } = await temporal.workflow.getHandle(task.id).fetchHistory();
  const args = events[0].workflowExecutionStartedEventAttributes.input.payloads.map(({ data }) =>
    JSON.parse(Buffer.from(data)),
  );
  expect(args[1].task.review.passes).toHaveLength(1);

  const failure = (type, workflowId, given) =>
    temporal.workflow.execute(type, { workflowId, taskQueue, args: given }).catch(({ cause }) => cause.type);
  expect(await failure('reopenTask', `${task.id}:reopening`, [{ signal: 'land', by: 'lead', ...args[1] }])).toBe(
    'InvalidInput',
  );
  expect(await failure('reviewLoop', task.id, args)).toBe('InvalidInput');
});

test.for([
  [
    'it had before it was reopened',
    'i0 R s0 R',
    async ({ start, repo }) => {
      const task = await start();
      squash(repo, (await approved(task)).commit);
      await task.reopen(again('More'));
      return task;
    },
  ],
  [
    'it started from',
    'i0 R',
    async ({ start, repo }) => {
      repo.git('branch', 'feature');
      repo.commitOn('feature', { 'feature.txt': 'theirs\n' });
      const task = await start({ branch: 'feature', policy: { approvePlan: true } });
      await held(task);
      repo.git('merge', 'feature');
      await task.approve({ by: 'lead', hold: 1 });
      return task;
    },
  ],
])('when only the work that %s is merged, the task is held, and goes on from the base', async ([, runs, begin]) => {
  const place = await world({
    agents: { critic: (run) => (run.role === 'architect' ? { spec: 'Plan' } : approves()) },
  });
  const task = await begin(place);
  await expect.poll(async () => (await task.state()).hold?.detail).toMatch(/its request is not done/);
  const main = place.repo.commit({ 'later.txt': 'later\n' });
  await task.resume({ by: 'lead', hold: (await task.state()).hold.number });
  const result = await task.result();
  expect([result.status, result.baseCommit, place.trace().replace('A ', '')]).toEqual(['approved', main, runs]);
  expect(changesOf(place.repo, result)).toEqual([expect.stringMatching(/ work.txt$/)]);
});

test('a plan that was rejected is not built by reopening', async () => {
  const critic = (run) => (run.role === 'architect' ? { spec: 'Plan' } : neverApproves(run));
  const { start, trace } = await world({ agents: { critic } });
  const task = await start({ policy: { approvePlan: true, maxReviewRounds: 1 } });
  for (const [index, [signal, fields]] of [['approve'], ['rescope', { request: 'Other' }], ['reject']].entries()) {
    await held(task, index + 1);
    await task.decide(signal, { by: 'lead', hold: index + 1, ...fields });
  }
  await task.reopen(again('Another way'));
  expect([(await held(task, 4)).hold.reason, trace()]).toEqual(['plan', 'A i0 R A A']);
});

test('a branch that was moved back after the end stays there', async () => {
  const { start, repo } = await world({ agents: { critic: inTurn(neverApproves, approves) } });
  const task = await start();
  const { branch, commit } = await approved(task);
  repo.git('branch', '--force', branch, `${commit}^`);
  await task.reopen(again('From here'));
  expect(repo.git('rev-parse', `${(await task.result()).commit}^`)).toBe(repo.git('rev-parse', `${commit}^`));
});
