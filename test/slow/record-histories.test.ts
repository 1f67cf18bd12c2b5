import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { UNRELEASED, writeHistory } from '../durability/histories.ts';
import { gated, KB, range, runsOf, swell } from '../durability/support.ts';
import { CI, inCi, LEAD, REVIEW, useForge } from '../forges/shop.ts';
import { approves, blocker, changesFiles, inTurn, needsWork, neverApproves, writes } from '../support/agents.ts';
import { scratch } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

// Takes tasks down every path. `npm run histories` keeps their histories; any other run only keeps the stories true.
const RECORDING = !!process.env.RECORD_HISTORIES;

beforeAll(() => RECORDING && rmSync(UNRELEASED, { recursive: true, force: true }));

const CAP = { policy: { maxReviewRounds: 1 } };
const NOBODY = { responsibleUserId: undefined };
const SIGN_OFF = { name: 'sign-off', approvers: ['lead'] };
const architect = (run) =>
  run.role === 'architect' ? { spec: 'A better spec.', rootCause: 'Vague.', startOver: true } : neverApproves(run);
const crashes = () => {
  throw new Error('Out of order.');
};

/** Waits for the hold, and sends a decision that must be accepted. */
async function decide(task, [hold, reason], signal, fields = {}) {
  expect((await held(task, hold)).hold.reason).toBe(reason);
  expect(await task.decide(signal, { by: 'lead', hold, ...fields })).toMatchObject({ status: 'accepted' });
}

function story(id, ends, { input, make = world, ...options }, play = () => {}) {
  test(id, async () => {
    const place = await make(options);
    const task = await place.start({ id, ...input });
    const others = await play(task, place);
    expect((await task.result()).status).toBe(ends);
    if (!RECORDING) return;
    for (const [label, workflowId] of Object.entries({ run: id, ...others })) {
      const runs = await runsOf(place.temporal, workflowId);
      for (const [index, { events }] of runs.entries()) writeHistory(`${id}.${label}-${index + 1}`, events);
    }
  });
}

story(
  'every-phase',
  'approved',
  { agents: { critic: architect }, input: { plan: true, policy: { maxFixRounds: 2 } } },
  (task) => decide(task, [1, 'exhausted'], 'approve'),
);

story('checks-protect-and-stall', 'needs_work', {
  config: { checks: ['test ! -e broken'], protect: ['locked'] },
  agents: { coder: inTurn(writes({ broken: '' }), writes({}), writes({ locked: '' }), writes({})) },
  input: { ...NOBODY, policy: { strategy: 'standard' } },
});

story('every-decision', 'rejected', { agents: { critic: neverApproves }, input: CAP }, async (task) => {
  await held(task);
  await task.approve({ by: 'stranger', hold: 1 });
  await task.approve({ by: 'lead', hold: 1, commit: '0000000' });
  await decide(task, [1, 'cap'], 'requestChanges', { comment: 'Once more.' });
  await decide(task, [2, 'cap'], 'rescope', { request: 'Add two filters' });
  await decide(task, [3, 'cap'], 'reassign', { to: 'deputy' });
  await decide(task, [3, 'cap'], 'reject', { by: 'deputy' });
});

story(
  'dispute',
  'closed',
  {
    agents: {
      coder: inTurn(changesFiles, { summary: 'No.', disputes: [{ id: 'F1', reason: 'It is right.' }] }),
      critic: () => needsWork(blocker('Wrong.')),
    },
  },
  (task) => decide(task, [1, 'dispute'], 'close'),
);

story(
  'failed-blocked-and-budget',
  'approved',
  {
    config: { agents: { coder: { attempts: 2, backoff: '50ms', fallback: 'spare' }, spare: { attempts: 1 } } },
    agents: {
      coder: inTurn(crashes, crashes, { summary: 'Stuck.', blocked: 'I need the key.' }, (run) => {
        run.reportUsage({ usd: 2 });
        return changesFiles(run);
      }),
      spare: crashes,
      critic: inTurn({ verdict: 'fine' }, approves),
    },
    input: { policy: { budget: { usd: 1 } } },
  },
  async (task) => {
    for (const hold of ['agent_failed', 'blocked', 'budget'].entries())
      await decide(task, [hold[0] + 1, hold[1]], 'resume');
  },
);

story(
  'commit-by-a-person',
  'approved',
  {
    config: { checks: ['true'] },
    agents: { second: approves },
    input: { policy: { stages: [{ name: 'review', reviewers: ['critic', 'second'] }, SIGN_OFF] } },
  },
  async (task, { repo }) => {
    const commit = repo.commitOn((await held(task)).branch, { 'more.txt': 'more' });
    await decide(task, [1, 'approval'], 'approve', { commit });
  },
);

story(
  'reminded-and-merged',
  'merged',
  { input: { policy: { stages: [SIGN_OFF], remindEvery: '200ms' } } },
  async (task, { repo }) => {
    for await (const { type } of task.events()) if (type === 'hold.reminder') break;
    repo.git('merge', `lastword/${task.id}`);
  },
);

story('unknown-base', 'failed', { input: { base: 'nowhere' } });

const cancelled = gated(changesFiles);
story('cancelled', 'closed', { agents: { coder: cancelled.agent } }, async (task, { temporal }) => {
  await cancelled.reached;
  await temporal.workflow.getHandle(task.id).cancel();
});

story(
  'notified',
  'approved',
  { input: { policy: { stages: [SIGN_OFF] } }, worker: false },
  async (task, { temporal, configure, startWorker }) => {
    // It fails once, so that the first delivery is tried again.
    configure({ notify: [{ command: ['sh', '-c', '! mkdir "$0"', join(scratch(), 'tried')] }] });
    await startWorker();
    await decide(task, [1, 'approval'], 'approve');
    await task.result();
    const [{ events }] = await runsOf(temporal, task.id);
    const ids = events.flatMap((event) => event.startChildWorkflowExecutionInitiatedEventAttributes?.workflowId ?? []);
    await Promise.all(ids.map((id) => temporal.workflow.result(id)));
    return { opened: ids[0], ended: ids[1] };
  },
);

const flooded = gated(changesFiles);
story(
  'continued-as-new',
  'approved',
  { agents: { coder: flooded.agent, critic: neverApproves }, input: CAP },
  async (task, { temporal }) => {
    await flooded.reached;
    await swell(temporal, task.id);
    flooded.open();
    for (const _ of range(1, 10))
      await decide(task, [1, 'cap'], 'reassign', { to: 'lead', comment: 'x'.repeat(30 * KB) });
    await swell(temporal, task.id);
    await decide(task, [1, 'cap'], 'approve');
    expect(await eventsOf(task, 'decision.accepted')).toHaveLength(11);
  },
);

story('large-reviews', 'approved', {
  agents: { second: approves, third: approves, fourth: approves },
  input: {
    request: 'r'.repeat(190 * KB),
    spec: 's'.repeat(190 * KB),
    policy: { stages: [{ name: 'review', reviewers: ['critic', 'second', 'third', 'fourth'] }] },
  },
});

story('archived', 'rejected', { agents: { critic: neverApproves }, input: CAP }, async (task, { temporal }) => {
  await held(task);
  // Nearly every byte of these events is the workflow's own wording.
  for (const _ of range(1, 45)) {
    await Promise.all(
      range(1, 50).map(() =>
        temporal.workflow.getHandle(task.id).signal('rescope', { hold: 0, comment: 'x'.repeat(200) }),
      ),
    );
    await task.state();
  }
  await decide(task, [1, 'cap'], 'reject');
});

story(
  'left-out-and-new-recipe',
  'approved',
  {
    config: { maxFileSize: '1KB' },
    agents: { coder: writes({ 'data.csv': 'x'.repeat(2 * KB) }) },
    input: CAP,
  },
  async (task, { configure }) => {
    await held(task);
    configure({ checks: ['true'] });
    await decide(task, [1, 'cap'], 'requestChanges', { comment: 'It may be that large.' });
  },
);

const steered = gated(changesFiles);
story(
  'planned-steered-and-reopened',
  'approved',
  {
    agents: { coder: steered.agent, critic: (run) => (run.role === 'architect' ? { spec: 'A plan.' } : approves()) },
    input: {
      policy: {
        approvePlan: true,
        stages: [
          { name: 'review', reviewers: ['critic'] },
          { ...SIGN_OFF, paths: ['auth'] },
        ],
      },
    },
  },
  async (task) => {
    await decide(task, [1, 'plan'], 'approve', { spec: 'My plan.' });
    await steered.reached;
    await task.comment({ by: 'lead', comment: 'Mind the dates.' });
    await task.pause({ by: 'lead' });
    steered.open();
    await decide(task, [2, 'paused'], 'resume');
    await task.result();
    await task.reopen({ by: 'lead', comment: 'And the times.' });
    return { reopening: `${task.id}:reopening` };
  },
);

story(
  'conflict-and-landing',
  'merged',
  { agents: { coder: inTurn(changesFiles, writes({}), changesFiles) }, input: { policy: { update: false } } },
  async (task, { repo, taskQueue }) => {
    await task.result();
    repo.commit({ 'work.txt': 'theirs\n' });
    await task.land({ by: 'lead' });
    await decide(task, [1, 'conflict'], 'resume');
    return { landing: `landing:${taskQueue}:main` };
  },
);

story('before-another', 'merged', { input: { policy: { stages: [SIGN_OFF] } } }, async (task, { start }) => {
  const follower = await start({ id: 'after-another', after: task.id, policy: { land: true } });
  await decide(task, [1, 'approval'], 'approve');
  await expect.poll(async () => (await follower.state()).now).toContain('to land first');
  await task.land({ by: 'lead' });
  expect((await follower.result()).status).toBe('merged');
  return { follower: follower.id };
});

const onForge = useForge('github');

story(
  'pull-request-ci-and-landing',
  'merged',
  {
    make: onForge,
    stages: [REVIEW, CI],
    forge: { pollEvery: '1s', ciGrace: '1h' },
    policy: { land: true, maxReviewRounds: 1 },
  },
  async (task, { remote, taskQueue }) => {
    const { commit, pullRequest } = await inCi(task);
    await remote.report(commit, 'tests', 'failure');
    await held(task);
    await remote.protect({ contexts: ['deploy'] });
    await remote.review('lead', pullRequest.number, 'changes');
    const fixed = await inCi(task, commit);
    await task.pause({ by: LEAD });
    await decide(task, [2, 'paused'], 'approve', { by: LEAD });
    await expect.poll(async () => (await task.state()).now).toMatch(/requires the checks/);
    await remote.report(fixed.commit, 'deploy', 'success');
    return { poller: `forge:${taskQueue}` };
  },
);

story(
  'draft-outage-and-closing',
  'closed',
  {
    make: onForge,
    stages: [REVIEW],
    forge: { pollEvery: '1s' },
    agents: { critic: inTurn(neverApproves, approves) },
    ...CAP,
  },
  async (task, { remote, proxy }) => {
    const { pullRequest } = await held(task);
    proxy.meddle = () => ({ status: 502 });
    await decide(task, [1, 'cap'], 'requestChanges', { by: LEAD, comment: 'Again.' });
    await expect.poll(async () => (await task.state()).now).toMatch(/Waiting for the forge/);
    await remote.close(pullRequest.number);
    proxy.meddle = () => undefined;
  },
);

story('ended-while-the-forge-is-down', 'rejected', { make: onForge }, async (task, { remote, proxy }) => {
  const { pullRequest } = await held(task);
  proxy.meddle = () => ({ status: 502 });
  await decide(task, [1, 'approval'], 'reject', { by: LEAD });
  const { seq, commit } = await task.result();
  proxy.meddle = () => undefined;
  await expect.poll(() => remote.comments(pullRequest.number)).toEqual([expect.stringContaining(': rejected')]);
  expect(await remote.status(commit)).toBe('failure');
  return { ending: `${task.id}:pull-request:${seq}` };
});
