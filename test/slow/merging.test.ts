import { expect, test } from 'vitest';
import { changesFiles, inTurn, neverApproves, writes } from '../support/agents.ts';
import { approved, awaitingSignOff, changesOf, squash } from '../support/branches.ts';
import { eventsOf, held, world } from '../support/world.ts';

const REMINDING = { config: { policy: { remindEvery: '200ms' } } };

test.for([
  ['fast-forward', (repo, branch) => repo.git('merge', '--ff-only', branch)],
  ['merge commit', (repo, branch) => repo.commit({ other: 'x' }) && repo.git('merge', '--no-edit', branch)],
  ['squash', (repo, branch) => repo.commit({ other: 'x' }) && squash(repo, branch)],
])('a held task ends as merged at its reminder, after a %s', async ([, merge]) => {
  const { repo, task, state, trace } = await awaitingSignOff(REMINDING);
  merge(repo, state.branch);
  expect(await task.result()).toMatchObject({ status: 'merged', hold: null });
  expect(trace()).toBe('i0');
});

test("a squash is seen when it holds a person's commits too, and the base was merged in", async () => {
  const { repo, task, state } = await awaitingSignOff();
  repo.commit({ other: 'x' });
  repo.commitOn(state.branch, { 'work.txt': 'mended\n' });
  repo.git('switch', state.branch);
  repo.git('merge', '--no-edit', 'main');
  repo.git('switch', 'main');
  squash(repo, state.branch);
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  await expect.poll(async () => (await task.state()).status).toBe('merged');
});

test('when round 1 is squashed while round 2 runs, no further agent runs and round 2 is kept', async () => {
  let merged = '';
  const coder = (run) => {
    if (run.round === 2) {
      merged = repo.git('rev-parse', `lastword/${run.taskId}`);
      squash(repo, merged);
    }
    return changesFiles(run);
  };
  const { repo, start, trace } = await world({ agents: { coder, critic: neverApproves } });
  const result = await (await start()).result();
  expect(result).toMatchObject({ status: 'merged', outcome: expect.stringContaining(merged.slice(0, 7)) });
  expect(trace()).toBe('i0 R s1 R s2');
  expect(repo.git('rev-parse', result.branch)).toBe(merged);
  expect(repo.git('for-each-ref', '--format=%(objectname)', 'refs/lastword')).toContain(result.commit);
});

test('an empty change is never merged, however the base moves', async () => {
  const config = { policy: { maxReviewRounds: 1, remindEvery: '100ms' } };
  const { repo, task, state } = await awaitingSignOff({ config, agents: { coder: writes({}) } });
  repo.commit({ other: 'x' });
  repo.git('merge', '--no-edit', state.branch);
  const reminders = async () => (await eventsOf(task, 'hold.reminder')).length;
  const before = await reminders();
  await expect.poll(reminders).toBeGreaterThan(before + 1);
  expect(await task.close({ by: 'lead' })).toMatchObject({ status: 'accepted' });
});

test('with `branch`, existing work is reviewed first, and that branch is left alone', async () => {
  const { repo, start, trace, prompts } = await world({
    agents: { critic: inTurn(neverApproves, { verdict: 'approved', summary: 'Good.' }) },
  });
  repo.git('branch', 'feature');
  await expect((await start({ branch: 'feature' })).result()).resolves.toMatchObject({
    status: 'failed',
    outcome: expect.stringContaining('has no changes'),
  });
  const theirs = repo.commitOn('feature', { 'filter.js': 'THEIR WORK\n' });
  repo.commit({ 'later.js': 'LATER WORK\n' });

  const result = await approved(await start({ branch: 'feature' }));
  expect(trace()).toBe('R s1 R');
  expect(prompts('reviewer')[0]).toContain('+THEIR WORK');
  expect(prompts('reviewer')[0]).not.toContain('LATER WORK');
  expect(changesOf(repo, result)).toEqual(['A filter.js', 'A work.txt']);
  expect(repo.git('rev-parse', 'feature')).toBe(theirs);
});

test("approving a person's commit must name it, and it must pass the checks", async () => {
  const { repo, task, state } = await awaitingSignOff({ config: { checks: ['! grep broken work.txt'] } });
  const broken = repo.commitOn(state.branch, { 'work.txt': 'broken\n' });
  for (const commit of [undefined, state.commit]) {
    expect(await task.approve({ by: 'lead', hold: 1, commit })).toMatchObject({
      status: 'refused',
      reason: expect.stringContaining(broken.slice(0, 7)),
    });
  }
  await task.approve({ by: 'lead', hold: 1, commit: broken });
  expect((await held(task, 2)).hold).toMatchObject({
    commit: broken,
    detail: expect.stringMatching(/fails the checks/),
  });

  const mended = repo.commitOn(state.branch, { 'work.txt': 'mended\n' });
  await task.approve({ by: 'lead', hold: 2, commit: mended });
  expect(await task.result()).toMatchObject({ status: 'approved', commit: mended, checks: { status: 'passed' } });
});

test("later work builds on a person's commits, and a base that they merged in is no part of the change", async () => {
  const { repo, task, state } = await awaitingSignOff({ config: { protect: ['ci.yml'] } });
  const main = repo.commit({ 'ci.yml': 'x' });
  repo.git('switch', state.branch);
  repo.git('merge', '--no-edit', 'main');
  const theirs = repo.commit({ 'mine.txt': 'x' });
  repo.git('switch', 'main');

  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  const next = await held(task, 2);
  expect(next).toMatchObject({ baseCommit: main, hold: { reason: 'approval' } });
  expect(repo.git('rev-parse', `${next.branch}^`)).toBe(theirs);
  expect(changesOf(repo, next)).toEqual(['A mine.txt', 'A work.txt']);
});

test('a branch that is checked out is not moved, and the task goes on once it is left', async () => {
  const { repo, task, state, trace } = await awaitingSignOff();
  repo.git('switch', state.branch);
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  const { hold } = await held(task, 2);
  expect(hold).toMatchObject({ reason: 'blocked', detail: expect.stringContaining(`checked out in ${repo.dir}`) });
  expect(repo.git('rev-parse', 'HEAD')).toBe(state.commit);

  repo.git('switch', 'main');
  await task.resume({ by: 'lead', hold: 2 });
  await held(task, 3);
  await task.approve({ by: 'lead', hold: 3 });
  expect(await task.result()).toMatchObject({ status: 'approved', commit: repo.git('rev-parse', state.branch) });
  expect(trace()).toBe('i0 s0');
  expect(repo.git('for-each-ref', 'refs/lastword')).toBe('');
});

test.for([
  [
    'merging',
    ['A mine.txt', 'A work.txt'],
    (repo, { branch, hold }) => {
      repo.git('switch', branch);
      repo.git('merge', '--no-edit', /git merge (\w+)/.exec(hold.detail)[1]);
    },
  ],
  ['renaming', ['A work.txt'], (repo, { branch }) => repo.git('branch', '--move', branch, 'aside')],
])('a branch that has diverged is not forced, and %s as advised lets the task go on', async ([, changes, mend]) => {
  let theirs = '';
  const coder = (run) => {
    theirs = repo.commitOn(`lastword/${run.taskId}`, { 'mine.txt': 'x' });
    return changesFiles(run);
  };
  const { repo, start, trace } = await world({ agents: { coder } });
  const task = await start();
  const state = await held(task);
  expect(state.hold).toMatchObject({ reason: 'blocked', detail: expect.stringContaining('diverged') });
  expect(repo.git('rev-parse', state.branch)).toBe(theirs);

  repo.git('gc', '--prune=now');
  mend(repo, state);
  await task.resume({ by: 'lead', hold: 1 });
  const result = await task.result();
  expect([result.status, trace(), changesOf(repo, result)]).toEqual(['approved', 'i0 R', changes]);
});
