import { expect, test } from 'vitest';
import { inTurn } from '../support/agents.ts';
import { approval, failure, rejects, Simulation } from './simulate.ts';

const START = Date.UTC(2030, 0);
const HOUR = 3600_000;

// biome-ignore format: a table
test.each([
  ['an outage is tried three times, with backoff', failure('transient'), {}, 'critic critic critic', 5000],
  ['a bad reply is asked for again at once', failure('bad_reply'), {}, 'critic critic critic', 0],
  ['a refused login is not tried again', failure('permanent'), {}, 'critic', 0],
  ['the fallback comes after the attempts, and has none of its own', failure('transient'), { attempts: 2, fallback: 'spare' }, 'critic critic spare spare', 2000],
  ['a reset more than six hours away is not waited for', failure('rate_limit', { resetsAtMs: START + 7 * HOUR }), {}, 'critic', 0],
  ['a failed setup goes to no fallback', failure('setup'), { fallback: 'spare' }, 'critic', 0],
])('%s', (_, answer, retry, tried, waitedMs) => {
  const { briefs, state, now } = new Simulation({ reviewer: () => answer, retry });
  expect([briefs.slice(1).map(({ agent }) => agent).join(' '), now - START]).toEqual([tried, waitedMs]);
  expect(state).toMatchObject({ hold: { reason: 'agent_failed' }, changesRequestedCount: 0, round: 0 });
});

test('a rate limit waits until its reset, and uses no attempt', () => {
  const reviewer = inTurn(failure('rate_limit', { resetsAtMs: START + HOUR }), approval);
  const { state, now } = new Simulation({ reviewer, retry: { attempts: 1 } });
  expect([state.status, now - START]).toEqual(['approved', HOUR]);
});

test('a rate limit that never lifts is given up just short of six hours', () => {
  const { state, now } = new Simulation({ reviewer: () => failure('rate_limit') });
  expect(state.hold.reason).toBe('agent_failed');
  expect((now - START) / HOUR).toSatisfy((hours) => hours > 5.7 && hours <= 6);
});

test('resuming asks only the reviewer that had failed', () => {
  const b = inTurn(failure('permanent'), approval);
  const simulation = new Simulation({
    policy: { stages: [{ name: 'review', reviewers: ['a', 'b'] }] },
    reviewer: ({ agent }) => (agent === 'a' ? approval : b()),
  }).decide('resume');
  expect([simulation.briefs.map(({ agent }) => agent), simulation.state.status]).toEqual([
    ['coder', 'a', 'b', 'b'],
    'approved',
  ]);
});

const PAIR = { stages: [{ name: 'review', reviewers: ['a', 'b'] }] };
const STUCK = { kind: 'stuck', detail: 'The disk is full' };

test("a reviewer that cannot begin does not cost the other's run", () => {
  const a = inTurn(STUCK, approval);
  const simulation = new Simulation({ policy: PAIR, reviewer: ({ agent }) => (agent === 'a' ? a() : approval) });
  expect(simulation.state.hold).toMatchObject({ reason: 'blocked', detail: STUCK.detail });
  const { briefs, state } = simulation.decide('resume');
  expect([briefs.map(({ agent }) => agent), state.status]).toEqual([['coder', 'b', 'a'], 'approved']);
});

test.each([
  ['cannot begin', STUCK, 'blocked'],
  ['waits to be tried again, and the task is paused', failure('rate_limit'), 'paused'],
])('whoever decides sees what one reviewer found, when the other %s', (_, answer, reason) => {
  const { state } = new Simulation({
    policy: PAIR,
    reviewer: ({ agent }) => (agent === 'a' ? rejects('Unescaped') : answer),
    meanwhile: (each) => each.task.step.kind === 'wait' && each.send('pause', { by: 'lead' }),
  });
  expect(state).toMatchObject({ hold: { reason }, findings: [{ message: 'Unescaped' }] });
});
