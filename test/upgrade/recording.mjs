// The part of record-format-1.mjs that runs under bubblewrap. All of lastword here is 0.1.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { connect } from '/opt/lastword/dist/client/index.js';
import { startServer } from '/opt/lastword/dist/worker/embedded/server.js';
import {
  ARCHIVE,
  decideInTurn,
  eventsOf,
  filesOn,
  ORACLE,
  placesIn,
  RECORDED_IN,
  startWebhook,
  unpack,
  untilHold,
} from './snapshot.mjs';
import { KILLED, SETTLED, STOPPED, STORIES, UNSEEN } from './stories.mjs';

const require = createRequire('/opt/lastword/');
const { Client, Connection } = require('@temporalio/client');
const { historyToJSON } = require('@temporalio/common/proto-utils');

const HISTORIES = '/opt/test/histories/format-1';
/** 0.1 archives a page of events once it holds more than this. */
const ROOM_FOR_EVENTS = 256 * 1024;

const tasks = Object.fromEntries(Object.entries(STORIES).map(([id, story]) => [id, { ...story }]));
const forEach = (stories, act) => Promise.all(Object.keys(stories).map((id) => act(id, tasks[id])));
const writeJson = (path, value) => writeFileSync(path, gzipSync(JSON.stringify(value), { level: 9 }));

async function until(isTrue) {
  for (const deadline = Date.now() + 120_000; !(await isTrue()); await delay(100))
    assert(Date.now() < deadline, `Never true: ${isTrue}`);
}

async function clientsOf(address, timeoutMs = 60_000) {
  const channelArgs = { 'grpc.max_receive_message_length': -1 };
  const temporal = new Client({ connection: await Connection.connect({ address, channelArgs }) });
  return { temporal, lastword: await connect({ client: temporal, taskQueue: 'lastword', timeoutMs }) };
}

async function up({ repo, stateRoot }, variables) {
  const env = { ...process.env, ...variables, LASTWORD_STATE_DIR: stateRoot };
  const cli = async (...args) => {
    const command = ['/opt/lastword/dist/cli/main.js', ...args, '--json'];
    return JSON.parse((await promisify(execFile)('node', command, { cwd: repo, env })).stdout);
  };
  return { cli, ...(await clientsOf((await cli('up')).address)) };
}

function makeShop({ repo }) {
  cpSync('/opt/test/upgrade/shop', repo, { recursive: true });
  const git = (...args) => execFileSync('git', args, { cwd: repo });
  git('init', '--quiet', '--template=', '--initial-branch=main');
  git('config', 'user.name', 'Lead');
  git('config', 'user.email', 'lead@example.com');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Open the shop');
}

async function begin({ lastword }, id, story) {
  const task = await lastword.start({ id, ...story.input });
  story.receipts = await decideInTurn(task, story.before);
  if (story.hold) await untilHold(task, story.hold);
}

async function reportOf({ lastword }, id) {
  return { state: await lastword.task(id).state(), events: await eventsOf(lastword.task(id)) };
}

function logsOf({ stateDir }, id) {
  const all = readdirSync(join(stateDir, 'logs'), { recursive: true }).sort();
  const names = all.filter((name) => name.startsWith(`${id}/`));
  const read = (name) => readFileSync(join(stateDir, 'logs', name), 'utf8');
  return names.map((name) => ({ name, text: read(name) }));
}

const lingers = (places, id) => logsOf(places, id).some(({ text }) => text.includes('Taking my time.'));

/**
 * Has three pages of refusals archived. Before each, the events fill their room to the very byte, so
 * a message that is one letter longer moves the archiving, and the history no longer replays.
 */
async function fillArchive({ temporal, lastword }, id, hold) {
  const handle = temporal.workflow.getHandle(id);
  const room = async () => {
    const events = await handle.query('events', 0);
    const sizes = events.map((event) => Buffer.byteLength(JSON.stringify(event)));
    return sizes.reduce((left, size) => left - size, ROOM_FOR_EVENTS - '[]'.length);
  };
  const refused = [
    ['rescope', { by: 7, hold: 'one', comment: [], requestId: 0, extra: true }],
    ['approve', { by: '', hold: 0, commit: 'tip' }],
    ['requestChanges', { by: 'lead', hold, comment: '' }],
    ['reassign', null],
    ['merge', { by: 'lead' }],
    ['approve', { by: 'stranger', hold }],
    ['approve', { by: 'lead', hold: 1 }],
    ['resume', { by: 'lead', hold }],
  ];
  const task = lastword.task(id);
  const pad = (length) => task.reassign({ by: 'lead', hold, to: 'lead', comment: 'x'.repeat(length) });
  for (let page = 1; page <= 3; page++) {
    while ((await room()) > 10_000)
      await Promise.all([...refused, ...refused, ...refused].map((signal) => handle.signal(...signal)));
    const before = await room();
    await pad(1);
    const left = await room();
    await pad(left - (before - left) + 1);
    assert.equal(await room(), 0);
    // Replay lets an activity come early unless it overtakes another command, such as this upsert.
    await task.reassign({ by: 'lead', hold, to: 'deputy' });
    await until(async () => (await room()) > 100_000);
    await task.reassign({ by: 'deputy', hold, to: 'lead' });
  }
}

async function swell({ temporal }, id) {
  const handle = temporal.workflow.getHandle(id);
  const { runId } = await handle.describe();
  while ((await handle.describe()).runId === runId) {
    await handle.signal('junk', 'x'.repeat(1024 * 1024));
    await Promise.all([handle.query('state'), delay(500)]);
  }
}

/** Leaves out what the workflow never reads, as test/durability/histories.ts does. */
function tidyHistory(key, value) {
  if (key === 'stackTrace') return undefined;
  if (typeof value === 'string') return value.replace(/\d+@shop/, 'worker');
  return value?.signalName === 'junk' ? { ...value, input: undefined } : value;
}

/** Every run of a workflow, oldest first. */
async function historiesOf({ temporal }, workflowId, runId) {
  const history = await temporal.workflow.getHandle(workflowId, runId).fetchHistory();
  const earlier = history.events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  return [...(earlier ? await historiesOf({ temporal }, workflowId, earlier) : []), history];
}

/** The latest run of each task, and of the notification. Earlier runs are the same at both moments. */
async function writeHistories(session, moment, ids) {
  const write = (name, history) =>
    writeJson(join(HISTORIES, `upgrade-${name}.json.gz`), JSON.parse(historyToJSON(history), tidyHistory));
  for (const id of ids) {
    const runs = await historiesOf(session, id);
    for (const [index, run] of runs.entries()) {
      const closed = index < runs.length - 1 || id.startsWith('finished-');
      write(`${id}.${closed ? 'closed' : moment}-${index + 1}`, run);
    }
  }
  const [{ events }] = await historiesOf(session, 'notifying');
  const child = events.find((event) => event.startChildWorkflowExecutionInitiatedEventAttributes);
  const { workflowId } = child.startChildWorkflowExecutionInitiatedEventAttributes;
  write(`notification.${moment}-1`, (await historiesOf(session, workflowId))[0]);
}

async function settleAndKill(places, variables) {
  const session = await up(places, variables);
  await forEach(SETTLED, async (id, story) => {
    await begin(session, id, story);
    if (!story.hold) await session.lastword.task(id).result();
  });
  await session.cli('learn', 'finished-approved');
  await fillArchive(session, 'archived', tasks.archived.hold);
  await swell(session, 'continued');
  await begin(session, 'killed', tasks.killed);
  await until(() => lingers(places, 'killed'));
  await forEach({ ...SETTLED, ...KILLED }, async (id, story) => {
    story.snapshot = await reportOf(session, id);
  });
  const { identity } = JSON.parse(readFileSync(join(places.stateDir, 'embedded.json'), 'utf8'));
  process.kill(Number.parseInt(identity, 10), 'SIGKILL');
  await delay(2500);
}

/** It has to be over before Temporal misses the killed try's heartbeat, which takes 20 seconds. */
async function startAndStop(places, variables) {
  const session = await up(places, variables);
  const has = async (id, isWanted) => (await eventsOf(session.lastword.task(id))).some(isWanted);
  await forEach(STOPPED, (id, story) => begin(session, id, story));
  await until(() => ['inside-worker', 'inside-check', 'inside-review'].every((id) => lingers(places, id)));
  await until(() => has('inside-review', ({ type, run }) => type === 'run.finished' && run === 5));
  await until(() => has('rate-limited', ({ type }) => type === 'run.waiting'));
  await until(async () => (await session.lastword.task('notifying').undelivered()).length > 0);
  await forEach(STOPPED, async (id, story) => {
    story.snapshot = await reportOf(session, id);
  });
  await session.cli('down');
  assert(!logsOf(places, 'killed').some(({ name }) => name.endsWith('.patch')), 'Too slow: record again');
}

async function storeWithNoWorker({ stateDir }) {
  const stop = new AbortController();
  const database = join(stateDir, 'temporal.db');
  const server = await startServer({ cli: 'temporal', database, preferred: {}, signal: stop.signal });
  const session = await clientsOf(server.address, 1000);
  const { lastword } = session;
  await forEach(UNSEEN, (id, { input }) => lastword.start({ id, ...input }));
  await forEach(STORIES, async (id, { stored }) => {
    for (const { signal, ...fields } of stored)
      assert.equal((await lastword.task(id).decide(signal, fields)).status, 'pending');
  });
  await until(async () => (await lastword.list()).tasks.length === Object.keys(STORIES).length);
  for (const row of (await lastword.list()).tasks) {
    const { runId } = await session.temporal.workflow.getHandle(row.id).describe();
    tasks[row.id].snapshot = { state: null, events: [], ...tasks[row.id].snapshot, row, runId };
  }
  const [undelivered] = await lastword.task('notifying').undelivered();
  // No worker has touched `unseen`, so it has nothing to replay yet.
  await writeHistories(session, 'open', Object.keys({ ...SETTLED, ...KILLED, ...STOPPED }));
  stop.abort();
  await server.ended;
  return undelivered;
}

/** What 0.1 makes of a copy of the snapshot. */
async function goOn(places) {
  const webhook = await startWebhook();
  const session = await up(places, { HOOK_URL: webhook.url });
  const { lastword } = session;
  const reminded = ({ type }) => type === 'hold.reminder';
  await until(async () => (await eventsOf(lastword.task('reminder-due'))).some(reminded));
  await forEach(STORIES, async (id, story) => {
    await decideInTurn(lastword.task(id), story.after);
    const { branch } = await lastword.task(id).result();
    story.end = { ...(await reportOf(session, id)), files: filesOn(places.repo, branch) };
  });
  await until(async () => (await lastword.task('notifying').undelivered()).length === 0);
  await until(async () => (await lastword.list()).tasks.every(({ endedAt }) => endedAt));
  for (const row of (await lastword.list()).tasks) tasks[row.id].end.row = row;
  await writeHistories(session, 'closed', Object.keys(STORIES));
  await session.cli('down');
}

const places = placesIn(RECORDED_IN);
const webhook = await startWebhook(({ state }) => state.id !== 'notifying');
const variables = { HOOK_URL: webhook.url, BEFORE_UPGRADE: '1' };
mkdirSync(HISTORIES, { recursive: true });
makeShop(places);
await settleAndKill(places, variables);
await startAndStop(places, variables);
const undelivered = await storeWithNoWorker(places);
for (const [id, { snapshot }] of Object.entries(tasks)) snapshot.logs = logsOf(places, id);
const anonymous = ['--owner=0', '--group=0', '--numeric-owner'];
execFileSync('tar', ['-I', 'gzip -9', '-cf', ARCHIVE, ...anonymous, '-C', RECORDED_IN, 'shop', 'state']);
await goOn(unpack(join(RECORDED_IN, 'copy')));
writeJson(ORACLE, { tasks, undelivered });
process.exit();
