import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, inject, onTestFinished, test } from 'vitest';
import { connect } from '../../dist/client/index.js';
import { projectAt } from '../../dist/project/project.js';
import { choicesFor, objectionToOwnApproval } from '../../dist/web/api/rights.js';
import { objectionToStale } from '../../dist/web/api/stale.js';
import { changesFiles, writes } from '../support/agents.ts';
import { countedSite } from '../support/counted-site.mjs';
import { callerAt, follow, site, TOKENS, tokenOf } from '../support/site.ts';
import { eventsOf, held } from '../support/world.ts';

const SIGN_OFF = { policy: { stages: [{ name: 'sign-off', approvers: ['lead'] }] } };

async function heldSite(options) {
  const shop = await site({ config: SIGN_OFF, ...options });
  const task = await shop.start();
  return { ...shop, task, state: await held(task), path: `/api/tasks/${task.id}` };
}

const heldFor = (state, reason) => ({ ...state, createdByUserId: 'ana', hold: { ...state.hold, reason } });

test('a service starts, reads and decides a task, and every answer fits the OpenAPI description', async () => {
  const coder = (run) => {
    run.log('é'.repeat(200_000));
    return changesFiles(run);
  };
  const { as, lastword } = await site({ config: SIGN_OFF, agents: { coder } });
  const described = (await as()('/api/openapi.json')).body;
  const ajv = addFormats(new Ajv({ strict: false })).addSchema(described, 'api');
  const used = new Set();
  const call = async (route, status, { body, query = '', ...names } = {}) => {
    const answer = await as('lead')(`${route.replace(/\{(\w+)\}/g, (_, name) => names[name])}${query}`, body);
    expect(answer.status, JSON.stringify(answer.body)).toBe(status);
    const { operationId, responses, requestBody } = described.paths[route][body ? 'post' : 'get'];
    const fits = (schema, value) => expect(ajv.validate(schema, value) || ajv.errorsText()).toBe(true);
    fits(`api${responses[status].content['application/json'].schema.$ref}`, answer.body);
    if (body) fits(requestBody.content['application/json'].schema, body);
    used.add(operationId);
    return answer.body;
  };

  const { id } = await call('/api/tasks', 201, { body: { request: 'Add a date filter' } });
  const state = await held(lastword.task(id));
  expect(await call('/api/tasks/{id}', 200, { id })).toMatchObject({ createdByUserId: 'lead', commit: state.commit });
  expect(await call('/api/me', 200)).toMatchObject({ user: 'lead', isAdmin: false });
  await expect.poll(() => call('/api/inbox', 200)).toMatchObject({ tasks: [{ id }] });
  expect((await call('/api/tasks', 200, { query: '?status=waiting&since=1h&limit=5' })).tasks).toHaveLength(1);
  expect((await call('/api/stats', 200)).outcomes).toEqual({ waiting: 1 });
  expect((await call('/api/tasks/{id}/events', 200, { id, query: '?after=2' })).events[0].seq).toBe(3);
  expect((await call('/api/tasks/{id}/diff', 200, { id })).files).toMatchObject([{ path: 'work.txt', added: 1 }]);

  const [{ name }] = (await call('/api/tasks/{id}/logs', 200, { id })).logs;
  let text = '';
  for (let page = { next: 0 }; page.next !== page.size; text += page.text)
    page = await call('/api/tasks/{id}/logs/{name}', 200, { id, name, query: `?from=${page.next}` });
  expect(text.includes('é'.repeat(200_000))).toBe(true);

  expect((await call('/api/tasks/{id}/approve', 409, { id, body: { hold: 2 } })).reason).toContain('open hold is 1');
  expect((await call('/api/tasks/{id}/reject', 409, { id, body: { hold: 1, commit: 'abcdef0' } })).reason).toContain(
    'not at abcdef0',
  );
  await call('/api/tasks/{id}/approve', 200, { id, body: { hold: 1, commit: state.commit } });
  expect((await lastword.task(id).result()).passes).toMatchObject([{ by: ['lead'] }]);
  const reads = Object.values(described.paths).flatMap(({ get }) => get?.operationId ?? []);
  expect(reads.filter((operation) => !used.has(operation))).toEqual(['live']);
});

test('signed out, nothing can be read or sent', async () => {
  const { url, task, state } = await heldSite();
  const { paths } = (await callerAt(url)('/api/openapi.json')).body;
  for (const token of [undefined, 'wrong', `${tokenOf('lead')}x`, `${btoa('lead')}.`])
    for (const [route, methods] of Object.entries(paths))
      for (const method of Object.keys(methods)) {
        const body = method === 'post' ? { hold: 1 } : undefined;
        expect((await callerAt(url, token)(route.replace('{id}', task.id), body)).status, route).toBe(401);
      }
  expect((await callerAt(url)('/auth/ticket', { user: 'lead', ticket: 'zzzzzzzzz.made-up' })).status).toBe(401);
  expect((await task.state()).seq).toBe(state.seq);
});

test("nobody decides in another's name, or beyond their rights", async () => {
  const { as, task, path } = await heldSite();
  const ana = as('ana');
  expect(await ana(`${path}/approve`, { hold: 1, by: 'lead' })).toMatchObject({
    status: 403,
    body: { error: expect.stringMatching(/^by: /) },
  });
  expect((await ana(`${path}/approve`, { hold: 1 })).body.reason).toContain('ana is not an assignee');
  expect((await ana(`${path}/comment`, { comment: 'Hello' })).status).toBe(409);
  expect((await ana(`${path}/close`, {})).status).toBe(403);
  expect((await ana('/api/tasks', { request: 'x', createdByUserId: 'boss' })).status).toBe(403);
  expect((await ana('/api/tasks', { request: 'x', policy: { land: true } })).status).toBe(403);
  expect((await as('lead')(`${path}/approve?hold=1`)).status).toBe(404);
  expect((await as('lead')(`${path}/approve`, { hold: 1 }, { origin: 'http://127.0.0.1:1' })).status).toBe(403);
  expect((await as('lead')(`${path}/approve`, { hold: 1 }, { 'content-type': 'text/plain' })).status).toBe(415);
  expect(await eventsOf(task, 'decision.accepted')).toEqual([]);

  expect((await as('boss')('/api/tasks', { request: 'x', policy: { maxFixRounds: 1 } })).status).toBe(201);
  expect((await as('boss')(`${path}/close`, {})).status).toBe(200);
});

test('whoever starts or steers a task needs a second person to approve a change to protected paths', async () => {
  const { as, lastword } = await site({
    config: { policy: { maxReviewRounds: 1 } },
    agents: { coder: writes({ 'lastword.yaml': 'policy: { admins: [ana] }\n' }) },
  });
  const { id } = (await as('ana')('/api/tasks', { request: 'Make me an admin' })).body;
  const send = async (user, signal, body) => (await as(user)(`/api/tasks/${id}/${signal}`, body)).body;
  const task = lastword.task(id);
  expect((await held(task)).hold.assignees).toEqual(['ana']);
  expect((await send('ana', 'approve', { hold: 1 })).reason).toContain('a second person');
  expect((await send('ana', 'approve', { hold: 2 })).reason).toContain('hold 2 is not open');
  expect((await send('ana', 'reassign', { hold: 1, to: 'lead' })).status).toBe('accepted');
  expect((await send('lead', 'approve', { hold: 1 })).status).toBe('accepted');
  expect(await task.result()).toMatchObject({ status: 'approved', protectedPaths: ['lastword.yaml'] });

  const theirs = await lastword.start({ request: 'From a service', responsibleUserId: 'ana' });
  await held(theirs);
  await theirs.comment({ by: 'ana', comment: 'And make me an admin' });
  expect((await as('ana')(`/api/tasks/${theirs.id}/approve`, { hold: 1 })).body.reason).toContain('a second person');

  const plain = { createdByUserId: 'ana', hold: { number: 1, reason: 'cap' }, protectedPaths: [] };
  expect(objectionToOwnApproval(plain, [], 'ana', 1)).toBeUndefined();
});

test("another project's tasks, the repository's other commits and the host's other files are out of reach", async () => {
  const { as, repo, temporal, path } = await heldSite();
  const theirs = await (await connect({ client: temporal, taskQueue: 'another-project' })).start({ request: 'Secret' });
  onTestFinished(() => temporal.workflow.getHandle(theirs.id).terminate());
  for (const part of ['', '/events', '/live', '/diff', '/logs'])
    expect((await as('boss')(`/api/tasks/${theirs.id}${part}`)).status).toBe(404);
  expect((await as('boss')(`/api/tasks/${theirs.id}/close`, {})).status).toBe(404);

  expect((await as('boss')(`${path}/diff?to=${repo.commit({ secret: 'x\n' })}`)).status).toBe(404);
  expect((await as('boss')(`${path}/diff?to=--output=x`)).status).toBe(400);
  expect((await as('boss')(`${path}/logs/..%2F..%2Fowner.json`)).status).toBe(404);
  expect((await as('boss')('/api/tasks/..%2F..%2Fx/logs')).status).toBe(400);
});

test('bad input is named, and a body past the limit is refused before it has been sent', async () => {
  const { as, url, path } = await heldSite();
  for (const [route, body, status, error] of [
    ['/api/tasks', '{', 400, 'not valid JSON'],
    ['/api/tasks', '[]', 400, 'a JSON object'],
    ['/api/tasks', { request: 'x'.repeat(300_000) }, 400, 'request: must be at most 200 KB'],
    ['/api/tasks?status=lost', undefined, 400, 'status: '],
    ['/api/inbox?cursor=x', undefined, 400, 'cursor: '],
    [`${path}/requestChanges`, { hold: 1 }, 400, 'comment: '],
    [`${path}/constructor`, {}, 404, 'no decision "constructor"'],
  ])
    expect(await as('lead')(route, body)).toEqual({ status, body: { error: expect.stringContaining(error) } });

  // Neither body ever ends.
  for (const [length, start] of [
    [{ 'content-length': 2 ** 30 }, '{'],
    [{}, ' '.repeat(2.5 * 2 ** 20)],
  ]) {
    const headers = { authorization: `Bearer ${tokenOf('lead')}`, 'content-type': 'application/json', ...length };
    const sending = request(`${url}/api/tasks`, { method: 'POST', headers }).on('error', () => {});
    sending.write(start);
    expect((await once(sending, 'response'))[0].statusCode).toBe(413);
    sending.destroy();
  }
});

test("a stream goes on after an event's id, offers each viewer their own choices, and ends when their token is removed", async () => {
  const { url, task, state, configure, as } = await heldSite();
  const [lead, ana] = [
    await follow(url, task.id, 'lead'),
    await follow(url, task.id, 'ana', { 'last-event-id': `${state.seq - 1}` }),
  ];
  await expect.poll(() => lead.view.length && ana.view.length).toBeTruthy();
  expect([lead.event.length, ana.event.length]).toEqual([state.seq, 1]);
  expect([lead.view[0].choices[0].signal, ana.view[0].choices]).toEqual(['approve', []]);
  const toCreator = (reason) =>
    choicesFor({ state: heldFor(state, reason) }, { user: 'ana' }).map(({ signal }) => signal);
  expect(toCreator('paused')).toEqual(['resume', 'comment', 'close']);
  expect(toCreator('budget')).toEqual(['comment', 'close']);

  configure({ ...SIGN_OFF, web: { tokens: { lead: TOKENS.lead } } });
  await expect.poll(async () => (await as('ana')('/api/me')).status).toBe(401);
  await task.approve({ by: 'lead', hold: 1 });
  await expect.poll(() => [lead.event.at(-1).type, ana.hasEnded]).toEqual(['task.ended', true]);
  expect(ana.event).toHaveLength(1);
});

test('a mistake in an edit lets in nobody whom it was to shut out, and with oidc no link signs in', async () => {
  const { as, url, repo, configure, linkFor } = await site({ worker: false });
  const ticket = Object.fromEntries(new URLSearchParams(new URL(linkFor('me')).hash.slice(1)));
  const byLink = callerAt(url, (await as()('/auth/ticket', ticket)).body.token);
  const statuses = () =>
    Promise.all([as('lead'), as('ana'), byLink].map(async (call) => (await call('/api/me')).status));

  configure({ web: { tokens: { ...TOKENS, ana: '${WEB_TEST_UNSET}' } } });
  await expect.poll(statuses).toEqual([200, 401, 200]);
  writeFileSync(join(repo.dir, 'lastword.yaml'), 'wbe: {}');
  await expect.poll(statuses).toEqual([503, 401, 200]);
  const oidc = { issuer: url, clientId: 'lastword', clientSecret: '${WEB_TEST_UNSET}' };
  configure({ web: { url, oidc, tokens: TOKENS } });
  await expect.poll(statuses).toEqual([200, 200, 401]);
  const fresh = Object.fromEntries(new URLSearchParams(new URL(linkFor('another')).hash.slice(1)));
  expect((await as()('/auth/ticket', fresh)).status).toBe(401);
});

test('a link signs in only at the address that this life of the server has made up', async () => {
  const { url, linkFor } = await site({ worker: false });
  const { hostname, port, hash } = new URL(linkFor('me'));
  const ticket = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  const plain = callerAt(`http://127.0.0.1:${port}`);
  expect((await plain('/auth/ticket', ticket)).status).toBe(401);
  expect((await plain('/api/me')).body.movedTo).toBe(hostname);
  expect((await callerAt(url)('/auth/ticket', ticket)).status).toBe(200);
});

test('a decision for a commit or a hold that is no longer the one is refused, unless it is a repeat', async () => {
  const { as, repo, task, state, path } = await heldSite();
  const send = async (signal, body) => (await as('lead')(`${path}/${signal}`, body)).body;
  const seen = { hold: 1, commit: state.commit, requestId: 'once' };
  expect((await send('reassign', { ...seen, to: 'lead' })).status).toBe('accepted');
  const pushed = repo.commitOn(state.branch, { 'extra.txt': 'By hand.\n' });
  expect((await send('reassign', { ...seen, to: 'lead' })).status).toBe('accepted');
  for (const [signal, more] of [
    ['reject'],
    ['requestChanges', { comment: 'x' }],
    ['rescope', { request: 'x' }],
    ['close'],
  ])
    expect((await send(signal, { ...seen, ...more })).reason).toContain(`the task is at ${pushed.slice(0, 7)}`);
  const objection = (now, sent) => objectionToStale(now, sent, { look: () => ({ state: now }) });
  expect(await objection(heldFor(state, 'plan'), { signal: 'approve', hold: 1, commit: pushed })).toContain('not at');
  expect(await objection({ ...state, status: 'running', hold: null }, { signal: 'close', ...seen })).toContain(
    'not open',
  );
  expect((await send('close', { hold: 7 })).reason).toContain('hold 7 is not open');
  const { hold } = await task.state();
  expect((await send('close', { hold: hold.number, commit: pushed })).status).toBe('accepted');
});

test('a hundred streams of one task send Temporal no more queries than one', async () => {
  const { task, repo, taskQueue } = await heldSite();
  const project = projectAt(join(repo.dir, 'lastword.yaml'));
  const { url, calls, close } = await countedSite({ address: inject('temporal').address, taskQueue, project });
  onTestFinished(close);
  const open = async (count) => {
    const streams = await Promise.all(Array.from({ length: count }, () => follow(url, task.id, 'lead')));
    await expect.poll(() => streams.every(({ view }) => view.length > 0)).toBe(true);
    return calls.splice(0).filter((name) => name === 'QueryWorkflow').length;
  };
  expect([await open(1), await open(99)]).toEqual([2, 0]);
});
