import { expect, test } from 'vitest';
import { CI, inCi, REVIEW } from '../forges/shop.ts';
import { describePullRequests } from '../forges/suite.ts';
import { blocker, needsWork } from '../support/agents.ts';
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
