import { expect, test } from 'vitest';
import { awaitingSignOff } from '../support/branches.ts';
import { writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

const USERS = [`o'brien"@example.com`, '--help', 'x" OR WorkflowId != "', 'DOMAIN\\ann', '%', '山田 太郎', 'a♡b'];

test('an id that is not safe as a branch and a folder is refused by name', async () => {
  const { start, cli } = await world({ worker: false });
  for (const id of [
    '-rf',
    '../up',
    'a/b',
    'a b',
    `a"b`,
    "a'b",
    'a\n',
    'a\u001b',
    'x.lock',
    'a..b',
    '',
    'x'.repeat(101),
  ])
    await expect(start({ id })).rejects.toThrow(/^id: must be/);
  await expect(start({ base: '--upload-pack=x' })).rejects.toThrow(/^base: must be/);
  await expect(start({ responsibleUserId: 'a\u001b[2J' })).rejects.toThrow(/^responsibleUserId: /);
  expect(await cli('run', 'Add a filter', '--id', '-rf')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('id: must be'),
  });
});

test('whatever their name, a person sees their own holds only, and can decide them', async () => {
  const { start, lastword, cli } = await awaitingSignOff();
  const tasks = await Promise.all(
    USERS.map((user) => start({ policy: { stages: [{ name: 'sign-off', approvers: [user] }] } })),
  );
  const idsOf = (page) => page.tasks.map(({ id }) => id);
  for (const [index, user] of USERS.entries()) {
    await expect.poll(async () => idsOf(await lastword.inbox(user.toUpperCase()))).toEqual([tasks[index].id]);
    expect(idsOf(await lastword.list({ assignee: user }))).toEqual([tasks[index].id]);
  }
  expect((await cli('inbox', '--as', USERS[2])).stdout).toContain(tasks[2].id);
  expect((await cli('approve', tasks[1].id, '--hold', '1', '--as', USERS[1])).code).toBe(0);
  expect((await tasks[1].result()).status).toBe('approved');
});

test('requests, specs and comments reach agents as written, and cannot drive a terminal', async () => {
  const { repo, cli, lastword, prompts } = await awaitingSignOff();
  const request = `--amend "it's" $(touch x) \`y\` $& {{spec}} \u001b[2J`;
  writeFiles(repo.dir, { 'ask.md': Buffer.from(`\ufeff${request}\r\n`, 'utf16le'), 'spec.md': '\ufeffCafé\r\nspec' });
  const run = await cli('run', '--file', 'ask.md', '--spec', 'spec.md', '--id', 'awkward-text');
  const task = lastword.task('awkward-text');
  expect([run.code, await task.state()]).toMatchObject([3, { request, spec: 'Café\nspec' }]);

  const comment = `--json "it's" $& \\n\nsecond line`;
  await cli('request-changes', task.id, '--hold', '1', '--as', 'lead', '-m', `${comment}\u001b]0;title\u0007`);
  const { branch } = await held(task, 2);
  for (const line of [request.slice(0, -5), ...comment.split('\n')]) expect(prompts('worker').at(-1)).toContain(line);
  const shown = await Promise.all([cli('show', task.id), cli('events', task.id), cli('list')]);
  const printed = [run, ...shown].map(({ stdout, stderr }) => stdout + stderr);
  expect([...printed, repo.git('log', branch)].join()).not.toContain('\u001b');
});
