import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import pRetry from 'p-retry';
import { expect, onTestFinished, test } from 'vitest';
import { connect, NoWorkerError, TemporalError } from '../../dist/client/index.js';
import { killableServer, processesNaming, spawnWorker } from '../durability/processes.ts';
import { makeRepository, scratch } from '../support/repository.ts';

const TASKS = Number(process.env.CHAOS_TASKS ?? 18);
const KILLS = Number(process.env.CHAOS_KILLS ?? 6);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const MOST_OPEN = 40;

const AGENT = fileURLToPath(new URL('../durability/chaos-agent.sh', import.meta.url));
const SIGN_OFF = [
  { name: 'review', reviewers: ['critic', 'second'] },
  { name: 'sign-off', approvers: ['lead'] },
];

/** The agent reads a task's story from its id. `holds` has the decisions for each hold, in order. */
const STORIES = {
  passes: { ends: 'approved' },
  fixed: { ends: 'approved' },
  checks: { ends: 'approved' },
  alone: { ends: 'needs_work', input: { responsibleUserId: undefined, policy: { maxFixRounds: 1, respec: false } } },
  ladder: { ends: 'approved', input: { policy: { maxFixRounds: 2 } }, holds: [[['approve']]] },
  sentback: {
    ends: 'approved',
    input: { policy: { maxReviewRounds: 2 } },
    holds: [[['requestChanges', { comment: 'Once more.' }]]],
  },
  blocked: { ends: 'approved', holds: [[['resume', { comment: 'Here is the key.' }]]] },
  closed: { ends: 'closed', input: { policy: { maxReviewRounds: 1 } }, holds: [[['close']]] },
  signoff: {
    ends: 'rejected',
    input: { policy: { stages: SIGN_OFF } },
    holds: [
      [['rescope', { request: 'Add two filters' }]],
      [
        ['reassign', { to: 'deputy' }],
        ['reject', { by: 'deputy' }],
      ],
    ],
  },
};
const NAMES = Object.keys(STORIES);

const throughOutages = (call) =>
  pRetry(call, {
    retries: 600,
    minTimeout: 500,
    factor: 1,
    shouldRetry: ({ error }) => error instanceof TemporalError || error instanceof NoWorkerError,
  });

/** Plays the person of one task to its end. With `noisy`, each decision also comes twice, from a rival at once, and late. */
async function play(lastword, id, noisy) {
  const { input, holds } = STORIES[id.split('-')[0]];
  const task = await throughOutages(() =>
    lastword.start({ id, request: 'Add a date filter', responsibleUserId: 'lead', ...input }),
  );
  const [events, receipts] = [[], []];
  const send = async (signal, decision) => {
    const receipt = await throughOutages(() => task.decide(signal, { by: 'lead', ...decision }));
    return receipt.status === 'pending' ? await send(signal, decision) : receipts.push(receipt);
  };
  await throughOutages(async () => {
    for await (const event of task.events({ after: events.length })) {
      events.push(event);
      if (event.type !== 'hold.opened') continue;
      const hold = event.hold.number;
      for (const [signal, fields] of holds[hold - 1]) {
        const copies = noisy ? ['first', 'first', 'rival'] : ['first'];
        await Promise.all(
          copies.map((copy) => send(signal, { hold, ...fields, requestId: `${copy} ${signal} ${hold}` })),
        );
        if (noisy) await send('reject', { hold, requestId: `late after ${signal} ${hold}` });
      }
    }
  });
  return { id, events, receipts, result: await throughOutages(() => task.result()) };
}

/** All that must not depend on what was killed. */
function digestOf({ events, result }, repo) {
  const { status, phase, round, changesRequestedCount, request, usage, findings, branch, commit } = result;
  return {
    ...{ status, phase, round, changesRequestedCount, request, findings, runs: usage.runs },
    branchIsAtCommit: repo.git('rev-parse', branch) === commit,
    files: repo.git('rev-parse', `${commit}^{tree}`),
    commits: repo.git('rev-list', '--count', commit),
    story: events
      .filter(({ type }) => type !== 'decision.refused')
      .map(({ type, signal, round, changesRequestedCount, failure, hold }) =>
        [type, signal, round, changesRequestedCount, failure, hold?.reason].join(' ').trim(),
      ),
  };
}

const triesIn = (text) => text.match(/[\w/-]+#\d+/g) ?? [];
const stepOf = (signed) => signed.split('#')[0];

test(`${TASKS} tasks end as they do undisturbed, through ${KILLS} kills`, {
  timeout: 200_000 + TASKS * 10_000,
}, async () => {
  const dir = scratch();
  const repo = makeRepository(undefined, join(dir, 'shop'));
  const [config, ledger] = [join(repo.dir, 'lastword.yaml'), join(dir, 'ledger')];
  const agent = (name) => [name, { command: ['sh', AGENT, ledger, name], attempts: 1 }];
  writeFileSync(
    config,
    JSON.stringify({
      taskQueue: 'chaos',
      concurrency: 4,
      sandbox: { write: [dir] },
      checks: ['case $LASTWORD_TASK in checks-*) grep -q standard work.txt;; esac'],
      agents: Object.fromEntries(['coder', 'critic', 'second'].map(agent)),
      policy: { worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }] },
    }),
  );
  const server = await killableServer(dir);
  const startWorker = () => spawnWorker(config, { TEMPORAL_ADDRESS: server.address, LASTWORD_STATE_DIR: dir });
  const workers = await Promise.all([startWorker(), startWorker()]);
  const lastword = await connect({ taskQueue: 'chaos', address: server.address });
  onTestFinished(() => lastword.close());

  const calm = await Promise.all(NAMES.map((name) => play(lastword, `${name}-calm`, false)));
  expect(calm.map(({ result }) => result.status)).toEqual(NAMES.map((name) => STORIES[name].ends));

  const began = Date.now();
  const dice = fc.sample(fc.noBias(fc.tuple(fc.nat(1500), fc.nat(1))), { seed: SEED, numRuns: KILLS });
  const firstServerKill = SEED % 3;
  const [plays, open] = [[], new Set()];
  let serverKills = 0;
  for (const [kill, [waitMs, victim]] of dice.entries()) {
    // Tasks are fed in between the kills, and a kill waits for an agent to start, so that it meets work under way.
    while (plays.length < (TASKS * (kill + 1)) / KILLS) {
      if (open.size >= MOST_OPEN) await Promise.race(open);
      const played = play(lastword, `${NAMES[plays.length % NAMES.length]}-${plays.length}`, true);
      const ending = played.then(() => open.delete(ending));
      open.add(ending);
      plays.push(played);
    }
    const { size } = statSync(ledger);
    while (statSync(ledger).size === size && open.size > 0) await delay(20);
    await delay(waitMs);
    if (kill % 3 === firstServerKill) {
      serverKills++;
      await server.killAndRestart();
    } else {
      expect(await workers[victim].end('SIGKILL'), workers[victim].log).toBeNull();
      workers[victim] = await startWorker();
    }
  }
  const played = await Promise.all(plays);
  const seconds = Math.round((Date.now() - began) / 1000);

  const tries = triesIn(readFileSync(ledger, 'utf8')).filter((signed) => !signed.includes('-calm/'));
  const lastTries = new Map(tries.map((signed) => [stepOf(signed), signed]));
  const expected = calm.map((one) => digestOf(one, repo));
  for (const [index, one] of played.entries()) {
    const { id, events, receipts, result } = one;
    expect(digestOf(one, repo), id).toEqual({ ...expected[index % NAMES.length], branchIsAtCommit: true });
    expect(events.map(({ seq }) => seq)).toEqual(Array.from({ length: result.seq }, (_, at) => at + 1));

    const recorded = triesIn(JSON.stringify(events.map(({ summary, rootCause }) => summary ?? rootCause)));
    expect(recorded, id).toHaveLength(result.usage.runs);
    expect(recorded, `${id}: a step ran again after it was recorded`).toEqual(
      recorded.map((signed) => lastTries.get(stepOf(signed))),
    );

    const told = new Set(receipts.filter(({ status }) => status === 'accepted').map(({ requestId }) => requestId));
    const applied = events.filter(({ type }) => type === 'decision.accepted').map(({ requestId }) => requestId);
    expect(applied, id).toEqual([...told]);
  }

  const listed = async () => (await lastword.list({ limit: 1000 })).tasks.filter(({ endedAt }) => endedAt).length;
  await expect.poll(listed).toBe(TASKS + NAMES.length);
  expect(await Promise.all(workers.map((worker) => worker.end('SIGTERM')))).toEqual([0, 0]);
  await server.stop();
  await expect.poll(() => processesNaming(dir)).toEqual([]);

  const total = (count) => played.reduce((sum, one) => sum + count(one), 0);
  const runs = total(({ result }) => result.usage.runs);
  console.log({
    ...{ seed: SEED, tasks: TASKS, seconds, workerKills: KILLS - serverKills, serverKills },
    recordedRuns: runs,
    triesCutShort: tries.length - runs,
    decisionsSent: total(({ receipts }) => receipts.length),
    decisionsApplied: total(({ events }) => events.filter(({ type }) => type === 'decision.accepted').length),
  });
});
