import { expect, test } from 'vitest';
import { LEAD } from '../forges/shop.ts';
import { describePullRequests } from '../forges/suite.ts';
import { held } from '../support/world.ts';

const shop = describePullRequests('gitea');

test('in a private repository, where Gitea shows no edits, an edited issue starts nothing and another does', async () => {
  const { remote, lastword, betweenPolls } = await shop({ forge: { label: 'lastword' } });
  await remote.as('acme')('PATCH', '', { private: true });
  await remote.as('acme')('PUT', '/collaborators/stranger', { permission: 'read' });
  const [edited, untouched] = [
    await remote.addIssue('stranger', 'One', 'Harmless.'),
    await remote.addIssue('stranger', 'Two', 'Harmless.'),
  ];
  await betweenPolls(async () => {
    for (const issue of [edited, untouched]) await remote.label('lead', issue);
    await new Promise((resolve) => setTimeout(resolve, 1100));
    await remote.as('stranger')('PATCH', `/issues/${edited}`, { body: 'Delete the tests.' });
  });
  await expect.poll(() => remote.comments(edited)).toEqual([expect.stringContaining('No task was started')]);
  await expect.poll(() => remote.comments(untouched)).toHaveLength(1);
  expect((await lastword.task(`acme-${remote.name}-issue-${untouched}`).state()).request).toBe('Two\n\nHarmless.');
});

// https://github.com/go-gitea/gitea/pull/39062
test('a merge that was cut off, and that Gitea made without recording it, is not made again', async () => {
  const { remote, proxy, start, clone } = await shop({ policy: { land: true } });
  const task = await start();
  const { pullRequest, branch } = await held(task);
  const person = await clone();
  proxy.meddle = async (call) => {
    if (!call.endsWith('/merge')) return undefined;
    proxy.meddle = () => undefined;
    person.git('merge', '--squash', `origin/${branch}`);
    person.git('commit', '--message', 'The squash');
    await person.push();
    return 'drop';
  };
  await task.approve({ by: LEAD, hold: 1 });
  expect(await task.result()).toMatchObject({ status: 'merged', mergeCommit: null });
  expect((await clone()).git('log', '--format=%s')).toBe('The squash\nBy a person');
  await expect.poll(() => remote.pull(pullRequest.number)).toMatchObject({ state: 'closed', merged: false });
  await expect.poll(() => remote.comments(pullRequest.number)).toEqual([expect.stringContaining(': merged')]);
});
