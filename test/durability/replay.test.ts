import { expect, test } from 'vitest';
import {
  decisionSchemas,
  END_STATUSES,
  EVENT_TYPES,
  HOLD_REASONS,
  PHASES,
  reviewSchema,
} from '../../dist/contract/index.js';
import { mapTexts, readHistories } from './histories.ts';
import { recordedEnd, replay, reworded } from './replay.ts';

const histories = readHistories();
const ofFormat = (format) => histories.filter(({ name }) => name.startsWith(`format-${format}/`));
const errorsOf = (replayed) => replayed.filter(({ error }) => error).map(({ name, error }) => `${name}: ${error}`);
const isFrozen = (file) => file.endsWith('frozen.js');

const MORE_WORDS = ' and so on'.repeat(30);

/** All that is not a sentence: counts, ids, commits, statuses, times. */
const factsOf = (value) =>
  value &&
  JSON.parse(JSON.stringify(value), (_, field) => (typeof field === 'string' && /\s/.test(field) ? '' : field));

test('every recorded history replays to the end that it had: if not, see docs/changing-the-workflow.md', async () => {
  const replayed = await replay(histories);
  expect(errorsOf(replayed)).toEqual([]);
  const closed = histories.map(recordedEnd);
  expect(closed.filter(Boolean).length).toBeGreaterThan(20);
  for (const [index, { name, end }] of replayed.entries()) {
    // A release's sentences are frozen with it. Today's are free to change.
    const kept = name.startsWith('format-1/') ? (value) => value : factsOf;
    if (closed[index]) expect(kept(end), name).toEqual(kept(closed[index]));
  }
});

test("with every sentence of the workflow changed, format 2's histories replay to the same facts", async () => {
  const replayed = await replay(
    ofFormat(2),
    reworded(MORE_WORDS, (file) => !isFrozen(file)),
  );
  expect(errorsOf(replayed)).toEqual([]);
  expect(replayed.map(({ end }) => factsOf(end))).toEqual(ofFormat(2).map(recordedEnd).map(factsOf));
  const archived = replayed.findLast(({ name }) => name.includes('archived')).end;
  expect(archived.events[0].seq).toBeGreaterThan(1);
  expect(archived.outcome).toContain(MORE_WORDS);
});

test("the same change to format 1's code breaks replay, which is why that code is frozen", async () => {
  const replayed = await replay(ofFormat(1), reworded(MORE_WORDS, isFrozen));
  expect(errorsOf(replayed)).toContainEqual(expect.stringContaining('DeterminismViolationError'));
});

test("today's histories take every path", () => {
  const recorded = ofFormat(2).flatMap(({ history }) => history.events);
  const events = recorded.flatMap(({ workflowExecutionCompletedEventAttributes: completed }) => {
    const data = completed?.result?.payloads[0].data;
    return data ? (JSON.parse(Buffer.from(data, 'base64')).events ?? []) : [];
  });
  const seen = (type, pick) => new Set(events.filter((event) => event.type === type).map(pick));
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(EVENT_TYPES));
  expect(seen('phase', ({ phase }) => phase)).toEqual(new Set(PHASES));
  expect(seen('hold.opened', ({ hold }) => hold.reason)).toEqual(new Set(HOLD_REASONS));
  expect(seen('decision.accepted', ({ signal }) => signal)).toEqual(new Set(Object.keys(decisionSchemas)));
  expect(seen('task.ended', ({ status }) => status)).toEqual(new Set(END_STATUSES));
  expect(seen('review', ({ source }) => source)).toEqual(new Set(reviewSchema.shape.source.options));
  const all = JSON.stringify(recorded);
  for (const mark of ['CONTINUED_AS_NEW', 'EXECUTION_CANCEL_REQUESTED', 'deliverNotification', 'archiveEvents'])
    expect(all.includes(mark), mark).toBe(true);
});

test('the histories name no folder or host of the machine that recorded them', () => {
  const found = [];
  mapTexts(histories, (text) => {
    found.push(...(text.match(/\/(tmp|home|root|var|private|Users|node_modules)\/.{0,40}|\b\d+@.{1,40}/g) ?? []));
    return text;
  });
  expect(found).toEqual([]);
});
