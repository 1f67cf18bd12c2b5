import { expect, test } from 'vitest';
import { inTurn } from '../support/agents.ts';
import { approval, rejects, Simulation } from './simulate.ts';

const nobody = { responsibleUserId: undefined };
const stuck = () => ({ files: 'same' });
const twoStages = [
  { name: 'first', reviewers: ['a'] },
  { name: 'second', reviewers: ['b'] },
];

// biome-ignore format: a table
test.each([
  ['the reviewer never approves', {}, 'i0 R s1 R s2 R d3 R d4 R d5 R A r6 R r7 R', 'exhausted', 8],
  ['only the first run changes files', { worker: stuck }, 'i0 R s1* d3* A r6 R r7*', 'exhausted', 5],
  ['the checks always fail', { checks: () => false }, 'i0 s1 s2 d3 d4 d5 A r6 r7', 'exhausted', 8],
  ['handoff', { policy: { strategy: 'handoff' } }, 'i0 R s1 R s2 R', 'cap', 3],
  ['handoff with no person', { policy: { strategy: 'handoff' }, input: nobody }, 'i0 R s1 R s2 R s3 R s4 R s5 R', 'needs_work', 6],
  ['standard with no person', { policy: { strategy: 'standard' }, input: nobody }, 'i0 R s1 R s2 R s3 R s4 R s5 R', 'needs_work', 6],
  ['no respec', { policy: { respec: false } }, 'i0 R s1 R s2 R d3 R d4 R d5 R', 'exhausted', 6],
  ['no fix rounds', { policy: { maxFixRounds: 0 } }, 'i0 R A r1 R r2 R', 'exhausted', 3],
  ['one fix round, which is deep', { policy: { maxFixRounds: 1, respec: false } }, 'i0 R d1 R', 'exhausted', 2],
  ['handoff reaches its cap with no fix rounds', { policy: { strategy: 'handoff', maxFixRounds: 0 } }, 'i0 R s1 R s2 R', 'cap', 3],
  ['the cap and the end together', { policy: { strategy: 'standard', maxFixRounds: 1, maxReviewRounds: 2 } }, 'i0 R s1 R', 'cap', 2],
  ['a plan', { input: { plan: true }, reviewer: () => approval }, 'A i0 R', 'approved', 0],
  ['existing work', { input: { branch: 'mine' }, reviewer: inTurn(rejects(), approval) }, 'R s1 R', 'approved', 0],
  ['two stalls in a row end a ladder with one phase', { policy: { strategy: 'standard' }, worker: stuck }, 'i0 R s1* s2*', 'exhausted', 3],
  ['files that fail the checks twice', { worker: stuck, checks: () => false }, 'i0 s1* d3* A r6 r7*', 'exhausted', 5],
  ['a return to earlier files', { policy: { respec: false }, worker: ({ round }) => ({ files: `v${round % 2}` }) }, 'i0 R s1 R s2* d3*', 'exhausted', 4],
  ['a protected path', { policy: { maxReviewRounds: 2 }, worker: ({ run }) => ({ files: `protected ${run}` }) }, 'i0 s1', 'cap', 2],
  ['the stages share one ladder', { policy: { stages: twoStages, strategy: 'standard', maxFixRounds: 2 }, reviewer: inTurn(approval, rejects(), approval, rejects(), approval, rejects()) }, 'i0 R R s1 R R s2 R R', 'exhausted', 1],
  ['a budget in dollars', { policy: { budget: { usd: 3 } } }, 'i0 R s1', 'budget', 1],
  ['a budget in minutes, with no person', { policy: { budget: { minutes: 2 } }, input: nobody }, 'i0 R', 'needs_work', 1],
])('%s', (_, setup, runs, end, count) => {
  const { state, runs: actual } = new Simulation(setup);
  expect([actual, state.hold?.reason ?? state.status, state.changesRequestedCount]).toEqual([runs, end, count]);
});

test('each phase is given exactly its context', () => {
  const { briefs } = new Simulation({ policy: { deepWorker: 'strong' }, input: { spec: 'Old spec' } });
  const given = briefs
    .filter(({ role }) => role !== 'reviewer')
    .map(({ agent, spec, attempts, findings }) => [
      agent,
      spec,
      attempts.map(({ review }) => review.round).join(''),
      findings.length,
    ]);
  expect(given).toEqual([
    ['coder', 'Old spec', '', 0],
    ['coder', 'Old spec', '0', 1],
    ['coder', 'Old spec', '1', 1],
    ['strong', 'Old spec', '012', 1],
    ['strong', 'Old spec', '0123', 1],
    ['strong', 'Old spec', '01234', 1],
    ['critic', 'Old spec', '012345', 1],
    ['strong', 'New spec', '', 0],
    ['strong', 'New spec', '6', 1],
  ]);
  expect(new Set(briefs.map(({ request }) => request))).toEqual(new Set(['Request']));
});

test('after a rewrite and a person, a deep fix sees only the reviews under the current spec', () => {
  const { briefs } = new Simulation({ policy: { maxFixRounds: 1 } }).decide('requestChanges', { comment: 'More' });
  const deep = briefs.findLast(({ role, phase }) => role === 'worker' && phase === 'deep');
  expect(deep.attempts.map(({ review }) => `${review.phase} ${review.round}`)).toEqual([
    'respec 2',
    'respec 3',
    'standard 0',
  ]);
});
