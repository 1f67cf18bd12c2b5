import { readFileSync } from 'node:fs';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { decisionSchemas, END_STATUSES, EVENT_TYPES, HOLD_REASONS, PHASES } from '../../dist/contract/index.js';
import { mapTexts, readHistories } from './histories.ts';

const BUNDLE = readFileSync(new URL('../../dist/workflow-bundle.js', import.meta.url), 'utf8');
const histories = readHistories();

/** The error of each history that `code` cannot replay. */
async function replay(code, some = histories) {
  const errors = {};
  let index = 0;
  for await (const { error } of Worker.runReplayHistories({ workflowBundle: { code } }, some)) {
    const { name } = some[index++];
    if (error) errors[name] = `${error.name}: ${error.message}`;
  }
  expect(index).toBe(some.length);
  return errors;
}

test('every recorded history replays: if not, see docs/changing-the-workflow.md', async () => {
  expect(await replay(BUNDLE)).toEqual({});
});

test.each([
  ['another activity', 'checks-protect-and-stall', '.runChecks(', '.runAgent('],
  ['another rule', 'every-phase', 'policy.respec ? 2 : 0', 'policy.respec ? 1 : 0'],
  ['another shape of the carried state', 'continued-as-new', 'return handover.task', 'return handover.state'],
])('replay catches %s', async (_, id, before, after) => {
  expect(BUNDLE).toContain(before);
  const some = histories.filter(({ workflowId }) => workflowId === id);
  expect(Object.values(await replay(BUNDLE.replace(before, after), some))).toContainEqual(
    expect.stringContaining('DeterminismViolationError'),
  );
});

test('the histories take every path', () => {
  const recorded = histories.flatMap(({ history }) => history.events);
  const events = recorded.flatMap(({ workflowExecutionCompletedEventAttributes: completed }) => {
    const data = completed?.result?.payloads[0].data;
    return data ? JSON.parse(Buffer.from(data, 'base64')).events : [];
  });
  const seen = (type, pick) => new Set(events.filter((event) => event.type === type).map(pick));
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(EVENT_TYPES));
  expect(seen('phase', ({ phase }) => phase)).toEqual(new Set(PHASES));
  expect(seen('hold.opened', ({ hold }) => hold.reason)).toEqual(new Set(HOLD_REASONS));
  expect(seen('decision.accepted', ({ signal }) => signal)).toEqual(new Set(Object.keys(decisionSchemas)));
  expect(seen('task.ended', ({ status }) => status)).toEqual(new Set(END_STATUSES));
  expect(seen('review', ({ source }) => source)).toEqual(new Set(['reviewers', 'checks', 'protect', 'stall']));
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
