import { expect, test } from 'vitest';
import { blocker, inTurn, needsWork } from '../support/agents.ts';
import { approval, failure, rejects, Simulation } from './simulate.ts';

const pair = { stages: [{ name: 'review', reviewers: ['a', 'b'] }] };
const disputing =
  (more) =>
  ({ round, run }) =>
    round === 0 ? { files: 'first' } : { disputes: [{ id: 'f1', reason: 'It is right' }], ...more?.(run) };

test('a finding keeps its id while it is repeated, and one that is not repeated is resolved', () => {
  const reviewer = inTurn(
    needsWork(blocker('One'), blocker('Two')),
    needsWork(blocker('Still two', { id: 'F2' }), blocker('Three')),
  );
  const { findings } = new Simulation({ policy: { maxReviewRounds: 2 }, reviewer }).state;
  expect(findings).toMatchObject([
    { id: 'F2', message: 'Still two', roundsStood: 2, late: false },
    { id: 'F3', message: 'Three', roundsStood: 1, late: true, raisedInRound: 1 },
  ]);
});

test("ids are the engine's: two reviewers who both number a finding F1 lose neither", () => {
  const { state } = new Simulation({
    policy: { ...pair, maxReviewRounds: 1 },
    reviewer: ({ agent }) => rejects(`From ${agent}`, 'F1'),
  });
  expect(state.findings.map(({ id, message }) => `${id} ${message}`)).toEqual(['F1 From a', 'F2 From b']);
  expect(state.changesRequestedCount).toBe(1);
});

test('a finding stays a blocker while any reviewer holds it to be one', () => {
  const demote = { ...approval, findings: [{ id: 'F1', severity: 'note', message: 'Minor' }] };
  const { state } = new Simulation({
    policy: { ...pair, maxReviewRounds: 2 },
    reviewer: inTurn(rejects(), approval, rejects('Major', 'F1'), demote),
  });
  expect([state.findings.map(({ id }) => id), state.followUps]).toEqual([['F1'], []]);
});

test('a dispute is heard on unchanged files, and can win', () => {
  const { runs, state, briefs } = new Simulation({ worker: disputing(), reviewer: inTurn(rejects(), approval) });
  expect([runs, state.status]).toEqual(['i0 R s1 R', 'approved']);
  expect(briefs.at(-1).findings[0].dispute).toEqual({ reason: 'It is right', upheld: false });
});

test.each([
  ['unchanged', undefined, 'i0 R s1 R s2*'],
  ['changed', (run) => ({ files: `files ${run}` }), 'i0 R s1 R s2'],
])('disputing an upheld finding again, with the files %s, goes to a person', (_, more, runs) => {
  const simulation = new Simulation({ worker: disputing(more), reviewer: () => rejects('Wrong', 'F1') });
  expect([simulation.runs, simulation.state.hold.reason]).toEqual([runs, 'dispute']);
});

test('with no person, a second dispute changes nothing', () => {
  const { runs } = new Simulation({
    policy: { strategy: 'standard' },
    input: { responsibleUserId: undefined },
    worker: disputing(),
    reviewer: () => rejects('Wrong', 'F1'),
  });
  expect(runs).toBe('i0 R s1 R s2* s3*');
});

test('disputing a finding that does not exist is a stall', () => {
  const worker = () => ({ files: 'same', disputes: [{ id: 'F99', reason: 'No' }] });
  expect(new Simulation({ policy: { maxReviewRounds: 2 }, worker }).runs).toBe('i0 R s1*');
});

test.each([
  ['cannot run', failure('permanent'), ['From a']],
  ['asks for a person', { ...rejects('From b'), verdict: 'blocked' }, ['From a', 'From b']],
])(
  'when one reviewer %s, what was found so far is shown, kept on approval, and not doubled on resume',
  (_, answer, found) => {
    const stopped = () => {
      const b = inTurn(answer, approval);
      return new Simulation({
        policy: { ...pair, maxReviewRounds: 1 },
        reviewer: ({ agent }) => (agent === 'a' ? rejects('From a') : b()),
      });
    };
    const messages = (findings) => findings.map(({ message }) => message);
    expect([messages(stopped().state.findings), stopped().state.changesRequestedCount]).toEqual([found, 0]);
    expect(messages(stopped().decide('approve').state.followUps)).toEqual(found);
    expect(stopped().decide('resume').state.findings).toMatchObject([{ id: 'F1', message: 'From a', roundsStood: 1 }]);
  },
);

const saying = ({ round }) => ({ files: `files ${round}`, summary: `Said ${round}` });
const told = ({ briefs }) =>
  briefs.filter(({ role }) => role === 'reviewer').map(({ summaries }) => summaries.map(({ text }) => text).join());

test('a round that fails the checks leaves a finding as "fix claimed", and does not count against it', () => {
  const { state } = new Simulation({ policy: { maxReviewRounds: 3 }, checks: inTurn(true, false) });
  expect(state.findings).toMatchObject([{ id: 'F1', roundsStood: 1, fixClaimed: true }]);
});

test('a review that repeats a finding ends the claim, and a stall makes none', () => {
  const worker = ({ round }) => ({ files: `files ${Math.min(round, 1)}` });
  const { runs, state } = new Simulation({ policy: { maxReviewRounds: 3 }, worker, reviewer: () => rejects() });
  expect(runs).toBe('i0 R s1 R s2*');
  expect(state.findings).toMatchObject([{ id: 'F1', roundsStood: 2, fixClaimed: undefined }]);
});

test('a stage hears what the worker said in rounds that failed the checks, once', () => {
  const simulation = new Simulation({
    policy: { strategy: 'standard', maxFixRounds: 3 },
    worker: saying,
    checks: inTurn(true, false, true),
  });
  expect(told(simulation)).toEqual(['Said 0', 'Said 1,Said 2', 'Said 3']);
});

test('a later stage hears all that the worker said while an earlier one was rejecting', () => {
  const stages = ['a', 'b'].map((name) => ({ name, reviewers: [name] }));
  const simulation = new Simulation({ policy: { stages }, worker: saying, reviewer: inTurn(rejects(), approval) });
  expect(told(simulation)).toEqual(['Said 0', 'Said 1', 'Said 0,Said 1']);
});

test('a long summary is heard whole while it is the latest, and shortened after that', () => {
  const worker = ({ round }) => ({ files: `files ${round}`, summary: `${round}`.repeat(30_000) });
  const { briefs } = new Simulation({ worker, checks: inTurn(false, true), reviewer: () => approval });
  const [earlier, latest] = briefs.at(-1).summaries.map(({ text }) => text);
  expect([earlier.includes('characters left out'), latest]).toEqual([true, '1'.repeat(30_000)]);
});
