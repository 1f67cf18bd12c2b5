import { expect, test } from 'vitest';
import { blocker, inTurn, needsWork } from '../support/agents.ts';
import { approval, rejects, Simulation } from './simulate.ts';

const stages = ['security', 'style'].map((name) => ({ name, reviewers: [name] }));
const SIGN_OFF = { stages: [{ name: 'sign-off', approvers: ['lead'] }] };

/** A person overrules `security`. Then `style` rejects once, so a new commit follows, of which `security` says `later`. */
function overruledThen(later) {
  const answers = {
    security: inTurn(needsWork(blocker('Unescaped', { file: 'a.js' })), later),
    style: inTurn(rejects('Ugly'), approval),
  };
  const simulation = new Simulation({
    policy: { stages, maxReviewRounds: 2, maxFixRounds: 1, strategy: 'standard' },
    worker: inTurn({ files: 'first' }, {}, { files: 'second' }),
    reviewer: ({ stage }) => answers[stage](),
  });
  return simulation.decide('approve').decide('requestChanges', { comment: 'Mend the style' });
}

test('a stage that a person passed reviews the commits that follow', () => {
  const { state, briefs } = overruledThen(approval);
  expect(briefs.at(-1)).toMatchObject({ stage: 'security', overruled: [{ id: 'overruled-F1' }], followUps: [] });
  expect(state.passes).toMatchObject(stages.map(() => ({ kind: 'agents', commit: state.commit })));
});

test.each([
  ['by the id that it was shown', blocker('Still unescaped', { id: 'overruled-F1' })],
  ['by its first id, in the same words', blocker('Unescaped', { id: 'F1' })],
  ['word for word', blocker('Unescaped', { file: 'a.js' })],
])('it cannot raise an overruled finding again %s', (_, again) => {
  const { state } = overruledThen(needsWork(again));
  expect(state).toMatchObject({ status: 'approved', followUps: [{ id: 'F1', message: 'Unescaped' }] });
});

test.each([
  ['with no id', blocker('A new hole')],
  ['that it numbers F1 itself, in no file', blocker('A new hole', { id: 'F1' })],
  ['that it numbers F1 itself, in the same file', blocker('A new hole', { id: 'F1', file: 'a.js' })],
  ['that it numbers F1 itself, in another file', blocker('A new hole', { id: 'F1', file: 'b.js' })],
  ["with the overruled one's id, in another file", blocker('A new hole', { id: 'overruled-F1', file: 'b.js' })],
])('it can raise a new finding %s', (_, found) => {
  const { state } = overruledThen(needsWork(blocker('Unescaped', { id: 'F1' }), found));
  expect(state).toMatchObject({ status: 'waiting', findings: [{ message: 'A new hole' }] });
  expect(state.followUps).toMatchObject([{ id: 'F1', message: 'Unescaped' }]);
});

test('approving an empty change runs no reviewer, and leaves the human stages', () => {
  const simulation = new Simulation({
    policy: { stages: [...stages, ...SIGN_OFF.stages] },
    worker: () => ({ blocked: 'Is this not done already?' }),
  }).decide('approve', { comment: 'Yes' });
  expect([simulation.runs, simulation.state.stage]).toEqual(['i0', 'sign-off']);
});

test('code that follows an approved empty change is read by every stage', () => {
  const { briefs } = new Simulation({
    policy: { stages: [...stages, ...SIGN_OFF.stages] },
    worker: inTurn({ blocked: 'Shall I?' }, { files: 'code' }),
    reviewer: () => approval,
  })
    .decide('approve', { comment: 'Yes' })
    .decide('requestChanges', { comment: 'Build it' });
  expect(briefs.filter(({ role }) => role === 'reviewer').map(({ stage }) => stage)).toEqual(['security', 'style']);
});

test('an approval counts only once checks that were added during the hold have passed', () => {
  const simulation = new Simulation({ policy: SIGN_OFF, checks: inTurn(true, false) });
  const { state, events } = simulation.configureChecks('test', 'lint').decide('approve');
  expect(state).toMatchObject({ hold: { number: 2 }, checks: { status: 'failed' } });
  expect(events.find(({ type }) => type === 'recipe.changed').changes).toMatchObject([
    { key: 'checks', to: expect.stringContaining('lint') },
  ]);
});

test('checks that were removed during the hold are not said to have passed', () => {
  const { state } = new Simulation({ policy: SIGN_OFF, checks: () => true }).configureChecks().decide('approve');
  expect(state).toMatchObject({ status: 'approved', checks: { status: 'none', results: [] } });
});

test('a round that had files left out runs no reviewer, and the same tree without them is judged', () => {
  const leftOut = [{ path: 'env.backup', why: 'it holds a secret' }];
  const { runs, state } = new Simulation({ worker: inTurn({ files: 'a', leftOut }, {}), reviewer: () => approval });
  expect([runs, state.status]).toEqual(['i0 s1 R', 'approved']);
});

test('leaving the same files out again is a stall', () => {
  const worker = () => ({ files: 'a', leftOut: [{ path: 'big.bin', why: 'it is too large' }] });
  expect(new Simulation({ worker }).runs).toBe('i0 s1* d3* A r6 r7*');
});

test('a review that is resumed under other checks waits for them', () => {
  const reviewer = inTurn({ verdict: 'blocked', summary: 'Which zone?' }, approval);
  const simulation = new Simulation({ policy: { maxReviewRounds: 1 }, reviewer, checks: inTurn(true, false) });
  const { runs, state } = simulation.configureChecks('test', 'lint').decide('resume');
  expect([runs, state.checks.status]).toEqual(['i0 R', 'failed']);
});

test('a person who approved a commit that had passed has not waived checks that are added later', () => {
  const asks = { verdict: 'blocked', summary: 'Which zone?' };
  const simulation = new Simulation({ policy: { stages }, reviewer: inTurn(asks, asks, approval), checks: () => true });
  const { state } = simulation.decide('approve').configureChecks('test', 'lint').decide('resume');
  expect(state).toMatchObject({ status: 'approved', checks: { status: 'passed', results: [{}, { run: 'lint' }] } });
});

test('an approver is asked only once checks that were added during an earlier hold have run', () => {
  const meanwhile = ({ task, branch }) =>
    Object.assign(branch, { stuck: task.step.kind === 'check' && !task.holds.count });
  const simulation = new Simulation({ policy: SIGN_OFF, checks: () => true, meanwhile });
  expect(simulation.state.hold.reason).toBe('blocked');
  const { state } = simulation.configureChecks('test', 'lint').decide('resume');
  expect(state).toMatchObject({ hold: { reason: 'approval' }, checks: { status: 'passed' } });
});
