import { statSync } from 'node:fs';
import { join } from 'node:path';
import { heldTasks, here, nextId, node, project, settled } from './fixtures.mjs';
import { compare, median, medians, ms, report, row } from './measure.mjs';

const TIMES = 25;

export async function commands() {
  const shop = await project();
  const { cli } = shop;
  const held = await heldTasks(shop, TIMES + 1);
  const { id } = held.pop();
  const taken = await medians(TIMES, {
    node: () => node(['-e', '0']),
    help: () => cli('--help'),
    bare: () => node([here('bare-call.mjs'), shop.address, id, shop.apiKey]),
    show: () => cli('show', id),
    inbox: () => cli('inbox'),
    approve: (index) => cli('approve', held[index].id, '--hold', '1'),
  });
  compare('`lastword --help`', taken.help, taken.node, { most: 2.5, against: 'bare `node`' });
  for (const name of ['show', 'inbox', 'approve'])
    compare(`\`lastword ${name}\``, taken[name], taken.bare, { most: 1.25, against: 'one bare call' });
}

export async function start() {
  const { cli, home } = await project();
  const toFirstAgent = async (before) => {
    const times = [];
    while (times.length < 5) {
      await before();
      const [id, typedAt] = [nextId('timed-until-0'), Date.now()];
      await cli('run', 'Add a date filter', '--id', id);
      times.push(statSync(join(home, `${id}.started`)).mtimeMs - typedAt);
    }
    return median(times);
  };
  compare('`run` to the first agent, server up', await toFirstAgent(() => {}), 1000, { most: 1 });
  compare('`run` to the first agent, from cold', await toFirstAgent(() => cli('down')), 3000, { most: 1 });
}

/** Every other command and call, on a task of one round and on one of 51 rounds with a 100 KB request. */
export async function others() {
  const { cli, complete, lastword } = await project();
  const request = 'Add a date filter. '.repeat(5400);
  const tasks = [await complete(1), await complete(51, { request, policy: { maxFixRounds: 50 } })];
  const calls = {
    ...Object.fromEntries(
      ['show', 'watch', 'events', 'diff', 'logs'].map((name) => [`lastword ${name}`, ({ id }) => cli(name, id)]),
    ),
    'task.state()': (task) => task.state(),
    'task.result()': (task) => task.result(),
    'task.events()': settled,
  };
  for (const [name, call] of Object.entries(calls)) {
    const { small, big } = await medians(5, { small: () => call(tasks[0]), big: () => call(tasks[1]) });
    row(`\`${name}\` of a large task`, ms(big), `${ms(small)} of a small one`, `${(big / small).toFixed(2)} ×`, '');
  }
  const taken = await medians(5, {
    ...Object.fromEntries(['list', 'stats', 'doctor', 'up'].map((name) => [`lastword ${name}`, () => cli(name)])),
    'lastword.list()': () => lastword.list(),
    'lastword.start()': () => lastword.start({ id: nextId('task-until-0'), request }),
  });
  for (const [name, time] of Object.entries(taken)) report(`\`${name}\``, ms(time));
}
