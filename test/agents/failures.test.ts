import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { receiver } from '../services/receiver.ts';
import { approves } from '../support/agents.ts';
import { writeFiles } from '../support/repository.ts';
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

/** The one failure of a reviewer that has three attempts, and whose fallback then approved. */
async function refusalOf(critic) {
  const { result, task } = await runTask({
    critic: { agent: { ...critic.agent, attempts: 3, fallback: 'spare' } },
    agents: { spare: approves },
  });
  expect(result.status).toBe('approved');
  const failures = await failuresOf(task);
  expect(failures).toHaveLength(1);
  return failures[0];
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

  test('a model that thinks for 55 s after a 429 is left to finish', async () => {
    const steps = [
      { status: 429, headers: { 'retry-after': '1' } },
      { ...APPROVE, thinkMs: 55_000 },
    ];
    const { result } = await runTask({ critic: await program(use, steps, once) });
    expect(result).toMatchObject({ status: 'approved', usage: { runs: 2 } });
  });

  test('a rate limit inside the stream becomes a durable wait', async () => {
    const error = { type: 'rate_limit_error', code: 'rate_limit_exceeded', message: 'Please try again in 0.1s.' };
    // Claude Code asks again with no stream, and so gets a status.
    const until = await firstWait(await program(use, [({ body }) => ({ error, status: !body.stream && 429 })], once));
    expect(until.getTime()).toBeGreaterThan(Date.now());
  });

  test('a stream that keeps breaking off is an outage', async () => {
    const { result } = await runTask({ critic: await program(use, [{ cut: true, thinkMs: 50 }], { attempts: 2 }) });
    expect(result.outcome).toContain('critic failed 2 times');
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

test.each([
  ['a 429', { status: 429, headers: { 'retry-after': '3600' } }],
  ['a 503', { status: 503, headers: { 'retry-after': '3600' } }],
  ['the stream', { error: { code: 'rate_limit_exceeded', message: 'Please try again in 3600s.' } }],
])('codex leaves the hour that %s asks for to the workflow', async (_, step) => {
  const until = await firstWait(await program('codex', [step], { attempts: 1 }));
  expect((until.getTime() - Date.now()) / 60_000).toBeCloseTo(60, -1);
});

test.each([undefined, 'debug_me=info'])("codex's commands have the RUST_LOG of the user: %s", async (RUST_LOG) => {
  const coder = await program('codex', [{ shell: 'touch a; echo "<$RUST_LOG>"' }, DONE], {
    env: RUST_LOG && { RUST_LOG },
  });
  await runTask({ coder });
  expect(coder.results()[0]).toContain(`<${RUST_LOG ?? ''}>`);
});

const invalid = (message) => ({ status: 400, error: { type: 'invalid_request_error', message } });
const planLimit = (type) => ({
  status: 429,
  error: { type: 'usage_limit_reached' },
  headers: { 'x-codex-rate-limit-reached-type': type },
});

// With no fallback, since a rate limit goes to one at once too.
test.each([
  ['codex', 'model is not supported', invalid("The 'x' model is not supported with a ChatGPT account.")],
  ['codex', 'No such model', { status: 404, error: { code: 'model_not_found', message: 'No such model' } }],
  ['codex', 'Quota exceeded', { error: { code: 'insufficient_quota' } }],
  ['codex', 'out of credits', planLimit('workspace_owner_credits_depleted')],
  ['codex', 'spend cap', planLimit('workspace_member_usage_limit_reached')],
  ['codex', 'spend limit', { status: 429, error: { code: 'project_spend_limit_exceeded' } }],
  ['codex', 'context window', { error: { code: 'context_length_exceeded' } }],
  ['claude', 'selected model', { status: 404, error: { type: 'not_found_error', message: 'model: x' } }],
  ['claude', 'Credit balance', invalid('Your credit balance is too low to access the Anthropic API.')],
  ['claude', 'scripted 429', { status: 429, error: { details: { error_code: 'enforced_spend_limit_reached' } } }],
  ['claude', 'Prompt is too long', invalid('prompt is too long: 300000 tokens > 200000 maximum')],
])('%s is refused for good: %s', async (use, words, step) => {
  const { result, task } = await runTask({ critic: await program(use, [step]) });
  expect(result.outcome).toContain('critic cannot run');
  expect(await failuresOf(task)).toEqual([expect.stringContaining(words)]);
});

test('codex goes to the fallback at once when its token cannot be refreshed', async () => {
  const login = await receiver((_, response) => {
    response.writeHead(401).end(JSON.stringify({ error: { code: 'refresh_token_expired' } }));
  });
  const critic = await program('codex', [{ status: 401 }], { env: { CODEX_REFRESH_TOKEN_URL_OVERRIDE: login.url } });
  delete critic.agent.env.OPENAI_API_KEY;
  const token = 'e30.e30.dummy';
  const tokens = { id_token: token, access_token: token, refresh_token: 'dummy', account_id: 'dummy' };
  const config = readFileSync(join(critic.home, '.codex/config.toml'), 'utf8');
  writeFiles(critic.home, {
    '.codex/auth.json': JSON.stringify({ tokens, last_refresh: new Date() }),
    '.codex/config.toml': `chatgpt_base_url = "${critic.url}"\n${config.replace(/env_key.*/, 'requires_openai_auth = true')}`,
  });
  expect(await refusalOf(critic)).toContain('could not be refreshed');
});
