import { execFileSync } from 'node:child_process';
import { expect, inject, test } from 'vitest';
import { approves, changesFiles, inTurn, neverApproves, writes } from '../support/agents.ts';
import { eventsOf, held, world } from '../support/world.ts';

async function holding({ config = {}, agents, input } = {}) {
  const made = await world({
    config: { ...config, policy: { maxReviewRounds: 1, ...config.policy } },
    agents: { critic: neverApproves, ...agents },
  });
  const task = await made.start(input);
  return { ...made, task, state: await held(task) };
}

test("a hold is unmoved by other people's, stale, early and malformed signals, and each is recorded with its reason", async () => {
  const { task, temporal, trace } = await holding();
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'Again' });
  const before = await held(task, 2);

  expect(await task.approve({ by: 'stranger', hold: 2 })).toMatchObject({ status: 'refused' });
  await task.approve({ by: 'lead', hold: 1 });
  await task.approve({ by: 'lead', hold: 3 });
  await task.resume({ by: 'lead', hold: 2 });
  const handle = temporal.workflow.getHandle(task.id);
  await handle.signal('approve', { by: 'lead' });
  await handle.signal('requestChanges', { by: 'lead', hold: 2, comment: '  ' });
  await handle.signal('aprove', { by: 'lead', hold: 2 });
  const notJson = { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{by: lead') };
  await temporal.workflowService.signalWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId: task.id },
    signalName: 'approve',
    input: { payloads: [notJson] },
  });

  expect(await task.state()).toEqual({ ...before, seq: before.seq + 8 });
  const reasons = [
    /not an assignee/,
    /1 has already been decided/,
    /3 has not opened/,
    /no step to resume/,
    /malformed: hold/,
    /malformed: comment/,
    /no such signal/,
    /malformed/,
  ];
  expect((await eventsOf(task, 'decision.refused')).map(({ reason }) => reason)).toEqual(
    reasons.map((reason) => expect.stringMatching(reason)),
  );

  // The early approval was not kept for the hold that it named.
  await task.requestChanges({ by: 'lead', hold: 2, comment: 'Once more' });
  expect((await held(task, 3)).status).toBe('waiting');
  expect(trace()).toBe('i0 R s0 R s0 R');
});

test('an approval that comes while an agent runs is refused, and not kept for the hold that follows', async () => {
  let early;
  const critic = async (run) => {
    early = await lastword.task(run.taskId).approve({ by: 'lead', hold: 1 });
    return neverApproves(run);
  };
  const { start, lastword } = await world({ config: { policy: { maxReviewRounds: 1 } }, agents: { critic } });
  expect((await held(await start())).status).toBe('waiting');
  expect(early).toMatchObject({ status: 'refused', reason: 'nothing is held: hold 1 has not opened' });
});

test("a person's approval passes the held commit, whatever the case of their id, and keeps what was overruled", async () => {
  const { task, state } = await holding({ input: { responsibleUserId: 'Lead@Example.com' } });
  expect((await task.approve({ by: ' lead@example.COM ', hold: 1 })).status).toBe('accepted');
  expect(await task.result()).toMatchObject({
    status: 'approved',
    commit: state.hold.commit,
    findings: [],
    followUps: [{ id: 'F1', severity: 'blocker' }],
    passes: [{ stage: 'review', kind: 'person', commit: state.hold.commit }],
  });
});

test("an approval sent with Temporal's own CLI works", async () => {
  const { task } = await holding();
  const { cli, address } = inject('temporal');
  execFileSync(cli, [
    'workflow',
    'signal',
    '--address',
    address,
    '-w',
    task.id,
    '--name',
    'approve',
    '--input',
    '{"by":"lead","hold":1}',
  ]);
  expect((await task.result()).status).toBe('approved');
});

test('of decisions that race, one wins and the others are told; repeating the winner changes nothing', async () => {
  const { task } = await holding();
  const send = (signal, requestId) => task.decide(signal, { by: 'lead', hold: 1, requestId });
  const racers = [
    ['approve', 'one'],
    ['approve', 'two'],
    ['reject', 'three'],
  ];
  const receipts = await Promise.all(racers.map((racer) => send(...racer)));
  expect(receipts.map(({ status }) => status).sort()).toEqual(['accepted', 'refused', 'refused']);

  const winner = racers[receipts.findIndex(({ status }) => status === 'accepted')];
  expect((await task.result()).status).toBe(winner[0] === 'approve' ? 'approved' : 'rejected');
  expect((await send(...winner)).status).toBe('accepted');
  expect(await eventsOf(task, 'decision.accepted')).toHaveLength(1);
});

test("a person's changes reset the count and the ladder, and are in every later prompt", async () => {
  const { task, trace, runs } = await holding({ config: { policy: { maxReviewRounds: 2 } } });
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'USE THE SHOP TIME ZONE' });
  expect(await held(task, 2)).toMatchObject({ changesRequestedCount: 2, round: 1 });
  expect(trace()).toBe('i0 R s1 R s0 R s1 R');
  expect(runs.map(({ prompt }) => prompt.includes('USE THE SHOP TIME ZONE'))).toEqual([
    false,
    false,
    false,
    false,
    true,
    true,
    true,
    true,
  ]);
});

test('files that come back unchanged after a request for changes are reviewed, and the reviewer is told', async () => {
  const { task, prompts } = await holding({ agents: { coder: writes({ 'a.txt': 'a' }) } });
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  expect((await held(task, 2)).unchangedSinceRequest).toBe(true);
  expect(prompts('reviewer').map((prompt) => prompt.includes('came back unchanged'))).toEqual([false, true]);
});

test('a rescope replaces the request and the spec, drops the findings, and builds on the work so far', async () => {
  const coder = inTurn(writes({ 'first.txt': '1' }), writes({ 'second.txt': '2' }));
  const { task, trace, prompts, repo } = await holding({
    agents: { coder, critic: inTurn(neverApproves, approves) },
    input: { spec: 'OLD SPEC' },
  });
  await task.rescope({ by: 'lead', hold: 1, request: 'NEW REQUEST' });
  const result = await task.result();
  expect([result.status, result.request, result.spec, trace()]).toEqual(['approved', 'NEW REQUEST', null, 'i0 R i0 R']);
  expect(prompts('worker')[1]).toContain('NEW REQUEST');
  expect(prompts('worker')[1]).not.toMatch(/OLD SPEC|date filter|Problem of round/);
  expect(repo.git('ls-tree', '--name-only', result.commit)).toBe('README.md\nfirst.txt\nsecond.txt');
});

test('a rejection ends the task, and its branch stays', async () => {
  const { task, repo, state } = await holding();
  await task.reject({ by: 'lead', hold: 1, comment: 'Wrong idea' });
  expect(await task.result()).toMatchObject({ status: 'rejected', outcome: 'Rejected by lead: Wrong idea' });
  expect(repo.git('rev-parse', state.branch)).toBe(state.commit);
  expect(await task.approve({ by: 'lead', hold: 1 })).toMatchObject({
    status: 'refused',
    reason: 'the task has ended as rejected',
  });
});

test('an admin may reassign but not decide, and the new person is responsible from then on', async () => {
  const { task } = await holding({ config: { policy: { admins: ['admin'] } } });
  const statuses = [
    await task.reassign({ by: 'stranger', hold: 1, to: 'stranger' }),
    await task.approve({ by: 'admin', hold: 1 }),
    await task.reassign({ by: 'admin', hold: 1, to: 'deputy' }),
    await task.approve({ by: 'lead', hold: 1 }),
    await task.requestChanges({ by: 'deputy', hold: 1, comment: 'More' }),
  ].map(({ status }) => status);
  expect(statuses).toEqual(['refused', 'refused', 'accepted', 'refused', 'accepted']);
  expect((await held(task, 2)).hold.assignees).toEqual(['deputy']);
});

test('an approval in spite of failed checks says so', async () => {
  const { task } = await holding({ config: { checks: ['false'] } });
  await task.approve({ by: 'lead', hold: 1 });
  expect(await task.result()).toMatchObject({
    status: 'approved',
    checks: { status: 'failed' },
    outcome: expect.stringContaining('its checks failed'),
  });
});

test('nothing to change is approved only with a comment', async () => {
  const { task } = await holding({ agents: { coder: () => ({ summary: 'It is there already.' }) } });
  expect(await task.approve({ by: 'lead', hold: 1 })).toMatchObject({
    status: 'refused',
    reason: expect.stringContaining('needs a comment'),
  });
  await task.approve({ by: 'lead', hold: 1, comment: 'So it is' });
  expect(await task.result()).toMatchObject({ status: 'approved', outcome: 'Approved as nothing to change.' });
});

test('a hold reminds, and never decides itself', async () => {
  const { task, trace } = await holding({ config: { policy: { remindEvery: '50ms' } } });
  await expect.poll(async () => (await eventsOf(task, 'hold.reminder')).length).toBeGreaterThan(1);
  expect([(await task.state()).status, trace()]).toEqual(['waiting', 'i0 R']);
});

test.each([
  ['close', (task) => task.close({ by: 'anyone' }), 'closed'],
  ['close as merged', (task) => task.close({ by: 'anyone', merged: true }), 'merged'],
  ['cancellation', (task, temporal) => temporal.workflow.getHandle(task.id).cancel(), 'closed'],
])('%s ends a held task, and is no approval', async (_, stop, status) => {
  const { task, temporal } = await holding({ agents: { coder: changesFiles } });
  await stop(task, temporal);
  expect(await task.result()).toMatchObject({ status, hold: null, passes: [] });
});
