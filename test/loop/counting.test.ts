import { expect, test } from 'vitest';
import { approves, blocker, changesFiles, inTurn, needsWork, neverApproves, writes } from '../support/agents.ts';
import { eventsOf, held, world } from '../support/world.ts';

const architect = (run) =>
  run.role === 'architect' ? { spec: 'NEW SPEC', rootCause: 'ROOT CAUSE' } : neverApproves(run);

test('work that passes at once is approved on its branch, and the checkout of the user is untouched', async () => {
  const { start, repo, trace } = await world({ agents: { coder: writes({ 'src/filter.js': 'filter\n' }) } });
  const before = [repo.git('rev-parse', 'HEAD'), repo.git('status', '--porcelain')];
  const result = await (await start({ id: 'passes-at-once', metadata: { ticket: 42 } })).result();

  expect(result).toMatchObject({
    status: 'approved',
    branch: 'lastword/passes-at-once',
    hold: null,
    metadata: { ticket: 42 },
  });
  expect(trace()).toBe('i0 R');
  expect(repo.git('rev-parse', result.branch)).toBe(result.commit);
  expect(repo.git('show', `${result.commit}:src/filter.js`)).toBe('filter');
  expect([repo.git('rev-parse', 'HEAD'), repo.git('status', '--porcelain')]).toEqual(before);
});

test('a rejection is counted on hand-back, carried through a resubmission, and cleared by a pass', async () => {
  const seen = [];
  const coder = async (run) => {
    seen.push((await lastword.task(run.taskId).state()).changesRequestedCount);
    return changesFiles(run);
  };
  const { start, lastword } = await world({
    agents: { coder, critic: inTurn(neverApproves, neverApproves, approves) },
  });
  expect(await (await start()).result()).toMatchObject({ status: 'approved', changesRequestedCount: 0, round: 2 });
  expect(seen).toEqual([0, 1, 2]);
});

test('a reviewer that never approves climbs the whole ladder, within the printed bound', async () => {
  const { start, trace } = await world({ agents: { critic: architect } });
  const task = await start();
  const state = await held(task);
  expect(trace()).toBe('i0 R s1 R s2 R d3 R d4 R d5 R A r6 R r7 R');
  expect(state).toMatchObject({
    status: 'waiting',
    changesRequestedCount: 8,
    spec: 'NEW SPEC',
    maxAgentRuns: 23,
    usage: { runs: 17 },
  });
  expect(state.hold).toMatchObject({ number: 1, reason: 'exhausted', assignees: ['lead'], commit: state.commit });
  expect((await eventsOf(task, 'phase')).map(({ round }) => round)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test('a worker that is stuck after its first run reaches a person in 8 runs, having tried every phase', async () => {
  const { start, trace } = await world({ agents: { coder: writes({ 'a.txt': 'a' }), critic: architect } });
  const state = await held(await start());
  expect(trace()).toBe('i0 R s1 d3 A r6 R r7');
  expect(state).toMatchObject({
    changesRequestedCount: 5,
    hold: { reason: 'exhausted' },
    latestReview: { source: 'stall' },
  });
});

test('failing checks run no reviewer, and a check that fails on the base too is reported so', async () => {
  const { start, trace, prompts } = await world({
    config: { checks: ['echo BROKEN; exit 1', 'test ! -f work.txt'] },
    agents: { critic: architect },
  });
  const state = await held(await start());
  expect(trace()).toBe('i0 s1 s2 d3 d4 d5 A r6 r7');
  expect(state.changesRequestedCount).toBe(8);
  expect(state.checks.results.map(({ failsOnBase }) => failsOnBase)).toEqual([true, false]);
  expect(prompts('worker')[1]).toMatch(/also fails on the base.*\nBROKEN/);
});

test('handoff holds at its default cap of 3, for the creator where nobody is responsible', async () => {
  const { start, trace } = await world({ agents: { critic: neverApproves } });
  const state = await held(
    await start({ policy: { strategy: 'handoff' }, responsibleUserId: undefined, createdByUserId: 'maker' }),
  );
  expect(trace()).toBe('i0 R s1 R s2 R');
  expect(state).toMatchObject({
    stage: 'review',
    changesRequestedCount: 3,
    hold: { reason: 'cap', assignees: ['maker'] },
  });
});

test('a cap of 1 holds at the first rejection', async () => {
  const { start, trace } = await world({ agents: { critic: neverApproves } });
  expect((await held(await start({ policy: { maxReviewRounds: 1 } }))).hold.reason).toBe('cap');
  expect(trace()).toBe('i0 R');
});

test('with no person the count passes the cap, and the task ends with its latest review', async () => {
  const { start, trace } = await world({ agents: { critic: neverApproves } });
  const result = await (await start({ policy: { strategy: 'handoff' }, responsibleUserId: undefined })).result();
  expect(trace()).toBe('i0 R s1 R s2 R s3 R s4 R s5 R');
  expect(result).toMatchObject({
    status: 'needs_work',
    changesRequestedCount: 6,
    latestReview: { findings: [{ message: 'Problem of round 5.' }] },
  });
});

test('files that only the checks rejected are checked again, since tests flake', async () => {
  const { start, trace } = await world({
    config: { checks: ['test "$LASTWORD_ROUND" != 0'] },
    agents: { coder: writes({ 'a.txt': 'a' }) },
  });
  expect(await (await start()).result()).toMatchObject({ status: 'approved', checks: { status: 'passed' } });
  expect(trace()).toBe('i0 s1 R');
});

test('a worker that changes nothing stalls, and is never reviewed or approved', async () => {
  const { start, trace } = await world({
    agents: { coder: () => undefined, critic: inTurn({ spec: 'NEW' }, approves) },
  });
  const result = await (await start({ responsibleUserId: undefined })).result();
  expect(trace()).toBe('i0 s1 d3 A r6');
  expect(result).toMatchObject({ status: 'needs_work', change: { files: 0 } });
});

test('wishes become follow-ups and never reach the worker; the cap ends the rest', async () => {
  const critic = ({ round }) => needsWork(blocker(`Must ${round}`), { severity: 'note', message: `WISH ${round}` });
  const { start, prompts } = await world({ agents: { critic } });
  const state = await held(await start({ policy: { maxFixRounds: 2, maxReviewRounds: 3 } }));
  expect(state.hold.reason).toBe('cap');
  expect(state.followUps.map(({ message }) => message)).toEqual(['WISH 0', 'WISH 1', 'WISH 2']);
  expect(prompts('worker').join()).not.toContain('WISH');
});

test('a task keeps its policy, and the next one sees an edit with no restart', async () => {
  const { start, configure, trace } = await world({
    config: { policy: { maxReviewRounds: 1 } },
    agents: { critic: neverApproves },
  });
  const first = await start();
  await held(first);
  configure({ policy: { maxReviewRounds: 2 } });
  await first.requestChanges({ by: 'lead', hold: 1, comment: 'Again' });
  expect((await held(first, 2)).changesRequestedCount).toBe(1);
  expect((await held(await start())).changesRequestedCount).toBe(2);
  expect(trace()).toBe('i0 R s0 R i0 R s1 R');
});
