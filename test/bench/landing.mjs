import { heldTasks, project } from './fixtures.mjs';
import { compare, medians, ms, report, timed } from './measure.mjs';

const TASKS = 20;
const CHECK_MS = 5000;
const TIMES = 7;

async function landed(task) {
  const { status, outcome } = await task.result();
  if (status !== 'merged') throw new Error(outcome);
}

/** The first task lands on its own checks. Each later one is checked again, one at a time, on the base as it then is. */
export async function landing() {
  const { start } = await project({ config: { checks: [`sleep ${CHECK_MS / 1000}`] } });
  const land = async () => landed(await start('apart-until-0', { policy: { land: true } }));
  const taken = await timed(() => Promise.all(Array.from({ length: TASKS }, land)));
  compare(`${TASKS} tasks from start to landed, with checks of 5 s`, taken, TASKS * CHECK_MS, {
    most: 1.25,
    against: 'of checks in a row',
    unit: (value) => `${(value / 1000).toFixed(0)} s`,
  });
}

export async function steering() {
  const shop = await project();
  const [held] = await heldTasks(shop, 1);
  const approved = [];
  while (approved.length < 2 * TIMES) {
    approved.push(await shop.start('apart-until-0'));
    await approved.at(-1).result();
  }
  const said = { by: 'lead', comment: 'Mind the dates' };
  const actions = {
    'A confirmed `comment` through the client': () => held.comment(said),
    '`lastword comment`': () => shop.cli('comment', held.id, '-m', said.comment),
    '`lastword list`, asking git about 14 approved tasks': () => shop.cli('list'),
  };
  const later = {
    'A confirmed `reopen` through the client': (index) => approved[index].reopen(said),
    '`land` through the client, until it has landed': (index) => {
      const task = approved[TIMES + index];
      return task.land({ by: 'lead' }).then(() => landed(task));
    },
  };
  for (const [name, time] of Object.entries({
    ...(await medians(TIMES, actions)),
    ...(await medians(TIMES, later, 500)),
  }))
    report(name, ms(time));
}
