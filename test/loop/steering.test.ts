import { expect, test } from 'vitest';
import { gated } from '../durability/support.ts';
import { approves, changesFiles, inTurn, neverApproves, writes } from '../support/agents.ts';
import { approved, runs } from '../support/branches.ts';
import { held, world } from '../support/world.ts';

const AS_LEAD = ['--as', 'lead'];

test('a comment during a review has it read again, and a running task says what runs', async () => {
  const review = gated(approves);
  const { start, cli, prompts, trace } = await world({ agents: { critic: review.agent } });
  const task = await start();
  await review.reached;
  expect((await cli('show', task.id)).stdout).toMatch(/Now\n +Reviewing for the stage "review": critic/);
  expect(await cli('comment', task.id, '-m', 'Mind leap years', ...AS_LEAD)).toMatchObject({ code: 0 });
  review.open();
  await approved(task);
  expect(trace()).toBe('i0 R R');
  expect(prompts('reviewer').map((prompt) => prompt.includes('Mind leap years'))).toEqual([false, true]);
});

test('a pause lets the running agent finish, and `resume` needs no hold number', async () => {
  const work = gated(changesFiles);
  const { start, cli, trace } = await world({ agents: { coder: work.agent } });
  const task = await start();
  await work.reached;
  expect(await task.pause({ by: 'lead', comment: 'Lunch' })).toMatchObject({ status: 'accepted' });
  work.open();
  expect(await held(task)).toMatchObject({
    files: ['A work.txt'],
    hold: { reason: 'paused', detail: 'Paused by lead: Lunch' },
  });
  expect(await cli('resume', task.id, ...AS_LEAD)).toMatchObject({ code: 0 });
  expect([(await task.result()).status, trace()]).toEqual(['approved', 'i0 R']);
});

test('`run --approve-plan` shows the whole plan, and builds the one that was approved', async () => {
  const plan = `Step one.\n${'More detail.\n'.repeat(400)}The last step.`;
  const { cli, lastword, prompts } = await world({ agents: { critic: inTurn({ spec: plan }, approves) } });
  const run = await cli('run', 'Add a filter', '--id', 'planned', '--approve-plan', ...AS_LEAD);
  expect([run.code, run.stdout.split('More detail.').length]).toEqual([3, 401]);
  await cli('approve', 'planned', '--hold', '1', '--spec', 'Use the index', ...AS_LEAD);
  expect((await lastword.task('planned').result()).spec).toBe('Use the index');
  expect(prompts('worker')[0]).toContain('Use the index');
});

test('a stage runs with its instructions when its paths change, also by a rename, and is otherwise skipped', async () => {
  const security = {
    name: 'security',
    reviewers: ['critic'],
    paths: ['auth/**'],
    instructions: 'Look for missing access checks.',
  };
  const { start, prompts } = await world({
    files: { 'auth/login.js': 'login\n' },
    config: { policy: { stages: [security] } },
    agents: { coder: inTurn(writes({ 'cart.js': 'cart\n' }), runs('git mv auth/login.js login.js')) },
  });
  expect(await approved(await start())).toMatchObject({
    passes: [{ kind: 'skipped' }],
    outcome: expect.stringContaining('skipped'),
  });
  expect((await approved(await start())).passes).toMatchObject([{ kind: 'agents' }]);
  expect(prompts('reviewer')).toEqual([expect.stringContaining('Look for missing access checks.')]);
});

test("a hold's account has the spec, the files, each round, and what has moved since it opened", async () => {
  const { start, cli, repo } = await world({ agents: { critic: neverApproves } });
  const task = await start({ spec: 'Use the index', policy: { maxReviewRounds: 2 } });
  const { branch } = await held(task);
  repo.commit({ 'work.txt': 'theirs\n' });
  const mine = repo.commitOn(branch, { 'mine.txt': 'mine\n' }).slice(0, 10);
  const { stdout } = await cli('show', task.id);
  expect(stdout).toMatch(/Spec\n +Use the index.*Files\n +A work.txt.*round 0, first attempt.*round 1, standard fix/s);
  expect(stdout).toMatch(/main has moved on to \w+, and conflicts in work.txt/);
  expect(stdout).toMatch(new RegExp(`Choices\\n +Send it back.*approve \\S+ --hold 1 --commit ${mine}`, 's'));
});

test.for([
  '<!-- Summary. -->\r\nAdd a date filter\r\n\r\nIt is needed.',
  '---\nname: Feature\n---\n### Summary\n\nAdd a date filter',
  '# Add a date filter\nIt is needed.',
])('the request %j gives an id and a subject without its template', async (request) => {
  const { start, repo } = await world();
  const { id, commit } = await approved(await start({ request }));
  expect([id.replace(/-\w+$/, ''), repo.git('log', '-1', '--format=%s', commit)]).toEqual([
    'add-a-date-filter',
    'Add a date filter',
  ]);
});
