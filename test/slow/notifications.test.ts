import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { receiver } from '../services/receiver.ts';
import { blocker, needsWork, neverApproves } from '../support/agents.ts';
import { held, world } from '../support/world.ts';

const secret = `whsec_${randomBytes(32).toString('base64')}`;
const verified = ({ body, headers }) => new Webhook(secret).verify(body, headers);

test('when the cap is hit a person is told, is reminded, finds it in the inbox and can act on the message', async () => {
  const { url, received } = await receiver();
  const { start, lastword, cli } = await world({
    config: { policy: { maxReviewRounds: 2, remindEvery: '1s' }, notify: [{ webhook: url, secret }] },
    agents: { critic: neverApproves },
  });
  const task = await start({ metadata: { ticket: 42 } });
  const heard = (type) => received.map(verified).filter((body) => body.type === type);
  await expect.poll(() => heard('hold.reminder').length).toBeGreaterThanOrEqual(2);
  await expect.poll(async () => (await lastword.inbox('lead')).tasks).toMatchObject([{ hold: { reason: 'cap' } }]);

  const [opened] = heard('hold.opened');
  expect(opened).toMatchObject({
    hold: { number: 1, reason: 'cap', assignees: ['lead'] },
    state: { id: task.id, status: 'waiting', metadata: { ticket: 42 } },
    account: expect.stringContaining('Problem of round 1.'),
  });
  expect(() => verified({ ...received[0], body: received[0].body.replace('cap', 'cup') })).toThrow('signature');

  const [, command] = /lastword (approve .*)/.exec(opened.account);
  expect((await cli(...command.split(' '), '--as', 'lead')).code).toBe(0);
  await expect.poll(() => heard('task.ended')).toMatchObject([{ status: 'approved', state: { status: 'approved' } }]);
  expect(heard('hold.opened')).toHaveLength(1);
  const ids = received.map(({ headers }) => headers['webhook-id']);
  expect(ids).toEqual(received.map(({ json }) => json.deliveryId));
  expect(new Set(ids).size).toBe(ids.length);
});

test('a command hears the events that it asks for, and the new assignee is told at once', async () => {
  const { start, repo } = await world({
    config: {
      policy: { maxReviewRounds: 1 },
      notify: [{ command: ['sh', '-c', 'cat >> "$LASTWORD_TASK.$LASTWORD_EVENT"'], on: ['hold.reminder'] }],
    },
    agents: { critic: neverApproves },
  });
  const task = await start();
  await held(task);
  await task.reassign({ by: 'lead', hold: 1, to: 'deputy' });
  await expect
    .poll(() => JSON.parse(readFileSync(join(repo.dir, `${task.id}.hold.reminder`), 'utf8')))
    .toMatchObject({ assignees: ['deputy'], account: expect.stringContaining('waits for deputy') });
  expect(repo.git('status', '--porcelain')).not.toContain('hold.opened');
});

test("a Slack message keeps to Slack's limits, and what agents and people wrote stays text", async () => {
  const hostile = '<!channel> *bold* <https://example.com|click> & :tada: 🙂';
  const { url, received } = await receiver();
  const findings = Array.from({ length: 60 }, (_, index) => blocker(`${index} ${hostile.repeat(10)}`));
  const { start } = await world({
    config: { policy: { maxReviewRounds: 1 }, notify: [{ slack: url }] },
    agents: { critic: () => needsWork(...findings) },
  });
  const task = await start({ request: hostile.repeat(1000), responsibleUserId: hostile.repeat(4) });
  await expect.poll(() => received.length).toBe(1);

  const [{ body, json }] = received;
  expect(body).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)|\\ud[89a-f]/);
  expect(json.mrkdwn).toBe(false);
  expect(json.blocks.length).toBeLessThanOrEqual(50);
  for (const block of json.blocks) {
    const { type, text, emoji } = block.text ?? block.elements[0];
    expect(text.length).toBeGreaterThan(0);
    expect(text.length).toBeLessThanOrEqual(block.type === 'header' ? 150 : 3000);
    if (type === 'mrkdwn') expect(text).toMatch(/^\*[A-Za-z' -]+\*$/);
    else expect([type, emoji]).toEqual(['plain_text', false]);
  }
  expect(body).toContain('&lt;!channel&gt;');
  expect(body).toContain(`lastword approve ${task.id} --hold 1`);
});

test('a failed delivery shows in show, even after the end, and is retried with the same id to that target alone', async () => {
  let down = true;
  const { url, received } = await receiver(({ path }) => (path === '/flaky' && down ? 503 : 200));
  const { start, cli } = await world({
    config: { notify: [{ webhook: `${url}/sound` }, { webhook: `${url}/flaky`, secret }] },
  });
  const task = await start();
  expect((await task.result()).status).toBe('approved');
  await expect.poll(() => task.undelivered()).toHaveLength(1);
  expect((await cli('show', task.id)).stdout).toContain('task.ended to notify[1] (webhook): HTTP 503 (still trying)');

  down = false;
  await expect.poll(() => task.undelivered()).toEqual([]);
  const tries = received.filter(({ path }) => path === '/flaky').map(verified);
  expect(tries.length).toBeGreaterThan(1);
  for (const body of tries) expect(body).toEqual(tries[0]);
  expect(received).toHaveLength(tries.length + 1);
});

test('targets that hang, redirect or crash hold up neither the task nor each other, and leak no secret', async () => {
  const { url, received } = await receiver(({ path }) => ({ '/sound': 200, '/moved': 302 })[path]);
  vi.stubEnv('HOOK_SECRET', secret);
  onTestFinished(vi.unstubAllEnvs);
  const on = ['phase', 'task.ended'];
  const notify = [
    { webhook: `${url}/hangs`, secret: '${HOOK_SECRET}', on: ['phase'] },
    { webhook: `${url}/sound`, on },
    { webhook: `${url}/moved`, on },
    { command: ['sh', '-c', 'echo "bad key $HOOK_SECRET" >&2; exit 3'], on },
    { command: ['no-such-program'], on },
  ];
  const { start } = await world({ config: { notify } });
  const task = await start({ request: `Rotate ${secret}` });
  expect((await task.result()).status).toBe('approved');

  await expect.poll(() => received.filter(({ path }) => path === '/sound')).toHaveLength(2);
  const errors = async () =>
    (await task.undelivered())
      .filter(({ event }) => event === 'task.ended')
      .map(({ error }) => error)
      .sort();
  await expect
    .poll(errors)
    .toEqual(['HTTP 302', expect.stringContaining('no-such-program'), 'exited with status 3: bad key [redacted]']);
  expect(received.map(({ path }) => path)).toContain('/hangs');
  expect(received.map(({ body }) => body).join()).not.toContain(secret);
});

test.each([
  ['seconds', () => '4'],
  ['a date', () => new Date(Date.now() + 5000).toUTCString()],
])('a Retry-After in %s is waited out', async (_, retryAfter) => {
  const { url, received } = await receiver((_, response) =>
    received.length > 1 ? 200 : void response.writeHead(429, { 'retry-after': retryAfter() }).end(),
  );
  await (await world({ config: { notify: [{ webhook: url }] } })).start();
  await expect.poll(() => received).toHaveLength(2);
  expect(received[1].at - received[0].at).toBeGreaterThanOrEqual(4000);
});

test("one target's Retry-After holds up no other, nor does one that makes no sense", async () => {
  const to = (path) => received.filter((delivery) => delivery.path === path);
  const retryAfter = { '/busy': '9'.repeat(400), '/odd': 'soon' };
  const { url, received } = await receiver(({ path }, response) =>
    to(path).length > 2 ? 200 : void response.writeHead(503, { 'retry-after': retryAfter[path] }).end(),
  );
  const { start } = await world({ config: { notify: [{ webhook: `${url}/busy` }, { webhook: `${url}/odd` }] } });
  const task = await start();
  await expect.poll(() => to('/odd')).toHaveLength(3);
  await expect.poll(() => task.undelivered()).toMatchObject([{ target: 'notify[0] (webhook)', retrying: true }]);
  expect(to('/busy')).toHaveLength(1);
});

test('a target that answers 410 is sent neither that event again nor the next', async () => {
  const { url, received } = await receiver(() => 410);
  const { start } = await world({ config: { notify: [{ webhook: `${url}/gone` }] } });
  for (const error of ['HTTP 410', expect.stringContaining('not sent')]) {
    const task = await start();
    await task.result();
    await expect.poll(() => task.undelivered()).toMatchObject([{ error, retrying: false }]);
  }
  expect(received).toHaveLength(1);
});

test('the start of an endless answer is shown, as one line of text with no secret', async () => {
  const { url } = await receiver(({ path, headers }, response) => {
    const echo = `No ${decodeURIComponent(path)}\n\x1b[2J${headers.authorization} ${secret} not HTTP 410 `;
    response.writeHead(400).write(echo + 'x'.repeat(200_000));
  });
  const webhook = `${url.replace('//', '//me:pw@')}/hook/t0ken%21t0ken?key=k3yk3yk3y`;
  const task = await (await world({ config: { notify: [{ webhook, secret }] } })).start();
  await task.result();
  await expect.poll(() => task.undelivered()).toMatchObject([{ retrying: true }]);
  const [{ error }] = await task.undelivered();
  expect(error).toMatch(/^HTTP 400: No \/hook\/\[redacted\]\?key=\[redacted\] .*Basic \[redacted\] \[redacted\] not/);
  expect(error).not.toMatch(/\p{Cc}/u);
  expect(error).toHaveLength(500);
});

test('a user and password in a URL are sent as basic authentication', async () => {
  const { url, received } = await receiver();
  const { start } = await world({ config: { notify: [{ webhook: url.replace('//', '//hook:p%40ssword1@') }] } });
  await start();
  await expect.poll(() => received[0]?.headers.authorization).toBe(`Basic ${btoa('hook:p@ssword1')}`);
});

test('the end is told even of a task that could not start, or that was cancelled in Temporal', async () => {
  const { url, received } = await receiver();
  const { start, temporal } = await world({
    config: { policy: { maxReviewRounds: 1 }, notify: [{ webhook: url, on: ['task.ended'] }] },
    agents: { critic: neverApproves },
  });
  const [, cancelled] = await Promise.all([start({ policy: { worker: 'nobody' } }), start()]);
  await held(cancelled);
  await temporal.workflow.getHandle(cancelled.id).cancel();
  await expect.poll(() => received.map(({ json }) => json.status).sort()).toEqual(['closed', 'failed']);
  expect(received.find(({ json }) => json.status === 'failed').json.account).toContain('unknown agent "nobody"');
});
