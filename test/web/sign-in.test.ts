import { readdirSync } from 'node:fs';
import { Hono } from 'hono';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newTicket, ticketCollector, usedTicketsIn } from '../../dist/host/access/tickets.js';
import { session } from '../../dist/web/auth/session.js';
import { scratch } from '../support/repository.ts';

test('a used ticket stays used in the next process, and is forgotten once it has expired', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const dir = scratch();
  const redeemAfresh = (ticket) => ticketCollector(usedTicketsIn(dir))('key', ticket);
  const [first, second] = [60_000, 600_000].map((lifeMs) => newTicket('key', Date.now() + lifeMs));
  expect(redeemAfresh(first)).toBe(true);
  vi.advanceTimersByTime(30_000);
  expect(redeemAfresh(first)).toBe(false);
  vi.advanceTimersByTime(60_000);
  expect([redeemAfresh(second), redeemAfresh(first), readdirSync(dir)]).toEqual([true, false, [second]]);
});

test('a browser is signed in to two projects under one host at once', async () => {
  const webOf = (c) => ({ url: `https://example.com/${c.req.param('project')}`, oidc: { clientSecret: 'secret' } });
  const app = new Hono()
    .post('/:project', (c) => session.write(c, webOf(c), `lead of ${c.req.param('project')}`).then(() => c.text('')))
    .get('/:project', async (c) => c.text((await session.read(c, webOf(c))) ?? 'nobody'));
  const jar = new Map();
  for (const path of ['/shop', '/blog']) {
    const [pair] = (await app.request(path, { method: 'POST' })).headers.get('set-cookie').split(';');
    jar.set(pair.split('=')[0], pair);
  }
  const headers = { cookie: [...jar.values()].join('; ') };
  const whoAt = async (path) => (await app.request(path, { headers })).text();
  expect(await Promise.all(['/shop', '/blog', '/wiki'].map(whoAt))).toEqual(['lead of shop', 'lead of blog', 'nobody']);
});
