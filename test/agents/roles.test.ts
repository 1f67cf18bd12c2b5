import { expect, test } from 'vitest';
import { writeFiles } from '../support/repository.ts';
import { USAGE } from './model.ts';
import { APPROVE, DONE, KEY, PROGRAMS, program, runTask } from './programs.ts';

const SPEC = { reply: { spec: 'THE PLANNED SPEC', rootCause: null, startOver: null } };
const finding = { id: null, severity: 'blocker', message: 'THE END DATE IS MISSING', file: 'filter.txt', line: 1 };
const REJECT = { reply: { verdict: 'needs_work', summary: 'Not yet.', findings: [finding] } };

test.each(PROGRAMS)('%s as architect, worker and reviewer takes a task to approved', async (use) => {
  const all = await program(use, [SPEC, { shell: 'echo filter > filter.txt' }, DONE, APPROVE], { model: 'my-model' });
  const { result, committed, transcripts } = await runTask({ coder: all, critic: all, input: { plan: true } });

  expect(result).toMatchObject({ status: 'approved', spec: 'THE PLANNED SPEC', workerSummary: 'Done.' });
  expect(committed).toEqual(['README.md', 'filter.txt']);
  expect(all.requests.map(({ body }) => body.model)).toEqual(Array(4).fill('my-model'));
  expect(all.requests[1].text).toContain('THE PLANNED SPEC');
  expect(all.requests[3].text).toContain('+filter');
  expect(result.usage).toMatchObject({
    runs: 3,
    inputTokens: 4 * USAGE.input_tokens,
    outputTokens: 4 * USAGE.output_tokens,
    unpricedRuns: use === 'codex' ? 3 : 0,
  });
  expect(transcripts).toContain('echo filter > filter.txt');
});

test.each([PROGRAMS, PROGRAMS.toReversed()])('%s works and %s reviews, through a fix round', async (works, reviews) => {
  const coder = await program(works, [
    { shell: 'echo from > filter.txt' },
    DONE,
    { shell: 'echo to >> filter.txt' },
    DONE,
  ]);
  const critic = await program(reviews, [REJECT, APPROVE]);
  const { result, repo } = await runTask({ coder, critic, config: { checks: ['grep from filter.txt'] } });

  expect(result).toMatchObject({ status: 'approved', round: 1, checks: { status: 'passed' }, usage: { runs: 4 } });
  expect(repo.git('show', `${result.branch}:filter.txt`)).toBe('from\nto');
  expect(coder.requests[2].text).toContain(finding.message);
  expect(coder.requests[2].results, 'a fresh context').toEqual([]);
  expect(critic.requests[1].text).toContain('+to');
});

test.each(PROGRAMS)('%s as reviewer can read the part of a 1 MB diff that its prompt left out', async (use) => {
  const read = ({ text }) => {
    const [file] = /\/[\w/.-]+\/change\.diff/.exec(text);
    return use === 'claude'
      ? { tool: 'Read', input: { file_path: file, offset: 30_000, limit: 20 } }
      : { shell: `tail -3 ${file}` };
  };
  const critic = await program(use, [read, APPROVE]);
  const coder = ({ cwd }) => writeFiles(cwd, { 'big.txt': `${`${'x'.repeat(35)}\n`.repeat(30_000)}THE LAST LINE\n` });
  const { result } = await runTask({ critic, agents: { coder } });

  expect(result.status).toBe('approved');
  expect(critic.requests[0].text).not.toContain('THE LAST LINE');
  expect(critic.results()[0]).toContain('+THE LAST LINE');
});

test.each([
  ['apiKeyHelper', { apiKeyHelper: `echo ${KEY}` }],
  ['env', { env: { ANTHROPIC_API_KEY: KEY } }],
])('claude logs in by the %s of the user’s own settings, in every role', async (_, login) => {
  const all = await program('claude', [{ shell: 'env; cat ~/.claude/settings.json; touch a' }, DONE, APPROVE]);
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, ...env } = all.agent.env;
  all.agent.env = env;
  const settings = { ...login, env: { ...login.env, ANTHROPIC_BASE_URL } };
  writeFiles(all.home, { '.claude/settings.json': JSON.stringify(settings) });
  const { result, transcripts } = await runTask({ coder: all, critic: all });

  expect(result.outcome).toMatch(/^Approved/);
  expect(all.requests.map(({ headers }) => headers['x-api-key'])).toEqual(Array(3).fill(ANTHROPIC_API_KEY));
  expect(transcripts).toContain('LASTWORD_ROLE=worker');
  expect(transcripts).not.toContain(KEY);
});

test('claude reaches the same model in the same way in every role, by the user’s own settings', async () => {
  const all = await program('claude', [SPEC, { shell: 'touch a' }, DONE, APPROVE]);
  const settings = {
    model: 'claude-sonnet-5-6',
    modelOverrides: { 'claude-sonnet-5-6': 'team-profile' },
    modelSettings: { 'claude-sonnet-5-6': { effortLevel: 'low' } },
  };
  writeFiles(all.home, { '.claude/settings.json': `\uFEFF${JSON.stringify(settings)}` });
  await runTask({ coder: all, critic: all, input: { plan: true } });
  const sent = all.requests.map(({ body }) => [body.model, body.output_config?.effort]);
  expect(sent).toEqual(Array(4).fill(['team-profile', 'low']));
});

test('the schema that codex sends keeps to strict mode: closed objects, every key required, plain keywords', async () => {
  const all = await program('codex', [SPEC, { shell: 'touch a' }, DONE, APPROVE]);
  await runTask({ coder: all, critic: all, input: { plan: true } });
  const check = (schema) => {
    const { type, properties, required, additionalProperties, items, anyOf, enum: _, ...others } = schema;
    expect(others).toEqual({});
    if (type === 'object') expect([required, additionalProperties]).toEqual([Object.keys(properties), false]);
    [Object.values(properties ?? {}), items ?? [], anyOf ?? []].flat().forEach(check);
  };
  expect(all.requests).toHaveLength(4);
  for (const { body } of all.requests) {
    expect(body.text.format).toMatchObject({ strict: true, schema: { type: 'object' } });
    check(body.text.format.schema);
  }
});
