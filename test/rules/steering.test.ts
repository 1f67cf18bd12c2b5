import { expect, test } from 'vitest';
import { accountOf } from '../../text/index.js';
import { approval, failure, rejects, Simulation } from './simulate.ts';

const approving = () => approval;
const TWO_STAGES = ['first', 'second'].map((name) => ({ name, reviewers: ['critic'] }));
const SIGN_OFF = { name: 'sign-off', approvers: ['owner'] };

/** Sends the signal once, during the first effect at which `when` holds. */
function sendsWhen(when, name, payload) {
  let sent = false;
  return (simulation) => {
    if (sent || !when(simulation.task.step, simulation.state)) return;
    sent = true;
    simulation.send(name, { by: 'lead', ...payload });
  };
}
const inReview = (stage) => (step, state) => step.role === 'reviewer' && state.stage === stage;
const COMMENT = { comment: 'Mind the dates' };

test('an approval that began before a comment is asked for again, also of a stage that had passed', () => {
  const { runs, briefs, state } = new Simulation({
    policy: { stages: TWO_STAGES },
    reviewer: approving,
    meanwhile: sendsWhen(inReview('second'), 'comment', COMMENT),
  });
  expect([runs, state.status]).toEqual(['i0 R R R R', 'approved']);
  expect(briefs.slice(3).map(({ stage, comments }) => [stage, comments.length])).toEqual([
    ['second', 1],
    ['first', 1],
  ]);
});

test('a rejection that began before a comment stands, and the worker hears both', () => {
  const { runs, briefs } = new Simulation({
    reviewer: ({ round }) => (round === 0 ? rejects() : approval),
    meanwhile: sendsWhen(inReview('review'), 'comment', COMMENT),
  });
  expect(runs).toBe('i0 R s1 R');
  expect(briefs[2]).toMatchObject({ comments: [{ text: 'Mind the dates' }], findings: [{ id: 'F1' }] });
});

test("a comment in a human stage's hold does not let its approver pass an agent stage", () => {
  const simulation = new Simulation({ policy: { stages: [TWO_STAGES[0], SIGN_OFF] }, reviewer: approving });
  const { state, runs } = simulation.signal('comment', { by: 'lead', ...COMMENT }).decide('approve');
  expect([runs, state.status]).toEqual(['i0 R R', 'approved']);
  expect(state.passes.map(({ kind }) => kind)).toEqual(['agents', 'person']);
});

test.for(['comment', 'pause'])('%s is for the responsible person, the creator and admins', (name) => {
  const senders = ['lead', 'Maker', 'root', 'stranger'];
  const verdicts = senders.map((by) => {
    const { events } = new Simulation({
      policy: { admins: ['root'] },
      input: { createdByUserId: 'maker' },
      meanwhile: sendsWhen(inReview('review'), name, { by, ...COMMENT }),
    });
    return events.find(({ signal }) => signal === name).type;
  });
  expect(verdicts).toEqual([...Array(3).fill('decision.accepted'), 'decision.refused']);
});

test.for([
  ['the worker', (step) => step.role === 'worker', 'i0'],
  ['the checks', (step) => step.kind === 'check', 'i0'],
  ['the last review', inReview('review'), 'i0 R'],
])('a pause during %s holds after it, and resuming repeats no run', ([, when, before]) => {
  const simulation = new Simulation({ reviewer: approving, checks: () => true, meanwhile: sendsWhen(when, 'pause') });
  expect([simulation.runs, simulation.state.hold.reason]).toEqual([before, 'paused']);
  expect(accountOf(simulation.state).choices[0].signal).toBe('resume');
  expect([simulation.decide('resume').runs, simulation.state.status]).toEqual(['i0 R', 'approved']);
});

test('a pause ends a wait on a rate limit at once', () => {
  const { state, briefs } = new Simulation({
    worker: () => failure('rate_limit'),
    meanwhile: sendsWhen((step, { now }) => step.kind === 'wait' && /rate limited/.test(now), 'pause'),
  });
  expect([state.hold.reason, briefs.length]).toEqual(['paused', 1]);
});

test('whoever pauses may resume, but not decide in place of an approver', () => {
  const simulation = new Simulation({
    policy: { stages: [SIGN_OFF] },
    meanwhile: sendsWhen((step) => step.role === 'worker', 'pause'),
  });
  expect(simulation.signal('approve', { by: 'lead', hold: 1 }).state.hold.reason).toBe('paused');
  expect(simulation.signal('resume', { by: 'lead', hold: 1 }).state.hold.reason).toBe('approval');
});

test('a plan is revised until it is approved, and the approval passes no stage', () => {
  const simulation = new Simulation({ policy: { approvePlan: true }, reviewer: approving });
  expect(simulation.state).toMatchObject({ spec: 'New spec', hold: { reason: 'plan' } });
  simulation.decide('requestChanges', { comment: 'Shorter' }).decide('rescope', { request: 'Other' });
  expect(simulation.runs).toBe('A A A');
  const { runs, briefs } = simulation.decide('approve', { spec: 'My spec' });
  expect([runs, briefs[3].spec]).toEqual(['A A A i0 R', 'My spec']);
});

test("the architect's question holds the task, and no answer gets a worker past the plan's approval", () => {
  const architect = ({ comments }) => (comments.length > 0 ? { spec: 'Spec' } : { blocked: 'Which database?' });
  for (const signal of ['resume', 'requestChanges']) {
    const simulation = new Simulation({ policy: { approvePlan: true }, architect });
    expect(simulation.state.hold).toMatchObject({
      reason: 'blocked',
      detail: expect.stringContaining('Which database?'),
    });
    expect([simulation.decide(signal, { comment: 'SQLite' }).runs, simulation.state.hold.reason]).toEqual([
      'A A',
      'plan',
    ]);
  }
});

test('a plan that nobody could approve costs no run', () => {
  const { runs, state } = new Simulation({ policy: { approvePlan: true }, input: { responsibleUserId: undefined } });
  expect([runs, state.status]).toEqual(['', 'failed']);
});

test('only the approval of a plan takes a spec', () => {
  const { events } = new Simulation({ policy: { maxReviewRounds: 1 } }).decide('approve', { spec: 'Mine' });
  expect(events.at(-1)).toMatchObject({ type: 'decision.refused', reason: expect.stringContaining('spec') });
});

test('a skipped stage does not reset the count', () => {
  const stages = [{ name: 'security', reviewers: ['critic'], paths: ['auth'] }, TWO_STAGES[0]];
  expect(new Simulation({ policy: { stages, maxReviewRounds: 2 } }).state.hold.reason).toBe('cap');
});

test('the findings of a stage go with the paths that it objected to', () => {
  const { state, runs } = new Simulation({
    policy: { stages: [{ name: 'security', reviewers: ['critic'], paths: ['auth'] }] },
    worker: ({ round }) => ({ files: round === 0 ? 'auth' : 'elsewhere' }),
  });
  expect([runs, state.findings, state.passes[0].kind]).toEqual(['i0 R s1', [], 'skipped']);
});

test('words that come with resuming a pause are read by the reviewers who approve', () => {
  const simulation = new Simulation({ reviewer: approving, meanwhile: sendsWhen(inReview('review'), 'pause') });
  expect(simulation.decide('resume', COMMENT).briefs.at(-1)).toMatchObject({
    role: 'reviewer',
    comments: [{ signal: 'resume' }],
  });
});
