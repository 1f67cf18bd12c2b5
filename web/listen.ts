import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { type FreshOrigins, listenForFreshOrigins, newOrigins, portOf } from '../host/access/origins.js';
import { createApp } from './app.js';
import type { Site } from './site.js';

/** A decision that is under way has this long to hear its receipt. */
const DRAIN_MS = 15_000;
/** Longer than a load balancer's, which would otherwise send on a connection as it closes. */
const KEEP_ALIVE_MS = 75_000;

export interface Listening {
  port: number;
  origins?: FreshOrigins;
  /** Takes no more requests, ends the live streams, and answers what has been asked. */
  close(): Promise<void>;
}

/** With no `host`, on loopback and at origins of its own. */
export async function listen(site: Site, port: number, host?: string): Promise<Listening> {
  const stopping = new AbortController();
  const answer = getRequestListener(createApp(site, stopping.signal).fetch, { overrideGlobalObjects: false });
  const newServer = (): Server => createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: 60_000 }, answer);
  const servers = host ? [await listenOn(newServer(), port, host)] : await listenForFreshOrigins(port, newServer);
  return {
    port: portOf(servers),
    origins: host ? undefined : newOrigins(servers),
    async close() {
      const drained = Promise.all(servers.map(drain));
      stopping.abort();
      await drained;
    },
  };
}

async function listenOn(server: Server, port: number, host: string): Promise<Server> {
  await once(server.listen(port, host), 'listening');
  return server;
}

async function drain(server: Server): Promise<void> {
  const timers = [
    setInterval(() => server.closeIdleConnections(), 50),
    setTimeout(() => server.closeAllConnections(), DRAIN_MS),
  ];
  await once(server.close(), 'close');
  for (const timer of timers) clearTimeout(timer);
}
