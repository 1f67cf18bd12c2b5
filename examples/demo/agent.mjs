// Stands in for a model, in every role. Its edits are real, and so are the tests that judge them; its opinions are a script.
import { existsSync, writeFileSync } from 'node:fs';

const { LASTWORD_ROLE: role, LASTWORD_ROUND: round } = process.env;
// Round 0 with work already there means that a person has sent it back.
const afterPerson = round === '0' && existsSync('filter.mjs');

const ATTEMPTS = [
  ['order.at > from && order.at < to', 'Added placedBetween, with a test.'],
  ['order.at >= from && order.at <= to', 'The first day of the range was left out; it is now included.'],
  [
    'order.at.slice(0, 10) >= from && order.at.slice(0, 10) <= to',
    'The cause: times were compared with days. F1: compares days.',
  ],
  ['dayOf(order) >= from && dayOf(order) <= to', 'Each order now has one day, in UTC, as the new spec says.'],
  ['(!from || dayOf(order) >= from) && (!to || dayOf(order) <= to)', 'F4: either end of the range may be left out.'],
];

const blocker = (message) => ({ severity: 'blocker', message, file: 'filter.mjs' });
const REVIEWS = {
  1: [
    'The end of the range is wrong.',
    blocker('An order at noon on the last day is dropped: its time sorts after the bare date.'),
    { severity: 'note', message: 'A filter by customer would be handy too.' },
  ],
  2: [
    'The last day is mended, but offsets are ignored.',
    blocker('One instant lands on two different days, depending on its offset.'),
  ],
  3: ['Days are now consistent.', blocker('A range with no end matches nothing.')],
  4: [
    'The code is sound, but UTC may be the wrong choice.',
    blocker("An evening order in New York counts as the next day's. Should days be the shop's own?"),
  ],
};

function work() {
  if (afterPerson) return { summary: 'A script cannot follow new instructions, so nothing has changed.' };
  const [condition, summary] = ATTEMPTS[round];
  const helper = condition.includes('dayOf')
    ? 'const dayOf = (order) => new Date(order.at).toISOString().slice(0, 10);\n\n'
    : '';
  writeFileSync(
    'filter.mjs',
    `${helper}export function placedBetween(orders, from, to) {\n  return orders.filter((order) => ${condition});\n}\n`,
  );
  writeFileSync(
    'filter.test.mjs',
    `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { placedBetween } from './filter.mjs';

test('includes the first day', () => {
  assert.equal(placedBetween([{ at: '2026-03-01' }], '2026-03-01', '2026-03-31').length, 1);
});
`,
  );
  return { summary };
}

function review() {
  if (afterPerson) return { verdict: 'approved', summary: 'The script approves once a person has sent the work back.' };
  const [summary, ...findings] = REVIEWS[round];
  return { verdict: 'needs_work', summary, findings };
}

function design() {
  return {
    rootCause: 'The request never says whose day is meant, so each fix chose a different one.',
    spec: 'Give each order one day: that of its instant in UTC. Compare days, and include both ends of the range.',
  };
}

console.log(JSON.stringify({ worker: work, reviewer: review, architect: design }[role]()));
