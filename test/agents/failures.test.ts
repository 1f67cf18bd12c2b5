import { describe, expect, test } from 'vitest';
import { eventsOf, world } from '../support/world.ts';
import { USAGE } from './model.ts';
import { APPROVE, DONE, PROGRAMS, program, runTask } from './programs.ts';

const failuresOf = async (task) => (await eventsOf(task, 'run.finished')).flatMap(({ failure }) => failure ?? []);

/** The first wait of a task whose reviewer is rate limited. */
async function firstWait(critic) {
  const { start } = await world({ config: { agents: { critic: { ...critic.agent, backoff: '10m' } } } });
  const task = await start();
  for await (const event of task.events()) {
    if (event.type !== 'run.waiting' && event.type !== 'hold.opened') continue;
    expect(await task.state()).toMatchObject({ status: 'running', changesRequestedCount: 0 });
    await task.close({ by: 'lead' });
    return new Date(event.until);
  }
  return expect.fail('It did not wait');
}

describe.each(PROGRAMS)('%s', (use) => {
  // One attempt, so that only a rate limit can lead to a wait.
  const once = { attempts: 1 };

  test('a 401 is not tried again', async () => {
    const { result, task } = await runTask({ critic: await program(use, [{ status: 401 }]) });
    expect(result).toMatchObject({ status: 'failed', outcome: expect.stringContaining('critic cannot run') });
    expect(await failuresOf(task)).toHaveLength(1);
  });

  test.each([{}, { 'retry-after': '3600' }])('a 429 with %j becomes a durable wait', async (headers) => {
    const until = await firstWait(await program(use, [{ status: 429, headers }], once));
    expect(until.getTime()).toBeGreaterThan(Date.now());
  });

  test('a brief 429 in the middle of a run does not cost the run', async () => {
    const steps = [{ shell: 'touch a' }, { status: 429, headers: { 'retry-after': '1' } }, DONE];
    const { result } = await runTask({ coder: await program(use, steps) });
    expect(result).toMatchObject({ status: 'approved', usage: { runs: 2 } });
  });

  test('a 500 is tried again, and counts no round', async () => {
    let recovered = false;
    const critic = await program(use, [() => (recovered ? APPROVE : { status: 500 })]);
    const task = await (await world({ config: { agents: { critic: critic.agent } } })).start();
    for await (const event of task.events()) recovered ||= event.type === 'run.waiting';
    expect(await task.result()).toMatchObject({ status: 'approved', round: 0 });
    expect(await failuresOf(task)).toHaveLength(1);
  });

  test('a hang ends at the timeout, with the work off the branch', async () => {
    const coder = await program(use, [{ shell: 'touch half.txt' }, { hang: true }], { ...once, timeout: '20s' });
    const { result, committed, transcripts } = await runTask({ coder });
    expect(result).toMatchObject({ status: 'failed', outcome: expect.stringContaining('timed out after 20s') });
    expect(committed).toEqual(['README.md']);
    expect(transcripts).toContain('what it left is kept in');
    // Codex says what it spent only when it succeeds.
    expect(result.usage.inputTokens).toBe(use === 'claude' ? USAGE.input_tokens : null);
    expect(result.usage.usd > 0).toBe(use === 'claude');
  });

  test('prose is no verdict, and is asked for again with the error', async () => {
    const critic = await program(use, [{ text: 'LGTM, approved! I nearly hit my usage limit (429).' }], {
      attempts: 2,
    });
    const { result, task } = await runTask({ critic });
    expect(result.status).toBe('failed');
    expect(await failuresOf(task)).toEqual(Array(2).fill(expect.stringContaining('did not end with a JSON object')));
    expect(critic.requests.at(-1).text).toContain('Your last reply could not be used');
  });
});

test('claude waits for the reset time of a subscription', async () => {
  const reset = Math.floor(Date.now() / 1000) + 7200;
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(reset),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
  const critic = await program('claude', [{ status: 429, headers }], { attempts: 1 });
  critic.agent.env.CLAUDE_CODE_OAUTH_TOKEN = critic.agent.env.ANTHROPIC_API_KEY;
  delete critic.agent.env.ANTHROPIC_API_KEY;
  expect(await firstWait(critic)).toEqual(new Date(reset * 1000));
});

test('codex waits when its plan’s usage limit is hit', async () => {
  const limited = { status: 429, error: { type: 'usage_limit_reached' } };
  expect((await firstWait(await program('codex', [limited], { attempts: 1 }))).getTime()).toBeGreaterThan(Date.now());
});
