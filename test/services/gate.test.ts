import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { Connection } from '@temporalio/client';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { withCurrentKey } from '../../dist/client/current-key.js';
import { connect as connectClient } from '../../dist/client/index.js';
import { newTicket } from '../../dist/host/access/tickets.js';
import { grpcGate } from '../../dist/worker/embedded/gate/grpc.js';
import { uiGate } from '../../dist/worker/embedded/gate/ui.js';

const KEY = 'the-key';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

describe("the gate to Temporal's API", () => {
  /** Returns the way to make a call to a server that handles each with `onCall`. */
  async function gateTo(onCall) {
    const behind = await listen(
      createServer({ maxSessionMemory: 1024 }).on('stream', (stream) => onCall(stream.on('error', () => {}))),
    );
    const session = connect(`http://127.0.0.1:${await listen(grpcGate(KEY, () => behind))}`, {
      maxSessionMemory: 1024,
    });
    onTestFinished(() => session.destroy());
    return (body) => {
      const call = session.request({ ':method': 'POST', authorization: `Bearer ${KEY}` });
      const status = new Promise((resolve) => {
        for (const part of ['response', 'trailers'])
          call.on(part, (fields) => fields['grpc-status'] && resolve(fields['grpc-status']));
      });
      return Object.assign(call.end(body), { status });
    };
  }

  function echo(stream) {
    stream.respond({}, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 })).pipe(stream);
  }

  test.for([
    [300, 1000],
    [8, 4_000_000],
  ])('carries %i calls at once of %i bytes, and their trailers', async ([count, bytes]) => {
    const call = await gateTo(echo);
    const roundTrip = async () => {
      const body = randomBytes(bytes);
      const stream = call(body);
      return [body.equals(await buffer(stream)), await stream.status];
    };
    expect(await Promise.all(Array.from({ length: count }, roundTrip))).toEqual(Array(count).fill([true, '0']));
  });

  test('passes on an error that comes as headers alone', async () => {
    const call = await gateTo((stream) => stream.respond({ 'grpc-status': 5 }, { endStream: true }));
    expect(await call('').status).toBe('5');
  });

  test('passes on that a poll was given up', async () => {
    const polls = [];
    const poll = (await gateTo((stream) => polls.push(stream.resume())))('');
    await expect.poll(() => polls).toHaveLength(1);
    poll.close(8);
    await expect.poll(() => polls[0].rstCode).toBe(8);
  });

  test.for(['before', 'during'])(
    'says UNAVAILABLE when the server dies %s its answer, and then reaches the next',
    async (when) => {
      let alive = false;
      const call = await gateTo((stream) => {
        if (alive) return echo(stream);
        if (when === 'during') stream.respond();
        setTimeout(() => stream.session.destroy(new Error('killed')), 50);
      });
      expect(await call('').resume().status).toBe('14');
      alive = true;
      expect(await call('again').resume().status).toBe('0');
    },
  );
});

describe('the gate to Temporal UI', () => {
  async function gate(numericHost = '127.0.0.1') {
    const behind = await listen(
      createHttpServer(({ url }, response) =>
        response.setHeader('content-type', 'text/html').end(`<head></head>${url}`),
      ),
    );
    const origins = { named: 'http://fresh.localhost:1', numeric: `http://${numericHost}:1` };
    const url = `http://127.0.0.1:${await listen(createHttpServer(uiGate(KEY, origins, () => behind)))}`;
    return (path, headers, method) => fetch(`${url}${path}`, { headers, method });
  }
  const link = (key = KEY, lifeMs = 3600_000) => `/namespaces/default?ticket=${newTicket(key, Date.now() + lifeMs)}`;

  test('a link gives the page a token for its data, and a cookie, which other ports see, for its files alone', async () => {
    const get = await gate();
    const page = await get(link());
    const [cookie] = page.headers.get('set-cookie').split(';');
    const [, token] = /setItem\('lastword-token', '(.+?)'/.exec(await page.text());
    expect((await get('/api/v1/namespaces', { 'x-lastword-token': token })).status).toBe(200);

    const again = await get('/namespaces/default', { cookie });
    expect([again.status, (await again.text()).includes(token)]).toEqual([200, false]);
    for (const path of ['/api/v1/namespaces', '//api/v1/namespaces', '/%61pi/v1/namespaces'])
      expect((await get(path, { cookie })).status, path).toBe(401);
    expect((await get('/namespaces', { cookie }, 'POST')).status).toBe(401);
  });

  test('a link opens nothing at a host that an earlier server may have had', async () => {
    const get = await gate('127.1.2.3');
    expect((await get(link())).status).toBe(401);
    expect((await get('/api/v1/namespaces', { authorization: `Bearer ${KEY}` })).status).toBe(200);
  });

  test("a link that is used up, has expired or is another server's opens nothing", async () => {
    const get = await gate();
    const used = link();
    expect((await get(used)).status).toBe(200);
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => vi.useRealTimers());
    for (const path of [used, link(KEY, -1), link('another-key'), '/?ticket='])
      expect((await get(path)).status, path).toBe(401);
  });
});

test('a call that is under way when the key changes is tried again with the new one', async () => {
  const temporalPort = Number(inject('temporal').address.split(':')[1]);
  const address = `127.0.0.1:${await listen(grpcGate(KEY, () => temporalPort))}`;
  const keys = ['of-the-last-start', '', KEY];
  const connection = Connection.lazy({ address, interceptors: withCurrentKey(() => keys.shift()) });
  onTestFinished(() => connection.close());
  const { namespaceInfo } = await connection.workflowService.describeNamespace({ namespace: 'default' });
  expect([namespaceInfo.name, keys]).toEqual(['default', []]);
});

test('a call that is waiting to be tried again when its client is closed fails, and the process goes on', async () => {
  const temporalPort = Number(inject('temporal').address.split(':')[1]);
  const gate = grpcGate(KEY, () => temporalPort);
  let isDown = false;
  const refused = new Promise((resolve) =>
    gate.on('stream', (call) => {
      if (!isDown) return;
      call.respond({ 'content-type': 'application/grpc', 'grpc-status': 14 }, { endStream: true });
      resolve();
    }),
  );
  const lastword = await connectClient({ address: `127.0.0.1:${await listen(gate)}`, apiKey: KEY, tls: false });
  isDown = true;
  const failed = expect(lastword.task('any').progress()).rejects.toThrow('Channel has been shut down');
  await refused;
  await lastword.close();
  await failed;
});
