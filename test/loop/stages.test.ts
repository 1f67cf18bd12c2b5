import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approves, blocker, changesFiles, inTurn, needsWork, neverApproves, writes } from '../support/agents.ts';
import { held, world } from '../support/world.ts';

const stage = (name, ...reviewers) => ({ name, reviewers });
const signOff = { name: 'sign-off', approvers: ['owner', 'deputy'] };
const order = (runs) => runs.map(({ agent }) => agent).join(' ');

test("a stage's reviewers run side by side, each in a checkout of its own, and reject once between them", async () => {
  const arrived = new Set();
  const meetsTheOther = async (run) => {
    arrived.add(run.cwd);
    await expect.poll(() => arrived.size).toBe(2);
    return needsWork(blocker(`Seen in ${run.cwd}`));
  };
  const { start } = await world({
    config: { policy: { stages: [stage('review', 'a', 'b')], maxReviewRounds: 1 } },
    agents: { a: meetsTheOther, b: meetsTheOther },
  });
  const state = await held(await start());
  expect([state.changesRequestedCount, state.findings.map(({ reviewer }) => reviewer)]).toEqual([1, ['a', 'b']]);
});

test('a fix goes first to the stage that rejected, and then every stage passes the very commit that is approved', async () => {
  const coder = inTurn(writes({ 'a.txt': 'FIRST PART\n' }), writes({ 'b.txt': 'SECOND PART\n' }));
  const { start, runs } = await world({
    config: { policy: { stages: [stage('design', 'a'), stage('security', 'b'), signOff] } },
    agents: { coder, a: approves, b: inTurn(neverApproves, approves) },
  });
  const task = await start();
  expect((await held(task)).hold).toMatchObject({ reason: 'approval', assignees: ['owner', 'deputy'] });
  expect((await task.approve({ by: 'lead', hold: 1 })).status).toBe('refused');
  await task.approve({ by: 'deputy', hold: 1 });

  const { passes, commit } = await task.result();
  expect(order(runs)).toBe('coder a b coder b a');
  expect(passes).toEqual([
    { stage: 'design', kind: 'agents', by: ['a'], commit },
    { stage: 'security', kind: 'agents', by: ['b'], commit },
    { stage: 'sign-off', kind: 'person', by: ['deputy'], commit },
  ]);
  const [change, since] = runs.at(-1).prompt.split('# What changed since this stage last reviewed it');
  expect([change.match(/\w+ PART/g), since.match(/\w\.txt/g)]).toEqual([['FIRST PART', 'SECOND PART'], ['b.txt']]);
});

test('changes asked for at sign-off are reviewed again, also by a stage that a person passed', async () => {
  const { start, runs } = await world({
    config: { policy: { stages: [stage('strict', 'a'), stage('easy', 'b'), signOff], maxReviewRounds: 1 } },
    agents: { a: () => needsWork(blocker('Too slow.')), b: approves },
  });
  const task = await start();
  await held(task);
  await task.approve({ by: 'lead', hold: 1 });
  await held(task, 2);
  await task.requestChanges({ by: 'owner', hold: 2, comment: 'Rename it' });
  expect((await held(task, 3)).hold.reason).toBe('approval');
  expect(order(runs)).toBe('coder a b coder a b');
});

test('notes on an approval start no fix: the approved commit is the one that was reviewed', async () => {
  const critic = () => ({ ...approves(), findings: [{ severity: 'note', message: 'Could be shorter' }] });
  const { start, trace, prompts, repo } = await world({ agents: { critic } });
  const result = await (await start()).result();
  expect([result.status, trace(), result.followUps.length]).toEqual(['approved', 'i0 R', 1]);
  expect(prompts('reviewer')[0]).toContain(`Review the commit ${repo.git('rev-parse', result.branch)}`);
});

test('a finding that the worker declines is disputed, heard once, and then goes to a person with both sides', async () => {
  const coder = inTurn(changesFiles, {
    summary: 'No change.',
    disputes: [{ id: 'F1', reason: 'THE REQUEST NEVER ASKED' }],
  });
  const { start, trace, prompts, cli } = await world({
    agents: { coder, critic: () => needsWork(blocker('ADD CACHING', { id: 'F1' })) },
  });
  const task = await start();
  expect((await held(task)).hold.reason).toBe('dispute');
  expect(trace()).toBe('i0 R s1 R s2');
  expect(prompts('reviewer')[1]).toMatch(/ADD CACHING[\s\S]*THE REQUEST NEVER ASKED/);
  expect((await cli('show', task.id)).stdout).toMatch(
    /F1: ADD CACHING\n.*has stood for 2 reviews.*\n.*upheld.*THE REQUEST NEVER ASKED/,
  );
});

test("starting over begins from the base's files, and the branch keeps every attempt", async () => {
  let sawOldWork;
  const fresh = (run) => {
    sawOldWork = existsSync(join(run.cwd, 'old.txt'));
    return writes({ 'new.txt': 'new' })(run);
  };
  const { start, repo, runs } = await world({
    config: { policy: { maxFixRounds: 0, deepWorker: 'strong', architect: 'planner' } },
    agents: {
      coder: writes({ 'old.txt': 'old' }),
      strong: fresh,
      planner: () => ({ spec: 'Anew', startOver: true }),
      critic: inTurn(neverApproves, approves),
    },
  });
  const { status, branch } = await (await start()).result();
  expect([status, order(runs), sawOldWork]).toEqual(['approved', 'coder critic planner strong critic', false]);
  expect(repo.git('ls-tree', '--name-only', branch)).toBe('README.md\nnew.txt');
  expect(repo.git('show', `${branch}~1:old.txt`)).toBe('old');
});

test.each([
  [{ stages: [stage('review', 'nobody')] }, 'policy.stages[0].reviewers: unknown agent "nobody"'],
  [{ worker: 'nobody' }, 'policy.worker: unknown agent "nobody"'],
])('an unknown agent fails the task at its start: %j', async (policy, outcome) => {
  const { start, runs } = await world();
  expect(await (await start({ policy })).result()).toMatchObject({
    status: 'failed',
    outcome: expect.stringContaining(outcome),
  });
  expect(runs).toEqual([]);
});

test.each([
  [[stage('empty')], /stages\[0\].reviewers: must name at least one/],
  [[{ name: 'neither' }], /needs either reviewers or approvers/],
  [[signOff, stage('late', 'critic')], /human stages must come last/],
  [[], /stages: must name at least one/],
])('stages that could be skipped are refused: %j', async (stages, message) => {
  const { start } = await world({ worker: false });
  await expect(start({ policy: { stages } })).rejects.toThrow(message);
});
