import { expect, test } from 'vitest';
import { LIMITS } from '../../dist/contract/index.js';
import { expectWithinTemporalLimits, KB, range, swell, textOf } from '../durability/support.ts';
import { writeFiles } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

const named = (count, label, length, padding = 'x') =>
  range(1, count).map((number) => `${label}${number}`.padEnd(length, padding));

const REVIEWERS = named(LIMITS.reviewersPerStage, 'critic', 64);
const PEOPLE = named(LIMITS.peoplePerList, 'person', 254, '語');
const LEAD = PEOPLE[0];
const EACH = LIMITS.findingsPerStage / REVIEWERS.length;

test('a task with everything at its limit runs, continues as new, is reopened and ends', {
  timeout: 600_000,
}, async () => {
  // Notes fill the follow-ups, blockers the findings and past reviews, and last a panel is held with seven answers in it.
  let [edits, reviews] = [0, 0];
  const reviewer = (name) => () => {
    const panel = Math.floor(reviews++ / REVIEWERS.length);
    const findings = range(1, EACH).map((number) => ({
      id: 'x'.repeat(20),
      severity: panel === 0 && number > 1 ? 'note' : 'blocker',
      message: `${panel} ${number} ${name} ${textOf(KB)}`,
      file: textOf(KB),
      line: Number.MAX_SAFE_INTEGER,
    }));
    const verdict = panel === 3 && name === REVIEWERS[0] ? 'blocked' : 'needs_work';
    return { verdict, summary: textOf(40 * KB), findings };
  };
  const coder = ({ cwd, prompt }) => {
    edits++;
    writeFiles(cwd, Object.fromEntries(named(60, 'test/', 200).map((path) => [path, `${edits}`])));
    const ids = new Set(prompt.match(/\bF\d+\b/g));
    return {
      summary: textOf(40 * KB),
      description: textOf(40 * KB),
      disputes: [...ids].slice(-400).map((id) => ({ id, reason: textOf(KB) })),
    };
  };
  const { start, temporal } = await world({
    files: Object.fromEntries(named(60, 'test/', 200).map((path) => [path, ''])),
    config: {
      concurrency: 8,
      checks: named(LIMITS.checks, 'true ', 600),
      protect: named(100, 'locked', 200),
      notify: [{ command: ['true'] }],
    },
    agents: { coder, ...Object.fromEntries(REVIEWERS.map((name) => [name, reviewer(name)])) },
  });
  const stages = named(LIMITS.stages, 'stage', 64).map((name, index) => ({
    name,
    ...(index === 0 ? { reviewers: REVIEWERS } : { approvers: PEOPLE }),
    instructions: textOf(LIMITS.instructionBytes),
    paths: ['test', ...named(LIMITS.pathsPerStage - 1, 'path', 100)],
  }));
  const task = await start({
    request: textOf(LIMITS.requestBytes),
    spec: textOf(LIMITS.specBytes),
    metadata: { a: textOf(LIMITS.metadataBytes - '{"a":}'.length) },
    responsibleUserId: LEAD,
    policy: { stages, admins: PEOPLE, maxReviewRounds: 3 },
  });
  const comment = textOf(LIMITS.commentBytes);
  const decide = async (signal, hold, fields) =>
    expect(await task.decide(signal, { by: LEAD, hold, ...fields })).toMatchObject({ status: 'accepted' });

  expect((await held(task)).findings).toHaveLength(LIMITS.findingsPerStage);
  const handle = temporal.workflow.getHandle(task.id);
  const unknownKeys = Object.fromEntries(named(5, 'key', 100, '😀').map((key) => [key, 0]));
  for (const requestId of named(LIMITS.keptReceipts, 'refused', 100, '語'))
    await handle.signal('approve', { by: LEAD, hold: 1, requestId, ...unknownKeys });
  for (const _ of range(1, 7)) await decide('reassign', 1, { to: LEAD, comment });
  await decide('requestChanges', 1, { comment });
  expect((await held(task, 2)).hold.reason).toBe('blocked');
  await swell(temporal, task.id);

  await decide('approve', 2, { comment });
  await held(task, 3);
  await decide('reject', 3, { comment });
  await task.result();
  expect(await task.reopen({ by: LEAD, comment })).toMatchObject({ status: 'accepted' });
  await held(task, 4);
  await decide('reject', 4, { comment });
  const { status, seq } = await task.result();
  expect([status, (await eventsOf(task)).length]).toEqual(['rejected', seq]);
  console.log('At every limit', JSON.stringify(await expectWithinTemporalLimits(temporal, task.id)));
});
