import { approves, blocker, inTurn, writes } from '../../support/agents.ts';
import { makeRepository, writeFiles } from '../../support/repository.ts';
import { held, world } from '../../support/world.ts';
import { FIRST_COMMIT, HIDE_CANCELLED, INVOICES, ORDERS, REQUEST, SPEC, WORK } from './shop.ts';

const WORDING = {
  title: 'feat(orders): filter by date',
  description: 'Accounting needs the orders of a period. Both days are included.',
};

const rejects = (summary, message, id) => ({
  verdict: 'needs_work',
  summary,
  findings: [blocker(message, { id, file: 'src/orders.js', line: 3 })],
});

const REVIEWS = [
  rejects(
    'The range is cut at the wrong hour.',
    'Days begin at midnight UTC, but docs/time.md says Berlin. An order at 2026-01-10T23:30:00Z belongs to 11 January, and is left out of from: 2026-01-11.',
  ),
  rejects(
    'Right in winter only.',
    'Berlin is +02:00 in summer. An order at 2026-07-10T22:30:00Z belongs to 11 July, and is listed under 10 July.',
    'F1',
  ),
  rejects(
    'Still wrong around the change of the clocks.',
    'The clocks change on the last Sunday of March and October, not with the month. An order at 2026-03-29T22:30:00Z belongs to 30 March, and is listed under 29 March.',
    'F1',
  ),
  {
    rootCause: 'The spec asked for two timestamps, which needs the offset of each day. Every attempt guessed it.',
    spec: "Compare days, not timestamps. `dayOf` in `src/invoices.js` gives an order's day in Berlin as YYYY-MM-DD, and such strings sort by date. Remove `startOf` and `DAY_MS`, and keep the order newest first.\n\nKeep the tests, and add one for 2026-03-29T22:30:00Z, which is 30 March.",
  },
  approves,
];

/**
 * One task through a failed check, fixes, deep fixes, a rewritten spec, a person's changes and a merge.
 * `onRun` is called as each agent begins, with its working directory untouched.
 */
export async function playStory(onRun = () => {}) {
  const repo = makeRepository({});
  const commit = (files, ...message) => {
    writeFiles(repo.dir, files);
    repo.git('add', '--', ...Object.keys(files));
    repo.git('commit', ...message.flatMap((paragraph) => ['--message', paragraph]));
  };
  commit(FIRST_COMMIT, 'chore: set up the project');
  commit(ORDERS, 'feat(orders): list the newest first');
  commit(INVOICES, 'feat(invoices): number by day and order');

  const coder = inTurn(
    writes(WORK.unsorted, { summary: 'Added from and to, and a test of one day.', ...WORDING }),
    writes(WORK.inUtc, { summary: 'Put back the sorting that I had dropped. The tests pass.' }),
    writes(WORK.winterTime, { summary: 'F1: days now begin at midnight +01:00. Added a test.' }),
    writes(WORK.summerTime, { summary: 'The offset was that of winter. F1: it is now +02:00, with a test for July.' }),
    writes(WORK.byMonth, {
      summary: 'One offset cannot serve both seasons. It now follows the month. The tests pass.',
    }),
    writes(WORK.byDays, { summary: 'Compared days with dayOf, and added the test for 30 March. The tests pass.' }),
    (run) => {
      commit(HIDE_CANCELLED, 'fix(orders): hide cancelled orders', 'Accounting counted them as revenue.');
      return writes(WORK.guarded, { summary: 'A backwards range now throws a RangeError. Added a test.' })(run);
    },
    writes(WORK.merged, { summary: 'Kept both filters: cancelled orders stay hidden in any period. The tests pass.' }),
  );
  const watched = (agent) => (run) => {
    onRun(run);
    return agent(run);
  };
  const stages = [
    { name: 'review', reviewers: ['critic'] },
    { name: 'sign-off', approvers: ['lead'] },
  ];
  const made = await world({
    repo,
    config: { sandbox: true, checks: ['node test/run.js'], policy: { stages, maxFixRounds: 4 } },
    agents: { coder: watched(coder), critic: watched(inTurn(...REVIEWS)) },
  });
  const task = await made.start({ request: REQUEST, spec: SPEC });
  await held(task);
  const comment = 'If from is after to, throw a RangeError. An empty list would look like a month with no sales.';
  await task.requestChanges({ by: 'lead', hold: 1, comment });
  await held(task, 2);
  await task.approve({ by: 'lead', hold: 2 });
  return { ...made, result: await task.result() };
}
