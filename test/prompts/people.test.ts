import { expect, test } from 'vitest';
import { gated } from '../durability/support.ts';
import { approves, changesFiles, inTurn, neverApproves, writes } from '../support/agents.ts';
import { approved, squash } from '../support/branches.ts';
import { held, world } from '../support/world.ts';
import { sectionOf, timesIn } from './support.ts';

const by = 'lead';

test('a comment that the worker never saw binds the reviewer, and then the worker', async () => {
  const work = gated(changesFiles);
  const { start, prompts } = await world({ agents: { coder: work.agent, critic: inTurn(neverApproves, approves) } });
  const task = await start();
  await work.reached;
  await task.comment({ by, comment: 'MIND LEAP YEARS' });
  work.open();
  await approved(task);
  expect(prompts('reviewer')[0]).toMatch(/lead wrote:\n```\nMIND LEAP YEARS.*may be newer than the worker's last run/s);
  expect(prompts('worker')[1]).toMatch(/MIND LEAP YEARS.*not done yet, do that too/s);
});

test('a comment on a request that has been replaced says so', async () => {
  const { start, prompts } = await world({ agents: { critic: inTurn(neverApproves, approves) } });
  const task = await start({ policy: { maxReviewRounds: 1 } });
  await held(task);
  await task.comment({ by, comment: 'OLD WISH' });
  await task.rescope({ by, hold: 1, request: 'Something else', comment: 'NEW WISH' });
  expect((await task.result()).status).toBe('approved');
  const comments = sectionOf(prompts('worker')[1], 'What people have written');
  expect(comments.match(/replaced since|\w+ WISH/g)).toEqual(['replaced since', 'OLD WISH', 'NEW WISH']);
});

test('after `reopen` on work that has reached the base, both roles know that the change is only the rest', async () => {
  const { start, repo, prompts } = await world();
  const task = await start();
  squash(repo, (await approved(task)).commit);
  await task.reopen({ by, comment: 'AND THE TIMES' });
  await expect.poll(async () => (await task.state()).hold?.number).toBe(1);
  await task.resume({ by, hold: 1 });
  expect((await task.result()).status).toBe('approved');
  const worker = prompts('worker')[1];
  expect(sectionOf(worker, 'Why the work was sent back')).toMatch(/lead reopened.*AND THE TIMES/s);
  expect(sectionOf(worker, 'Now')).toContain("holds the base commit's files");
  for (const role of ['worker', 'reviewer'])
    expect(prompts(role).map((prompt) => prompt.includes('# Earlier work on this task'))).toEqual([false, true]);
});

test("the architect has its question with the answer, and revises its own plan as no person's draft", async () => {
  const critic = inTurn({ blocked: 'WHICH ZONE?' }, { spec: 'PLAN ONE' }, { spec: 'PLAN TWO' }, approves);
  const { start, prompts } = await world({ agents: { critic } });
  const task = await start({ policy: { approvePlan: true } });
  await held(task);
  await task.resume({ by, hold: 1, comment: 'BERLIN' });
  await held(task, 2);
  await task.requestChanges({ by, hold: 2, comment: 'NO NEW TABLE' });
  await held(task, 3);
  await task.approve({ by, hold: 3 });
  expect((await task.result()).status).toBe('approved');

  const [first, answered, revising] = prompts('architect');
  expect(sectionOf(first, 'Now')).toContain('A person approves it before any work begins');
  expect(answered).toMatch(/WHICH ZONE\?.*BERLIN.*# Now\n\nWrite the spec/s);
  expect(revising).toMatch(/PLAN ONE.*changes to the plan.*NO NEW TABLE.*Revise it/s);
  expect(revising).not.toContain('draft');
  expect(prompts('worker')[0]).not.toContain('sent back');
});

test('a stage is told its instructions and paths, or at least its name', async () => {
  const stages = [
    { name: 'review', reviewers: ['critic'] },
    { name: 'security', reviewers: ['critic'] },
    { name: 'data', reviewers: ['critic'], paths: ['*.txt'], instructions: 'LOOK FOR LOCKS' },
  ];
  const { start, prompts } = await world({ config: { policy: { stages } } });
  await approved(await start());
  expect(prompts('reviewer').map((prompt) => sectionOf(prompt, 'What this review is for'))).toEqual([
    '',
    expect.stringMatching(/"security"\. If that names a subject, it is yours/),
    expect.stringMatching(/LOOK FOR LOCKS.*\*\.txt/s),
  ]);
});

test("the worker gets the base's subjects, its commitlint file, and its own earlier wording", async () => {
  const first = writes({ 'a.txt': 'a' }, { summary: '', title: 'THE TITLE', description: 'THE REASON' });
  const { start, prompts } = await world({
    files: { '.commitlintrc': '{}' },
    agents: { coder: inTurn(first, changesFiles), critic: inTurn(neverApproves, approves) },
  });
  await approved(await start());
  const [before, after] = prompts('worker');
  expect(sectionOf(before, 'How this repository words')).toMatch(/By a person.*\.commitlintrc/s);
  expect([before, after].flatMap((text) => [timesIn(text, 'THE TITLE'), timesIn(text, 'THE REASON')])).toEqual([
    0, 0, 1, 1,
  ]);
});
