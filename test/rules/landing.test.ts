import { expect, test } from 'vitest';
import { approval, rejects, Simulation } from './simulate.ts';

const approving = () => approval;
const SIGN_OFF = [{ name: 'sign-off', approvers: ['owner'] }];

/** Moves the base branch during the first `times` effects at which `when` holds. */
function movesBase(when, how, times = 1) {
  let left = times;
  return (simulation) => when(simulation.task.step) && left-- > 0 && simulation.moveBase(how);
}
const atCheck = (step) => step.kind === 'check';
const passing = { reviewer: approving, checks: () => true };

test('a clean merge costs no run, and a conflict one of the worker and no rejection', () => {
  expect(new Simulation({ ...passing, meanwhile: movesBase(atCheck, {}) }).runs).toBe('i0 R');
  const { runs, state, events } = new Simulation({ ...passing, meanwhile: movesBase(atCheck, { conflicts: true }) });
  expect([runs, state.status, state.round]).toEqual(['i0 m0 R', 'approved', 0]);
  expect(events.filter(({ verdict }) => verdict === 'needs_work')).toEqual([]);
});

test('a fix round that is due anyway resolves the conflict too', () => {
  const { runs } = new Simulation({
    reviewer: approving,
    checks: ({ ladder }) => ladder.round > 0,
    meanwhile: movesBase(atCheck, { conflicts: true }),
  });
  expect(runs).toBe('i0 s1 R');
});

test('a rejected merge takes the next round of the ladder', () => {
  const reviewer = ({ phase }) => (phase === 'merge' ? rejects() : approval);
  expect(new Simulation({ ...passing, reviewer, meanwhile: movesBase(atCheck, { conflicts: true }) }).runs).toBe(
    'i0 m0 R s1 R',
  );
});

test('after three merge rounds the task is held, and a decision allows three more', () => {
  const simulation = new Simulation({ ...passing, meanwhile: movesBase(atCheck, { conflicts: true }, 5) });
  expect([simulation.runs, simulation.state.hold.reason]).toEqual(['i0 m0 m0 m0', 'conflict']);
  expect(simulation.decide('resume').runs).toBe('i0 m0 m0 m0 m0 m0 R');
});

test('with `update` off a conflict is ignored, until the work is to land', () => {
  const setup = (land) => ({
    ...passing,
    policy: { update: false, land },
    meanwhile: movesBase(atCheck, { conflicts: true }),
  });
  expect(new Simulation(setup(false)).state.status).toBe('approved');
  const landing = new Simulation(setup(true));
  expect(landing.state.hold.reason).toBe('conflict');
  expect([landing.decide('resume').runs, landing.state.status]).toEqual(['i0 R m0 R', 'merged']);
});

test('a person who approves conflicting work is asked again about the resolution', () => {
  const simulation = new Simulation({ policy: { stages: SIGN_OFF } });
  simulation.moveBase({ conflicts: true });
  expect(simulation.decide('approve').state.hold).toMatchObject({ number: 2, reason: 'approval' });
  expect(simulation.runs).toBe('i0 m0');
});

test('not even a person can approve conflict markers', () => {
  const simulation = new Simulation({ policy: { maxReviewRounds: 1 }, worker: () => ({ files: 'markers' }) });
  expect(simulation.decide('approve').events.at(-1).reason).toMatch(/conflict markers are left in shop.js/);
});

test("a held landing does not let the responsible person pass a new commit in an approver's place", () => {
  const meanwhile = ({ task, branch }) =>
    Object.assign(branch, { stuck: task.step.kind === 'verify' && task.holds.count === 1 });
  const simulation = new Simulation({ policy: { stages: SIGN_OFF, land: true }, meanwhile }).decide('approve');
  expect(simulation.state.hold).toMatchObject({ reason: 'blocked', assignees: ['lead'] });
  simulation.commit('mine');
  simulation.decide('approve', { commit: simulation.branch.theirs.head.commit });
  expect([simulation.landed, simulation.state.hold.assignees]).toEqual([[], ['owner']]);
});

test('a landing that `close` came too late for is reported as one', () => {
  const meanwhile = (simulation) => simulation.task.step.kind === 'land' && simulation.send('close', { by: 'lead' });
  expect(new Simulation({ ...passing, policy: { land: true }, meanwhile }).state.status).toBe('merged');
});

test('a task that is merged before its approval says what was still open', () => {
  const simulation = new Simulation({ policy: { maxReviewRounds: 1 } });
  simulation.branch.merged = simulation.state.commit;
  expect(simulation.remind().state.outcome).toMatch(
    /before it was approved. Still open: the stage review; the finding F1/,
  );
});

test('files that come back unchanged after every stage had passed are judged again', () => {
  const simulation = new Simulation({
    reviewer: ({ unchangedSinceRequest }) => (unchangedSinceRequest ? rejects() : approval),
    worker: ({ phase, round }) => (phase === 'standard' && round === 0 ? {} : { files: `files ${round}` }),
    meanwhile: (each) =>
      each.task.step.role === 'reviewer' && each.runs === 'i0 R' && each.send('pause', { by: 'lead' }),
  });
  expect(simulation.decide('requestChanges', { comment: 'Rename it' }).runs).toBe('i0 R s0 R s1 R');
});

test("a comment while the checks run does not turn the responsible person's approval into an approver's", () => {
  const meanwhile = (each) => {
    each.branch.stuck = each.task.step.kind === 'verify' && each.task.holds.count === 1;
    if (each.task.step.approval?.reason === 'blocked') each.send('comment', { by: 'lead', comment: 'Mine' });
  };
  const simulation = new Simulation({ ...passing, policy: { stages: SIGN_OFF, land: true }, meanwhile }).decide(
    'approve',
  );
  simulation.commit('mine');
  simulation.decide('approve', { commit: simulation.branch.theirs.head.commit });
  expect([simulation.task.notes.commentCount, simulation.state.hold.assignees]).toEqual([1, ['owner']]);
});

test("the answer to a merge round's question reaches the worker", () => {
  const worker = ({ phase, run }) => ({
    files: `files ${run}`,
    blocked: phase === 'merge' ? 'Which side?' : undefined,
  });
  const simulation = new Simulation({ ...passing, worker, meanwhile: movesBase(atCheck, { conflicts: true }) });
  const { briefs } = simulation.decide('resume', { comment: 'Ours' });
  expect(briefs[2]).toMatchObject({ role: 'worker', comments: [{ text: 'Ours' }] });
});
