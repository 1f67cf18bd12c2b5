import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { createApp } from './app.js';
import type { Site } from './site.js';

/** A decision that is under way has this long to hear its receipt. */
const DRAIN_MS = 15_000;
/** Longer than a load balancer's, which would otherwise send on a connection as it closes. */
const KEEP_ALIVE_MS = 75_000;

export interface Listening {
  port: number;
  /** Takes no more requests, ends the live streams, and answers what has been asked. */
  close(): Promise<void>;
}

export async function listen(site: Site, host: string, port: number): Promise<Listening> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const answer = getRequestListener(createApp(site, stopping.signal).fetch, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: 60_000 }, answer);
  await once(server.listen(port, host), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), 'close');
      stopping.abort();
      const timers = [
        setInterval(() => server.closeIdleConnections(), 50),
        setTimeout(() => server.closeAllConnections(), DRAIN_MS),
      ];
      await closed;
      for (const timer of timers) clearTimeout(timer);
    },
  };
}
