import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { projectAt } from '../../dist/project/project.js';
import { claimStateDir } from '../../dist/project/state-claim.js';
import { tasksKeptApart } from '../../dist/project/state-lookup.js';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';

beforeEach(() => {
  vi.stubEnv('LASTWORD_STATE_DIR', scratch());
});

/** The state directory that a worker started there has. */
async function stateOf(dir, { file = 'lastword.yaml', repo = { kind: 'path', location: dir } } = {}) {
  const project = projectAt(join(dir, file));
  await claimStateDir(project, repo);
  expect(projectAt(project.configPath).stateDir).toBe(project.stateDir);
  return project.stateDir;
}

function moved(dir, to = join(scratch(), 'store')) {
  renameSync(dir, to);
  return to;
}

function copied(dir) {
  const to = join(scratch(), basename(dir));
  cpSync(dir, to, { recursive: true });
  return to;
}

function worktreeOf(repo, name = 'side') {
  const dir = join(scratch(), name);
  repo.git('worktree', 'add', '--detach', dir);
  return dir;
}

test('each configuration of a repository has its own state, and keeps it through a move', async () => {
  const { dir, git } = makeRepository({ 'api/README.md': '' });
  const all = async (root) => [
    await stateOf(root),
    await stateOf(root, { file: 'b.yaml' }),
    await stateOf(join(root, 'api')),
  ];
  const before = await all(dir);
  expect(new Set(before).size).toBe(3);
  expect(git('status', '--porcelain', '--ignored')).toBe('');
  expect(await all(moved(dir))).toEqual(before);
});

test('a copy has its own state, also once the original is gone', async () => {
  const { dir } = makeRepository();
  const original = await stateOf(dir);
  const copy = copied(dir);
  const own = await stateOf(copy);
  expect(own).not.toBe(original);
  expect(await stateOf(dir)).toBe(original);
  rmSync(dir, { recursive: true });
  expect(await stateOf(copy)).toBe(own);
});

test('a copy does not take over from an original that has moved and has not been used since', async () => {
  const { dir } = makeRepository();
  const original = await stateOf(dir);
  const [copy, there] = [copied(dir), moved(dir)];
  expect(await stateOf(copy)).not.toBe(original);
  expect(await stateOf(there)).toBe(original);
});

test('a repository keeps its state through one move to another disk after another', async () => {
  let { dir } = makeRepository();
  const original = await stateOf(dir);
  for (let moves = 0; moves < 2; moves++) {
    const there = copied(dir);
    rmSync(dir, { recursive: true });
    dir = there;
    expect(await stateOf(dir)).toBe(original);
  }
});

test.for([
  ['starts afresh', undefined, false],
  ['goes on, if the commits are at a URL', { kind: 'url', location: 'https://example.com/shop.git' }, true],
])('a new clone at the path of a removed one %s', async ([, repo, same]) => {
  const { dir } = makeRepository();
  const before = await stateOf(dir, { repo });
  rmSync(dir, { recursive: true });
  makeRepository(undefined, dir);
  expect((await stateOf(dir, { repo })) === before).toBe(same);
});

test('a configuration outside any repository keeps its state through a rename, and a copy has its own', async () => {
  const dir = join(scratch(), 'ops');
  mkdirSync(dir);
  const repo = { kind: 'path', location: makeRepository().dir };
  const before = await stateOf(dir, { repo });
  expect(await stateOf(copied(dir), { repo })).not.toBe(before);
  expect(await stateOf(moved(dir), { repo })).toBe(before);
});

test('where nothing can be written in .git, a rename still keeps the state, and a copy has its own', async () => {
  const { dir } = makeRepository();
  // Unlike a mode, this stops root too.
  mkdirSync(join(dir, '.git/lastword-id'));
  const before = await stateOf(dir);
  expect(await stateOf(copied(dir))).not.toBe(before);
  expect(await stateOf(moved(dir))).toBe(before);
});

test('a worktree whose repository has moved says how to mend it', () => {
  const repo = makeRepository();
  const side = worktreeOf(repo);
  moved(repo.dir);
  expect(() => projectAt(join(side, 'lastword.yaml'))).toThrow('git worktree repair');
});

describe('a state directory of 0.1', () => {
  function madeBy01(dir, files = {}) {
    const hash = createHash('sha256').update(join(dir, 'lastword.yaml')).digest('hex').slice(0, 10);
    const stateDir = join(process.env.LASTWORD_STATE_DIR, `${basename(dir)}-${hash}`);
    writeFiles(stateDir, { 'temporal.db': '', ...files });
    return stateDir;
  }

  function withTask(repo, files) {
    repo.git('branch', 'lastword/fix');
    const commit = repo.commitOn('lastword/fix', { 'fix.txt': repo.dir });
    return madeBy01(repo.dir, { 'logs/fix/1.log': '', 'temporal.db-wal': `{"commit":"${commit}"}`, ...files });
  }

  test('is adopted, and then follows the repository', async () => {
    const { dir } = makeRepository();
    const old = madeBy01(dir);
    expect(await stateOf(dir)).toBe(old);
    expect(await stateOf(moved(dir))).toBe(old);
  });

  test('that a linked worktree made serves the whole repository', async () => {
    const repo = makeRepository();
    const old = madeBy01(worktreeOf(repo));
    expect(await stateOf(repo.dir)).toBe(old);
  });

  test("stays a linked worktree's own if the main one has one too, and commands say so", async () => {
    const repo = makeRepository();
    const side = worktreeOf(repo);
    const [main, linked] = [madeBy01(repo.dir), madeBy01(side)];
    expect([await stateOf(side), await stateOf(repo.dir), await stateOf(worktreeOf(repo, 'new'))]).toEqual([
      linked,
      main,
      main,
    ]);
    expect(tasksKeptApart(join(repo.dir, 'lastword.yaml'))).toEqual([expect.stringContaining('"side"')]);
    rmSync(linked, { recursive: true });
    expect(await stateOf(side)).toBe(main);
  });

  test('is found after a rename before the upgrade', async () => {
    const repo = makeRepository();
    const old = withTask(repo);
    repo.git('pack-refs', '--all');
    expect(await stateOf(moved(repo.dir, join(dirname(repo.dir), 'store')))).toBe(old);
  });

  test('is found by its checkouts after a move before the upgrade', async () => {
    const repo = makeRepository();
    const old = withTask(repo, {
      'checkouts/fix/work-1/repo/.git/objects/info/alternates': `${repo.dir}/.git/objects\n`,
    });
    expect(await stateOf(moved(repo.dir))).toBe(old);
  });

  test('goes neither to a copy, nor to a neighbour with a task of the same name', async () => {
    const repo = makeRepository();
    const old = withTask(repo);
    cpSync(repo.dir, `${repo.dir}-copy`, { recursive: true });
    expect(await stateOf(`${repo.dir}-copy`)).not.toBe(old);
    const neighbour = makeRepository(undefined, `${repo.dir}-other`);
    neighbour.git('branch', 'lastword/fix');
    rmSync(repo.dir, { recursive: true });
    expect(await stateOf(neighbour.dir)).not.toBe(old);
  });
});
