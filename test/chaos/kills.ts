import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';

/** After this a kill no longer waits for its moment. */
const PATIENCE_MS = 25_000;

const anyWorker = (project, die) => ({ project, index: die % project.workers.length });

/** A moment to kill at. `watch` returns a look, which gives the victim once the moment has come. */
function agentStarts(victimOf, pattern = /./) {
  return {
    name: 'an agent had started',
    mostDelayMs: 1500,
    victimOf,
    watch(site, die) {
      const { length } = site.ledger();
      return () => pattern.test(site.ledger().slice(length)) && victimOf(site, die);
    },
  };
}

function isSent(name, signals) {
  const victimOf = ({ server }) => ({ server });
  const watch = (site) => () => site.plays.some(({ sending }) => signals.includes(sending)) && victimOf(site);
  return { name, mostDelayMs: 30, victimOf, watch };
}

/** Temporal tells which worker has the landing. */
function lands(name, projectOf, mostDelayMs) {
  const watch = (site) => async () => {
    const project = projectOf(site);
    await delay(80);
    const [step] = (await site.describe(`landing:${project.name}:main`))?.raw.pendingActivities ?? [];
    const index = project.workers.findIndex(({ pid }) => step?.lastWorkerIdentity?.startsWith(`${pid}@`));
    return index >= 0 && { project, index };
  };
  return { name, mostDelayMs, victimOf: (site, die) => anyWorker(projectOf(site), die), watch };
}

const SHOP_WORKER = agentStarts(({ shop }, die) => anyWorker(shop, die));
const MARKET_WORKER = agentStarts(({ market }, die) => anyWorker(market, die), /^(pulled|draft|byhand)-.*reviewer/m);
const SERVER = agentStarts(({ server }) => ({ server }));

/** Each round of kills takes each of these once, as they come. The server is a third of the victims. */
export const MOMENTS = {
  before: [SHOP_WORKER, SERVER, SHOP_WORKER],
  after: [
    isSent('a comment was being sent', ['comment']),
    isSent('a reopening was being sent', ['reopen', 'land']),
    lands('it was merging a pull request', ({ market }) => market, 1500),
    lands('it was landing', ({ shop }) => shop, 300),
    MARKET_WORKER,
    SHOP_WORKER,
  ],
};

export class Killer {
  kills = [];
  due = [];

  constructor(site, seed, count) {
    this.site = site;
    this.dice = fc.sample(fc.noBias(fc.tuple(fc.nat(1000), fc.nat(1))), { seed, numRuns: count });
  }

  /** One SIGKILL, at the first of these moments to come that has not had its turn. It returns once the victim is back. */
  async kill(moments) {
    if (moments !== this.moments || this.due.length === 0) [this.moments, this.due] = [moments, [...moments]];
    const [share, die] = (await this.dice)[this.kills.length];
    const { moment, victim, isMet } = await this.awaitMoment(die);
    this.due.splice(this.due.indexOf(moment), 1);
    await delay((moment.mostDelayMs * share) / 1000);

    const { server, project, index } = victim;
    const whom = server ? 'the server' : `a worker of ${project.name}`;
    const when = isMet ? moment.name : 'its moment had not come';
    this.kills.push({ at: new Date().toISOString(), whom, when, pid: project?.workers[index].pid });
    await (server ? server.killAndRestart() : project.killAndRestart(index));
  }

  async awaitMoment(die) {
    const { site, due } = this;
    const looks = due.map((moment) => moment.watch(site, die));
    const deadline = Date.now() + PATIENCE_MS;
    let met;
    const isWaiting = () => !met && !site.signal.aborted && Date.now() < deadline && site.open().length > site.idle;
    const watch = async (look, at) => {
      for (; isWaiting(); await delay(20)) {
        const victim = await look();
        if (victim) met ??= { moment: due[at], victim, isMet: true };
      }
    };
    await Promise.race(looks.map(watch));
    met ??= { moment: due[0], victim: due[0].victimOf(site, die), isMet: false };
    return met;
  }
}
