import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LIMITS } from '../../dist/contract/index.js';
import { approves, writes } from '../support/agents.ts';
import { world } from '../support/world.ts';

const CODEX_LIMIT = 1_048_576;

/** Fills `bytes` with what takes the longest fences. */
const worst = (mark, bytes) => `${mark} ${'`'.repeat(bytes / 2 - 20)} ${'~'.repeat(bytes / 2 - 20)}`;

test('a prompt that would be too long keeps the instructions, the request and the spec, and says where the rest is', async () => {
  const [request, spec] = [worst('REQUEST', LIMITS.requestBytes), worst('SPEC', LIMITS.specBytes)];
  const change = worst('CHANGE', 140 * 1024);
  let moved;
  const critic = (run) => {
    const [, file] = /^# The change\b.*\n\n.* do not fit in the prompt.* in the file (.*)$/m.exec(run.prompt);
    moved = readFileSync(file, 'utf8');
    return approves(run);
  };
  const { start, prompts } = await world({ agents: { coder: writes({ 'a.txt': `${change}\n` }), critic } });
  expect((await (await start({ request, spec })).result()).status).toBe('approved');

  const [prompt] = prompts('reviewer');
  const instructions = readFileSync('activities/prompts/reviewer.md', 'utf8').trim();
  expect(prompt.length).toBeLessThan(CODEX_LIMIT);
  expect([instructions, request, spec, '# Now\n\nReview'].map((text) => prompt.includes(text))).not.toContain(false);
  expect(moved.includes(change)).toBe(true);
});

test('a request and a spec of nothing but backticks fit', async () => {
  const [request, spec] = [10, 20].map((less) => '`'.repeat(LIMITS.requestBytes - less));
  const { start, prompts } = await world();
  await (await start({ request, spec })).result();
  const [prompt] = prompts('worker');
  expect(prompt.length).toBeLessThan(CODEX_LIMIT);
  expect([request, spec].map((text) => prompt.includes(`~~~\n${text}\n~~~`))).toEqual([true, true]);
});
