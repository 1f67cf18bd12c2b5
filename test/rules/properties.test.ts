import fc from 'fast-check';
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
    fc.constantFrom(newFiles, newFiles, newFiles, newFiles, {}, { files: 'old' }, disputesAll),
    fc.constantFrom({ files: 'base' }, { files: 'protected' }, { blocked: 'Help' }, ...failures),
  ),
  reviewer: script(
    fc.constantFrom(approval, approval, rejects(), repeatsFirst),
    fc.constantFrom({ verdict: 'blocked', summary: '' }, ...failures),
  ),
  architect: script(fc.constantFrom({ spec: 'New' }, { spec: 'New', startOver: true }), fc.constantFrom(...failures)),
  checks: fc.option(script(fc.constantFrom(true, true, false), fc.constant(false)), { nil: undefined }),
  retry: fc.record({ fallback: fc.constantFrom(null, 'spare') }),
});

const simulate = ({ worker, reviewer, architect, checks, ...setup }) =>
  new Simulation({
    ...setup,
    worker: inCycle(worker),
    reviewer: inCycle(reviewer),
    architect: inCycle(architect),
    checks: checks && inCycle(checks),
  });

const decisions = fc.array(
  fc.constantFrom(
    ['approve', { comment: 'Fine' }],
    ['approve', {}],
    ['resume', {}],
    ['requestChanges', { comment: 'More' }],
    ['rescope', { request: 'Other' }],
    ['reassign', { to: 'deputy' }],
  ),
  { maxLength: 12 },
);

function play(setup, moves) {
  const simulation = simulate(setup);
  for (const [name, fields] of moves) if (simulation.state.hold) simulation.decide(name, fields);
  return simulation;
}

/** The formula of docs/rules.md. */
function documentedBound({ strategy, maxFixRounds: n, maxReviewRounds, respec, stages }, { plan, branch }) {
  const panels = stages.filter((stage) => stage.reviewers);
  const rewrite = strategy === 'escalate' && respec ? 1 : 0;
  const rounds =
    strategy === 'handoff' ? Math.max(n, maxReviewRounds ?? 3) * Math.max(panels.length, 1) : n + 2 * rewrite;
  return (
    (rounds + 1) * (1 + panels.flatMap((stage) => stage.reviewers).length) + rewrite + (plan ? 1 : 0) - (branch ? 1 : 0)
  );
}

test('for any policy and any agents, the loop ends or holds within the documented bound', () => {
  const ends = new Set();
  fc.assert(
    fc.property(setups, (setup) => {
      const { state, trace } = simulate(setup);
      ends.add(state.hold?.reason ?? state.status);
      expect(state.maxAgentRuns).toBe(documentedBound(setup.policy, setup.input));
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
    'dispute',
    'exhausted',
    'failed',
    'needs_work',
  ]);
});

test("two reviewers who undo each other's demands reach a person within the bound, side by side or in two stages", () => {
  fc.assert(
    fc.property(policies, fc.boolean(), fc.boolean(), (policy, together, sameFiles) => {
      const panels = together ? [['tabs', 'spaces']] : [['tabs'], ['spaces']];
      const { state, trace } = new Simulation({
        policy: { ...policy, budget: {}, stages: panels.map((reviewers) => ({ name: reviewers.join(), reviewers })) },
        worker: ({ findings, run }) => ({ files: `${findings[0]?.message ?? 'tabs'} ${sameFiles ? '' : run}` }),
        reviewer: ({ agent, position }) => (position.head.tree.startsWith(agent) ? approval : rejects(agent)),
      });
      expect(['cap', 'exhausted']).toContain(state.hold.reason);
      expect(trace.length).toBeLessThanOrEqual(state.maxAgentRuns);
    }),
    { numRuns: 200 },
  );
});

test("nothing is approved unless every stage had its reviewers' verdicts on that very commit, or a person's decision", () => {
  let approvals = 0;
  fc.assert(
    fc.property(setups, decisions, (setup, moves) => {
      const verdicts = [];
      const answer = inCycle(setup.reviewer);
      const recording = (brief) => {
        const reply = answer(brief);
        verdicts.push({ stage: brief.stage, commit: brief.position.head.commit, verdict: reply.verdict });
        return reply;
      };
      const { state, task } = play({ ...setup, reviewer: [recording] }, moves);
      if (state.status !== 'approved') return;
      approvals++;
      const decided = task.events.filter(({ type, signal }) => type === 'decision.accepted' && signal === 'approve');
      expect(state.passes.map(({ stage }) => stage)).toEqual(setup.policy.stages.map(({ name }) => name));
      expect(decided.length).toBeGreaterThanOrEqual(state.passes.filter(({ kind }) => kind === 'person').length);
      for (const [index, { name, reviewers }] of setup.policy.stages.entries()) {
        const pass = state.passes[index];
        if (reviewers && pass.kind === 'person') continue;
        expect([pass.commit, pass.kind]).toEqual([state.commit, reviewers ? 'agents' : 'person']);
        const last = verdicts.filter(
          (given) =>
            given.stage === name && given.commit === state.commit && given.verdict && given.verdict !== 'blocked',
        );
        if (reviewers)
          expect(last.slice(-reviewers.length).map(({ verdict }) => verdict)).toEqual(reviewers.map(() => 'approved'));
      }
      if (decided.length === 0) {
        expect(task.position.head.tree).not.toMatch(/^(base|protected)/);
        expect(state.checks.status).toBe(setup.checks ? 'passed' : 'none');
      }
    }),
  );
  expect(approvals).toBeGreaterThan(100);
});

test('the count follows the events, never passes the cap with a person to ask, and seq has no gap', () => {
  fc.assert(
    fc.property(setups, decisions, (setup, moves) => {
      const { state, task } = play(setup, moves);
      let count = 0;
      for (const { type, verdict, signal } of task.events) {
        if (type === 'review' && verdict === 'needs_work') count++;
        if (type === 'stage.passed' || (type === 'decision.accepted' && ['requestChanges', 'rescope'].includes(signal)))
          count = 0;
        if (setup.input.responsibleUserId) expect(count).toBeLessThanOrEqual(capOf(task.policy) ?? count);
      }
      expect(state.changesRequestedCount).toBe(count);
      expect(task.events.map(({ seq }) => seq)).toEqual(task.events.map((_, index) => index + 1));
    }),
    { numRuns: 300 },
  );
});

test('a hold is unmoved by junk, by strangers and by decisions on other holds', () => {
  const names = fc.constantFrom('approve', 'reject', 'requestChanges', 'rescope', 'resume', 'reassign');
  const junk = fc.oneof(
    fc.tuple(fc.oneof(names, fc.string(), fc.constantFrom('toString', '__proto__')), fc.anything()),
    fc.tuple(names, fc.record({ by: fc.constant('stranger'), hold: fc.nat(3), comment: fc.constant('Do it') })),
    fc.tuple(names, fc.record({ by: fc.constant('lead'), hold: fc.constantFrom(0, 2, '1', 1.5, null) })),
  );
  fc.assert(
    fc.property(fc.array(junk, { maxLength: 10 }), (signals) => {
      const simulation = new Simulation({ policy: { maxReviewRounds: 1 } });
      const before = simulation.state;
      for (const [name, payload] of signals) simulation.signal(name, payload);
      expect(simulation.state).toEqual({ ...before, seq: before.seq + signals.length });
    }),
    { numRuns: 300 },
  );
});
