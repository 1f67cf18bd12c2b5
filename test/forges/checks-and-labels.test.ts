import { expect, test } from 'vitest';
import { Api, Session } from '../../dist/activities/forges/api.js';
import { Gitea } from '../../dist/activities/forges/gitea.js';
import { isNamedBy } from '../../dist/activities/forges/required-checks.js';

test.each([
  ['CI / * (pull_request)', 'CI / test (pull_request)', true],
  ['CI / * (pull_request)', 'CI / test (push)', false],
  ['CI / *(pull_request)', 'CI / test (20.x) (pull_request)', true],
  ['*', '.ci/woodpecker/pr', true],
  ['c++ / {lint,test} (*)', 'c++ / lint (push)', true],
  ['test-[0-9]?', 'test-1a', true],
  ['build (a|b)', 'build a', false],
  ['!lint', 'tests', false],
])('the required %s and the check %s: %s', (glob, name, expected) => {
  expect(isNamedBy(glob, name)).toBe(expected);
});

/** `answer` gives the body for a path, and may set the session's clock as a call does. */
function giteaWith(answer) {
  const api = new Api('', '', new Session(), undefined);
  api.get = async (path) => (path.endsWith('page=2') ? [] : answer(path, api.session));
  return new Gitea(api, { url: '', repo: 'acme/shop' });
}

test('a job that Gitea Actions cancelled has not failed', async () => {
  const statuses = ['Has been cancelled', 'Failing after 3s'].map((description, id) => ({
    id,
    context: `job-${id}`,
    status: 'failure',
    description,
  }));
  expect((await giteaWith(() => statuses).checks('a')).map(({ state }) => state)).toEqual(['stopped', 'failed']);
});

test.each([
  ['12:00:00', false],
  ['12:00:01', true],
])(
  "an issue labelled at noon and last changed at %s is edited: %s, however the forge's clock is read",
  async (time, expected) => {
    const forge = giteaWith((path, session) => {
      session.aheadMs += 300;
      if (path.endsWith('/issues/1')) return { number: 1, labels: [], updated_at: `2030-01-01T${time}Z` };
      const labelled = { type: 'label', body: '1', label: { name: 'go' }, created_at: '2030-01-01T12:00:00Z' };
      return path.includes('/timeline') ? [labelled] : undefined;
    });
    expect((await forge.labelling(await forge.issue(1), 'go')).isEditedSince).toBe(expected);
  },
);
