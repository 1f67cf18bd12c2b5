import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Client, Connection } from '@temporalio/client';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { connect } from '../../dist/client/index.js';
import { runCli } from '../support/cli.ts';
import { repositoryAt } from '../support/repository.ts';
import { decideInTurn, eventsOf, filesOn, ORACLE, startWebhook, unpack } from '../upgrade/snapshot.mjs';

// Opens a state directory that the release 0.1 left. For each task of stories.mjs, the oracle has
// what 0.1 reported of it then (`snapshot`), and after taking a copy of it further (`end`).
const oracle = JSON.parse(gunzipSync(readFileSync(ORACLE)));

const ALL = Object.keys(oracle.tasks);
const idsWhere = (isWanted) => ALL.filter((id) => isWanted(oracle.tasks[id], id));
const FINISHED = idsWhere(({ snapshot }) => snapshot.row.endedAt);
const HELD = idsWhere(({ hold, stored }) => hold && stored.length === 0);
const OPEN = ALL.filter((id) => !FINISHED.includes(id));

let root, places, webhook, connection, temporal, lastword;

async function cli(...args) {
  const env = {
    LASTWORD_STATE_DIR: places.stateRoot,
    TEMPORAL_CLI_PATH: inject('temporal').cli,
    HOOK_URL: webhook.url,
  };
  const { code, stdout, stderr, json } = await runCli([...args, '--json'], { cwd: places.repo, env });
  expect(code, stdout + stderr).toBe(0);
  return json();
}

beforeAll(async () => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'lastword-test-')));
  places = unpack(root);
  webhook = await startWebhook();
  const { address, apiKey, taskQueue } = await cli('up');
  connection = await Connection.connect({ address, apiKey, tls: false });
  temporal = new Client({ connection });
  lastword = await connect({ address, apiKey, tls: false, taskQueue, timeoutMs: 60_000 });
});

afterAll(async () => {
  await Promise.all([lastword?.close(), connection?.close()]);
  await cli('down');
  webhook.server.close();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

const pick = (object, ...keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);
const rowsById = (rows) => Object.fromEntries(rows.map((row) => [row.id, row]));

/** Reminders are left out, since they depend on how long ago the snapshot was made. */
async function eventsSinceSnapshot(id) {
  const events = (await eventsOf(lastword.task(id))).slice(oracle.tasks[id].snapshot.events.length);
  return events.filter(({ type }) => type !== 'hold.reminder');
}

describe('before anyone decides', () => {
  test('every task that was merely held moves to a new run by itself, with no event', async () => {
    const runOf = async (id) => (await temporal.workflow.getHandle(id).describe()).runId;
    for (const id of HELD) {
      await expect.poll(() => runOf(id), { message: id }).not.toBe(oracle.tasks[id].snapshot.runId);
      expect(await eventsSinceSnapshot(id), id).toEqual([]);
    }
  });

  test.each(FINISHED)('%s reads as it ended', async (id) => {
    expect(await lastword.task(id).result()).toMatchObject(oracle.tasks[id].snapshot.state);
  });

  test.each(HELD)('%s is held as it was', async (id) => {
    const { seq: _, ...state } = oracle.tasks[id].snapshot.state;
    expect(await lastword.task(id).state()).toMatchObject(state);
    expect(await eventsSinceSnapshot(id)).toEqual([]);
  });

  test('the list has every task once, and the same rows for those at rest', async () => {
    // A task that is moving to a new run may be missing from the list for a moment.
    const ids = async () => (await lastword.list()).tasks.map(({ id }) => id).sort();
    await expect.poll(ids).toEqual(ALL.toSorted());
    const rows = [...FINISHED, ...HELD].map((id) => oracle.tasks[id].snapshot.row);
    await expect.poll(async () => rowsById((await lastword.list()).tasks)).toMatchObject(rowsById(rows));
  });

  test('a hold that was reassigned is in the inbox of its new assignee', async () => {
    const inbox = async () => (await lastword.inbox('deputy')).tasks.map(({ id }) => id);
    await expect.poll(inbox).toEqual(['held-reassigned']);
  });

  test.each(['finished-approved', 'held-cap'])('the command line shows %s', async (id) => {
    const { state } = oracle.tasks[id].snapshot;
    expect(await cli('show', id)).toMatchObject(pick(state, 'status', 'commit', 'hold', 'findings'));
  });

  test.each(idsWhere(({ before }) => before.length > 0))(
    '%s answers for its old decisions, and applies none twice',
    async (id) => {
      const { before, receipts } = oracle.tasks[id];
      for (const [index, { signal, ...fields }] of before.entries()) {
        // A refused decision that is sent again is judged again, so only its receipt is asked for.
        const receipt =
          receipts[index].status === 'accepted'
            ? await lastword.task(id).decide(signal, fields)
            : await temporal.workflow.getHandle(id).query('receipt', fields.requestId);
        expect(receipt).toMatchObject(receipts[index]);
      }
      expect(await eventsSinceSnapshot(id)).toEqual([]);
    },
  );

  test('a reminder that fell due meanwhile is given', async () => {
    const reminders = async () => ofType(await eventsOf(lastword.task('reminder-due')), 'hold.reminder');
    await expect.poll(reminders).toContainEqual(expect.objectContaining({ hold: 1, assignees: ['lead'] }));
  });

  test('the notification that was still being tried is delivered', async () => {
    const { deliveryId, event } = oracle.undelivered;
    const deliveries = () => webhook.delivered.filter((body) => body.deliveryId === deliveryId);
    await expect.poll(deliveries).toMatchObject([{ type: event, state: { id: 'notifying', status: 'waiting' } }]);
    await expect.poll(() => lastword.task('notifying').undelivered()).toEqual([]);
  });
});

describe('with the decisions that 0.1 was given', () => {
  /** For each task, a promise of all that there is to read once it has ended. */
  const ends = {};
  const fewAtATime = pLimit(3);

  async function takeToEnd(id) {
    const task = lastword.task(id);
    const receipts = await decideInTurn(task, oracle.tasks[id].after);
    expect(receipts.filter(({ status }) => status !== 'accepted')).toEqual([]);
    return { state: await task.result(), events: await eventsOf(task), logs: await fewAtATime(() => cli('logs', id)) };
  }

  beforeAll(() => {
    for (const id of ALL) {
      ends[id] = takeToEnd(id);
      // The task's own tests report it.
      ends[id].catch(() => {});
    }
  });
  afterAll(() => Promise.allSettled(Object.values(ends)));

  const outlineOf = (state) => ({
    ...pick(state, 'status', 'stage', 'phase', 'round', 'changesRequestedCount', 'hold'),
    ...pick(state, 'request', 'spec', 'rootCause', 'responsibleUserId', 'createdByUserId', 'metadata'),
    ...pick(state, 'findings', 'followUps', 'branch', 'baseCommit', 'change'),
    passes: state.passes.map((pass) => pick(pass, 'stage', 'kind', 'by')),
    checks: state.checks.status,
    runs: state.usage.runs,
  });

  const courseOf = (events) => ({
    reviews: ofType(events, 'review').map((event) =>
      pick(event, 'source', 'verdict', 'phase', 'round', 'changesRequestedCount'),
    ),
    holds: ofType(events, 'hold.opened').map(({ hold }) => pick(hold, 'number', 'reason', 'assignees')),
    decisions: ofType(events, 'decision.accepted').map((event) => pick(event, 'signal', 'hold', 'requestId')),
  });

  /** The logs of the runs that began after the upgrade. */
  async function newLogs(id) {
    const old = oracle.tasks[id].snapshot.logs.filter(({ name }) => name.endsWith('.log'));
    return (await ends[id]).logs.slice(old.length).filter(({ run }) => run);
  }

  test.each(OPEN)('%s comes to the same end, by the same course', async (id) => {
    const [{ state, events }, { end }] = [await ends[id], oracle.tasks[id]];
    expect(outlineOf(state)).toMatchObject(outlineOf(end.state));
    expect(courseOf(events)).toEqual(courseOf(end.events));
    expect(filesOn(places.repo, state.branch)).toEqual(end.files);
  });

  test.each(ALL)('%s keeps its events, and numbers the new ones on with no gap', async (id) => {
    const [{ state, events }, { snapshot }] = [await ends[id], oracle.tasks[id]];
    expect(events.slice(0, snapshot.events.length)).toMatchObject(snapshot.events);
    expect(events.map(({ seq }) => seq)).toEqual(Array.from({ length: state.seq }, (_, index) => index + 1));
  });

  test.each(OPEN)('%s repeats no recorded run', async (id) => {
    const { snapshot, end } = oracle.tasks[id];
    const recorded = ofType(snapshot.events, 'run.finished').map(({ run }) => run);
    expect((await newLogs(id)).filter(({ run }) => recorded.includes(run))).toEqual([]);
    const paidRuns = (events) =>
      ofType(events, 'run.finished')
        .flatMap(({ role, agent, usage }) => (usage ? `${role} ${agent}` : []))
        .sort();
    expect(paidRuns((await ends[id]).events)).toEqual(paidRuns(end.events));
  });

  test.each(['held-cap', 'held-reassigned', 'archived', 'continued', 'stored-request-changes'])(
    'the old comments of %s are in every later prompt',
    async (id) => {
      const { before, stored } = oracle.tasks[id];
      const comments = [...before, ...stored].flatMap(({ comment }) => comment ?? []);
      const logs = await newLogs(id);
      expect(logs.length * comments.length).toBeGreaterThan(0);
      for (const { prompt } of logs) for (const comment of comments) expect(prompt).toContain(comment);
    },
  );

  test('a blocked worker is given its old question with the answer', async () => {
    const [{ prompt }] = await newLogs('held-blocked');
    expect(prompt).toMatch(/Which column has the date\?.*Use the column placed_at\./s);
  });

  test.each(idsWhere(({ stored }) => stored.length > 0))('%s has a receipt for the stored decision', async (id) => {
    await ends[id];
    const [{ signal, ...fields }] = oracle.tasks[id].stored;
    expect(await lastword.task(id).decide(signal, fields)).toMatchObject({ status: 'accepted' });
  });

  test('the old lessons reach a worker', async () => {
    const [{ prompt }] = await newLogs('unseen');
    expect(prompt).toContain('Keep dates in the time zone of the shop.');
  });

  test('the old prompts and transcripts can be read', async () => {
    for (const id of ALL) {
      const texts = (await ends[id]).logs.flatMap(({ prompt, transcript }) => [prompt, transcript]);
      const old = oracle.tasks[id].snapshot.logs.filter(({ name }) => !name.endsWith('.patch'));
      expect(old.filter(({ text }) => !texts.includes(text)).map(({ name }) => basename(name))).toEqual([]);
    }
  });

  test.each(['killed', 'inside-worker'])('what the stopped try of %s left is kept as a patch', async (id) => {
    const patches = (await ends[id]).logs.flatMap(({ leftovers }) => leftovers ?? []);
    expect(patches.map((path) => readFileSync(path, 'utf8'))).toEqual([expect.stringContaining('+Half done.')]);
  });

  test('the list has the same ends', async () => {
    await Promise.all(Object.values(ends));
    const outline = (row) => ({
      ...pick(row, 'id', 'status', 'title', 'phase', 'round', 'rounds', 'hold'),
      runs: row.usage.runs,
    });
    const byId = (a, b) => a.id.localeCompare(b.id);
    const expected = ALL.map((id) => outline(oracle.tasks[id].end.row)).sort(byId);
    await expect.poll(async () => (await lastword.list()).tasks.map(outline).sort(byId)).toEqual(expected);
  });
});

describe('a task that 0.1 finished', () => {
  test('can be reopened, with its comments and numbers', async () => {
    const [task, { state }] = [lastword.task('finished-rejected'), oracle.tasks['finished-rejected'].snapshot];
    expect(await task.reopen({ by: 'author', comment: 'Now is the time.' })).toMatchObject({ status: 'accepted' });
    await expect.poll(async () => (await task.state()).hold).toMatchObject({ number: 2, reason: 'cap' });
    const { seq, usage } = await task.state();
    expect(usage.runs).toBe(state.usage.runs + 4);
    expect((await eventsOf(task)).map((event) => event.seq)).toEqual(Array.from({ length: seq }, (_, at) => at + 1));
    expect((await cli('logs', task.id)).at(-1).prompt).toMatch(/Not now\..*Now is the time\./s);
  });

  test('can be landed, once the checks have passed it as they run today', async () => {
    const task = lastword.task('finished-approved');
    const { state, events } = oracle.tasks[task.id].snapshot;
    expect(await cli('show', task.id)).toMatchObject({ reachedBase: false });
    expect(await task.land({ by: 'lead' })).toMatchObject({ status: 'accepted' });
    expect(await task.result()).toMatchObject({ status: 'merged', usage: state.usage });
    expect(ofType((await eventsOf(task)).slice(events.length), 'checks')).toMatchObject([{ passed: true }]);
    const treeOf = (name) => repositoryAt(places.repo).git('rev-parse', `${name}^{tree}`);
    expect(treeOf(state.baseBranch)).toBe(treeOf(state.commit));
  });
});
