import { expect, test } from 'vitest';
import { policyOverridesSchema } from '../../contract/index.js';
import { showingKey, showingOf } from '../../workflows/rules/showing.js';
import { approval, Simulation } from './simulate.ts';

const REVIEW = { name: 'review', reviewers: ['critic'] };
const CI = { name: 'ci', ci: true };
const SIGN_OFF = { name: 'sign-off', approvers: ['lead'] };

const DOWN = { kind: 'unavailable', why: 'down', waitMs: 0 };
const RED = { kind: 'failed', output: 'Failed' };
const green = (...names) => ({ kind: 'passed', names, settleMs: 1000 });

/** `answers` are what the forge says at each kind of step, before it does as it is asked. */
function onForge(answers = {}, { stages = [REVIEW, CI], policy, ...options } = {}) {
  return new Simulation({ reviewer: () => approval, forge: answers, policy: { stages, ...policy }, ...options });
}

const ended = ({ state }, merge, number = 1) => ({ kind: 'pull_request_ended', number, commit: state.commit, merge });

test('a task with no forge takes no step for one', () => {
  const steps = new Set();
  const meanwhile = ({ task }) => steps.add(task.step.kind).add(showingKey(task));
  const run = new Simulation({
    reviewer: () => approval,
    policy: { stages: [REVIEW, SIGN_OFF], land: true },
    meanwhile,
  });
  expect(run.decide('approve').state).toMatchObject({ status: 'merged', pullRequest: null });
  expect([...steps]).toEqual(['prepare', null, 'agents', 'open', 'verify', 'land', 'finish']);
});

test('the pull request opens once the agents have passed the work, and CI is asked twice', () => {
  const run = onForge();
  expect(run.forgeSteps).toEqual(['publish', 'ci', 'ci']);
  expect(run.state).toMatchObject({ status: 'approved', pullRequest: { number: 1 } });
  expect(run.events.filter(({ type }) => type === 'pull_request.opened')).toHaveLength(1);
});

test('a check that appears between the two looks is waited for', () => {
  const ci = [green('lint'), { kind: 'pending', names: ['tests'], waitMs: 1000 }, green('lint', 'tests'), RED];
  expect(onForge({ ci }).runs).toBe('i0 R s1 R');
});

test('red CI is a rejection, and hears the fix before any reviewer is paid', () => {
  const run = onForge({ ci: [RED, RED, RED] }, { policy: { strategy: 'handoff' } });
  expect([run.runs, run.state.hold.reason, run.state.latestReview.source]).toEqual(['i0 R s1 s2', 'cap', 'ci']);
  expect(run.decide('requestChanges', { comment: 'Again' }).runs).toBe('i0 R s1 s2 s0 R');
  expect(run.state.passes.map(({ kind, commit }) => [kind, commit])).toEqual(
    ['agents', 'ci'].map((kind) => [kind, run.state.commit]),
  );
});

test('files that only CI rejected are a stall only if it is still red', () => {
  const worker = () => ({ files: 'same' });
  const rerun = onForge({ ci: [RED] }, { worker });
  expect([rerun.state.status, rerun.runs]).toEqual(['approved', 'i0 R s1']);
  const red = onForge({ ci: Array(50).fill(RED) }, { worker, policy: { strategy: 'handoff' } });
  expect([red.runs, red.state.status]).toEqual(['i0 R s1* s2*', 'waiting']);
  expect(red.state.latestReview).toMatchObject({ source: 'stall', summary: expect.stringContaining('Failed') });
});

test('CI that never reports holds the task, and only a person passes it', () => {
  const silent = { kind: 'stuck', detail: 'Silent' };
  const run = onForge({ ci: [silent, silent] });
  expect(run.decide('resume').state.hold).toMatchObject({ number: 2, reason: 'blocked' });
  expect(run.decide('approve').state.passes.at(-1)).toMatchObject({ stage: 'ci', kind: 'person' });
  expect(onForge({ ci: [silent] }, { input: { responsibleUserId: undefined } }).state.status).toBe('needs_work');
});

test('files that come back unchanged after a person asked for changes are not approved by CI alone', () => {
  const run = onForge({ ci: [{ kind: 'stuck', detail: 'Silent' }] }, { worker: () => ({ files: 'same' }) });
  const { runs, briefs } = run.decide('requestChanges', { comment: 'Rename it' });
  expect([runs, briefs.at(-1).unchangedSinceRequest]).toEqual(['i0 R s0 R', true]);
});

test('an outage costs no round, however long, and a rate limit is waited out', () => {
  const outage = () => [...Array(200).fill(DOWN), { ...DOWN, waitMs: 3_600_000 }];
  const run = onForge({ publish: outage(), ci: outage(), land: outage() }, { policy: { land: true } });
  expect([run.state.status, run.runs, run.state.changesRequestedCount]).toEqual(['merged', 'i0 R', 0]);
  expect(run.now - Date.parse(run.state.startedAt)).toBeGreaterThan(3 * 3_600_000);
  expect(run.ciQuestions.at(-1).waitedMs).toBe(1000);
});

test('a hold tries once for its draft, and opens either way', () => {
  const capped = { reviewer: undefined, policy: { maxReviewRounds: 1 } };
  expect(onForge({}, capped).state).toMatchObject({ hold: { reason: 'cap' }, pullRequest: { number: 1 } });
  const run = onForge({ publish: [DOWN] }, capped);
  expect(run.state).toMatchObject({ hold: { reason: 'cap' }, pullRequest: null });
  expect(showingKey(run.task)).not.toBeNull();
});

test('a commit that changes a protected path is not published until a person approves it', () => {
  const run = onForge({}, { worker: () => ({ files: 'protected' }), policy: { maxReviewRounds: 1 } });
  expect([run.forgeSteps, showingKey(run.task)]).toEqual([[], null]);
  expect(run.decide('approve').state).toMatchObject({ status: 'approved', pullRequest: { number: 1 } });
});

test('nothing to change needs no pull request and no CI', () => {
  const run = onForge({}, { worker: () => ({ files: 'base' }), policy: { maxReviewRounds: 1 } });
  expect([run.decide('approve', { comment: 'Right' }).state.status, run.forgeSteps]).toEqual(['approved', []]);
});

test('a pause does not wait for CI', () => {
  const meanwhile = (run) => run.forgeSteps.length === 2 && !run.task.holds.count && run.send('pause', { by: 'lead' });
  const run = onForge({}, { meanwhile });
  expect(run.state.hold.reason).toBe('paused');
  expect(run.decide('resume').state.status).toBe('approved');
});

test('a paused commit that no stage has to read is not shown as approved before its checks have run', () => {
  const meanwhile = (run) => run.task.step.role === 'worker' && run.send('pause', { by: 'lead' });
  const run = onForge({}, { stages: [{ ...REVIEW, paths: ['auth'] }], checks: () => false, meanwhile });
  expect([run.state.hold.reason, showingOf(run.task).isApproved]).toEqual(['paused', false]);
});

test('work whose landing is held is shown as approved', () => {
  const run = onForge({ land: [{ kind: 'stuck', detail: 'No' }] }, { checks: () => true, policy: { land: true } });
  expect([run.state.hold.reason, showingOf(run.task).isApproved]).toEqual(['blocked', true]);
});

test("only the task's own pull request ends it, and waiting decisions are answered", () => {
  const run = onForge({}, { stages: [REVIEW, SIGN_OFF] });
  expect(run.signal('pullRequestEnded', ended(run, null, 2)).state.status).toBe('waiting');
  expect(run.signal('pullRequestEnded', { number: 1 }).state.status).toBe('waiting');
  run
    .send('approve', { by: 'lead', hold: 1 })
    .signal('pullRequestEnded', ended(run, { by: 'dev', commit: 'a'.repeat(40) }));
  expect(run.state).toMatchObject({
    status: 'merged',
    mergeCommit: 'a'.repeat(40),
    outcome: expect.stringContaining('sign-off'),
  });
  expect(run.events.at(-2)).toMatchObject({ type: 'decision.refused', signal: 'approve' });
});

test.each([
  [[SIGN_OFF, CI], 'human stages must come last'],
  [[{ ...REVIEW, ci: true }], 'only one'],
  [[{ name: 'ci', ci: false }], 'must be true'],
])('the stages %j are refused', (stages, message) => {
  expect(policyOverridesSchema.safeParse({ stages }).error.message).toContain(message);
});

test('a check that fails between the CI stage and the merge goes back to the worker', () => {
  const answers = { ci: [green('lint'), green('lint'), RED], land: [{ kind: 'ci_changed' }] };
  const run = onForge(answers, { policy: { land: true } });
  expect([run.state.status, run.runs]).toEqual(['merged', 'i0 R s1 R']);
});

const MERGE = { by: 'bot', commit: 'a'.repeat(40) };
const STOPPED = { kind: 'landed', commit: MERGE.commit, whyUnchecked: 'they were stopped' };
const BROKEN = { kind: 'landed', commit: MERGE.commit, report: { commit: MERGE.commit, passed: false, results: [] } };

const seesMerge = (run) => run.send('pullRequestEnded', ended(run, MERGE));
const sends = (name) => (run) => run.send(name, { by: 'lead', comment: 'One more thing' });

/** The forge gives each try to land one of `land`, and during each, one of `acts` happens. */
function landWhile(land, ...acts) {
  const meanwhile = (run) => run.task.step.kind === 'land' && acts.shift()?.(run);
  return onForge({ land }, { policy: { land: true }, meanwhile });
}

test('a merge that the poller sees first is still looked at by the landing', () => {
  const { state } = landWhile([STOPPED, { ...STOPPED, whyUnchecked: 'the disk is full' }], seesMerge);
  expect(state).toMatchObject({
    status: 'merged',
    outcome: expect.stringContaining('could not run on the result (the disk is full)'),
  });
});

test.each(['comment', 'pause'])('once the merge has been seen, %s is refused, and the checks of it go on', (name) => {
  const { state, events } = landWhile([DOWN, DOWN, DOWN, BROKEN], seesMerge, null, sends(name));
  expect(state.outcome).toMatch(/^Landed on main .* the checks fail on the result/);
  expect(state.passes).toHaveLength(2);
  expect(events.filter(({ signal }) => signal === name)).toMatchObject([
    { type: 'decision.refused', reason: 'its pull request has been merged' },
  ]);
});

test.each(['comment', 'pause'])('checks of a merge that %s has stopped are run again', (name) => {
  const { state, runs } = landWhile([STOPPED, BROKEN], sends(name));
  expect([runs, state.mergeCommit]).toEqual(['i0 R', MERGE.commit]);
  expect(state.outcome).toMatch(/^Landed on main .* the checks fail on the result/);
  expect(state.outcome.includes('A comment came too late')).toBe(name === 'comment');
});

test('checks of a merge that close has stopped are said not to have run', () => {
  expect(landWhile([STOPPED, BROKEN], sends('close')).state).toMatchObject({
    status: 'merged',
    outcome: expect.stringContaining('could not run on the result (they were stopped)'),
  });
});
