import { setMaxListeners } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { expect, onTestFinished } from 'vitest';
import { killableServer, spawnWorker } from '../durability/processes.ts';
import { startHost } from '../forges/hosts.ts';
import { runCli } from '../support/cli.ts';
import { makeRepository } from '../support/repository.ts';
import { buildOldRelease, HAS_OLD_RELEASE } from './old-release.ts';
import { CHECKS } from './stories.ts';

const AGENT = fileURLToPath(new URL('agent.sh', import.meta.url));
const TODAY = fileURLToPath(new URL('../../dist', import.meta.url));

/** A repository with a queue of its name, and the workers and the client of one release. */
class Project {
  workers = [];

  constructor(site, name) {
    this.site = site;
    this.name = name;
    this.repo = makeRepository(undefined, join(site.dir, name));
    this.config = join(this.repo.dir, 'lastword.yaml');
  }

  configure(settings) {
    const agent = (name) => [name, { command: ['sh', AGENT, this.site.marks, name], attempts: 1 }];
    const agents = Object.fromEntries(['coder', 'critic', 'second'].map(agent));
    const policy = { worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }] };
    const common = { taskQueue: this.name, concurrency: 4, checks: CHECKS, agents, policy };
    writeFileSync(this.config, JSON.stringify({ ...common, ...settings }));
  }

  async start(dist, workerCount) {
    this.dist = dist;
    await Promise.all(Array.from({ length: workerCount }, (_, index) => this.startWorker(index)));
    const { connect } = await import(join(dist, 'client/index.js'));
    const lastword = await connect({ taskQueue: this.name, address: this.site.server.address });
    onTestFinished(() => lastword.close());
    this.lastword = lastword;
  }

  async startWorker(index) {
    const worker = await spawnWorker(this.config, this.site.env, join(this.dist, 'cli/main.js'));
    onTestFinished(() => appendFileSync(join(this.site.dir, `${this.name}-${worker.pid}.log`), worker.log));
    this.workers[index] = worker;
  }

  async killAndRestart(index) {
    const worker = this.workers[index];
    expect(await worker.end('SIGKILL'), worker.log).toBeNull();
    await this.startWorker(index);
  }
}

/** One Temporal server, and two projects: `shop` is local and begins on 0.1, and `market` has a forge. */
export class Site {
  plays = [];
  /** The people who wait for the upgrade. */
  idle = 0;
  isUpgraded = false;
  upgraded = new Promise((resolve) => {
    this.announceUpgrade = resolve;
  });

  static async open(dir) {
    const site = new Site(dir);
    await site.start();
    return site;
  }

  constructor(dir) {
    this.dir = dir;
    this.marks = join(dir, 'marks');
    this.stateRoot = join(dir, 'state');
    this.sandbox = { write: [this.marks] };
    this.shop = new Project(this, 'shop');
    this.market = new Project(this, 'market');
    mkdirSync(this.marks);
    const finished = new AbortController();
    onTestFinished(() => finished.abort());
    this.signal = finished.signal;
    setMaxListeners(0, this.signal);
  }

  async start() {
    const host = await startHost('gitea');
    onTestFinished(host.stop);
    this.forge = await host.addRepository();
    this.market.repo.git('push', '--quiet', this.forge.pushUrl, 'main');
    this.market.repo.git('remote', 'add', 'origin', this.forge.inner.cloneUrl);

    this.server = await killableServer(this.dir);
    const { address } = this.server;
    this.env = { TEMPORAL_ADDRESS: address, LASTWORD_STATE_DIR: this.stateRoot, FORGE_TOKEN: host.users.bot.token };
    this.temporal = new Client({ connection: await Connection.connect({ address }) });
    onTestFinished(() => this.temporal.connection.close());
    this.shop.configure(HAS_OLD_RELEASE ? {} : { sandbox: this.sandbox });
    await this.shop.start(HAS_OLD_RELEASE ? await buildOldRelease() : TODAY, 2);
  }

  /** As the changelog says to. One old worker drains, and one is killed. Returns Temporal's view of the tasks between. */
  async upgrade() {
    const { shop, market, sandbox } = this;
    const [drained, killed] = shop.workers;
    expect(await Promise.all([drained.end('SIGTERM'), killed.end('SIGKILL')]), drained.log).toEqual([0, null]);
    const between = await Promise.all(this.open().map(({ id }) => this.describe(id)));

    shop.configure({ sandbox });
    expect(await runCli(['check'], { cwd: shop.repo.dir, env: this.env })).toMatchObject({ code: 0 });
    market.configure({ sandbox, forge: { type: 'gitea', token: '${FORGE_TOKEN}', pollEvery: '2s' } });
    await Promise.all([shop.start(TODAY, 2), market.start(TODAY, 1)]);
    this.isUpgraded = true;
    this.announceUpgrade();
    return between.map((each) => each?.searchAttributes.LastwordStatus?.[0]);
  }

  /** Undefined if there is no such workflow, or no server. */
  describe(id) {
    return this.temporal.workflow
      .getHandle(id)
      .describe()
      .catch(() => undefined);
  }

  open() {
    return this.plays.filter(({ result }) => !result);
  }

  ledger() {
    return readFileSync(join(this.marks, 'ledger'), 'utf8');
  }
}
