import { expect, test } from 'vitest';
import { meaningOfReview, standingVerdicts } from '../../dist/activities/forges/review-meaning.js';

const NOON = Date.UTC(2030, 0, 1, 12);
const noon = new Date(NOON).toISOString();
const hold = (reason, more) => ({
  hold: { number: 2, reason, assignees: ['lead@example.com'], commit: 'b', since: noon, ...more },
});
const over = (status) => ({ status, endedAt: noon });
const FAILED = { checks: { status: 'failed' } };
const [CHANGES, EARLY] = [{ verdict: 'requestChanges' }, { atMs: NOON - 1000 }];

function meaning(review, state, more) {
  const whole = {
    status: state.hold ? 'waiting' : 'running',
    responsibleUserId: 'lead@example.com',
    policy: { admins: [], stages: [{ name: 'security', approvers: ['sec'] }] },
    passes: [],
    checks: { status: 'passed' },
    history: [{ commit: 'a' }, { commit: 'b' }],
    ...state,
  };
  const given = { author: 'Lead', verdict: 'approve', commit: 'b', atMs: NOON, ...review };
  const { kind, signal } = meaningOfReview(given, {
    state: whole,
    head: 'b',
    mayWrite: true,
    people: { 'lead@example.com': 'lead' },
    ...more,
  });
  return signal ?? kind;
}

test.each([
  ['an approval in a hold', {}, hold('cap'), {}, 'approve'],
  ['an early one, at a human stage', EARLY, hold('approval'), {}, 'approve'],
  ['an early one, where it would overrule', EARLY, hold('blocked'), {}, 'keep'],
  ['an early one, where it would waive the checks', EARLY, { ...hold('approval'), ...FAILED }, {}, 'keep'],
  ['one given after the checks failed', {}, { ...hold('approval'), ...FAILED }, {}, 'approve'],
  ['one while a plan waits', {}, hold('plan'), {}, 'keep'],
  ['one while the task runs', {}, {}, {}, 'keep'],
  ["one by a later stage's approver", { author: 'sec' }, hold('cap'), {}, 'keep'],
  ['one by a reader', {}, hold('cap'), { mayWrite: false }, 'refuse'],
  ['one of an older commit', { commit: 'a' }, hold('cap'), {}, 'refuse'],
  ['one of an unknown commit', { commit: null }, hold('cap'), {}, 'refuse'],
  ['one while the pull request is behind the task', { commit: 'a' }, hold('cap'), { head: 'a' }, 'refuse'],
  ['one of a finished task', {}, over('approved'), {}, 'nothing'],
  ['changes in a hold', CHANGES, hold('cap'), {}, 'requestChanges'],
  ['changes while the task runs', CHANGES, {}, {}, 'comment'],
  ['changes to a finished task', CHANGES, over('rejected'), {}, 'reopen'],
  ['changes that an approval overtook', { ...CHANGES, ...EARLY }, over('approved'), {}, 'reopen'],
  ['changes from before a person closed it', { ...CHANGES, ...EARLY }, over('closed'), {}, 'nothing'],
  ['changes to a merged task', CHANGES, over('merged'), {}, 'nothing'],
])('%s', (_, review, state, more, expected) => {
  expect(meaning(review, state, more)).toBe(expected);
});

test("each person's last word stands, a dismissal does not bring back an earlier one, and objections come first", () => {
  const reviews = [
    { id: 1, author: 'a', verdict: 'requestChanges' },
    { id: 2, author: 'a', verdict: 'approve' },
    { id: 3, author: 'a', verdict: 'comment' },
    { id: 4, author: 'b', verdict: 'approve' },
    { id: 5, author: 'b', verdict: 'approve', isDismissed: true },
    { id: 6, author: 'c', verdict: 'requestChanges' },
  ];
  expect(standingVerdicts(reviews).map(({ id }) => id)).toEqual([6, 2]);
});
