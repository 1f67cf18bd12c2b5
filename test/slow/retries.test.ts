import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RateLimitError } from '../../dist/worker/index.js';
import { APPROVE, firstEvent, logFiles, NOBODY, sh, tries } from '../failures/support.ts';
import { approves, blocker, changesFiles, inTurn, writes } from '../support/agents.ts';
import { scratch } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

const crashes = () => {
  throw new Error('the model is down');
};
const limitedFor = (ms) => () => {
  throw new RateLimitError('slow down', { resetsAt: new Date(Date.now() + ms) });
};
const worldOf = (configured, agents) => world({ config: { agents: configured }, agents });

test('a crash is tried again with a growing backoff, and costs no round', async () => {
  const { start } = await worldOf({ critic: { backoff: '100ms' } }, { critic: inTurn(crashes, crashes, approves) });
  const task = await start();
  expect(await task.result()).toMatchObject({ status: 'approved', round: 0, changesRequestedCount: 0 });
  expect(await tries(task)).toBe('coder critic! critic! critic');
  const waits = await eventsOf(task, 'run.waiting');
  expect(waits.map(({ at, until }) => Date.parse(until) - Date.parse(at))).toEqual([100, 400]);
});

test('after its attempts comes the fallback, but not that one’s own; then a hold that resume takes up', async () => {
  const mended = join(scratch(), 'mended');
  const { start } = await worldOf({
    critic: sh(`test -e ${mended} && ${APPROVE}`, { attempts: 2, fallback: 'second' }),
    second: sh('echo out of order >&2; exit 9', { fallback: 'third' }),
    third: sh(APPROVE),
  });
  const task = await start();
  expect(await held(task)).toMatchObject({
    changesRequestedCount: 0,
    hold: { reason: 'agent_failed', detail: 'second failed 3 times: exited with status 9: out of order' },
  });
  writeFileSync(mended, '');
  expect(await task.resume({ by: 'lead', hold: 1 })).toMatchObject({ status: 'accepted' });
  expect((await task.result()).status).toBe('approved');
  expect(await tries(task)).toBe('coder critic! critic! second! second! second! critic');
});

test('a reviewer whose quota runs out gives way to its fallback at once, and no round is counted', async () => {
  const { start } = await worldOf({ critic: sh('exit 75', { fallback: 'spare', backoff: '1h' }), spare: sh(APPROVE) });
  const task = await start();
  expect(await task.result()).toMatchObject({ status: 'approved', round: 0, passes: [{ by: ['spare'] }] });
  expect(await tries(task)).toBe('coder critic! spare');
});

test('rate limits use up no attempts, and each is waited out until its reset', async () => {
  const critic = inTurn(limitedFor(0), limitedFor(700), approves);
  const task = await (await worldOf({ critic: { attempts: 1, backoff: '1ms' } }, { critic })).start();
  expect((await task.result()).status).toBe('approved');
  const [, , second, third] = await eventsOf(task, 'run.started');
  expect(Date.parse(third.at) - Date.parse(second.at)).toBeGreaterThanOrEqual(700);
});

test('a long wait is a timer that outlives the worker, and close ends it', async () => {
  const { start, stopWorker, startWorker } = await worldOf({}, { critic: limitedFor(5 * 3600_000) });
  const task = await start();
  const { until } = await firstEvent(task, 'run.waiting');
  expect((Date.parse(until) - Date.now()) / 3600_000).toBeCloseTo(5, 1);
  await stopWorker();
  await startWorker();
  await task.close({ by: 'lead' });
  expect((await task.result()).status).toBe('closed');
  expect(await tries(task)).toBe('coder critic!');
});

test('a reset more than six hours away goes to a person', async () => {
  const { hold } = await held(await (await worldOf({}, { critic: limitedFor(7 * 3600_000) })).start());
  expect(hold).toMatchObject({ reason: 'agent_failed', detail: expect.stringContaining('more than six hours') });
});

test('talk of a usage limit in ordinary output is no failure', async () => {
  const talk = `echo "You've hit your usage limit. 429 Too Many Requests"; echo rate limit >&2`;
  const task = await (await worldOf({ coder: sh(`${talk}; touch a`), critic: sh(`${talk}; ${APPROVE}`) })).start();
  expect((await task.result()).status).toBe('approved');
  expect(await tries(task)).toBe('coder critic');
});

test('a reply that does not fit is never an approval, and is asked for again with the error', async () => {
  const bad = [
    [undefined, 'did not end with a JSON object'],
    [{ summary: 'Fine.' }, 'verdict'],
    [{ verdict: 'LGTM', summary: '' }, 'verdict'],
    [{ verdict: 'approved', summary: '', findings: [blocker('Wrong.')] }, 'a finding is a blocker'],
    [{ verdict: 'needs_work', summary: '' }, 'no finding is a blocker'],
    [{ verdict: 'approved', summary: '', issues: ['Wrong.'] }, 'findings go under "findings"'],
  ];
  const critic = inTurn(...bad.map(([reply]) => reply), approves);
  const { start, prompts } = await worldOf({ critic: { attempts: 7, backoff: '1h' } }, { critic });
  expect(await (await start()).result()).toMatchObject({ status: 'approved', round: 0 });
  expect(prompts('reviewer').map((prompt) => prompt.split('Your last reply could not be used')[1])).toEqual([
    undefined,
    ...bad.map(([, error]) => expect.stringContaining(error)),
  ]);
});

test.each([
  ['an approval and then a crash', sh(`${APPROVE}; exit 1`), 'failed 3 times: exited with status 1'],
  ['an approval and then prose', sh(`${APPROVE}; echo on second thoughts`), 'did not end with a JSON object'],
  ['its own prompt', { command: ['cat'] }, 'did not end with a JSON object'],
  ['a missing program', { command: ['no-such-program'] }, 'cannot run: the program "no-such-program" was not found'],
  [
    'an approval when it is stopped',
    sh(`answer() { ${APPROVE}; exit 0; }; trap answer TERM; sleep 60 & wait`, { timeout: '300ms', attempts: 1 }),
    'timed out after',
  ],
])('with nobody to ask, a reviewer that gives %s ends the task as failed', async (_, critic, outcome) => {
  const result = await (await (await worldOf({ critic })).start(NOBODY)).result();
  expect(result).toMatchObject({ status: 'failed', outcome: expect.stringContaining(outcome), passes: [] });
});

test('what a failed try left is kept as a patch, and the next try starts without it', async () => {
  const halfway = (run) => crashes(writes({ 'half.txt': 'half done\n' })(run));
  const coder = inTurn(halfway, ({ cwd }) => writes({ 'saw.txt': `${existsSync(join(cwd, 'half.txt'))}` })({ cwd }));
  const { start, repo, stateDir } = await worldOf({ coder: { backoff: '1ms' } }, { coder });
  const task = await start();
  const { branch } = await task.result();
  expect(repo.git('log', '--format=', '--name-only', `main..${branch}`)).toBe('saw.txt');
  expect(repo.git('show', `${branch}:saw.txt`)).toBe('false');
  expect(logFiles(stateDir, task, '.patch')).toEqual([expect.stringContaining('+half done')]);
});

test.each([
  ['coder', { summary: '', blocked: 'Which time zone?' }, changesFiles],
  ['critic', { verdict: 'blocked', summary: 'Which time zone?' }, approves],
])('a blocked %s is held, and resumes with the answer; with nobody to ask it is needs_work', async (name, ask, go) => {
  const { start } = await worldOf({}, { [name]: (run) => (run.prompt.includes('Use UTC.') ? go(run) : ask) });
  const [task, unattended] = [await start(), await start(NOBODY)];
  const question = expect.stringContaining('Which time zone?');
  expect((await held(task)).hold).toMatchObject({ reason: 'blocked', detail: question });
  await task.resume({ by: 'lead', hold: 1, comment: 'Use UTC.' });
  expect(await task.result()).toMatchObject({ status: 'approved', round: 0 });
  expect(await unattended.result()).toMatchObject({ status: 'needs_work', outcome: question });
});

test('a failed setup is held with its output, spends no agent run, and is run again on resume', async () => {
  const { start, configure, runs } = await world({ config: { setup: 'echo no such package; exit 3' } });
  const task = await start();
  expect((await held(task)).hold).toMatchObject({
    reason: 'agent_failed',
    detail: expect.stringContaining('status 3\nno such package'),
  });
  expect(runs).toEqual([]);
  configure({ setup: 'true' });
  await task.resume({ by: 'lead', hold: 1 });
  expect((await task.result()).status).toBe('approved');
});
