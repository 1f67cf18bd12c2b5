import { chmodSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approves, changesFiles, inTurn, neverApproves } from '../support/agents.ts';
import { approved, awaitingSignOff, changesOf, runs, squash } from '../support/branches.ts';
import { runCli } from '../support/cli.ts';
import { makeRepository, repositoryAt, scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

const FILES = { 'README.md': 'A shop.\n', 'src/cart.js': 'cart\n' };

function cloneOf(repo, ...args) {
  const dir = join(scratch(), 'clone');
  repo.git('clone', ...args, `file://${repo.dir}`, dir);
  return repositoryAt(dir);
}

/** Each is given a repository, and changes it or returns another. None has a git identity. */
const KINDS = {
  'a detached HEAD': (repo) => void repo.git('switch', '--detach'),
  'commit signing': (repo) => {
    repo.git('config', 'commit.gpgSign', 'true');
    repo.git('config', 'gpg.program', 'false');
    repo.git('config', 'user.useConfigOnly', 'true');
  },
  'failing hooks': (repo) => {
    for (const name of ['pre-commit', 'commit-msg', 'post-checkout', 'post-index-change', 'reference-transaction']) {
      writeFiles(repo.dir, { [`.git/hooks/${name}`]: '#!/bin/sh\nexit 1\n' });
      chmodSync(join(repo.dir, '.git/hooks', name), 0o755);
    }
  },
  'a shallow clone': (repo) => repo.commit({ more: 'x' }) && cloneOf(repo, '--depth=1'),
  'a partial, sparse clone': (repo) => {
    repo.git('config', 'uploadpack.allowFilter', 'true');
    return cloneOf(repo, '--filter=blob:none', '--sparse');
  },
  'a sparse checkout': (repo) => void repo.git('sparse-checkout', 'set', '--sparse-index', 'docs'),
  'a linked worktree': (repo) => {
    const dir = join(scratch(), 'linked');
    repo.git('worktree', 'add', '-b', 'topic', dir);
    const linked = repositoryAt(dir);
    linked.commit({ topic: 'x' });
    return linked;
  },
  'spaces and other scripts in its path': () => makeRepository(FILES, join(scratch(), `my "shop": $店 l'été`)),
  'SHA-256 ids': () => {
    const repo = repositoryAt(scratch());
    repo.git('init', '--object-format=sha256');
    repo.commit(FILES);
    return repo;
  },
  'settings that change diffs and line ends': (repo) => {
    const settings = {
      'core.autocrlf': 'true',
      'diff.noprefix': 'true',
      'diff.external': 'false',
      'color.ui': 'always',
    };
    for (const setting of Object.entries(settings)) repo.git('config', ...setting);
  },
  "a stale lock on the user's index": (repo) => writeFiles(repo.dir, { '.git/index.lock': '' }),
};

test.for(Object.keys(KINDS))('a repository with %s works, and is left as it was', async (kind) => {
  const plain = makeRepository(FILES);
  const repo = KINDS[kind](plain) ?? plain;
  const { start, trace, prompts } = await world({
    repo,
    config: { checks: ['git log --oneline && test -z "$(git status --porcelain)"'] },
    agents: { coder: runs('test -f src/cart.js; echo more >>src/cart.js'), critic: inTurn(neverApproves, approves) },
  });
  const index = repo.git('rev-parse', '--path-format=absolute', '--git-path', 'index');
  const look = () => [repo.git('rev-parse', 'HEAD'), readFileSync(index)];
  const before = look();
  const result = await approved(await start());
  expect(look()).toEqual(before);
  expect([result.baseCommit, trace(), changesOf(repo, result)]).toEqual([before[0], 'i0 R s1 R', ['M src/cart.js']]);
  expect(prompts('reviewer')[0]).toContain('+more');
});

test('a start that cannot work says why', async () => {
  const { repo, start, trace } = await world({ files: {} });
  const why = async (input) => (await (await start(input)).result()).outcome;
  expect(await why()).toContain('no commits yet');
  repo.commit(FILES);
  expect(await why({ base: 'mian' })).toContain('base: "mian" is not a branch');
  expect(await why({ branch: 'nope' })).toContain('branch: "nope" is not a branch');
  repo.git('switch', '--create', 'lastword/own-base');
  expect(await why({ id: 'own-base' })).toContain("this task's own branch");
  repo.commit({ more: 'x' });
  repo.git('branch', '--move', 'lastword');
  expect(await why({ base: 'main' })).toContain('the existing branch lastword is in the way');
  expect(trace()).toBe('');
});

test('from a subfolder, uncommitted changes are left out, and the command says so', async () => {
  const { repo, env } = await world({ files: FILES });
  const run = () => runCli(['run', 'Add a filter', '--json'], { cwd: join(repo.dir, 'src'), env });
  expect((await run()).stderr).not.toContain('left out');
  writeFiles(repo.dir, { 'README.md': 'Half done' });
  const { stderr, json } = await run();
  expect(stderr).toContain('uncommitted changes are left out');
  expect(changesOf(repo, json())).toEqual(['A work.txt']);
  expect(readFileSync(join(repo.dir, 'README.md'), 'utf8')).toBe('Half done');
});

test('a base that moves, or is rewritten, changes nothing for a running task', async () => {
  const coder = (run) => {
    if (run.round === 0) repo.commit({ later: 'x' });
    else repo.git('reset', '--hard', repo.git('commit-tree', '-m', 'Rewritten', 'HEAD^{tree}'));
    return changesFiles(run);
  };
  const { repo, start } = await world({ agents: { coder, critic: inTurn(neverApproves, approves) } });
  const base = repo.git('rev-parse', 'main');
  const result = await approved(await start());
  expect([result.baseCommit, changesOf(repo, result)]).toEqual([base, ['A work.txt']]);
});

test('a stale lock on the branch is named, and the run is not repeated', async () => {
  const lock = '.git/refs/heads/lastword/locked.lock';
  const coder = (run) => {
    writeFiles(repo.dir, { [lock]: '' });
    return changesFiles(run);
  };
  const { repo, start, trace } = await world({ agents: { coder } });
  const task = await start({ id: 'locked' });
  const state = await held(task);
  expect(state.hold).toMatchObject({ reason: 'blocked', detail: expect.stringContaining(lock) });
  expect(repo.git('for-each-ref', '--contains', state.commit)).not.toBe('');
  rmSync(join(repo.dir, lock));
  await task.resume({ by: 'lead', hold: 1 });
  expect([(await task.result()).status, trace()]).toEqual(['approved', 'i0 R']);
});

function makeRemote() {
  const remote = cloneOf(makeRepository(FILES), '--bare');
  return { remote, person: cloneOf(remote), url: `file://${remote.dir}` };
}

test('a remote that is down for a minute is waited for', async () => {
  const { remote, url } = makeRemote();
  const coder = (run) => {
    renameSync(remote.dir, `${remote.dir}.down`);
    return changesFiles(run);
  };
  const { start, trace } = await world({ config: { repo: url }, agents: { coder } });
  const task = await start();
  await expect.poll(async () => (await task.progress())[0]?.doing).toContain('waiting for the remote');
  await new Promise((resolve) => setTimeout(resolve, 60_000));
  renameSync(`${remote.dir}.down`, remote.dir);
  const result = await approved(task);
  expect([trace(), changesOf(remote, result)]).toEqual(['i0 R', ['A work.txt']]);
  expect(remote.git('for-each-ref', 'refs/lastword')).toBe('');
});

test("on a remote, another host builds on a person's push, and sees their squash", async () => {
  const { person, url } = makeRemote();
  const { task, state, stateDir, cli, stopWorker, startWorker } = await awaitingSignOff({ config: { repo: url } });
  person.git('fetch');
  person.commitOn(state.branch, { 'mine.txt': 'x' });
  person.git('push', 'origin', state.branch);
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  await held(task, 2);
  await stopWorker();
  rmSync(stateDir, { recursive: true });
  await startWorker();
  await task.requestChanges({ by: 'lead', hold: 2, comment: 'More' });
  expect((await held(task, 3)).hold.reason).toBe('approval');
  expect((await cli('diff', task.id)).stdout).toContain('mine.txt');

  person.git('fetch');
  squash(person, `origin/${state.branch}`);
  person.git('push', 'origin', 'main');
  await task.approve({ by: 'lead', hold: 3 });
  expect((await task.result()).status).toBe('merged');
  expect(existsSync(join(person.dir, 'work.txt'))).toBe(true);
});

test("a remote's refusal is held with its words, and loses nothing", async () => {
  const { remote, url } = makeRemote();
  const hook = join(remote.dir, 'hooks/pre-receive');
  const coder = (run) => {
    writeFiles(remote.dir, { 'hooks/pre-receive': '#!/bin/sh\necho Frozen for release; exit 1\n' });
    chmodSync(hook, 0o755);
    return changesFiles(run);
  };
  const { start, trace } = await world({ config: { repo: url }, agents: { coder } });
  const task = await start();
  expect((await held(task)).hold).toMatchObject({ reason: 'blocked', detail: expect.stringContaining('Frozen') });
  rmSync(hook);
  await task.resume({ by: 'lead', hold: 1 });
  expect([changesOf(remote, await task.result()), trace()]).toEqual([['A work.txt'], 'i0 R']);
});
