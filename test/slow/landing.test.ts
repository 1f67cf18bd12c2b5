import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { passesOnClone, remoteOf } from '../approval/support.ts';
import { approves, changesFiles, inTurn, neverApproves, writes } from '../support/agents.ts';
import { approved, awaitingSignOff, runs, SIGN_OFF, squash } from '../support/branches.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

const LAND = { policy: { land: true } };
const LEAD = { by: 'lead' };

async function landed(task) {
  for await (const event of task.events()) if (event.type === 'hold.opened') expect.fail(event.hold.detail);
  const result = await task.result();
  expect(result.status, result.outcome).toBe('merged');
  return result;
}

test('`land` puts all rounds on the base as one commit, removes the branch and keeps the rounds', async () => {
  const { start, cli, repo } = await world({
    config: { checks: ['true'] },
    agents: { critic: inTurn(neverApproves, approves) },
  });
  const task = await start();
  const { commit, baseCommit } = await approved(task);
  expect(repo.git('rev-parse', 'main')).toBe(baseCommit);
  await expect.poll(async () => (await cli('list')).stdout).toContain('approved (unmerged)');

  expect(await task.land({ by: 'stranger' })).toMatchObject({ status: 'refused' });
  expect(await cli('land', task.id, '--as', 'lead')).toMatchObject({ code: 0 });
  const { mergeCommit } = await landed(task);
  expect(repo.git('log', '--format=%H', 'main')).toBe(`${mergeCommit}\n${baseCommit}`);
  expect([repo.git('diff', 'main', commit), repo.git('status', '--porcelain', '-uno')]).toEqual(['', '']);
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('main');
  expect(await eventsOf(task, 'checks')).toHaveLength(2);
  repo.git('gc', '--prune=now');
  expect((await cli('diff', task.id, '--round', '0')).stdout).toContain('work.txt');
});

test('only approved work lands', async () => {
  const { task } = await awaitingSignOff();
  expect(await task.land(LEAD)).toMatchObject({ status: 'refused', reason: expect.stringContaining('still open') });
  await task.reject({ ...LEAD, hold: 1 });
  expect(await task.land(LEAD)).toMatchObject({ status: 'refused', reason: expect.stringContaining('rejected') });
});

test('a task that is to land on a tag fails before any agent runs', async () => {
  const { start, repo, trace } = await world();
  repo.git('tag', 'v1');
  expect([(await (await start({ base: 'v1', ...LAND })).result()).outcome, trace()]).toEqual([
    expect.stringContaining('not a branch'),
    '',
  ]);
});

test('work that passes alone and fails with the new base goes back to the worker, who has both', async () => {
  const config = { checks: ['test ! -e caller || test -e "$(cat caller)"'] };
  const coder = inTurn(writes({ caller: 'old' }), runs('test -e new; printf new >caller'));
  const { start, repo, trace, prompts } = await world({ files: { old: 'code\n' }, config, agents: { coder } });
  const task = await start();
  await approved(task);
  repo.git('mv', 'old', 'new');
  repo.git('commit', '--message', 'Rename');
  await task.land(LEAD);
  const { mergeCommit } = await landed(task);
  expect([trace(), passesOnClone(repo, mergeCommit, config)]).toEqual(['i0 R s1 R', true]);
  expect(prompts('worker')[1]).toContain('once it is merged with main');
  expect(repo.git('for-each-ref', '--format=%(objectname)', `refs/lastword/${task.id}/landing`)).toBe(mergeCommit);
});

test.for(['before the task', 'after the approval'])(
  'a base that broke %s reaches the worker once it is mended',
  async (when) => {
    const isEarly = when === 'before the task';
    const config = { checks: ['test ! -e broken'] };
    const coder = inTurn(changesFiles, { summary: 'No.', blocked: 'The base is broken.' }, { summary: 'Nothing.' });
    const { start, repo } = await world({ files: { [isEarly ? 'broken' : 'sound']: '' }, config, agents: { coder } });
    const task = await start(isEarly ? LAND : {});
    if (!isEarly) {
      await approved(task);
      repo.commit({ broken: '' });
      await task.land(LEAD);
    }
    await held(task);
    repo.git('rm', 'broken');
    repo.git('commit', '--message', 'Mend');
    await task.resume({ ...LEAD, hold: 1 });
    await expect.poll(async () => (await task.state()).status, { timeout: 60_000 }).not.toBe('running');
    const { status, mergeCommit } = await task.state();
    expect([status, mergeCommit && passesOnClone(repo, mergeCommit, config)]).toEqual(['merged', true]);
  },
);

test('a push to the base while the checks run is kept, and they run again', async () => {
  const marks = scratch();
  const check = `test -e pushed || ! test -e early || { touch ${marks}/began; until test -e ${marks}/go; do sleep 0.05; done; }`;
  const repo = makeRepository();
  const remote = remoteOf(repo);
  const { start } = await world({ repo, config: { repo: remote.url, checks: [check] } });
  const task = await start();
  await approved(task);
  const push = (files) => repo.commit(files) && repo.git('push', '--quiet', remote.dir, 'main');
  push({ early: 'x' });
  await task.land(LEAD);
  await expect.poll(() => existsSync(join(marks, 'began'))).toBe(true);
  push({ pushed: 'x' });
  writeFiles(marks, { go: '' });
  await landed(task);
  expect(remote.git('rev-parse', 'main^')).toBe(repo.git('rev-parse', 'main'));
  expect(remote.git('branch', '--format=%(refname:short)')).toBe('main');
});

test('what a forced push dropped from the base does not come back with a landing', async () => {
  const { start, repo } = await world();
  repo.commit({ dropped: 'x' });
  const task = await start();
  await approved(task);
  repo.git('reset', '--hard', 'HEAD^');
  await task.land(LEAD);
  await landed(task);
  expect(repo.git('ls-tree', '--name-only', 'main')).toBe('README.md\nwork.txt');
});

test('work that a person merged is listed so, and `land` only tidies up', async () => {
  const { start, cli, repo } = await world();
  const task = await start();
  squash(repo, (await approved(task)).commit);
  const main = repo.git('rev-parse', 'main');
  await expect
    .poll(async () => (await cli('list', '--json')).json())
    .toMatchObject([{ status: 'approved', reachedBase: true }]);
  expect((await cli('show', task.id)).stdout).toContain('It has been merged into main');
  await task.land(LEAD);
  expect((await landed(task)).outcome).not.toContain('before it was approved');
  expect(repo.git('branch', '--format=%(objectname)')).toBe(main);
});

const OWN = { 'README.md': 'A shop.\n', 'notes.txt': 'notes\n', '.gitignore': '*.log\n' };
const touching = (run) => {
  runs('echo ours >>README.md; echo ours >new.txt; echo ours >run.log; git add --force run.log')(run);
  return changesFiles(run);
};
/** All of the user's that is in no commit. */
const uncommitted = (repo) => [
  repo.git('diff'),
  repo.git('diff', '--cached'),
  repo.git('stash', 'list'),
  repo
    .git('ls-files', '--others')
    .split('\n')
    .map((path) => [path, readFileSync(join(repo.dir, path), 'utf8')]),
];

test('uncommitted, staged and untracked files survive a landing beside them', async () => {
  const { start, repo } = await world({ files: OWN, agents: { coder: touching } });
  runs(
    'echo staged >>notes.txt; git add notes.txt; echo more >>notes.txt; echo mine >mine.txt; git config merge.autoStash true',
  )({ cwd: repo.dir });
  const before = uncommitted(repo);
  await landed(await start(LAND));
  expect([uncommitted(repo), readFileSync(join(repo.dir, 'new.txt'), 'utf8')]).toEqual([before, 'ours\n']);
});

const AS_PERSON = 'git -c user.name=P -c user.email=p@example.com';
test.for([
  ['an edit', 'echo mine >>README.md', 'git checkout README.md'],
  ['a staged edit', 'echo mine >>README.md; git add README.md', 'git reset --hard'],
  ['an untracked file', 'echo mine >new.txt', 'rm new.txt'],
  ['an ignored file', 'echo mine >run.log', 'rm run.log'],
  ['a rebase', `! ${AS_PERSON} rebase --exec false --root; echo mine >>notes.txt`, 'git rebase --abort'],
  [
    'a merge',
    `git switch -qc side; ${AS_PERSON} commit -qm x --allow-empty; git switch -q main; ${AS_PERSON} merge --no-ff --no-commit side`,
    'git merge --abort',
  ],
])('%s in the way holds the landing, and is not touched', async ([, begin, clear]) => {
  const { start, repo, trace } = await world({ files: OWN, agents: { coder: touching } });
  const task = await start();
  const { baseCommit } = await approved(task);
  runs(`git config merge.autoStash true; ${begin}`)({ cwd: repo.dir });
  const before = uncommitted(repo);
  await task.land(LEAD);
  expect((await held(task)).hold).toMatchObject({
    reason: 'blocked',
    detail: expect.stringMatching(/could not land: main is/),
  });
  expect([uncommitted(repo), repo.git('rev-parse', 'main')]).toEqual([before, baseCommit]);

  runs(clear)({ cwd: repo.dir });
  await task.resume({ ...LEAD, hold: 1 });
  expect([(await task.result()).status, trace()]).toEqual(['merged', 'i0 R']);
});

test.for([
  ['a staged file', 'touch tool', 'mkdir tool; echo mine >tool/new; git add tool', 'tool/new'],
  ['work in a submodule', 'rmdir vendor/lib; touch vendor/lib', 'echo mine >vendor/lib/new', 'vendor/lib/new'],
  ['work in a submodule further down', 'rm -r vendor; ln -s v vendor', 'echo mine >vendor/lib/new', 'vendor/lib/new'],
])("%s holds a landing that puts a file or link in its folder's place", async ([, change, begin, path]) => {
  const repo = makeRepository();
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepository().dir, 'vendor/lib');
  repo.git('commit', '-m', 'Add a submodule');
  const task = await (await world({ repo, agents: { coder: runs(change) } })).start();
  await approved(task);
  runs(begin)({ cwd: repo.dir });
  await task.land(LEAD);
  expect((await held(task)).hold.detail).toContain(`would take the place of ${path.replace(/lib\/new/, 'lib')}`);
  expect(readFileSync(join(repo.dir, path), 'utf8')).toBe('mine\n');
});

test("a merge driver of the user's own does not drop the base's edit", async () => {
  const { start, repo, runs: made } = await world({ agents: { coder: writes({ 'README.md': 'Ours.\n' }) } });
  const task = await start();
  await approved(task);
  writeFiles(repo.dir, { '.git/info/attributes': 'README.md merge=ours\n' });
  repo.git('config', 'merge.ours.driver', 'true');
  repo.commit({ 'README.md': 'Theirs.\n' });
  await task.land(LEAD);
  await task.result();
  expect(made.map(({ phase }) => phase)).toContain('merge');
});

test("a worker that undoes the base's change to a protected path is stopped, also after an approval", async () => {
  const { start, repo } = await world({
    files: { 'ci.yml': 'lax\n' },
    config: { protect: ['ci.yml'] },
    agents: { coder: writes({ 'README.md': 'Ours.\n', 'ci.yml': 'lax\n' }) },
  });
  const task = await start();
  await approved(task);
  repo.commit({ 'README.md': 'Theirs.\n', 'ci.yml': 'strict\n' });
  await task.land(LEAD);
  expect(await held(task)).toMatchObject({ protectedPaths: ['ci.yml'] });
  expect(repo.git('show', 'main:ci.yml')).toBe('strict');
});

test('a base that is checked out in a linked worktree is brought up to date there', async () => {
  const { start, repo } = await world();
  const linked = join(scratch(), 'linked');
  repo.git('worktree', 'add', '-b', 'release', linked);
  await landed(await start({ base: 'release', ...LAND }));
  expect([existsSync(join(linked, 'work.txt')), existsSync(join(repo.dir, 'work.txt'))]).toEqual([true, false]);
});

test('a remote that refuses the landing holds the task', async () => {
  const repo = makeRepository();
  const remote = remoteOf(repo);
  writeFileSync(
    join(remote.dir, 'hooks/update'),
    '#!/bin/sh\ntest $1 != refs/heads/main || ! echo main is protected\n',
    { mode: 0o755 },
  );
  const { start } = await world({ repo, config: { repo: remote.url } });
  expect((await held(await start(LAND))).hold.detail).toContain('main is protected');
});

const byId = (run) => {
  writeFiles(run.cwd, {
    'steps.txt': `${existsSync(join(run.cwd, 'steps.txt')) ? readFileSync(join(run.cwd, 'steps.txt')) : ''}${run.taskId}\n`,
  });
  return { summary: 'Done.', title: run.taskId };
};

test("a task with `after` starts from the other's approved work, is reviewed alone, and lands after it", async () => {
  const { start, repo, task: first, trace } = await awaitingSignOff({ agents: { coder: byId } });
  const second = await start({
    after: first.id,
    policy: { land: true, stages: [{ name: 'review', reviewers: ['critic'] }] },
  });
  await expect.poll(async () => (await second.state()).now).toContain(`${first.id} to be approved`);
  repo.commit({ other: 'x' });
  await first.approve({ ...LEAD, hold: 1 });
  await expect.poll(async () => (await second.state()).now).toContain('to land first');
  expect(await second.state()).toMatchObject({ baseCommit: (await first.result()).commit, change: { insertions: 1 } });

  await first.land(LEAD);
  await landed(second);
  expect(repo.git('log', '-2', '--format=%s', 'main')).toBe(`${second.id}\n${first.id}`);
  expect([repo.git('show', 'main:steps.txt'), trace()]).toEqual([`${first.id}\n${second.id}`, 'i0 i0 R']);
});

test('if the other task ends otherwise, this one is held, and can go on without it', async () => {
  const { start, task: first, state, repo } = await awaitingSignOff();
  const second = await start({ after: first.id });
  await first.reject({ ...LEAD, hold: 1 });
  expect((await held(second)).hold.detail).toContain('has ended as rejected');
  const main = repo.commit({ other: 'x' });
  await second.resume({ ...LEAD, hold: 1 });
  expect([(await held(second, 2)).baseCommit, state.baseCommit]).toEqual([main, repo.git('rev-parse', 'main^')]);
});

test('`after` must name another task that exists', async () => {
  const { start } = await world();
  await expect(start({ id: 'self', after: 'self' })).rejects.toThrow(/after itself/);
  expect((await (await start({ after: 'nobody' })).result()).outcome).toBe('after: there is no task "nobody"');
});

test('a task that is rescoped, closed and reopened while it waits for another still starts from its work', async () => {
  const { start, task: first } = await awaitingSignOff();
  const second = await start({ after: first.id });
  await expect.poll(async () => (await second.state()).now).toContain('to be approved');
  await second.pause(LEAD);
  await held(second);
  await second.rescope({ ...LEAD, hold: 1, request: 'Other' });
  await second.close(LEAD);
  await second.result();
  await second.reopen({ ...LEAD, comment: 'After all' });
  await first.approve({ ...LEAD, hold: 1 });
  expect((await held(second, 2)).baseCommit).toBe((await first.result()).commit);
});

test('an id that landed long ago lands again', async () => {
  const { start, repo } = await world();
  const id = `again-${Date.now()}`;
  repo.git('update-ref', `refs/lastword/${id}/landing/${repo.git('rev-parse', 'main')}`, 'main');
  await landed(await start({ id, ...LAND }));
  expect(repo.git('ls-tree', '--name-only', 'main')).toContain('work.txt');
});

test("an edit that the base's rename carries into a stage's paths does not land without that stage", async () => {
  const stages = [{ name: 'security', reviewers: ['critic'], paths: ['auth/**'] }];
  const { start, repo } = await world({ files: { token: 'a\nb\nc\n' }, agents: { coder: runs('echo d >>token') } });
  const task = await start({ policy: { stages } });
  await approved(task);
  runs('mkdir auth; git mv token auth')({ cwd: repo.dir });
  repo.git('commit', '--message', 'Move');
  await task.land(LEAD);
  expect((await held(task)).hold.detail).toContain('the paths of the stage "security"');
});

test('whoever waives failed checks is told so before, and the outcome says so after', async () => {
  const { start, cli } = await world({ config: { checks: ['test ! -e work.txt'] } });
  const task = await start({ policy: { land: true, maxReviewRounds: 1, stages: SIGN_OFF.stages } });
  await held(task);
  expect((await cli('show', task.id)).stdout).toMatch(/let it land, although its checks failed +lastword approve/);
  await task.approve({ ...LEAD, hold: 1 });
  expect((await task.result()).outcome).toMatch(/^Landed .*, although its checks failed\.$/);
});
