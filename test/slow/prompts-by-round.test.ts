import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { replySchemas } from '../../dist/contract/index.js';
import { sectionOf, timesIn } from '../prompts/support.ts';
import { approves, blocker, inTurn, needsWork, neverApproves, writes } from '../support/agents.ts';
import { held, world } from '../support/world.ts';

test('a reviewer is told which checks passed, and that its checkout has no dependencies', async () => {
  const { start, prompts } = await world({ config: { checks: ['test -f work.txt', 'true'] } });
  await (await start()).result();
  const [prompt] = prompts('reviewer');
  expect(sectionOf(prompt, 'The checks')).toContain('test -f work.txt: passed\ntrue: passed');
  expect(prompt).toContain('No dependencies have been installed');
});

test('with no checks, no prompt says that any run or ran', async () => {
  const { start, prompts } = await world();
  await (await start()).result();
  expect(sectionOf(prompts('reviewer')[0], 'The checks')).toContain('has no checks');
  expect(prompts('worker')[0]).not.toMatch(/\bchecks\b/);
});

test('a reviewer is told of a failed check that a person let pass', async () => {
  const stages = ['one', 'two'].map((name) => ({ name, reviewers: ['critic'] }));
  const { start, prompts } = await world({ config: { checks: ['false'], policy: { stages, maxReviewRounds: 1 } } });
  const task = await start();
  await held(task);
  await task.approve({ by: 'lead', hold: 1 });
  await task.result();
  expect(sectionOf(prompts('reviewer')[0], 'The checks')).toMatch(/in spite of the failure.*false: failed/s);
});

test('a second review has the current diff, and then what changed since the first', async () => {
  const coder = inTurn(
    writes({ 'a.txt': 'OLD\n', 'b.txt': 'KEPT\n' }),
    writes({ 'a.txt': 'NEW\n', 'c.txt': 'ADDED\n' }),
  );
  const { start, prompts } = await world({ agents: { coder, critic: inTurn(neverApproves, approves) } });
  await (await start()).result();
  const lines = (heading) => sectionOf(prompts('reviewer')[1], heading).match(/^[+-][A-Z]+|^\w\.txt/gm);
  expect(lines('The change')).toEqual(['+NEW', '+KEPT', '+ADDED']);
  expect(lines('What changed since')).toEqual(['-OLD', '+NEW', 'c.txt']);
});

test('after a failed check, a finding is "fix claimed", and the reviewer hears the answer to it', async () => {
  const coder = inTurn(
    writes({ state: 'good 1' }, { summary: 'FIRST' }),
    writes({ state: 'bad' }, { summary: 'ANSWER TO F1' }),
    writes({ state: 'good 2' }, { summary: 'MENDED THE CHECK' }),
  );
  const critic = inTurn(needsWork(blocker('FOUND')), approves);
  const { start, prompts } = await world({ config: { checks: ['grep good state'] }, agents: { coder, critic } });
  await (await start()).result();
  for (const prompt of [prompts('worker')[2], prompts('reviewer')[1]]) {
    expect(sectionOf(prompt, 'The open findings')).toMatch(/F1.*fix claimed, not yet reviewed/s);
    expect(prompt).not.toContain('has stood');
  }
  const said = sectionOf(prompts('reviewer')[1], 'What the worker said');
  expect(said.match(/^[A-Z1 ]+$/gm)).toEqual(['ANSWER TO F1', 'MENDED THE CHECK']);
});

test('a deep fix asks for the cause, and does not take it to be large', async () => {
  const config = { policy: { maxFixRounds: 1 } };
  const { start, prompts, trace } = await world({ config, agents: { critic: inTurn(neverApproves, approves) } });
  await (await start()).result();
  expect(trace()).toBe('i0 R d1 R');
  expect(sectionOf(prompts('worker')[1], 'Now')).toMatch(/work out why.*That may be one line/s);
});

test.each([
  ['a review', {}, /The open findings.*Problem of round 0/s],
  ['a check', { checks: ['echo BROKEN; false'] }, /What already stood against this work.*BROKEN/s],
])("after %s and a stall, a person's words are why the work was sent back", async (_, config, stillOpen) => {
  const { start, prompts } = await world({
    config: { ...config, policy: { maxReviewRounds: 2 } },
    agents: { coder: writes({ 'a.txt': 'a' }), critic: neverApproves },
  });
  const task = await start();
  expect((await held(task)).latestReview.source).toBe('stall');
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'USE UTC' });
  await held(task, 2);
  const [first, next] = prompts('worker').slice(2);
  expect(sectionOf(first, 'Why the work was sent back')).toContain('USE UTC');
  expect([timesIn(first, 'USE UTC'), first.includes('stalled')]).toEqual([1, false]);
  expect(first).toMatch(stillOpen);
  expect(sectionOf(next, 'What people have written')).toContain('USE UTC');
});

test('the architect gets the whole change, and can open the diffs that its prompt has no room for', async () => {
  let oldest;
  const critic = (run) => {
    if (run.role !== 'architect') return run.phase === 'respec' ? approves() : neverApproves(run);
    oldest = readFileSync(/## Attempt 1:.*\n\n.*\nIt is in the file (.*)/.exec(run.prompt)[1], 'utf8');
    return { spec: 'Better' };
  };
  const coder = (run) => writes({ 'a.txt': `VERSION ${run.round}\n` })(run);
  const { start, prompts } = await world({ config: { policy: { maxFixRounds: 12 } }, agents: { coder, critic } });
  await (await start()).result();
  expect(sectionOf(prompts('architect')[0], 'The whole change').match(/^[+-]VERSION.*/gm)).toEqual(['+VERSION 12']);
  expect(oldest).toContain('+VERSION 0');
});

test.each(['worker', 'reviewer', 'architect'])('the example replies of the %s can be copied as they are', (role) => {
  const examples = readFileSync(`activities/prompts/${role}.md`, 'utf8').match(/(?<=^ {4})\{.*/gm);
  for (const example of examples) {
    expect(replySchemas[role].safeParse(JSON.parse(example)).error).toBeUndefined();
    expect(example).not.toMatch(/"(id|disputes|blocked|rootCause|startOver)":/);
  }
});
