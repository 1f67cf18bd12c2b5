import { expect, test } from 'vitest';
import { approves, changesFiles, inTurn, neverApproves, writes } from '../support/agents.ts';
import { approved, runs } from '../support/branches.ts';
import { repositoryAt } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { sectionOf } from './support.ts';

/** Commits to main, with that message. */
function onMain(repo, script, message) {
  runs(script)({ cwd: repo.dir });
  repo.git('commit', '--all', '--message', message);
}

const FILES = { 'a.txt': 'base\n', 'b.txt': 'base\n', 'logo.bin': '\0base' };

test('of conflicts with no markers, the worker learns the kind, the purpose, and commands that show each side', async () => {
  let sides;
  const first = (run) => {
    onMain(repo, "rm a.txt; printf '\\0theirs' >logo.bin", 'THEIR PURPOSE');
    onMain(repo, 'echo more >b.txt', 'UNRELATED');
    return writes({ 'a.txt': 'ours\n', 'logo.bin': '\0ours' })(run);
  };
  const resolves = ({ prompt, cwd }) => {
    const names = prompt.match(/(?<=^git show )\w+(?=:PATH)/gm);
    sides = names.map((name) => repositoryAt(cwd).git('show', `${name}:logo.bin`));
    return { summary: 'Kept ours.' };
  };
  const { start, repo, prompts } = await world({ files: FILES, agents: { coder: inTurn(first, resolves) } });
  await approved(await start());
  expect(sides).toEqual(['\0ours', '\0theirs', '\0base']);
  for (const told of [
    sectionOf(prompts('worker')[1], 'The base branch'),
    sectionOf(prompts('reviewer')[0], 'The merge'),
  ]) {
    expect(told).toMatch(/a\.txt deleted in <the base branch> and modified in <this task>.*THEIR PURPOSE/s);
    expect(told).not.toContain('UNRELATED');
  }
  expect(prompts('reviewer')[0]).toContain('The worker kept the files as git left them');
});

test('a fix round that also merges has both jobs, and the run that mends its markers knows of the merge', async () => {
  const rejects = (run) => {
    onMain(repo, 'echo THEIRS >a.txt', 'THEIR PURPOSE');
    return neverApproves(run);
  };
  const coder = inTurn(writes({ 'a.txt': 'OURS\n' }), changesFiles, writes({ 'a.txt': 'BOTH\n' }));
  const { start, repo, prompts, trace } = await world({
    files: FILES,
    agents: { coder, critic: inTurn(rejects, approves) },
  });
  await approved(await start());
  expect(trace()).toBe('i0 R s1 s2 R');
  expect(prompts('worker')[1]).toMatch(/Problem of round 0.*THEIR PURPOSE.*two jobs.*Fix what/s);
  expect(prompts('worker')[2]).toMatch(/markers were left in.*An earlier run merged.*THEIR PURPOSE/s);
  expect(sectionOf(prompts('reviewer')[1], 'The change').match(/^[+-][A-Z]+/gm)).toEqual(['-THEIRS', '+BOTH']);
  expect(sectionOf(prompts('reviewer')[1], 'The merge')).toContain('The files have changed again since');
});

test('after the checks failed on the tree that would land, the worker is told of a clean merge', async () => {
  const coder = inTurn(writes({ caller: 'a' }), writes({ caller: 'b' }));
  const config = { checks: ['grep -q base a.txt || ! grep -q a caller'] };
  const { start, repo, prompts } = await world({ files: FILES, config, agents: { coder } });
  const task = await start();
  await approved(task);
  onMain(repo, 'echo other >a.txt', 'THEIR PURPOSE');
  await task.land({ by: 'lead' });
  expect((await task.result()).status).toBe('merged');
  expect(sectionOf(prompts('worker')[1], 'The base branch has moved')).toMatch(/no conflict.*THEIR PURPOSE/s);
  expect(prompts('worker')[1]).not.toMatch(/marker|two jobs/);
});
