import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { capOf } from '../../workflows/rules/ladder.js';
import { approval, failure, rejects, Simulation } from './simulate.ts';

fc.configureGlobal({ seed: 20270102, numRuns: 600 });

const policies = fc
  .record({
    strategy: fc.constantFrom('escalate', 'standard', 'handoff'),
    maxFixRounds: fc.oneof({ arbitrary: fc.nat(6), weight: 9 }, { arbitrary: fc.nat(50), weight: 1 }),
    maxReviewRounds: fc.option(fc.integer({ min: 1, max: 8 })),
    respec: fc.boolean(),
    update: fc.constantFrom(true, true, true, false),
    land: fc.boolean(),
    approvePlan: fc.constantFrom(false, false, false, false, true),
    budget: fc.constantFrom({}, {}, {}, { usd: 6 }),
    panels: fc.array(fc.subarray(['a', 'b', 'c'], { minLength: 1 }), { maxLength: 3 }),
    signOffs: fc.nat(2),
  })
  .map(({ panels, signOffs, ...policy }) => ({
    ...policy,
    stages: [
      ...panels.map((reviewers, index) => ({ name: `agents ${index}`, reviewers })),
      ...Array.from({ length: panels.length > 0 ? signOffs : 1 }, (_, index) => ({
        name: `people ${index}`,
        approvers: [`owner ${index}`],
      })),
    ],
  }));

/** Behaviour that repeats for ever, mostly from `usual`. */
const script = (usual, rare) =>
  fc.array(fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: rare, weight: 1 }), {
    minLength: 1,
    maxLength: 25,
    size: 'max',
  });
const inCycle = (steps) => {
  let calls = 0;
  return (brief) => {
    const step = steps[calls++ % steps.length];
    return typeof step === 'function' ? step(brief) : step;
  };
};
const failures = ['transient', 'rate_limit', 'bad_reply', 'permanent'].map((kind) => failure(kind));
const newFiles = ({ run }) => ({ files: `files ${run}` });
const leavesSecret = { leftOut: [{ path: 'env.backup', why: 'it holds a secret' }] };
const disputesAll = ({ findings }) => ({ disputes: findings.map(({ id }) => ({ id, reason: 'No' })) });
const repeatsFirst = ({ findings }) => rejects('Again', findings[0]?.id);

const setups = fc.record({
  policy: policies,
  input: fc.record({
    responsibleUserId: fc.constantFrom('lead', undefined),
    plan: fc.boolean(),
    branch: fc.constantFrom(undefined, undefined, 'mine'),
  }),
  worker: script(
    fc.constantFrom(newFiles, newFiles, newFiles, newFiles, {}, { files: 'old' }, disputesAll, disputesAll),
    fc.constantFrom(
      { files: 'base' },
      { files: 'protected' },
      { files: 'markers' },
      leavesSecret,
      { blocked: 'Help' },
      ...failures,
    ),
  ),
  reviewer: script(
    fc.constantFrom(approval, approval, rejects(), repeatsFirst),
    fc.constantFrom({ verdict: 'blocked', summary: '' }, ...failures),
  ),
  architect: script(
    fc.constantFrom({ spec: 'New' }, { spec: 'New', startOver: true }),
    fc.constantFrom({ blocked: 'Which?' }, ...failures),
  ),
  // What happens to the base branch during each effect, for ever.
  base: script(fc.constantFrom(null, null, null, { conflicts: true }, {}), fc.constant({ breaks: true })),
  checks: fc.option(script(fc.constantFrom(true, true, false), fc.constant(false)), { nil: undefined }),
  retry: fc.record({ fallback: fc.constantFrom(null, 'spare') }),
});

/** A decision on whichever hold is the latest, which in the middle of a step is mostly none that is open. */
const sends = (name, fields) => (simulation) => {
  const { number = simulation.task.holds.count || 1, assignees = ['lead'] } = simulation.state.hold ?? {};
  simulation.send(name, { by: assignees[0], hold: number, ...fields });
};
const steers = (name, fields) => (simulation) => simulation.send(name, { by: 'lead', ...fields });
const DISTURBANCES = [
  sends('approve', { comment: 'Fine' }),
  sends('requestChanges', { comment: 'More' }),
  sends('resume'),
  sends('junk'),
  steers('comment', { comment: 'Mind the dates' }),
  steers('comment', { comment: 'Mind the dates' }),
  steers('pause'),
  (simulation) => simulation.commit(`mine ${simulation.commits}`),
  (simulation) => simulation.commit(`mine ${simulation.commits}`),
  (simulation) => Object.assign(simulation.branch, { stuck: true }),
  (simulation) => simulation.configureChecks(`test ${simulation.commits}`),
];
const ENDINGS = [
  sends('close'),
  (simulation) => Object.assign(simulation.branch, { merged: simulation.task.position.commits.at(-1) }),
];

/** What people do while steps are under way: one entry for each effect, mostly nothing. */
const disturbances = fc.array(
  fc.oneof(
    { arbitrary: fc.constant(null), weight: 60 },
    { arbitrary: fc.constantFrom(...DISTURBANCES), weight: 20 },
    { arbitrary: fc.constantFrom(...ENDINGS), weight: 1 },
  ),
  { maxLength: 40, size: 'max' },
);

const disturbed = fc.tuple(setups, disturbances).map(([setup, meanwhile]) => ({ ...setup, meanwhile }));

function simulate({ worker, reviewer, architect, checks, base, meanwhile = [], ...setup }) {
  const [left, nextMove] = [[...meanwhile], inCycle(base)];
  return new Simulation({
    ...setup,
    meanwhile(simulation) {
      if (!simulation.state.commit) return;
      const move = nextMove();
      if (move) simulation.moveBase(move);
      left.shift()?.(simulation);
    },
    worker: inCycle(worker),
    reviewer: inCycle(reviewer),
    architect: inCycle(architect),
    checks: checks && inCycle(checks),
  });
}

const decisions = fc.array(
  fc.constantFrom(
    ['approve', { comment: 'Fine' }],
    ['approve', {}],
    ['resume', {}],
    ['requestChanges', { comment: 'More' }],
    ['rescope', { request: 'Other' }],
    ['reassign', { to: 'deputy' }],
    ['commit and approve'],
    ['wait'],
    ['comment', { comment: 'And the times' }],
  ),
  { maxLength: 12 },
);

function play(setup, moves) {
  const simulation = simulate(setup);
  for (const [name, fields] of moves) {
    if (!simulation.state.hold) {
      if (name !== 'requestChanges' || !simulation.state.commit) break;
      simulation.reopen('reopen', fields);
    } else if (name === 'wait') simulation.remind();
    else if (name === 'comment') simulation.signal(name, { by: 'lead', comment: fields.comment });
    else if (name !== 'commit and approve') simulation.decide(name, fields);
    else {
      simulation.commit(`mine ${simulation.commits}`);
      simulation.decide('approve', { commit: simulation.branch.theirs.head.commit });
    }
  }
  return simulation;
}

/** The formula of docs/rules.md. */
function documentedBound(
  { strategy, maxFixRounds: n, maxReviewRounds, respec, stages, update, approvePlan },
  { plan, branch },
) {
  const panels = stages.filter((stage) => stage.reviewers);
  const rewrite = strategy === 'escalate' && respec ? 1 : 0;
  const rounds =
    strategy === 'handoff' ? Math.max(n, maxReviewRounds ?? 3) * Math.max(panels.length, 1) : n + 2 * rewrite;
  return (
    (rounds + 1 + (update ? 3 : 0)) * (1 + panels.flatMap((stage) => stage.reviewers).length) +
    rewrite +
    (plan || approvePlan ? 1 : 0) -
    (branch ? 1 : 0)
  );
}

test('for any policy and any agents, the loop ends or holds within the documented bound', async () => {
  const ends = new Set();
  await fc.assert(
    fc.property(setups, (setup) => {
      const { state, trace } = simulate(setup);
      ends.add(state.hold?.reason ?? state.status);
      if (state.commit) expect(state.maxAgentRuns).toBe(documentedBound(setup.policy, setup.input));
      expect(trace.length).toBeLessThanOrEqual(state.maxAgentRuns);
    }),
  );
  // The generators reach every way of stopping, or the property would prove little.
  expect([...ends].sort()).toEqual([
    'agent_failed',
    'approval',
    'approved',
    'blocked',
    'budget',
    'cap',
    'conflict',
    'dispute',
    'exhausted',
    'failed',
    'merged',
    'needs_work',
    'plan',
  ]);
});

test("two reviewers who undo each other's demands reach a person within the bound, side by side or in two stages", async () => {
  await fc.assert(
    fc.property(policies, fc.boolean(), fc.boolean(), (policy, together, sameFiles) => {
      const panels = together ? [['tabs', 'spaces']] : [['tabs'], ['spaces']];
      const { state, trace } = new Simulation({
        policy: {
          ...policy,
          budget: {},
          approvePlan: false,
          stages: panels.map((reviewers) => ({ name: reviewers.join(), reviewers })),
        },
        worker: ({ findings, run }) => ({ files: `${findings[0]?.message ?? 'tabs'} ${sameFiles ? '' : run}` }),
        reviewer: ({ agent, position }) => (position.head.tree.startsWith(agent) ? approval : rejects(agent)),
      });
      expect(['cap', 'exhausted']).toContain(state.hold.reason);
      expect(trace.length).toBeLessThanOrEqual(state.maxAgentRuns);
    }),
    { numRuns: 200 },
  );
});

const isOverruled = ({ overruled }, { findings }) =>
  findings?.every(({ id, message }) => overruled.some((known) => known.id === id || known.message === message));

test('whatever people send or do to the branch in mid-step, the bound holds from one of their acts to the next', async () => {
  const seen = new Set();
  await fc.assert(
    fc.property(disturbed, decisions, (setup, moves) => {
      const { state, events } = play(setup, moves);
      let runs = 0;
      for (const { type, author, failure, signal } of events) {
        if (type === 'decision.accepted' || author === 'person') runs = 0;
        if (type === 'run.finished' && !failure) runs++;
        // After a person's changes, existing work takes the first run that it was spared.
        expect(runs).toBeLessThanOrEqual(state.maxAgentRuns + Number(!!setup.input.branch));
        seen.add([type, author ?? signal].filter(Boolean).join(' '));
      }
      seen.add(state.status);
    }),
  );
  const reached = [
    'commit person',
    'decision.refused approve',
    'recipe.changed',
    'merged',
    'closed',
    'approved',
    'conflict',
    'landing',
    ...['comment', 'pause', 'reopen'].map((signal) => `decision.accepted ${signal}`),
  ];
  expect([...seen]).toEqual(expect.arrayContaining(reached));
});

test('a task that has ended emits nothing more until it is reopened, and checks are never passed with none run', async () => {
  await fc.assert(
    fc.property(disturbed, decisions, (setup, moves) => {
      const { state, events } = play(setup, moves);
      const afterEnds = events.filter((_, index) => events[index - 1]?.type === 'task.ended');
      expect(afterEnds.filter(({ signal }) => signal !== 'reopen')).toEqual([]);
      expect(events.findLast(({ type }) => type !== 'decision.refused').type === 'task.ended').toBe(
        state.hold === null,
      );
      if (state.checks.status === 'passed') expect(state.checks.results).not.toEqual([]);
    }),
    { numRuns: 300 },
  );
});

test("nothing is approved unless every stage had its reviewers' verdicts on that very commit, having read every comment, or a person's decision", async () => {
  let approvals = 0;
  await fc.assert(
    fc.property(disturbed, decisions, (setup, moves) => {
      const verdicts = [];
      const answer = inCycle(setup.reviewer);
      const recording = (brief) => {
        const reply = answer(brief);
        verdicts.push({
          stage: brief.stage,
          commit: brief.position.head.commit,
          heard: brief.comments.filter(({ signal }) => signal === 'comment').length,
          verdict: isOverruled(brief, reply) ? 'approved' : reply.verdict,
        });
        return reply;
      };
      const { state, task, events, landed } = play({ ...setup, reviewer: [recording] }, moves);
      expect(landed.length).toBeLessThanOrEqual(Number(setup.policy.land));
      if (state.status !== 'approved' && landed.length === 0) return;
      // A comment that came while the base branch was being moved was too late, and the result says that it has landed.
      const since = events.slice(events.findLastIndex(({ type }) => type === 'landing'));
      if (landed.length > 0 && since.some(({ type, signal }) => type === 'decision.accepted' && signal === 'comment'))
        return;
      expect(task.position.head.markers).toEqual([]);
      approvals++;
      const decided = events.filter(({ type, signal }) => type === 'decision.accepted' && signal === 'approve');
      expect(state.passes.map(({ stage }) => stage)).toEqual(setup.policy.stages.map(({ name }) => name));
      const byPeople = state.passes.filter(({ kind }) => kind === 'person').length;
      // One approval of an empty change passes every agent stage.
      expect(decided.length).toBeGreaterThanOrEqual(state.change.files > 0 ? byPeople : 1);
      for (const [index, { name, reviewers }] of setup.policy.stages.entries()) {
        const pass = state.passes[index];
        expect(pass.commit).toBe(state.commit);
        if (pass.kind === 'person') continue;
        const last = verdicts.filter(
          (given) =>
            given.stage === name && given.commit === state.commit && given.verdict && given.verdict !== 'blocked',
        );
        expect(last.slice(-reviewers.length).map(({ verdict }) => verdict)).toEqual(reviewers.map(() => 'approved'));
        expect(last.slice(-reviewers.length).map(({ heard }) => heard)).toEqual(
          reviewers.map(() => task.notes.commentCount),
        );
      }
      if (decided.length === 0) {
        expect(task.position.head.tree).not.toMatch(/^(base|protected)/);
        expect(state.checks.status).toBe(task.position.recipe.checks.length > 0 ? 'passed' : 'none');
        expect(state.leftOut).toEqual([]);
      }
    }),
  );
  expect(approvals).toBeGreaterThan(100);
});

test('the count follows the events, never passes the cap with a person to ask, and seq has no gap', async () => {
  await fc.assert(
    fc.property(disturbed, decisions, (setup, moves) => {
      const { state, task, events } = play(setup, moves);
      let count = 0;
      for (const { type, verdict, signal } of events) {
        if (type === 'review' && verdict === 'needs_work') count++;
        if (
          type === 'stage.passed' ||
          (type === 'decision.accepted' && ['requestChanges', 'rescope', 'reopen'].includes(signal))
        )
          count = 0;
        if (setup.input.responsibleUserId) expect(count).toBeLessThanOrEqual(capOf(task.terms.policy) ?? count);
      }
      expect(state.changesRequestedCount).toBe(count);
      expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    }),
    { numRuns: 300 },
  );
});

test('a hold is unmoved by junk, by strangers and by decisions on other holds', async () => {
  const names = fc.constantFrom(
    'approve',
    'reject',
    'requestChanges',
    'rescope',
    'resume',
    'reassign',
    'pause',
    'reopen',
    'land',
  );
  const junk = fc.oneof(
    fc.tuple(fc.oneof(names, fc.string(), fc.constantFrom('toString', '__proto__')), fc.anything()),
    fc.tuple(names, fc.record({ by: fc.constant('stranger'), hold: fc.nat(3), comment: fc.constant('Do it') })),
    fc.tuple(names, fc.record({ by: fc.constant('lead'), hold: fc.constantFrom(0, 2, '1', 1.5, null) })),
  );
  await fc.assert(
    fc.property(fc.array(junk, { maxLength: 10 }), (signals) => {
      const simulation = new Simulation({ policy: { maxReviewRounds: 1 } });
      const before = simulation.state;
      for (const [name, payload] of signals) simulation.signal(name, payload);
      expect(simulation.state).toEqual({ ...before, seq: before.seq + signals.length });
    }),
    { numRuns: 300 },
  );
});

test('with a forge that fails at will, the bound holds, and what is approved was published and passed CI or a person', async () => {
  const down = { kind: 'unavailable', why: 'down', waitMs: 0 };
  const stuck = { kind: 'stuck', detail: 'No' };
  const answers = (...some) => fc.array(fc.constantFrom(undefined, undefined, down, stuck, ...some), { maxLength: 12 });
  const forges = fc.record({
    publish: answers(undefined, undefined),
    land: answers(),
    ci: answers({ kind: 'failed', output: 'Red' }, { kind: 'pending', names: [], waitMs: 1000 }),
  });
  const passes = new Set();
  await fc.assert(
    fc.property(disturbed, forges, fc.nat(3), decisions, (setup, forge, at, moves) => {
      const stages = [...setup.policy.stages];
      stages.splice(Math.min(at, stages.filter(({ reviewers }) => reviewers).length), 0, { name: 'ci', ci: true });
      const on = () => ({ ...setup, policy: { ...setup.policy, stages }, forge: structuredClone(forge) });
      const alone = simulate({ ...on(), meanwhile: [] });
      expect(alone.trace.length).toBeLessThanOrEqual(alone.state.maxAgentRuns);

      const { state, task, landed, ciQuestions } = play(on(), moves);
      if ((state.status !== 'approved' && landed.length === 0) || state.change.files === 0) return;
      const { kind, commit } = state.passes.find(({ stage }) => stage === 'ci');
      passes.add(kind);
      expect([commit, task.forge.published.commit]).toEqual([state.commit, state.commit]);
      if (kind === 'ci') expect(ciQuestions.filter((asked) => asked.commit === commit).length).toBeGreaterThan(1);
    }),
    { numRuns: 300 },
  );
  expect([...passes].sort()).toEqual(['ci', 'person']);
});
