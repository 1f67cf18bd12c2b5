import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { folderKeptOnFailure, watchForFailure } from '../chaos/diagnosis.ts';
import { Killer, MOMENTS } from '../chaos/kills.ts';
import { HAS_OLD_RELEASE } from '../chaos/old-release.ts';
import {
  acceptedIn,
  expectAsUndisturbed,
  expectEachDecisionOnce,
  expectEachLandedOnce,
  expectNoRunRepeated,
  expectOnePullRequestEach,
  isUnrecordedMerge,
  triesIn,
} from '../chaos/oracle.ts';
import { Person } from '../chaos/person.ts';
import { Site } from '../chaos/site.ts';
import { CALM, nameOf, planTasks } from '../chaos/stories.ts';
import { processesNaming } from '../durability/processes.ts';

const TASKS = Number(process.env.CHAOS_TASKS ?? 31);
const KILLS = Number(process.env.CHAOS_KILLS ?? 9);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const MOST_OPEN = 40;

const UPGRADE = HAS_OLD_RELEASE ? 'an upgrade from 0.1' : 'NO UPGRADE, since this clone lacks the commit of 0.1';
const isCalm = ({ id }) => id.includes('-calm');

async function until(site, isDone) {
  while (!isDone()) await delay(50, undefined, { signal: site.signal });
}

/** Tasks are fed in between the kills, so that each kill meets work under way. */
async function feedAndKill(site, ids, kills, kill, optionsOf) {
  let fed = 0;
  for (let turn = 1; turn <= kills; turn++) {
    for (; fed < (ids.length * turn) / kills; fed++) {
      await until(site, () => site.open().length - site.idle < MOST_OPEN);
      new Person(site, ids[fed], optionsOf(fed));
    }
    await kill();
  }
}

/** Returns the status of each open task between the last worker of 0.1 and the first of today. */
async function playAll(site, killer) {
  const { before, last, after } = planTasks(TASKS);
  const killsBefore = Math.round(KILLS / 3);
  await Promise.all(CALM.before.map((id) => new Person(site, id).played));

  const everyOtherSlow = (index) => ({ noisy: true, slow: index % 2 === 1 });
  await feedAndKill(site, before, killsBefore, () => killer.kill(MOMENTS.before), everyOtherSlow);
  await until(site, () => site.open().some(({ slow, hold }) => slow && hold));
  new Person(site, last, { noisy: true });
  await until(site, () => site.ledger().includes(`${last}/`));
  const atUpgrade = await site.upgrade();

  const noisy = () => ({ noisy: true });
  await feedAndKill(site, after, KILLS - killsBefore, () => killer.kill(MOMENTS.after), noisy);
  for (const id of CALM.after) new Person(site, id);
  await until(site, () => site.open().length === 0);
  return atUpgrade;
}

async function judge(site, atUpgrade) {
  const { plays, shop, market, forge } = site;
  expect(plays.filter((play) => !isCalm(play))).toHaveLength(TASKS);
  expect(atUpgrade).toEqual(expect.arrayContaining(['running', 'waiting']));
  expect(readdirSync(site.stateRoot).filter((name) => name.startsWith('shop-'))).toHaveLength(1);

  const tries = triesIn(site.ledger());
  for (const play of plays) {
    const calm = plays.find((other) => isCalm(other) && nameOf(other.id) === nameOf(play.id));
    expectAsUndisturbed(play, calm);
    expectNoRunRepeated(play, tries);
    expectEachDecisionOnce(play);
  }
  const mergedIn = (project) => plays.filter((play) => play.project === project && play.story.ends === 'merged');
  expectEachLandedOnce(shop.repo.dir, mergedIn(shop));
  expectEachLandedOnce(forge.inner.cloneUrl, mergedIn(market));
  expect(shop.repo.git('status', '--porcelain', '--untracked-files=no')).toBe('');
  await expectOnePullRequestEach(forge, mergedIn(market));

  const lists = () => Promise.all([shop, market].map(({ lastword }) => lastword.list({ limit: 1000 })));
  const ended = async () => (await lists()).flatMap(({ tasks }) => tasks.filter(({ endedAt }) => endedAt));
  await expect.poll(ended).toHaveLength(plays.length);
  const workers = [...shop.workers, ...market.workers];
  expect(await Promise.all(workers.map((worker) => worker.end('SIGTERM')))).toEqual([0, 0, 0]);
  await site.server.stop();
  await expect.poll(() => processesNaming(site.dir)).toEqual([]);
}

function tally(names) {
  const counts = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** Of the disturbed tasks alone. */
function figuresOf(site, kills, atUpgrade) {
  const plays = site.plays.filter((play) => !isCalm(play));
  const total = (count) => plays.reduce((sum, play) => sum + count(play), 0);
  const times = plays.flatMap(({ result }) => [result.startedAt, result.endedAt].map(Date.parse));
  const recordedRuns = total(({ result }) => result.usage.runs);
  const { running, waiting: held } = tally(atUpgrade);
  return {
    ...{ seed: SEED, tasks: plays.length, seconds: Math.round((Math.max(...times) - Math.min(...times)) / 1000) },
    begunOnOldRelease: HAS_OLD_RELEASE ? total(({ beganBeforeUpgrade }) => Number(beganBeforeUpgrade)) : 0,
    atUpgrade: { running, held },
    kills: tally(kills.map(({ whom }) => whom)),
    killedWhen: tally(kills.map(({ when }) => when)),
    recordedRuns,
    triesCutShort: triesIn(site.ledger()).filter((signed) => !signed.includes('-calm')).length - recordedRuns,
    decisionsSent: total(({ receipts }) => receipts.length),
    decisionsApplied: total(({ events }) => acceptedIn(events).length),
    comments: total(({ comments }) => comments.length),
    reopened: total(({ events }) => acceptedIn(events).filter(({ signal }) => signal === 'reopen').length),
    merged: total(({ result }) => Number(result.status === 'merged')),
    pullRequests: total(({ result }) => Number(!!result.pullRequest)),
    unrecordedMerges: plays.filter(isUnrecordedMerge).length,
    mergeRounds: total(({ events }) => events.filter(({ type }) => type === 'conflict').length),
  };
}

test(`${TASKS} tasks end as they do undisturbed, through ${KILLS} kills and ${UPGRADE}`, {
  timeout: 600_000 + TASKS * 15_000,
}, async () => {
  let [site, killer] = [];
  site = await Site.open(folderKeptOnFailure(() => ({ plays: site?.plays, kills: killer?.kills })));
  killer = new Killer(site, SEED, KILLS);
  const atUpgrade = await Promise.race([playAll(site, killer), watchForFailure(site)]);
  await judge(site, atUpgrade);
  console.log(figuresOf(site, killer.kills, atUpgrade));
});
