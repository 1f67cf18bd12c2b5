import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Client, Connection } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import getPort from 'get-port';
import pRetry from 'p-retry';
import { connect } from '../../dist/client/index.js';
import { runProcess } from '../../dist/host/process/run.js';
import { ensureTemporalCli } from '../../dist/host/temporal-cli.js';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const node = (args, options) => promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 28, ...options });
const MAIN = here('../../dist/cli/main.js');

const cleanups = [];
let cleaning = Promise.resolve();

/** One at a time, also when a signal asks for it meanwhile: a server must stop before its folder goes. */
export function cleanUp() {
  cleaning = cleaning.then(async () => {
    while (cleanups.length > 0) await cleanups.pop()();
  });
  return cleaning;
}

function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'lastword-bench-'));
  cleanups.push(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

function inBackground(command, options) {
  const stop = new AbortController();
  const ended = runProcess({
    command,
    cwd: '/',
    env: process.env,
    ...options,
    signal: stop.signal,
    onStdout() {},
    onStderr() {},
  });
  cleanups.push(() => {
    stop.abort();
    return ended;
  });
}

/** A dev server with a database file and no other setting, and the baseline's worker on it. */
export async function stockServer() {
  const port = await getPort();
  const address = `127.0.0.1:${port}`;
  const cli = await ensureTemporalCli(console.error);
  inBackground([
    cli,
    'server',
    'start-dev',
    '--ip',
    '127.0.0.1',
    '--port',
    String(port),
    '--headless',
    '--db-filename',
    join(scratch(), 'db'),
  ]);
  return { address, baseline: await baselineOn({ address }) };
}

/** Starts the baseline's worker on a server, and returns what runs that many rounds of it. */
export async function baselineOn(options) {
  const connection = await pRetry(() => Connection.connect(options), { retries: 5 });
  await pRetry(() => connection.workflowService.describeNamespace({ namespace: 'default' }), { retries: 5 });
  const native = await NativeConnection.connect(options);
  const worker = await Worker.create({
    connection: native,
    taskQueue: 'baseline',
    workflowsPath: here('baseline-workflow.mjs'),
    activities: { nothing: async () => {} },
  });
  const running = worker.run();
  cleanups.push(async () => {
    worker.shutdown();
    await running;
    await Promise.all([native.close(), connection.close()]);
  });
  const client = new Client({ connection });
  return (rounds) =>
    client.workflow.execute('baseline', { taskQueue: 'baseline', workflowId: nextId('baseline'), args: [rounds] });
}

let ids = 0;
export const nextId = (kind) => `${kind}-${++ids}`;

/** A repository with instant agents: on its embedded server or, given an `address`, with a worker on that one. */
export async function project({ files = 10, config = {}, address } = {}) {
  const home = scratch();
  const repo = join(home, 'repo');
  for (let index = 0; index < files; index++) {
    const path = join(repo, `part-${index % 20}`, `module-${Math.floor(index / 20) % 50}`, `file-${index}.txt`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `line of file ${index}\n`.repeat(50));
  }
  const git = (...args) => execFileSync('git', ['-c', 'gc.auto=0', ...args], { cwd: repo, stdio: 'pipe' });
  git('init', '--quiet', '--initial-branch=main');
  git('config', 'user.name', 'Lead');
  git('config', 'user.email', 'lead');
  git('add', '--all');
  git('commit', '--quiet', '--message=Start');
  git('gc', '--quiet');
  const agent = {
    command: ['sh', here('agent.sh')],
    env: { REPO: repo },
  };
  writeFileSync(
    join(repo, 'lastword.yaml'),
    JSON.stringify({
      taskQueue: 'bench',
      agents: { instant: agent },
      policy: { worker: 'instant' },
      sandbox: { write: [home] },
      ...config,
    }),
  );

  const env = {
    ...process.env,
    LASTWORD_STATE_DIR: join(home, 'state'),
    ...(address && { TEMPORAL_ADDRESS: address }),
  };
  const cli = (...args) => node([MAIN, ...args], { cwd: repo, env });
  if (address) inBackground([process.execPath, MAIN, 'worker'], { cwd: repo, env });
  else cleanups.push(() => cli('down'));
  const up = address ? { address } : JSON.parse((await cli('up', '--json')).stdout);
  const lastword = await connect({ taskQueue: 'bench', address: up.address, timeoutMs: 60_000 });
  cleanups.push(lastword.close);

  const start = (kind, input) =>
    lastword.start({ id: nextId(kind), request: 'Add a date filter', responsibleUserId: 'lead', ...input });
  /** Runs a task whose reviewer approves the last of `rounds`. */
  const complete = async (rounds, input) => {
    const task = await start(`task-until-${rounds - 1}`, input);
    const { status, outcome } = await task.result();
    if (status !== 'approved') throw new Error(outcome);
    return task;
  };
  return { ...up, home, repo, git, cli, lastword, start, complete };
}

/** The events up to the task's end or its hold. */
export async function settled(task) {
  const events = [];
  for await (const event of task.events()) if (events.push(event) && event.type === 'hold.opened') break;
  return events;
}

export async function heldTasks({ start }, count, input = { policy: { maxReviewRounds: 1 } }) {
  const tasks = [];
  while (tasks.length < count) {
    tasks.push(await start('never', input));
    await settled(tasks.at(-1));
  }
  return tasks;
}

/** How long each round took, from one review to the next. The first, which makes the checkouts, has no entry. */
export async function roundTimes(task) {
  const times = (await settled(task)).filter(({ type }) => type === 'review').map(({ at }) => Date.parse(at));
  return times.slice(1).map((time, index) => time - times[index]);
}

/** The name and text of each of a task's log files that ends in `suffix`, oldest first. */
export function logsOf({ stateDir }, { id }, suffix) {
  const dir = join(stateDir, 'logs', id);
  const names = readdirSync(dir).filter((name) => name.endsWith(suffix));
  return names.sort().map((name) => ({ name, text: readFileSync(join(dir, name), 'utf8') }));
}
