import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { GitError, PushRefusedError, RefMovedError } from '../../dist/host/git/errors.js';
import { startSpawner } from '../../dist/host/process/errands.js';
import { identityOf } from '../../dist/host/process/table.js';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { storeOf } from '../support/store.ts';

/** A shell line that never ends, and leaves its session as a daemon does. `started` gives its id. */
function hanging() {
  const file = join(scratch(), 'pid');
  const started = async () => {
    await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\n/);
    return Number(readFileSync(file, 'utf8'));
  };
  return { line: `perl -MPOSIX -e 'setsid; sleep 600' & echo $! > ${file}; wait; :`, started };
}

/** A partial clone whose remote hangs when git asks it for an object. */
function hangingClone(hang) {
  const repo = makeRepository();
  repo.git('config', 'remote.origin.url', repo.dir);
  repo.git('config', 'remote.origin.promisor', 'true');
  repo.git('config', 'remote.origin.uploadpack', hang.line);
  return repo;
}

describe.for(['in this process', 'through the spawner'])('%s', (way) => {
  beforeAll(() => (way === 'through the spawner' ? startSpawner() : undefined));

  const filtered = (store, { line }, options) =>
    store.run(['-c', `filter.slow.clean=${line}`, 'hash-object', '--path=a', '--stdin'], { input: 'a', ...options });
  const withFilter = () => {
    const repo = makeRepository();
    writeFiles(repo.dir, { '.git/info/attributes': '* filter=slow\n' });
    return repo;
  };

  test('cancelling a call ends its filter', async () => {
    const [hang, cancel] = [hanging(), new AbortController()];
    const call = filtered(await storeOf(withFilter(), { signal: cancel.signal }), hang);
    const pid = await hang.started();
    cancel.abort(new Error('closed'));
    await expect(call).rejects.toThrow('closed');
    expect(identityOf(pid)).toBeUndefined();
  });

  test('a call that passes its time limit fails, and its filter ends', async () => {
    const hang = hanging();
    const call = filtered(await storeOf(withFilter()), hang, { timeoutMs: 3000 }).catch((error) => error);
    const pid = await hang.started();
    expect(await call).toMatchObject({ subcommand: 'hash-object', detail: 'timed out after 3s' });
    expect(identityOf(pid)).toBeUndefined();
  });

  test('bytes that are not UTF-8 go in and come out whole', async () => {
    const store = await storeOf(makeRepository());
    const input = Buffer.from([0xff, 0, 0xe9, 13, 10]);
    const blob = await store.git(['hash-object', '-w', '--stdin'], { input });
    expect((await store.run(['cat-file', 'blob', blob])).bytes).toEqual(input);
  });
});

test('cancelling a look-up ends its lazy fetch, and those queued behind it are answered', async () => {
  const [hang, cancel] = [hanging(), new AbortController()];
  const repo = hangingClone(hang);
  const [mine, theirs] = [await storeOf(repo, { signal: cancel.signal }), await storeOf(repo)];
  const stuck = mine.lookUpOften('1'.repeat(40));
  const behind = theirs.lookUpOften('main');
  const pid = await hang.started();
  cancel.abort(new Error('closed'));
  await expect(stuck).rejects.toThrow('closed');
  expect(await behind).toEqual([repo.git('rev-parse', 'main')]);
  expect(identityOf(pid)).toBeUndefined();
});

test('a look-up in a repository that has gone says what git said', async () => {
  const repo = makeRepository();
  const store = await storeOf(repo);
  rmSync(repo.dir, { recursive: true });
  await expect(store.lookUpOften('main')).rejects.toThrow(/git cat-file failed: .*not a git repository/);
});

test('a fetch that waits behind another can be cancelled', async () => {
  const [repo, stateDir, hang] = [makeRepository(), scratch(), hanging()];
  const [first, second] = [new AbortController(), new AbortController()];
  const [a, b] = await Promise.all(
    [first, second].map(({ signal }) => storeOf(repo, { kind: 'url', stateDir, signal })),
  );
  await a.git(['config', `remote.${a.url}.url`, a.url]);
  await a.git(['config', `remote.${a.url}.uploadpack`, hang.line]);
  const [ahead, behind] = [a.fetch(), b.fetch()];
  const pid = await hang.started();
  second.abort(new Error('second'));
  await expect(behind).rejects.toThrow('second');
  first.abort(new Error('first'));
  await expect(ahead).rejects.toThrow('first');
  await expect.poll(() => identityOf(pid)).toBeUndefined();
});

test('a replaced commit is read as itself', async () => {
  const repo = makeRepository({ a: 'real' });
  const real = repo.git('rev-parse', 'HEAD');
  repo.git('replace', '--graft', repo.commit({ a: 'other' }));
  repo.git('replace', real, 'HEAD');
  expect(execFileSync('git', ['show', `${real}:a`], { cwd: repo.dir, encoding: 'utf8' })).toBe('other');
  expect(await (await storeOf(repo)).git(['show', `${real}:a`])).toBe('real');
});

describe.for(['path', 'url'])('moving a ref of a %s', (kind) => {
  async function threeCommits() {
    const repo = makeRepository();
    const commits = ['a', 'b', 'c'].map((name) => repo.commit({ [name]: '' }));
    repo.git('branch', 'task', commits[1]);
    const store = await storeOf(repo, { kind });
    await store.fetch();
    return { repo, store, commits };
  }

  test('loses to whoever moved it first', async () => {
    const { repo, store, commits } = await threeCommits();
    await expect(store.moveRef('refs/heads/task', commits[2], commits[0])).rejects.toThrow(RefMovedError);
    expect(repo.git('rev-parse', 'task')).toBe(commits[1]);
  });

  test('is done if another made the same move', async () => {
    const { store, commits } = await threeCommits();
    await expect(store.moveRef('refs/heads/task', commits[1], commits[0])).resolves.toBeUndefined();
  });

  test('tells a refusal from a lost race', async () => {
    const { repo, store, commits } = await threeCommits();
    writeFiles(repo.dir, { '.git/hooks/pre-receive': '#!/bin/sh\necho Not on Fridays; exit 1\n' });
    chmodSync(join(repo.dir, '.git/hooks/pre-receive'), 0o755);
    if (kind === 'path') writeFileSync(join(repo.dir, '.git/refs/heads/task.lock'), '');
    const error = await store.moveRef('refs/heads/task', commits[2], commits[1]).catch((error) => error);
    expect(error.constructor).toBe(kind === 'url' ? PushRefusedError : GitError);
    expect(error.message).toContain(kind === 'url' ? 'Not on Fridays' : 'task.lock');
  });
});
