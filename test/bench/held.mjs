import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { runningWorkers } from '../../dist/project/embedded-record.js';
import { copyHold } from './copied-holds.mjs';
import { project, settled } from './fixtures.mjs';
import { compare, median, medians, report } from './measure.mjs';

const [FEW, MANY] = [1000, 10_000];
/** More than the 200 that a worker keeps in memory. */
const REAL = Math.max(Number(process.env.BENCH_HELD ?? 0), 250);
const TIMES = 5;

/** The quickest real way: existing work, and a person's sign-off as the only stage. */
async function hold({ start }) {
  const task = await start('held', { branch: 'work', policy: { stages: [{ name: 'sign-off', approvers: ['lead'] }] } });
  await settled(task);
  return task;
}

async function realHolds(shop) {
  const tasks = await pLimit(8).map(Array.from({ length: REAL }), () => hold(shop));
  const approve = (task) => task.approve({ by: 'lead', hold: 1 });
  await delay(2000);

  const pid = Number.parseInt(runningWorkers(shop.stateDir)[0].identity, 10);
  const ticks = () =>
    readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, field) => sum + Number(field), 0);
  const before = ticks();
  await delay(5000);
  const megabytes = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  compare(`The worker's memory, ${REAL} real holds`, megabytes, 500, {
    most: 1,
    unit: (value) => `${value.toFixed(0)} MB`,
  });
  report(`The worker's use of a core, ${REAL} real holds`, `${((ticks() - before) / 5).toFixed(1)} %`);

  const { oldest, newest } = await medians(
    TIMES,
    { oldest: () => approve(tasks.shift()), newest: () => approve(tasks.pop()) },
    200,
  );
  compare('A confirmed `approve` of a task that the worker has forgotten', oldest, newest, {
    against: 'of one in its memory',
  });
}

/** A stall shows as one page that is far slower than the others. */
async function pageTimes(lastword) {
  const times = [];
  for (let cursor; times.length < 50;) {
    const started = performance.now();
    cursor = (await lastword.list({ limit: 1000, cursor })).next ?? undefined;
    times.push(performance.now() - started);
  }
  compare('The slowest of 50 pages of 1,000 rows', Math.max(...times), median(times), { against: 'their median' });
}

async function copiedRows(shop, id) {
  const { cli, lastword } = shop;
  const among = async (total) => {
    await copyHold(shop, total);
    return await medians(TIMES, {
      'inbox()': () => lastword.inbox('lead'),
      // A client remembers where a page of each size ends.
      'a first inbox()': (index) => lastword.inbox('lead', { limit: 51 + index + (total === FEW ? 0 : TIMES) }),
      'stats()': () => lastword.stats(),
      'lastword inbox': () => cli('inbox'),
      'lastword list': () => cli('list'),
      'lastword show': () => cli('show', id),
    });
  };
  const [few, many] = [await among(FEW), await among(MANY)];
  await pageTimes(lastword);
  const goals = { 'inbox()': 1.5, 'a first inbox()': 1.5, 'lastword inbox': 1.5, 'stats()': MANY / FEW };
  for (const [name, time] of Object.entries(many))
    compare(`\`${name}\` among ${MANY} holds, as copied rows`, time, few[name], {
      most: goals[name],
      against: `among ${FEW}`,
    });
}

export async function held() {
  const shop = await project();
  shop.git('switch', '--quiet', '--create', 'work');
  shop.git('rm', '--quiet', '-r', 'part-0');
  shop.git('commit', '--quiet', '--message=Work');
  shop.git('switch', '--quiet', 'main');

  await realHolds(shop);
  await copiedRows(shop, (await hold(shop)).id);
}
