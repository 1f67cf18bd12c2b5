import { existsSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tidyStateDir } from '../../dist/project/janitor.js';
import { leaseCheckout } from '../../dist/project/state-directory.js';
import { inTurn } from '../support/agents.ts';
import { awaitingSignOff, runs } from '../support/branches.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

const DAY_MS = 24 * 3600 * 1000;

function age(path, days) {
  const then = new Date(Date.now() - days * DAY_MS);
  utimesSync(path, then, then);
}

test.for([
  ['approve', 'approved'],
  ['reject', 'rejected'],
  ['close', 'closed'],
])('after %s the checkouts are gone, and the logs stay private', async ([signal, status]) => {
  const { task, stateDir } = await awaitingSignOff();
  expect(readdirSync(join(stateDir, 'checkouts'))).toEqual([task.id]);
  await task.decide(signal, { by: 'lead', hold: 1 });
  expect((await task.result()).status).toBe(status);
  expect(readdirSync(join(stateDir, 'checkouts'))).toEqual([]);
  expect(readdirSync(join(stateDir, 'logs', task.id))).not.toEqual([]);
  expect(statSync(stateDir).mode & 0o777).toBe(0o700);
});

test('a worker removes the logs that are older than keepLogs', async () => {
  const { stateDir, startWorker } = await world({ config: { keepLogs: '2d' }, worker: false });
  const logs = join(stateDir, 'logs');
  writeFiles(logs, { '.DS_Store': '', 'a/new.log': '', 'a/old.log': '', 'b/old.log': '' });
  for (const [path, days] of [
    ['a/new.log', 1],
    ['a/old.log', 3],
    ['b/old.log', 3],
  ])
    age(join(logs, path), days);
  await startWorker();
  await expect.poll(() => readdirSync(logs, { recursive: true }).sort()).toEqual(['.DS_Store', 'a', 'a/new.log']);
});

test('old logs stay while their task is open, and for keepLogs after its end', async () => {
  const {
    stateDir,
    task: open,
    start,
    stopWorker,
    startWorker,
  } = await awaitingSignOff({ config: { keepLogs: '2d' } });
  const ended = await start();
  await ended.close({ by: 'lead' });
  await ended.result();
  await stopWorker();
  // They are tidied in this order.
  const patches = [open.id, ended.id, 'zz-unknown'].map((id) => join(stateDir, 'logs', id, 'old.patch'));
  for (const patch of patches) {
    writeFiles(dirname(patch), { 'old.patch': '' });
    age(patch, 3);
  }
  await startWorker();
  await expect.poll(() => patches.map((patch) => existsSync(patch))).toEqual([true, true, false]);
});

test('an idle checkout is removed, unless it is in use or holds work that is nowhere else', async () => {
  const stateDir = scratch();
  const home = (task) => join(stateDir, 'checkouts', task, 'work-1');
  const days = { fresh: 0, idle: 2, leased: 2, unsaved: 2, 'unsaved-for-long': 31, 'unsaved-and-open': 31 };
  for (const task of Object.keys(days)) {
    const unsaved = task.startsWith('unsaved') ? { from: 'a', patchFile: 'b' } : undefined;
    writeFiles(home(task), { 'notes.jsonl': JSON.stringify({ unsaved }) });
    if (task === 'leased') await leaseCheckout(home(task));
    age(home(task), days[task]);
  }
  await tidyStateDir(stateDir, 30 * DAY_MS, async (task) => (task.endsWith('open') ? Infinity : 0));
  expect(Object.keys(days).filter((task) => existsSync(home(task)))).toEqual([
    'fresh',
    'leased',
    'unsaved',
    'unsaved-and-open',
  ]);
});

test('after its idle checkout was removed, the next worker is still given the files that the commit lacks', async () => {
  const coder = inTurn(runs('echo a >work.txt; echo rows >data.csv'), runs('cp .git/lastword/kept/data.csv data.txt'));
  const { stateDir, task, repo } = await awaitingSignOff({ files: { '.gitignore': '*.csv\n' }, agents: { coder } });
  const home = join(stateDir, 'checkouts', task.id, 'work-1');
  age(home, 2);
  await tidyStateDir(stateDir, 30 * DAY_MS, async () => Infinity);
  expect(readdirSync(home)).toEqual(['notes.jsonl']);
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'Commit the data' });
  expect(repo.git('show', `${(await held(task, 2)).commit}:data.txt`)).toBe('rows');
});
