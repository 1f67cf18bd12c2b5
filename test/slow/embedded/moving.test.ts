import { cpSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { slowWorker } from '../../cli/background.ts';
import { CONFIG, embeddedProject, holdTask, inboxOf } from '../../cli/project.ts';
import { repositoryAt, scratch, writeFiles } from '../../support/repository.ts';

const WAYS = {
  'is renamed while its worker runs': ({ cwd }, to) => renameSync(cwd, to),
  'is renamed while nothing runs': async ({ cli, cwd }, to) => {
    await cli('down');
    renameSync(cwd, to);
  },
  'is copied and removed, as in a move to another disk': ({ cwd }, to) => {
    cpSync(cwd, to, { recursive: true });
    rmSync(cwd, { recursive: true });
  },
  'is reached through a link': ({ cwd }, to) => symlinkSync(cwd, to),
  'is used from a linked worktree with no configuration': ({ repo }, to) =>
    repo.git('worktree', 'add', '-b', 'side', to),
};

test.for(Object.keys(WAYS))('a held task is found, and goes on, when the repository %s', async (way) => {
  const project = embeddedProject();
  await holdTask(project.cli);
  const there = join(scratch(), 'store');
  await WAYS[way](project, there);

  const cli = project.cliAt(there);
  expect(await inboxOf(cli)).toEqual(['hard']);
  await cli('request-changes', 'hard', '--hold', '1', '-m', 'Again');
  const { hold } = (await cli('watch', 'hard', '--json')).json();
  expect(hold).toMatchObject({ number: 2, commit: repositoryAt(there).git('rev-parse', 'lastword/hard') });
  expect(repositoryAt(there).git('rev-list', '--count', 'main..lastword/hard')).toBe('2');
});

test.runIf(process.platform === 'linux')(
  'a rename under a running agent costs no run, and needs no command',
  async () => {
    const agent = slowWorker();
    const { spawn, cwd } = embeddedProject(agent.config);
    const { ended } = spawn('run', 'Slow', '--id', 'slow');
    await agent.began();
    renameSync(cwd, `${cwd}-moved`);
    agent.letGo();
    const { code, stdout } = await ended;
    expect(code, stdout).toBe(0);
    expect(agent.runs()).toEqual(['slow']);
    expect(repositoryAt(`${cwd}-moved`).git('show', 'lastword/slow:work.txt')).toBe('done');
  },
);

test('a task starts from the branch of the worktree that it is started in', async () => {
  const { repo, cli, cliAt } = embeddedProject();
  const side = repositoryAt(join(scratch(), 'side'));
  repo.git('worktree', 'add', '-b', 'feature', side.dir);
  const tip = side.commit({ 'feature.txt': 'Begun.\n' });
  expect((await cliAt(side.dir)('run', 'Easy', '--json')).json().baseCommit).toBe(tip);
  expect((await cli('run', 'Easy', '--json')).json().baseCommit).toBe(repo.git('rev-parse', 'main'));
  side.git('switch', '--detach');
  expect((await cliAt(side.dir)('run', 'Easy', '--json')).json().baseCommit).toBe(tip);
});

test("`run` says when it does not use the worktree's own configuration, and --config does use it", async () => {
  const { repo, cliAt } = embeddedProject();
  const side = join(scratch(), 'side');
  repo.git('worktree', 'add', '-b', 'feature', side);
  writeFiles(side, { 'lastword.yaml': `${CONFIG}checks: ["test ! -e work.txt"]\n` });
  const run = (...args) => cliAt(side)('run', 'Easy', '--max-review-rounds', '1', ...args);
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining(`--config ${side}/lastword.yaml`) });
  expect((await run('--config', 'lastword.yaml')).code).toBe(3);
});
