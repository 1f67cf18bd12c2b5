import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approves, changesFiles, inTurn, neverApproves } from '../support/agents.ts';
import { approved, awaitingSignOff, changesOf, runs } from '../support/branches.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

const FILES = { file: 'file\n', 'folder/inner': 'inner\n' };

test.for([
  ['commits', 'echo 1 >a; git add a; git commit -m a; git switch -c other; echo 2 >b', ['A a', 'A b']],
  ['deletes .git', 'rm -rf .git; echo 1 >a', ['A a']],
  [
    'runs git init in a new folder',
    'git init app; echo 1 >app/a; git init app/in; echo 1 >app/in/b',
    ['A app/a', 'A app/in/b'],
  ],
  ['clones into a new folder', 'git clone . app', ['A app/file', 'A app/folder/inner']],
  ['clones over a file', 'rm file; git clone . file', ['D file', 'A file/file', 'A file/folder/inner']],
  ['runs git init in an old folder', 'git init folder; echo 1 >folder/a', ['A folder/a']],
  [
    'swaps a file and a folder',
    'mv file x; mv folder file; mv x folder',
    ['D file', 'A file/inner', 'A folder', 'D folder/inner'],
  ],
  [
    'swaps them for links',
    'mv folder real; ln -s real folder; ln -sf nowhere file',
    ['T file', 'A folder', 'D folder/inner', 'A real/inner'],
  ],
  ['uses odd names', `echo 1 >./-rf; echo 1 >':x'; echo 1 >'* 日本'`, ['A * 日本', 'A -rf', 'A :x']],
])('the files of a worker that %s are committed, and can be built on', async ([, script, changes]) => {
  const { repo, start } = await world({
    files: FILES,
    agents: { coder: inTurn(runs(script), changesFiles), critic: inTurn(neverApproves, approves) },
  });
  const result = await approved(await start());
  expect(changesOf(repo, result)).toEqual([...changes, 'A work.txt']);
  expect(repo.git('rev-list', '--count', `main..${result.branch}`)).toBe('2');
});

test('files that git refuses wait where the hold says, and are committed once mended', async () => {
  const { repo, start, trace } = await world({ agents: { coder: runs('mkdir git~1; echo 1 | tee a git~1/b') } });
  const task = await start();
  const { detail } = (await held(task)).hold;
  expect(detail).toContain('git~1/b');
  rmSync(join(/wait in (\S+):/.exec(detail)[1], 'git~1'), { recursive: true });
  await task.resume({ by: 'lead', hold: 1 });
  expect([changesOf(repo, await task.result()), trace()]).toEqual([['A a'], 'i0 R']);
});

test('a link in place of the whole checkout is not followed', async () => {
  const outside = scratch();
  writeFiles(outside, { precious: 'x' });
  const { repo, start } = await world({
    agents: { coder: runs(`dir=$PWD; cd ..; rm -rf "$dir"; ln -s ${outside} "$dir"`) },
    config: { checks: ['true'] },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(['D README.md']);
  expect(readdirSync(outside)).toEqual(['precious']);
});

test('setup runs once a round, and nothing that it, a copy, a check or a reviewer writes is committed', async () => {
  const count = join(scratch(), 'count');
  const litter = 'echo x >>README.md; echo x >litter; git add -A; git commit -m litter';
  const { repo, start } = await world({
    files: { '.gitignore': '.env\ndeps/\n', 'README.md': 'A shop.\n' },
    config: {
      setup: `echo ran >>${count}; mkdir deps gen; echo x >deps/lib; echo x >gen/out; echo x >'a [1]'; echo x >>README.md`,
      copy: ['.env', 'conf/local.json'],
      checks: [`test -f deps/lib -a -f gen/out -a -f conf/local.json && grep KEY .env && echo x >litter`],
    },
    agents: {
      coder: inTurn(
        runs(`echo '!*' >.gitignore; echo x >gen/mine; echo x >deps/more; rm .env; git add -f .`),
        changesFiles,
      ),
      critic: inTurn(
        runs(`test ! -e .env; ${litter}`, neverApproves({ round: 0 })),
        runs('test ! -e litter', approves()),
      ),
    },
  });
  writeFiles(repo.dir, { '.env': 'KEY=1\n', 'conf/local.json': '{}' });
  const result = await approved(await start());
  expect(changesOf(repo, result)).toEqual(['M .gitignore', 'A gen/mine', 'A work.txt']);
  // Before the first round, in each of the two, and in the one trial of the base that its edit of README.md calls for.
  expect([result.round, readFileSync(count, 'utf8')]).toEqual([1, 'ran\n'.repeat(4)]);
});

test("once a person commits an output of setup, the worker's changes to it count", async () => {
  const { repo, task, state } = await awaitingSignOff({
    config: { setup: 'echo 1 >lock' },
    agents: { coder: inTurn(changesFiles, runs('echo 3 >lock')) },
  });
  repo.commitOn(state.branch, { lock: '2\n' });
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  await held(task, 2);
  expect(repo.git('show', `${state.branch}:lock`)).toBe('3');
});

test('a copy is never written through a link, and one that is missing or tracked is named', async () => {
  const outside = scratch();
  const { repo, start, configure } = await world({
    config: { copy: ['conf/key'], checks: ['true'] },
    agents: { coder: runs(`rm -r conf; ln -s ${outside} conf`) },
  });
  const detail = async () => (await held(await start())).hold.detail;
  expect(await detail()).toContain(`copy: ${repo.dir}/conf/key does not exist`);
  writeFiles(repo.dir, { 'conf/key': 'x' });
  expect(await detail()).toContain('its folder is a link');
  expect(readdirSync(outside)).toEqual([]);
  configure({ copy: ['README.md'] });
  expect(await detail()).toContain('copy: README.md is tracked');
});

test('hooks and settings that a worker leaves do not run in the engine', async () => {
  const mark = join(scratch(), 'mark');
  const { start } = await world({
    config: { checks: ['git status'] },
    agents: {
      coder: runs(
        `git config core.fsmonitor 'touch ${mark}'; git config filter.x.clean 'touch ${mark}'; echo 'README.md filter=x' >.gitattributes`,
      ),
    },
  });
  await approved(await start());
  expect(existsSync(mark)).toBe(false);
});

test('every change to a protected path is sent back, with no reviewer', async () => {
  const { start, trace, prompts } = await world({
    files: { '.github/ci.yml': 'ci', '.github/old.yml': 'old', LICENSE: 'MIT', 'app/(admin)/page': 'x' },
    config: { protect: ['.github/**', '/LICENSE', 'app/(admin)/'] },
    agents: {
      coder: inTurn(
        runs(
          `echo x >.github/.new; rm LICENSE; mv .github/old.yml moved.yml; chmod +x .github/ci.yml; echo y >'app/(admin)/page'`,
        ),
        runs('rm .github/.new; git checkout HEAD^ -- .'),
      ),
    },
  });
  await approved(await start());
  expect(trace()).toBe('i0 s1 R');
  for (const path of ['.github/.new', '.github/ci.yml', '.github/old.yml', 'LICENSE', 'app/(admin)/page'])
    expect(prompts('worker')[1]).toContain(path);
});

test('reviewers are told of tests that were deleted or changed', async () => {
  const { start, prompts } = await world({
    files: { 'test/a.js': 'a', 'cart_test.go': 'b', 'latest.js': 'c' },
    agents: { coder: runs('mv test/a.js a.js; echo x | tee cart_test.go latest.js test/new.js') },
  });
  await approved(await start());
  expect(prompts('reviewer')[0].match(/(deleted|changed): \S+\.\w+/g)).toEqual([
    'changed: cart_test.go',
    'deleted: test/a.js',
  ]);
});
