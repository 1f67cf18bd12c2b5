import { expect, test } from 'vitest';
import { statsOf } from '../../dist/client/stats.js';
import { approves, changesFiles, neverApproves } from '../support/agents.ts';
import { held, world } from '../support/world.ts';

const ids = (tasks) => tasks.map(({ id }) => id);

async function pagesOf(read) {
  const pages = [await read()];
  while (pages.at(-1).next) pages.push(await read(pages.at(-1).next));
  return pages.map(({ tasks }) => ids(tasks));
}

/** Only what a hold leaves in the visibility store, since a real one cannot choose its time. */
async function rowsOfHolds() {
  const { temporal, taskQueue, lastword } = await world({ worker: false });
  const hold = async (number, ms) => {
    const [id, since] = [`${taskQueue}-${number}`, new Date(Date.UTC(2026, 0) + ms)];
    await temporal.workflow.start('reviewLoop', {
      workflowId: id,
      taskQueue,
      memo: { summary: { id, hold: { since } } },
      searchAttributes: { LastwordAssignees: ['lead'], LastwordHeldSince: [since] },
    });
    return { id };
  };
  return { hold, lastword, temporal };
}

test('lists, the inbox, stats and a finished task need no worker', async () => {
  const paid = (agent) => (run) => {
    run.reportUsage({ usd: 0.25 });
    return agent(run);
  };
  const critic = (run) => (run.taskId === 'list-quick' ? approves() : neverApproves(run));
  const { start, lastword, stopWorker, cli } = await world({
    config: { policy: { maxFixRounds: 2, respec: false } },
    agents: { coder: paid(changesFiles), critic: paid(critic) },
  });
  const odd = 'O\'Neil "the lead" \\ OR 1=1';
  await (await start({ id: 'list-quick' })).result();
  const since = new Date();
  await Promise.all([
    start({ id: 'list-unattended', responsibleUserId: undefined }).then((task) => task.result()),
    start({ id: 'list-held', responsibleUserId: odd }).then(held),
  ]);
  await stopWorker();
  await start({ id: 'list-unseen', request: 'Nobody has seen this yet' });
  await expect
    .poll(async () => (await lastword.stats()).outcomes)
    .toEqual({ approved: 1, needs_work: 1, waiting: 1, running: 1 });

  const pages = await pagesOf((cursor) => lastword.list({ limit: 3, cursor }));
  expect(pages).toEqual([['list-unseen', 'list-held', 'list-unattended'], ['list-quick']]);
  const { next } = await lastword.list({ limit: 1 });
  for (const cursor of [next.slice(0, 40), '2']) {
    await expect(lastword.list({ cursor })).rejects.toThrow(/^cursor: /);
    await expect(lastword.inbox(odd, { cursor })).rejects.toThrow(/^cursor: /);
  }
  const listed = async (filter) => ids((await lastword.list(filter)).tasks);
  expect(await listed({ status: 'approved' })).toEqual(['list-quick']);
  expect(await listed({ status: 'waiting', phase: 'deep' })).toEqual(['list-held']);
  expect(await listed({ assignee: odd.toUpperCase() })).toEqual(['list-held']);
  expect(await listed({ assignee: 'lead' })).toEqual([]);
  expect(await listed({ since })).toEqual(['list-unseen', 'list-held', 'list-unattended']);
  expect((await lastword.list({ status: 'running' })).tasks).toMatchObject([
    { id: 'list-unseen', title: 'Nobody has seen this yet' },
  ]);

  const [list, inbox, stats, figures, show, events] = await Promise.all([
    cli('list', '--status', 'needs_work', '--since', '1h'),
    cli('inbox', '--as', odd),
    cli('stats'),
    cli('stats', '--json'),
    cli('show', 'list-quick', '--json'),
    cli('events', 'list-quick', '--json', '--after', '1'),
  ]);
  expect(list.stdout).toMatch(/^TASK .*\nlist-unattended +needs_work +2 deep +\S+ +\$1\.50 +Add a date filter\n$/);
  expect(inbox.stdout).toMatch(/^TASK .*\nlist-held +1 +\S+ +exhausted +Add a date filter +\S.*\n$/);
  expect(stats.stdout).toContain('2 of 3 tasks needed three rounds or more');
  expect(figures.json()).toMatchObject({
    tasks: 4,
    rounds: { 1: 1, 3: 1 },
    approvedInPhase: { initial: 1 },
    usage: { runs: 14, usd: 3.5 },
  });
  expect(figures.json().waitedMs).toBeGreaterThan(0);
  expect(show.json()).toMatchObject({ status: 'approved', undelivered: [] });
  const lines = events.stdout.trimEnd().split('\n').map(JSON.parse);
  expect([lines[0].seq, lines.at(-1).type, lines.length]).toEqual([2, 'task.ended', show.json().seq - 1]);
});

test('the earlier run of a reopened task neither ends a list nor leaves a page short', async () => {
  const { start, lastword } = await world();
  const older = await start();
  await older.result();
  const reopened = await start();
  await reopened.result();
  await reopened.reopen({ by: 'lead', comment: 'And the times' });
  await reopened.result();
  // Temporal's rows are now: the reopened task, its earlier run, and the older task.
  await expect.poll(async () => (await lastword.stats()).rounds).toEqual({ 1: 1, 2: 1 });
  // A verdict is listed before the end, which moves the row.
  await expect.poll(async () => (await lastword.list()).tasks.filter(({ endedAt }) => endedAt)).toHaveLength(2);
  expect(await pagesOf((cursor) => lastword.list({ limit: 1, cursor }))).toEqual([[reopened.id], [older.id]]);
  expect(await pagesOf((cursor) => lastword.list({ limit: 2, cursor }))).toEqual([[reopened.id, older.id]]);
});

test('the inbox is in the order that holds opened, across many pages', async () => {
  const coder = () => ({ summary: 'Stopped.', blocked: 'Which currency?' });
  const { start, lastword } = await world({ agents: { coder } });
  const tasks = await Promise.all(Array.from({ length: 13 }, () => start()));
  await Promise.all(tasks.map((task) => held(task)));
  // The task that started first now has the newest hold.
  await tasks[0].resume({ by: 'lead', hold: 1 });
  await held(tasks[0], 2);
  const states = await Promise.all(tasks.map((task) => task.state()));
  const oldestFirst = states
    .map(({ hold, id }) => `${hold.since} ${id}`)
    .sort()
    .map((key) => key.split(' ')[1]);
  expect(oldestFirst.at(-1)).toBe(tasks[0].id);
  await expect.poll(async () => ids((await lastword.inbox('lead')).tasks)).toEqual(oldestFirst);

  for (const limit of [1, 2, 13]) {
    const pages = await pagesOf((cursor) => lastword.inbox('LEAD', { limit, cursor }));
    expect(pages.flat()).toEqual(oldestFirst);
    expect(pages).toHaveLength(Math.ceil(13 / limit));
  }
});

test.each([
  ['times that end in zeros', [0, 10, 100, 110, 200, 500, 1000, 1010, 2000, 2100, 3000, 3001]],
  ['times that are equal', [1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7]],
])('the inbox loses no hold between pages, with %s', async (_, offsets) => {
  const { hold, lastword } = await rowsOfHolds();
  const tasks = [];
  for (const [index, ms] of [...offsets.entries()].toReversed()) tasks.unshift(await hold(10 + index, ms));
  await expect.poll(async () => (await lastword.inbox('lead')).tasks.length).toBe(tasks.length);
  for (const _ of ['first', 'again'])
    expect((await pagesOf((cursor) => lastword.inbox('lead', { limit: 1, cursor }))).flat()).toEqual(ids(tasks));
});

test('an inbox that is asked for again has what has changed, also before its first page', async () => {
  const { hold, lastword, temporal } = await rowsOfHolds();
  const holds = (from, count) =>
    Promise.all(Array.from({ length: count }, (_, index) => hold(from + index, (from + index) * 1000)));
  const opensWith = (tasks) =>
    expect.poll(async () => ids((await lastword.inbox('lead', { limit: 2 })).tasks)).toEqual(ids(tasks.slice(0, 2)));
  const listed = (count) => expect.poll(async () => (await lastword.list()).tasks).toHaveLength(count);
  const tasks = await holds(50, 20);
  await listed(20);
  await opensWith(tasks);

  // One, and then more than are read at once. The oldest has the row that Temporal lists last.
  const older = await hold(40, 40_000);
  await opensWith([older, ...tasks]);
  const oldest = [await hold(10, 0), await hold(11, 1), ...(await holds(20, 9))];
  await listed(32);
  await opensWith(oldest);

  const decided = [...oldest, older, ...tasks.splice(0, 9)];
  await Promise.all(decided.map(({ id }) => temporal.workflow.getHandle(id).terminate()));
  await opensWith(tasks);
});

test.each([
  [[], false],
  [[1, 2, 3], false],
  [[1, 3], false],
  [[1, 3, 8], true],
])('tasks of %j rounds give the hint: %s', (rounds, hinted) => {
  const usage = { ms: 0, inputTokens: null, outputTokens: null, usd: null, runs: 1, unpricedRuns: 1 };
  const [startedAt, endedAt] = [0, 60_000].map((ms) => new Date(ms).toISOString());
  const common = { status: 'approved', phase: 'deep', hold: null, waitedMs: 5, usage, startedAt, endedAt };
  const stats = statsOf(
    rounds.map((count) => ({ ...common, rounds: count })),
    0,
  );
  expect(stats.hint !== null).toBe(hinted);
  expect(stats).toMatchObject({
    waitedMs: 5 * rounds.length,
    usage: { usd: null },
    medianDurationMs: rounds.length > 0 ? 60_000 : null,
  });
});
