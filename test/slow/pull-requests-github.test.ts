import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { CI, inCi, LEAD, REVIEW } from '../forges/shop.ts';
import { describePullRequests } from '../forges/suite.ts';
import { approves, blocker, changesFiles, inTurn, needsWork, writes } from '../support/agents.ts';
import { runs } from '../support/branches.ts';
import { scratch } from '../support/repository.ts';
import { held } from '../support/world.ts';

const shop = describePullRequests('github');

test("check runs count as statuses do, and the worker gets the end of a failed job's log", async () => {
  const { remote, start, prompts, token } = await shop({ stages: [REVIEW, CI] });
  const task = await start();
  const run = (id, head_sha, conclusion, log) =>
    remote.inner.checkRuns.push({
      id,
      head_sha,
      name: `job-${id}`,
      status: 'completed',
      conclusion,
      log,
      app: { slug: 'github-actions' },
    });
  const first = await inCi(task);
  const line = (text) => `2027-01-04T10:00:00.0000000Z ${text}\n`;
  run(
    1,
    first.commit,
    'failure',
    line('START') + line('noise').repeat(50_000) + line(`\u001b[31mexpected 2 orders\u001b[0m ${token}`),
  );

  const second = await inCi(task, first.commit);
  expect(prompts('worker')[1]).toContain('noise\nexpected 2 orders [redacted]');
  expect(prompts('worker')[1]).not.toContain('START');
  run(2, second.commit, 'skipped');
  run(3, second.commit, 'success');
  expect((await task.result()).passes.at(-1)).toMatchObject({ kind: 'ci', by: ['job-3'] });
});

test('a plan with no drafts gets a pull request, and polling an idle one uses none of the hourly limit', async () => {
  const { remote, start, polled, host } = await shop({
    policy: { maxReviewRounds: 1 },
    forge: { label: 'lastword' },
    agents: { critic: () => needsWork(blocker('No.')) },
  });
  remote.inner.hasDrafts = false;
  const { number } = (await held(await start())).pullRequest;
  await expect.poll(() => remote.comments(number)).toHaveLength(1);
  await polled();
  const before = { ...host.server.usage.bot };
  await polled();
  expect(host.server.usage.bot.all).toBeGreaterThan(before.all);
  expect(host.server.usage.bot.counted).toBe(before.counted);
});

test('a review that is kept for a later hold adds no call to a poll, and counts when that hold opens', async () => {
  const stages = [REVIEW, { name: 'first', approvers: ['dev'] }, { name: 'second', approvers: [LEAD] }];
  const { remote, start, polled, proxy } = await shop({ stages });
  const task = await start();
  await remote.review('lead', (await held(task)).pullRequest.number, 'approve');
  const callsInAPoll = async () => {
    const before = proxy.calls.length;
    await polled();
    return proxy.calls.slice(before).filter((call) => !call.includes('state=all'));
  };
  // A change is looked at for ten seconds.
  await expect.poll(callsInAPoll).toEqual([]);
  await task.approve({ by: 'dev', hold: 1 });
  expect((await task.result()).passes.at(-1)).toMatchObject({ stage: 'second', by: [LEAD] });
});

const waitsFor = (task, words) =>
  expect.poll(async () => (await task.state()).now, { interval: 200 }).toEqual(expect.stringContaining(words));

describe('what a landing must not merge', () => {
  test('a commit that a force-push took off the base', async () => {
    const coder = inTurn(writes({ 'work.txt': 'one\n' }), writes({}));
    const { clone, start, trace } = await shop({ policy: { land: true }, agents: { coder } });
    const person = await clone();
    person.commit({ 'withdrawn.txt': 'Oops.\n' });
    await person.push();
    const task = await start();
    await held(task);
    person.git('reset', '--hard', 'HEAD~');
    person.commit({ 'other.txt': 'Fine.\n' });
    await person.push();
    await task.approve({ by: LEAD, hold: 1 });
    await held(task, 2);
    await task.approve({ by: LEAD, hold: 2 });
    expect([(await task.result()).status, trace()]).toEqual(['merged', 'i0 R m0 R']);
    expect((await clone()).git('ls-files').split('\n')).toEqual(['README.md', 'other.txt', 'work.txt']);
  });

  test('a pull request that is pointed at another branch while it lands', async () => {
    const { remote, start, proxy } = await shop({ stages: [REVIEW], policy: { land: true } });
    remote.inner.git('branch', 'release', 'main');
    proxy.meddle = (call) => {
      if (call.includes('/rules/branches/')) remote.inner.issues[0].pull.base = 'release';
    };
    expect((await held(await start())).hold.detail).toContain('now goes into release');
    expect(remote.inner.git('rev-parse', 'release')).toBe(remote.inner.git('rev-parse', 'main'));
  });

  test("work that an approver objects to meanwhile, or of which the forge does not know yet, with an admin's token", async () => {
    const stages = [REVIEW, { name: 'sign-off', approvers: ['dev'] }];
    const { remote, start } = await shop({ as: 'acme', stages, policy: { land: true } });
    remote.inner.knowsMergeable = false;
    const task = await start();
    const { number } = (await held(task)).pullRequest;
    await remote.review('dev', number, 'approve');
    await waitsFor(task, 'whether it may be merged');
    const objection = await remote.review('dev', number, 'changes');
    await remote.review('stranger', number, 'changes');
    expect((await held(task, 2)).hold.detail).toContain('land: dev requested changes');

    remote.inner.knowsMergeable = true;
    await remote.dismiss(number, objection);
    await task.resume({ by: LEAD, hold: 2 });
    expect((await task.result()).status).toBe('merged');
  });
});

describe('what a person is told', () => {
  test('that the checks fail on what the forge merged, even if a comment came while they ran', async () => {
    const dir = scratch();
    const begun = join(dir, 'begun');
    // Only the two files together fail, and the first run on them lasts until it is stopped.
    const check = `test -e work.txt -a -e clash.txt || exit 0; test -e ${begun} || { touch ${begun}; sleep 600; }; false`;
    const config = { checks: [check], sandbox: { write: [dir] } };
    const { start, proxy, clone, trace } = await shop({ stages: [REVIEW], policy: { land: true }, config });
    const person = await clone();
    proxy.meddle = async (call) => {
      if (call.endsWith('/merge') && person.commit({ 'clash.txt': 'x\n' })) await person.push();
      return call.includes('state=all') ? { status: 503 } : undefined;
    };
    const task = await start();
    await expect.poll(() => existsSync(begun)).toBe(true);
    await task.comment({ by: LEAD, comment: 'One more thing.' });
    const { outcome, mergeCommit } = await task.result();
    expect(outcome).toMatch(/^Landed on main .* the checks fail on the result.* A comment came too late/);
    expect([mergeCommit, trace()]).toEqual([(await clone()).git('rev-parse', 'HEAD'), 'i0 R']);
  });

  test('an approval from before a hold is asked for again, once', async () => {
    const { remote, start, polled } = await shop({ stages: [REVIEW, CI] });
    const task = await start();
    const { number } = (await inCi(task)).pullRequest;
    await remote.review('lead', number, 'approve');
    // A forge's times are in whole seconds.
    await delay(1100);
    await task.pause({ by: LEAD });
    const asked = async () => (await remote.comments(number)).filter((body) => body.includes('approve again'));
    await expect.poll(asked).toHaveLength(1);
    await polled();
    expect(await asked()).toHaveLength(1);
    await remote.review('lead', number, 'approve');
    expect((await task.result()).status).toBe('approved');
  });

  test('a reopened task that is held at once has an open pull request', async () => {
    const coder = inTurn(changesFiles, writes({}, { summary: 'Stuck', blocked: 'Which one?' }));
    const { remote, start } = await shop({ agents: { coder } });
    const task = await start();
    const { number } = (await held(task)).pullRequest;
    await remote.close(number);
    await task.result();
    await task.reopen({ by: LEAD, comment: 'After all.' });
    await expect.poll(async () => (await remote.pull(number)).state).toBe('open');
    expect((await task.state()).hold.reason).toBe('blocked');
  });

  test('doctor finds a token that may not read check runs', async () => {
    const { cli, proxy, configure, taskQueue, token } = await shop();
    const agents = { coder: { command: ['true'] }, critic: { command: ['true'] } };
    vi.stubEnv('TRIED_TOKEN', token);
    configure({
      taskQueue,
      forge: { token: '${TRIED_TOKEN}' },
      agents,
      policy: { worker: 'coder', stages: [REVIEW, CI] },
    });
    const found = async () =>
      (await cli('doctor', '--json', '--as', 'lead')).json().checks.find(({ subject }) => subject === 'forge');
    expect((await found()).status).toBe('ok');
    proxy.meddle = (call) => (call.includes('/check-runs') ? { status: 403 } : undefined);
    expect(await found()).toMatchObject({ status: 'error', found: expect.stringContaining('classic token') });
  });
});

test('a push that the forge refuses for an earlier commit is replaced after changes are requested', async () => {
  const { remote, start, clone } = await shop({
    agents: {
      coder: inTurn(writes({ 'dump.sql': 'rows\n' }), runs('mv dump.sql schema.sql'), writes({})),
      critic: inTurn(needsWork(blocker('No dumps.')), approves),
    },
  });
  const hook = '#!/bin/sh\n! git log --name-only $3 | grep dump.sql\n';
  mkdirSync(join(remote.inner.dir, 'hooks'), { recursive: true });
  writeFileSync(join(remote.inner.dir, 'hooks/update'), hook, { mode: 0o755 });
  const task = await start();
  expect((await held(task)).hold).toMatchObject({ reason: 'blocked', detail: expect.stringContaining('dump.sql') });
  await task.requestChanges({ by: LEAD, hold: 1, comment: 'Leave the dump out of the history.' });
  const { hold, branch, commit } = await held(task, 2);
  const pushed = await clone(branch);
  expect([hold.reason, pushed.git('rev-parse', 'HEAD')]).toEqual(['approval', commit]);
  expect(pushed.git('log', '--format=', '--name-only')).toBe('schema.sql\nREADME.md');
});
