import { expect, test } from 'vitest';
import { inTurn } from '../support/agents.ts';
import { approval, failure, rejects, Simulation } from './simulate.ts';

const review = (name) => ({ name, reviewers: ['critic'] });

/** A person has committed to the branch. Returns the commit. */
function commitTo(simulation, base = simulation.task.position.base) {
  simulation.nextLook = { kind: 'moved', head: simulation.snapshot('mine'), base };
  return simulation.nextLook.head.commit;
}

test("an approver's own commit that fails the checks comes back to them, and still has to pass the agents", () => {
  const simulation = new Simulation({
    policy: { stages: [review('review'), { name: 'sign-off', approvers: ['owner'] }] },
    input: { responsibleUserId: undefined },
    reviewer: () => approval,
    checks: inTurn(true, false),
  });
  const commit = commitTo(simulation);
  expect(simulation.decide('approve', { commit }).state).toMatchObject({
    stage: 'sign-off',
    hold: { number: 2, assignees: ['owner'] },
  });
  expect(simulation.decide('approve').state.passes).toMatchObject([
    { kind: 'agents', commit },
    { kind: 'person', commit },
  ]);
});

test('once a person has merged the base in, a reviewer is shown the whole change against the new base', () => {
  const simulation = new Simulation({
    policy: { stages: [review('review'), { name: 'sign-off', approvers: ['owner'] }] },
    reviewer: () => approval,
  });
  simulation.decide('approve', { commit: commitTo(simulation, simulation.snapshot('new base')) });
  expect([simulation.runs, simulation.briefs.at(-1).seen]).toEqual(['i0 R R', null]);
});

test("a person's answer reaches the next agent with its question", () => {
  const worker = inTurn({ blocked: 'Postgres or SQLite?' }, { files: 'done' });
  const { briefs } = new Simulation({ worker, reviewer: () => approval }).decide('resume', { comment: 'The second' });
  expect(briefs[1].comments).toMatchObject([
    { text: 'The second', question: expect.stringContaining('Postgres or SQLite?') },
  ]);
});

test('work that a person approved is not thrown away by an earlier startOver', () => {
  const { briefs } = new Simulation({
    policy: { maxFixRounds: 0, stages: [review('first'), review('second')] },
    worker: inTurn({ files: 'first' }, failure('permanent'), { files: 'second' }),
    reviewer: inTurn(rejects(), rejects(), approval),
    architect: () => ({ spec: 'Anew', startOver: true }),
  }).decide('approve');
  expect(briefs.filter(({ role }) => role === 'worker').map(({ startOver }) => startOver)).toEqual([
    false,
    true,
    false,
  ]);
});

test('files are said to have come back unchanged only once they have', () => {
  const simulation = new Simulation({
    policy: { maxReviewRounds: 1 },
    worker: inTurn({ files: 'same' }, failure('permanent'), {}),
  });
  expect(simulation.decide('requestChanges', { comment: 'More' }).state.unchangedSinceRequest).toBe(false);
  expect(simulation.decide('resume').state.unchangedSinceRequest).toBe(true);
});

test('one resume answers a spent budget and a branch that could not be moved', () => {
  const reviewer = inTurn(() => {
    simulation.nextLook = { kind: 'stuck', detail: 'Checked out' };
    return rejects();
  }, approval);
  const simulation = new Simulation({
    policy: { budget: { usd: 2 } },
    worker: inTurn({ blocked: 'Wait' }, ({ run }) => ({ files: `${run}` })),
    reviewer,
  });
  expect(simulation.decide('resume').state.hold).toMatchObject({
    reason: 'blocked',
    detail: expect.stringMatching(/Checked out\nThe budget/),
  });
  expect(simulation.decide('resume').state.status).toBe('approved');
});

test('an approval says so if the branch has moved past the approved commit', () => {
  const simulation = new Simulation({
    worker: inTurn({ blocked: 'Wait' }, { files: 'done' }),
    reviewer: () => approval,
  });
  commitTo(simulation);
  expect(simulation.decide('resume').state).toMatchObject({
    status: 'approved',
    outcome: expect.stringContaining('which is not approved'),
  });
});
