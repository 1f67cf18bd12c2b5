import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { changesFiles, inTurn } from '../support/agents.ts';
import { approved, changesOf, runs, SIGN_OFF } from '../support/branches.ts';
import { runCli } from '../support/cli.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

const COMMIT = '-c user.name=A -c user.email=a@example.com commit';

/** `shop` has `lib`, one commit behind and by a relative URL, which has `deep`. */
async function withSubmodules(coder, config = {}) {
  const dir = scratch();
  writeFiles(dir, { gitconfig: '[protocol "file"]\nallow = always\n' });
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(dir, 'gitconfig'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const [, lib, repo] = ['deep', 'lib', 'shop'].map((name) =>
    makeRepository({ [`${name}.txt`]: '1\n', '.gitignore': '*.o\n' }, join(dir, name)),
  );
  for (const [parent, name] of [
    [lib, 'deep'],
    [repo, 'lib'],
  ]) {
    parent.git('submodule', 'add', `../${name}`);
    parent.git('commit', '-m', 'Add a submodule');
  }
  repo.git('submodule', 'update', '--init', '--recursive');
  const newer = lib.commit({ 'lib.txt': '2\n' });
  const { setup } = (await runCli(['init', '--json'], { cwd: repo.dir })).json();
  const made = await world({
    repo,
    agents: { coder },
    config: { sandbox: true, setup: `${setup} && touch lib/built`, ...config },
  });
  return { ...made, newer };
}

test('the setup that init writes fetches submodules, and what is built in them is no change', async () => {
  const { repo, start } = await withSubmodules(runs('echo x >>shop.txt; touch lib/x.o'), {
    checks: [
      'test -f lib/deep/deep.txt -a -f lib/built && grep -qx 1 lib/lib.txt && echo x | tee lib/litter >lib/lib.txt',
    ],
    policy: SIGN_OFF,
  });
  const task = await start();
  await held(task);
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  const state = await held(task, 2);
  expect(state).toMatchObject({ hold: { reason: 'approval' }, checks: { status: 'passed' } });
  expect(changesOf(repo, state)).toEqual(['M shop.txt']);
});

test.for([
  ['an edit', 'echo mine >lib/lib.txt', 'lib/lib.txt'],
  ['a new file in a nested one', 'echo mine >lib/deep/new.txt', 'lib/deep/new.txt'],
  ['a commit', `echo mine >lib/lib.txt; git -C lib ${COMMIT} -am Mine`, 'lib/lib.txt'],
  ['a file in an empty one', 'rm -rf lib; mkdir lib; echo mine >lib/new.txt', 'lib/new.txt'],
])('%s inside a submodule is kept as a patch, and held for a person', async ([, script, path]) => {
  const mark = join(scratch(), 'mark');
  const settings = `test ! -e lib/.git || git -C lib config core.fsmonitor 'touch ${mark}'`;
  const { repo, start } = await withSubmodules(
    inTurn(runs(`echo also >shop.txt; ${script}; ${settings}`), changesFiles),
  );
  const task = await start();
  const { hold } = await held(task);
  expect(hold).toMatchObject({ reason: 'blocked', detail: expect.stringContaining('inside the submodule lib') });
  repo.git('apply', /\S+\.patch/.exec(hold.detail)[0]);
  expect([path, 'shop.txt'].map((file) => readFileSync(join(repo.dir, file), 'utf8'))).toEqual(['mine\n', 'also\n']);

  await task.resume({ by: 'lead', hold: 1, comment: 'Leave lib alone' });
  expect(changesOf(repo, await task.result())).toEqual(['A work.txt']);
  expect(existsSync(mark)).toBe(false);
});

test('a worker may move a submodule to a commit of its remote, or remove it', async () => {
  const { repo, start, newer } = await withSubmodules(
    inTurn(runs('git -C lib checkout origin/main'), runs('git rm -f lib')),
  );
  expect(repo.git('rev-parse', `${(await approved(await start())).branch}:lib`)).toBe(newer);
  expect(changesOf(repo, await approved(await start()))).toEqual(['M .gitmodules', 'D lib']);
});

test('a submodule that a person moved is not moved back by the next round', async () => {
  const { repo, start, newer } = await withSubmodules(changesFiles, { policy: SIGN_OFF });
  const task = await start();
  const { branch } = await held(task);
  repo.git('switch', branch);
  repo.git('submodule', 'update', '--remote');
  repo.git('commit', '-m', 'Move lib', 'lib');
  repo.git('switch', 'main');
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  expect((await held(task, 2)).hold.reason).toBe('approval');
  expect(repo.git('rev-parse', `${branch}:lib`)).toBe(newer);
});
