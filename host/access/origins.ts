// Whoever has a port while we are away can leave a script at its origin, in a tab or as a service worker, and that
// would see the ticket of our next link. So each life of a server has origins that nobody could have served before.
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

export const LOOPBACK = '127.0.0.1';
/** The machine has no IPv6, or only one address for IPv4's loopback, as macOS has. */
const NO_SUCH_ADDRESS = ['EADDRNOTAVAIL', 'EAFNOSUPPORT'];

export interface FreshOrigins {
  /** A name under `localhost`, for people: browsers resolve it themselves, so it also works through a tunnel. */
  named: string;
  /** An address, for programs, whose resolver may not know such names. With none to be had, the name again. */
  numeric: string;
}

const addressOf = (server: Server): AddressInfo => server.address() as AddressInfo;

export const portOf = ([server]: Server[]): number => addressOf(server as Server).port;

/** Has a server listen on every address that fresh origins lead to, all on one port. If any is taken, it keeps none. */
export async function listenForFreshOrigins<S extends Server>(port: number, newServer: () => S): Promise<S[]> {
  const servers: S[] = [];
  for (const host of [LOOPBACK, '::1', `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`]) {
    const server = newServer();
    try {
      await once(server.listen({ host, port: servers.length > 0 ? portOf(servers) : port }), 'listening');
      servers.push(server);
    } catch (error) {
      if (host !== LOOPBACK && NO_SUCH_ADDRESS.includes((error as NodeJS.ErrnoException).code ?? '')) continue;
      for (const opened of servers) opened.close();
      throw error;
    }
  }
  return servers;
}

/** For the servers of `listenForFreshOrigins`. Each call makes another name. */
export function newOrigins(servers: Server[]): FreshOrigins {
  const port = portOf(servers);
  const name = `${randomBytes(6).toString('hex')}.localhost`;
  const own = servers.map(addressOf).find(({ family, address }) => family === 'IPv4' && address !== LOOPBACK);
  return { named: `http://${name}:${port}`, numeric: `http://${own?.address ?? name}:${port}` };
}

/** Whether a `Host` header names one of them. The port does not count, since a tunnel may give it another. */
export function isAmongOrigins({ named, numeric }: FreshOrigins, host: string): boolean {
  return [named, numeric].some((origin) => new URL(origin).hostname === host.replace(/:\d+$/, '').toLowerCase());
}

/** Whether a `Host` header is one that no site on the web can have a browser send from its own pages. */
export function isLocalHost(host: string): boolean {
  return /^((\w+\.)?localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(host);
}
