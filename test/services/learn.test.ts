import { existsSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addLessons, readLessons } from '../../dist/project/lessons.js';
import { approves, inTurn, neverApproves } from '../support/agents.ts';
import { runCli } from '../support/cli.ts';
import { scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';

/** An architect that is a program, as `learn` needs. It keeps its prompt, and gives the spec that it was last told. */
async function learningWorld() {
  const dir = scratch();
  const sage = { command: ['sh', '-c', `cat > ${dir}/prompt; cat ${dir}/reply`] };
  const made = await world({
    config: { agents: { sage }, policy: { architect: 'sage' } },
    agents: { critic: inTurn(neverApproves, approves) },
  });
  const answer = (spec) => writeFileSync(join(dir, 'reply'), JSON.stringify({ spec }));
  const env = { ...made.env, HOME: dir, XDG_CONFIG_HOME: join(dir, 'config') };
  const learn = (task, ...flags) => runCli(['learn', task.id, '--json', ...flags], { cwd: made.repo.dir, env });
  const file = join(made.repo.dir, 'lastword.lessons.md');
  return { ...made, dir, file, answer, learn, prompt: () => readFileSync(join(dir, 'prompt'), 'utf8') };
}

test("lessons are added once, people's edits are kept, and later workers and architects are given them", async () => {
  const { start, file, answer, learn, prompt, prompts, dir } = await learningWorld();
  const task = await start();
  await task.result();
  answer('Here are the lessons:\n\n- Compare days, not instants.\n- Test both ends\n  of a range.');
  expect((await learn(task)).json()).toEqual({
    file,
    added: ['Compare days, not instants.', 'Test both ends of a range.'],
  });
  expect(prompt()).toContain('Problem of round 0.');

  const edited = `${readFileSync(file, 'utf8')}\n## Ours\n\n1. Money is in cents.\n`;
  writeFileSync(file, edited);
  answer('- compare days not instants\n- Money is in cents!\n- Use UTC.');
  expect((await learn(task)).json().added).toEqual(['Use UTC.']);
  expect(readFileSync(file, 'utf8')).toBe(`${edited}- Use UTC.\n`);

  answer('- Keep commits small.');
  const global = (await learn(task, '--global')).json();
  expect(global.file.startsWith(dir)).toBe(true);
  expect(await readLessons([file, global.file])).toHaveLength(5);
  expect(readFileSync(file, 'utf8')).not.toContain('Keep commits small.');

  await (await start({ plan: true })).result();
  for (const later of [prompt(), prompts('worker').at(-1)]) expect(later).toContain('- Money is in cents.\n- Use UTC.');
  expect(prompts('reviewer').at(-1)).not.toContain('Use UTC.');
});

test('with nothing to learn, or no usable reply, no file is written', async () => {
  const { start, file, answer, learn, dir } = await learningWorld();
  const rejectedOnce = await start();
  await rejectedOnce.result();
  const passedAtOnce = await start();
  await passedAtOnce.result();
  expect((await learn(passedAtOnce)).json().added).toEqual([]);
  expect(existsSync(join(dir, 'prompt'))).toBe(false);

  expect(await learn(rejectedOnce)).toMatchObject({ code: 1, stderr: expect.stringContaining('sage could not run') });
  answer('None.');
  expect((await learn(rejectedOnce)).json().added).toEqual([]);
  expect(existsSync(file)).toBe(false);
});

test('of a long file, a prompt carries the newest 8 KB', async () => {
  const file = join(scratch(), 'lessons.md');
  await addLessons(
    file,
    Array.from({ length: 2000 }, (_, index) => `Урок ${index}.`),
  );
  const carried = await readLessons([file]);
  const bytes = Buffer.byteLength(carried.map((lesson) => `- ${lesson}\n`).join(''));
  expect(bytes).toBeLessThanOrEqual(8192);
  expect(bytes).toBeGreaterThan(8000);
  expect(carried.at(-1)).toBe('Урок 1999.');
});

test('a linked file stays linked and private, and no lesson can hide the others', async () => {
  const dir = scratch();
  const [link, real] = [join(dir, 'lessons.md'), join(dir, 'dotfiles.md')];
  writeFileSync(real, '- Mine.', { mode: 0o600 });
  symlinkSync(real, link);
  const lessons = ['Open a comment with <!-- in templates.', 'Use UTC.', 'Close it with --> too.'];
  await addLessons(link, lessons);
  expect(await addLessons(link, lessons)).toEqual([]);
  expect(await readLessons([real])).toEqual(['Mine.', ...lessons]);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o600]);
});
