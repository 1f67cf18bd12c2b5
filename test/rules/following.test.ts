import { expect, test } from 'vitest';
import { taskFromPast } from '../../workflows/rules/reopening.js';
import { approval, Simulation } from './simulate.ts';

const REVIEW = { name: 'review', reviewers: ['critic'] };
const SIGN_OFF = { name: 'sign-off', approvers: ['lead'] };

/** Held, since the task that it comes after was rejected. */
function heldBehindAnother(options) {
  return new Simulation({ input: { after: 'first' }, other: 'ended', reviewer: () => approval, ...options });
}

function approveOwnCommit(simulation) {
  simulation.commit('mine');
  return simulation.decide('approve', { commit: simulation.branch.theirs.head.commit });
}

test("a person's commit on a task that had not begun is built on when they send it back", () => {
  const simulation = approveOwnCommit(heldBehindAnother({ policy: { stages: [REVIEW, SIGN_OFF] } }));
  const { briefs } = simulation.decide('requestChanges', { comment: 'Add tests' });
  expect(briefs[0]).toMatchObject({ role: 'worker', position: { head: { tree: 'mine' } } });
});

test.each([
  ["a person's commit is built on", approveOwnCommit, 'mine', []],
  ['with no work, it asks after the other again', (held) => held.decide('reject'), 'base', ['follow']],
])('when a task that had not begun is reopened, %s', (_, end, tree, asked) => {
  const simulation = end(heldBehindAnother());
  const { state, task, events, configured } = simulation;
  const counts = { holds: 1, tries: 0, workerRuns: 0, findings: 0 };
  const steps = [];
  simulation.task = taskFromPast({ state, events, comments: [], counts, position: task.position, configured }, 0);
  simulation.meanwhile = (each) => steps.push(each.task.step.kind);
  const { briefs } = simulation.reopen('reopen', { comment: 'Go on' });
  expect([briefs[0].position.head.tree, steps.filter((kind) => kind === 'follow')]).toEqual([tree, asked]);
});

test('a pause that comes just before the wait for the other task ends that wait', () => {
  const meanwhile = (each) => each.task.step.kind === 'refresh' && each.send('pause', { by: 'lead' });
  const simulation = Object.assign(heldBehindAnother({ meanwhile }), { other: 'waiting' });
  expect(simulation.decide('resume').state.hold.reason).toBe('paused');
});
