import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Checkout } from '../../dist/activities/workspace/checkout/checkout.js';
import { openStore } from '../../dist/host/git/store.js';
import { startSpawner } from '../../dist/host/process/errands.js';
import { logsOf, project, settled } from './fixtures.mjs';
import { compare, count, median, timed } from './measure.mjs';

const ROUNDS = 6;
const TASKS = 10;

/** How often `line` stands in the logs of these tasks. */
function timesLogged(shop, tasks, line) {
  const logs = tasks.flatMap((task) => logsOf(shop, task, '.log').map(({ text }) => text));
  return logs.join('\n').split(line).length - 1;
}

export async function checks() {
  const shop = await project({ config: { setup: ': install', checks: ['test ! -f broken.txt'] } });
  const setups = timesLogged(shop, [await shop.complete(ROUNDS)], '$ : install');
  count(`Runs of \`setup\` in ${ROUNDS} rounds`, setups, ROUNDS + 1, 'one a round, and one before the first');

  const failing = await Promise.all(
    Array.from({ length: TASKS }, () => shop.start('failing', { policy: { maxReviewRounds: 3 } })),
  );
  await Promise.all(failing.map(settled));
  count(
    `Trials of the base for ${TASKS} tasks that fail three rounds`,
    timesLogged(shop, failing, '[on the base'),
    1,
    'one',
  );

  await cleanTree(await project({ files: 20_000 }));
}

/** From a checkout that a worker has used, to exactly a commit that is new to the engine. */
async function cleanTree({ repo, home, git }) {
  await startSpawner();
  const caller = { signal: new AbortController().signal, report() {} };
  const store = await openStore({ repo: { kind: 'path', location: repo }, stateDir: home }, caller);
  const head = () => String(git('rev-parse', 'HEAD')).trim();
  const task = { taskId: 'clean-tree', baseBranch: 'main', base: { commit: head() } };
  const checkout = await Checkout.acquire(store, home, task, 'work');
  await checkout.openExactly(head(), []);

  const [ours, status] = [[], []];
  for (let round = 0; round < 21; round++) {
    for (const dir of [repo, checkout.dir]) writeFileSync(join(dir, 'work.txt'), `${round}\n`);
    execFileSync('mkdir', ['-p', join(checkout.dir, 'part-1/out')]);
    git('add', 'work.txt');
    git('commit', '--quiet', '--message=Work');
    const commit = head();
    ours.push(await timed(() => checkout.openExactly(commit, [])));
    status.push(await timed(() => git('status')));
  }
  compare('A clean tree for the checks, in 20,000 files', median(ours), median(status), {
    most: 3,
    against: '`git status`',
  });
}
