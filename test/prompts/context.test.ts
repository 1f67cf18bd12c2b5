import { expect, test } from 'vitest';
import { approves, blocker, inTurn, needsWork, writes } from '../support/agents.ts';
import { held, world } from '../support/world.ts';

const marks = (prompt) => (prompt.match(/\b[A-Z]+-\d\b/g) ?? []).join(' ');

test('each phase has its own context in its prompt, once, and after what never changes', async () => {
  const coder = (run) =>
    writes(
      { [`${run.round}.txt`]: `CODE-${run.round}\n`, 'AGENTS.md': 'planted\n' },
      { summary: `SAID-${run.round}` },
    )(run);
  const critic = ({ role, round }) =>
    role === 'architect' ? { spec: 'SPEC-2' } : needsWork(blocker(`FOUND-${round}`));
  const files = { 'AGENTS.md': 'GUIDE-1\n', 'CLAUDE.md': 'GUIDE-1\n', 'lib/CLAUDE.md': 'GUIDE-2\n' };
  const { start, prompts } = await world({ files, config: { policy: { maxFixRounds: 4 } }, agents: { coder, critic } });
  await held(await start({ request: 'REQUEST-1', spec: 'SPEC-1' }));

  const stable = 'GUIDE-1 GUIDE-2 REQUEST-1';
  const attempts = (count) =>
    Array.from({ length: count }, (_, round) => `CODE-${round} SAID-${round} FOUND-${round}`).join(' ');
  // The guidance comes again only as a line that the worker's own diff removes.
  const told = (role) => prompts(role).map((prompt) => marks(prompt.replace('-GUIDE-1', '')));
  expect(told('worker')).toEqual([
    `${stable} SPEC-1`,
    `${stable} SPEC-1 FOUND-0`,
    `${stable} SPEC-1 FOUND-1`,
    `${stable} SPEC-1 ${attempts(3)}`,
    `${stable} SPEC-1 ${attempts(4)}`,
    `${stable} SPEC-2`,
    `${stable} SPEC-2 FOUND-5`,
  ]);
  const change = 'CODE-0 CODE-1 CODE-2 CODE-3 CODE-4';
  expect(told('architect')).toEqual([`${stable} SPEC-1 ${change} ${attempts(5).replace(/CODE-\d /g, '')}`]);
  expect(told('reviewer')[1]).toBe(`${stable} SPEC-1 CODE-0 CODE-1 FOUND-0 SAID-1`);
  expect(told('reviewer')[5]).toBe(`${stable} SPEC-2 CODE-0 CODE-1 CODE-2 CODE-3 CODE-4 CODE-5 SAID-5`);
});

test('a finding that is repeated word for word is told once, with how long it has stood', async () => {
  const { start, prompts } = await world({
    config: { policy: { maxReviewRounds: 4 } },
    agents: { critic: () => needsWork(blocker('FOUND-1')) },
  });
  await held(await start());
  expect(marks(prompts('worker')[3])).toBe('FOUND-1');
  expect(prompts('worker')[3]).toMatch(/F1.*has stood for 3 reviews/);
});

test("with plan, the worker builds from the architect's spec, and the reviewer sees it beside the request", async () => {
  const { start, trace, runs } = await world({ agents: { critic: inTurn({ spec: 'SPEC-1' }, approves) } });
  expect((await (await start({ request: 'REQUEST-1', plan: true })).result()).spec).toBe('SPEC-1');
  expect([trace(), ...runs.map(({ prompt }) => marks(prompt))]).toEqual([
    'A i0 R',
    'REQUEST-1',
    'REQUEST-1 SPEC-1',
    'REQUEST-1 SPEC-1',
  ]);
});
