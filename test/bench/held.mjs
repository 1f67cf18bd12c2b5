import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { runningWorkers } from '../../dist/project/embedded-record.js';
import { project } from './fixtures.mjs';
import { compare, medians, report } from './measure.mjs';

const [FEW, MANY] = (process.env.BENCH_HELD ?? '1000,10000').split(',').map(Number);
const TIMES = 9;

/** Holds tasks the quickest real way: existing work, and a person's sign-off as the only stage. */
async function fill({ start, lastword }, tasks, count) {
  const input = { branch: 'work', policy: { stages: [{ name: 'sign-off', approvers: ['lead'] }] } };
  // A few at a time, and without asking each, which would take longer than holding it.
  while (tasks.length < count) {
    const batch = Array.from({ length: Math.min(50, count - tasks.length) }, () => start('held', input));
    tasks.push(...(await Promise.all(batch)));
    while ((await lastword.list({ status: 'running', limit: 50 })).next) await delay(200);
    if (tasks.length % 1000 < 50) console.error(`${tasks.length} held`);
  }
  while ((await lastword.stats()).outcomes.waiting < count) await delay(1000);
  await delay(5000);
}

/** The oldest tasks are decided, which the worker has long forgotten and must replay. */
async function measure({ cli, lastword }, tasks) {
  const taken = await medians(TIMES, {
    '`lastword inbox`': () => cli('inbox'),
    '`inbox()`': () => lastword.inbox('lead'),
    'A confirmed `approve` through the client': () => tasks.shift().approve({ by: 'lead', hold: 1 }),
    '`lastword show`': () => cli('show', tasks[0].id),
    '`lastword list`': () => cli('list'),
  });
  return { ...taken, ...(await medians(3, { '`stats()`': () => lastword.stats() })) };
}

export async function held() {
  const shop = await project();
  shop.git('switch', '--quiet', '--create', 'work');
  shop.git('rm', '--quiet', '-r', 'part-0');
  shop.git('commit', '--quiet', '--message=Work');
  shop.git('switch', '--quiet', 'main');

  const tasks = [];
  await fill(shop, tasks, FEW);
  const few = await measure(shop, tasks);
  await fill(shop, tasks, MANY);
  for (const [name, time] of Object.entries(await measure(shop, tasks))) {
    const most = name.includes('stats') ? MANY / FEW : /inbox|approve/.test(name) ? 1.5 : undefined;
    compare(`${name}, ${MANY} held`, time, few[name], { most, against: `with ${FEW}` });
  }

  const pid = Number.parseInt(runningWorkers(shop.stateDir)[0].identity, 10);
  const ticks = () =>
    readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, field) => sum + Number(field), 0);
  const before = ticks();
  await delay(10_000);
  const megabytes = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  compare(`The worker's memory, ${MANY} held`, megabytes, 500, { most: 1, unit: (value) => `${value.toFixed(0)} MB` });
  report(`The worker's use of a core, ${MANY} held`, `${((ticks() - before) / 10).toFixed(1)} %`);
}
