import { expect, test } from 'vitest';
import { checkRequest, completeReply } from './github/description.mjs';

// The stand-in is only worth something if its validation can fail.

const PULLS = '/repos/{owner}/{repo}/pulls';

test.each([
  ['a missing field', `POST ${PULLS}`, {}, { head: 'a' }, /required property 'base'/],
  ['a misspelt field', `POST ${PULLS}`, {}, { head: 'a', base: 'b', isDraft: true }, /no field "isDraft"/],
  ["Gitea's word", `POST ${PULLS}/{pull_number}/reviews`, {}, { event: 'APPROVED' }, /allowed values/],
  ["Gitea's parameter", `GET ${PULLS}`, { limit: '50' }, undefined, /no parameter "limit"/],
])('a request with %s is refused', (_, route, query, body, message) => {
  expect(() => checkRequest(route, query, body)).toThrow(message);
});

test('so is a reply that GitHub would not give', () => {
  expect(() => completeReply(`GET ${PULLS}`, 200, [{ number: 'one' }])).toThrow('must be integer');
  expect(() => completeReply(`GET ${PULLS}`, 200, [{ merged_by: null }])).toThrow('no field "merged_by"');
  expect(() => completeReply(`GET ${PULLS}`, 409, {})).toThrow('never answers 409');
});
