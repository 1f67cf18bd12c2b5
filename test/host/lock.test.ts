import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tryLock, withLock } from '../../dist/host/lock.js';
import { identityOf } from '../../dist/host/process/table.js';
import { scratch } from '../support/repository.ts';

async function contender() {
  const child = fork(new URL('contender.mjs', import.meta.url), { execArgv: [] });
  onTestFinished(() => child.kill('SIGKILL'));
  await once(child, 'message');
  return {
    identity: identityOf(child.pid),
    take: async (paths) => child.send(paths) && (await once(child, 'message'))[0],
    freeze: () => child.kill('SIGSTOP'),
    die: () => child.kill('SIGKILL') && once(child, 'exit'),
  };
}

test.for([
  ['a free lock', () => {}],
  ["a dead holder's lock", (holder, paths) => holder.take(paths)],
  ["a dead holder's lease of version 0.1", (holder, paths) => paths.map((path) => symlinkSync(holder.identity, path))],
])('exactly one of three processes wins %s, 1,000 times', async ([, leave]) => {
  const dir = scratch();
  const paths = Array.from({ length: 1000 }, (_, index) => join(dir, String(index)));
  const [holder, ...rivals] = await Promise.all([1, 2, 3, 4].map(contender));
  await leave(holder, paths);
  await holder.die();
  const won = [];
  for (let at = 0; at < paths.length; at += 4)
    won.push(...(await Promise.all(rivals.map((rival) => rival.take(paths.slice(at, at + 4))))).flat());
  expect(won.sort()).toEqual(paths.sort());
});

test('a frozen holder still holds it', async () => {
  const [path, holder] = [join(scratch(), 'lock'), await contender()];
  await holder.take([path]);
  holder.freeze();
  expect(await tryLock(path)).toBeUndefined();
});

test('a live worker of version 0.1 keeps its lease', async () => {
  const [path, holder] = [join(scratch(), 'lease'), await contender()];
  symlinkSync(holder.identity, path);
  expect(await tryLock(path)).toBeUndefined();
});

test('letting go twice does not free the next holder', async () => {
  const path = join(scratch(), 'lock');
  const first = await tryLock(path);
  await first.release();
  await tryLock(path);
  await first.release();
  expect(await tryLock(path)).toBeUndefined();
});

test('those who wait go one at a time, and leave nothing behind', async () => {
  const dir = scratch();
  const steps = [];
  const visit = async () => {
    steps.push('in');
    await new Promise((resolve) => setTimeout(resolve, 10));
    steps.push('out');
  };
  await Promise.all([1, 2, 3].map(() => withLock(join(dir, 'lock'), {}, visit)));
  expect(steps.join(' ')).toBe('in out in out in out');
  expect(readdirSync(dir)).toEqual([]);
});

test('a wait ends when the holder dies', async () => {
  const [path, holder] = [join(scratch(), 'lock'), await contender()];
  await holder.take([path]);
  expect(await withLock(path, { onWait: holder.die }, async () => 'mine')).toBe('mine');
});

test('a wait can be cancelled', async () => {
  const [path, cancel] = [join(scratch(), 'lock'), new AbortController()];
  await tryLock(path);
  const waiting = withLock(
    path,
    { signal: cancel.signal, onWait: () => cancel.abort(new Error('closed')) },
    expect.fail,
  );
  await expect(waiting).rejects.toThrow('closed');
});
