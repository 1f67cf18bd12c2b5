import { expect, test } from 'vitest';
import { playStory } from './story/story.ts';

/** Ids differ from run to run, so each commit gets a number, the same in every prompt. */
function steadying() {
  const numbers = new Map();
  return ({ prompt, cwd }) =>
    prompt
      .replaceAll(cwd, '/checkout')
      .replace(/(?<=^index |^-\|{7} )[0-9a-f.]+/gm, '…')
      .replace(/\b[0-9a-f]{10}([0-9a-f]{30})?\b/g, (id) => {
        const short = id.slice(0, 10);
        numbers.set(short, numbers.get(short) ?? numbers.size + 1);
        return `<commit ${numbers.get(short)}>`;
      });
}

// After a change of wording, run it with --update and read the diff of story/prompts/ as the role would.
test('the prompts of one task, from a failed check to a merge', async () => {
  const { runs, trace, result } = await playStory();
  expect([trace(), result.status]).toEqual(['i0 s1 R s2 R d3 d4 R A r5 R s0 m0 R', 'approved']);
  const steady = steadying();
  for (const [index, run] of runs.entries()) {
    const name = `${String(index + 1).padStart(2, '0')}-${run.role}-${run.phase}`;
    await expect.soft(steady(run)).toMatchFileSnapshot(`story/prompts/${name}.md`);
  }
});
