import { baselineOn, heldTasks, project, roundTimes, stockServer } from './fixtures.mjs';
import { compare, median, medians, ms, report } from './measure.mjs';

const ROUNDS = 6;
const AT_ONCE = 40;
const atOnce = (action) => () => Promise.all(Array.from({ length: AT_ONCE }, action));

/** Whole tasks, with their start, first checkouts and end, divided by their rounds. */
export async function round() {
  const stock = await stockServer();
  const [embedded, checked, outside] = [
    await project(),
    await project({ config: { checks: ['true'] } }),
    await project({ address: stock.address }),
  ];
  const empty = await baselineOn({ address: embedded.address, apiKey: embedded.apiKey, tls: false });
  const tasks = {
    // A stock server hands out 20 steps a second, after a burst that it saves up while idle. These two spend that.
    rested: () => stock.baseline(ROUNDS),
    tiring: () => stock.baseline(ROUNDS),
    baseline: () => stock.baseline(ROUNDS),
    empty: () => empty(ROUNDS),
    embedded: () => embedded.complete(ROUNDS),
    checked: () => checked.complete(ROUNDS),
    outside: () => outside.complete(ROUNDS),
  };
  await medians(2, tasks);
  const taken = await medians(7, tasks);
  const against = 'baseline';
  report('A round of the baseline, on a server that has been idle', ms(taken.rested / ROUNDS));
  compare('The baseline on the embedded server', taken.empty / ROUNDS, taken.baseline / ROUNDS, { against });
  compare('A round of one task', taken.embedded / ROUNDS, taken.baseline / ROUNDS, { most: 0.75, against });
  compare('The same with a check, which is a third activity', taken.checked / ROUNDS, taken.baseline / ROUNDS, {
    against,
  });
  compare('A round on a stock outside server', taken.outside / ROUNDS, taken.baseline / ROUNDS, { against });

  const signals = { approve: {}, reject: {}, requestChanges: { comment: 'More' } };
  for (const [signal, fields] of Object.entries(signals)) {
    const held = await heldTasks(embedded, 11);
    // The pause lets the task that was decided before finish what the decision started.
    const { decide } = await medians(
      held.length,
      { decide: (index) => held[index].decide(signal, { by: 'lead', hold: 1, ...fields }) },
      300,
    );
    compare(`A confirmed \`${signal}\` through the client`, decide, taken.baseline / ROUNDS, { most: 0.5, against });
  }
}

export async function throughput() {
  const [stock, usual, wide] = [
    await stockServer(),
    await project(),
    await project({ config: { concurrency: AT_ONCE } }),
  ];
  const taken = await medians(3, {
    baseline: atOnce(() => stock.baseline(ROUNDS)),
    usual: atOnce(() => usual.complete(ROUNDS)),
    wide: atOnce(() => wide.complete(ROUNDS)),
  });
  const rate = (time) => (AT_ONCE * ROUNDS * 1000) / time;
  const goal = { least: 0.5, unit: (value) => value.toFixed(1), against: 'baseline' };
  compare(
    `Rounds a second, ${AT_ONCE} tasks at once, \`concurrency: ${AT_ONCE}\``,
    rate(taken.wide),
    rate(taken.baseline),
    goal,
  );
  compare('The same with the default `concurrency` of 2', rate(taken.usual), rate(taken.baseline), goal);
}

export async function large() {
  const policy = { strategy: 'standard', maxFixRounds: 30 };
  for (const [label, config] of [
    ['', {}],
    [', with a check', { checks: ['true'] }],
  ]) {
    const [small, big] = [await project({ config }), await project({ files: 20_000, config })];
    await small.complete(ROUNDS);
    const [few, many] = [await small.complete(31, { policy }), await big.complete(31, { policy })];
    const extra = median(await roundTimes(many)) - median(await roundTimes(few));
    const { status } = await medians(15, { status: () => big.git('status') });
    compare(`What 20,000 files add to a round${label}`, extra, status, { most: 3, against: '`git status`' });
    const { startedAt, endedAt } = await (await big.complete(1)).result();
    if (!label)
      report(
        'A task of one round in 20,000 files, making and removing both checkouts',
        ms(Date.parse(endedAt) - Date.parse(startedAt)),
      );
  }
}

export async function long() {
  const { complete } = await project();
  await complete(ROUNDS);
  const [early, late] = [[], []];
  for (let run = 0; run < 5; run++) {
    const times = await roundTimes(await complete(51, { policy: { maxFixRounds: 50 } }));
    early.push(...times.slice(2, 5));
    late.push(...times.slice(47, 50));
  }
  compare('Round 50, a deep fix', median(late), median(early), { most: 1.25, against: 'round 5' });
}
