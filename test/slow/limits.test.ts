import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InvalidInputError } from '../../dist/client/index.js';
import { LIMITS } from '../../dist/contract/index.js';
import { KB, range, textOf } from '../durability/support.ts';
import { blocker, changesFiles, inTurn, needsWork, neverApproves } from '../support/agents.ts';
import { eventsOf, held, world } from '../support/world.ts';

const CAP = { policy: { maxReviewRounds: 1 } };
const LEFT_OUT = /\[… \d+ characters left out …\]/;

const names = (count) => range(1, count).map((number) => `n${number}`);
const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);

test('docs/limits.md states every limit, with its value', () => {
  const rows = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8')
    .replace(/ +/g, ' ')
    .split('\n');
  for (const [name, value] of Object.entries(LIMITS)) {
    const figure = name.includes('Bytes') ? `${value / KB} KB` : value;
    expect(rows.find((row) => row.includes(`| \`${name}\` |`)) ?? name).toContain(`| ${figure} |`);
  }
});

test('an input beyond a limit is refused with its field, by the client and by the workflow alike', async () => {
  const { start, temporal, taskQueue, runs } = await world();
  const oneStage = (stage) => ({ policy: { stages: [{ name: 'one', ...stage }] } });
  const cases = [
    ...['x', '語', '😀', '\u0001', '"'].map((character) => [
      { request: textOf(LIMITS.requestBytes + 1, character) },
      'request: must be at most 200 KB',
    ]),
    [{ request: textOf(1500 * KB) }, 'request: must be at most 200 KB'],
    [{ spec: textOf(LIMITS.specBytes + 1) }, 'spec: must be at most 200 KB'],
    [{ metadata: { a: textOf(LIMITS.metadataBytes) } }, 'metadata: must be at most 32 KB'],
    [{ metadata: nested(LIMITS.metadataDepth + 1) }, /metadata: .*32/],
    [{ policy: { stages: names(11).map((name) => ({ name, reviewers: ['critic'] })) } }, /policy.stages: .*10/],
    [oneStage({ reviewers: names(9) }), /reviewers: .*8/],
    [oneStage({ approvers: names(26) }), /approvers: .*25/],
    [{ policy: { admins: names(26) } }, /admins: .*25/],
    [{ policy: { maxFixRounds: 51 } }, /maxFixRounds: .*50/],
    [{ responsibleUserId: 'x'.repeat(255) }, /responsibleUserId: .*254/],
  ];
  for (const [fields, why] of cases) {
    const refusal = await start(fields).catch((error) => error);
    expect(refusal).toBeInstanceOf(InvalidInputError);
    expect(refusal.message).toMatch(why);
    const options = { workflowId: randomUUID(), taskQueue, args: [{ request: 'Add a date filter', ...fields }] };
    const { cause } = await temporal.workflow.execute('reviewLoop', options).catch((error) => error);
    expect(cause).toMatchObject({ type: 'InvalidInput', message: expect.stringMatching(why) });
  }
  expect(runs).toEqual([]);
});

test('a request at its limit reaches the agents whole, whatever its characters', async () => {
  const { start, prompts } = await world();
  for (const character of ['語', '\u0001']) {
    const request = textOf(LIMITS.requestBytes, character);
    const result = await (await start({ request, metadata: nested(LIMITS.metadataDepth) })).result();
    expect([result.status, result.request === request]).toEqual(['approved', true]);
    expect([prompts('worker'), prompts('reviewer')].map((all) => all.at(-1).includes(request))).toEqual([true, true]);
  }
});

test('a decision beyond a limit is refused with its field, and the hold stays', async () => {
  const { start, temporal } = await world({ agents: { critic: neverApproves } });
  const task = await start(CAP);
  const { hold } = await held(task);
  for (const [signal, fields, why] of [
    ['requestChanges', { comment: textOf(LIMITS.commentBytes + 1, '語') }, 'comment: must be at most 32 KB'],
    ['rescope', { request: textOf(LIMITS.requestBytes + 1, '\u0001') }, 'request: must be at most 200 KB'],
  ]) {
    const decision = { by: 'lead', hold: 1, ...fields };
    await expect(task.decide(signal, decision)).rejects.toThrow(why);
    await temporal.workflow.getHandle(task.id).signal(signal, decision);
    expect((await eventsOf(task, 'decision.refused')).at(-1).reason).toContain(why);
  }
  expect((await task.state()).hold).toEqual(hold);
});

test('a hold opens for the longest list of the longest user ids, and is in the inbox of each', async () => {
  const approvers = names(LIMITS.peoplePerList).map((name) => name.padStart(254, '語 '));
  const { start, lastword } = await world();
  const task = await start({ policy: { stages: [{ name: 'sign-off', approvers }] } });
  await held(task);
  await expect.poll(async () => (await lastword.inbox(approvers.at(-1))).tasks.length).toBe(1);
});

test('over-long text from agents and checks is shortened visibly, and only notes are left out', async () => {
  const long = (label) => `${label} ${textOf(300 * KB, '語')} end of ${label}`;
  const notes = range(1, 500).map((number) => ({ severity: 'note', message: `Note ${number}.` }));
  const blockers = range(1, 300).map((number) => blocker(`Blocker ${number}. ${textOf(4 * KB)}`));
  const { start } = await world({
    config: { checks: ['test $LASTWORD_ROUND = 1 || { seq 500000; false; }'] },
    agents: {
      coder: (run) => ({ ...changesFiles(run), summary: long('work') }),
      critic: () => ({ ...needsWork(...notes, ...blockers), summary: long('review') }),
    },
  });
  const task = await start({ policy: { maxReviewRounds: 2 } });
  const { workerSummary, latestReview, findings, followUps } = await held(task);
  const [checks] = await eventsOf(task, 'review');
  for (const text of [workerSummary, latestReview.summary, findings[0].message]) expect(text).toMatch(LEFT_OUT);
  expect(checks.summary).toMatch(/left out[\s\S]*\n500000\n\nOn the base it prints the same.$/);
  expect(checks.summary.length).toBeLessThan(LIMITS.checkOutputBytes + KB);
  expect(workerSummary).toMatch(/^work .* end of work$/);
  expect(findings.map(({ message }) => Number(/\d+/.exec(message)))).toEqual(range(1, 300));
  expect([followUps.length, latestReview.summary]).toEqual([100, expect.stringContaining('400 notes left out')]);
});

test('too many blockers and too long a spec are asked for again, never cut', async () => {
  const tooMany = needsWork(...names(LIMITS.findingsPerStage + 1).map((name) => blocker(name)));
  const { start, prompts } = await world({
    agents: { critic: inTurn({ spec: textOf(LIMITS.specBytes + 1) }, { spec: 'Short.' }, tooMany, neverApproves) },
  });
  expect(await held(await start({ ...CAP, plan: true }))).toMatchObject({ spec: 'Short.', changesRequestedCount: 1 });
  expect(prompts('architect')[1]).toContain('must be at most 200 KB');
  expect(prompts('reviewer')[1]).toContain('at most 400');
});
