import { isIPv6 } from 'node:net';
import { isLoopback } from '../client/connection.js';
import { openClient } from '../client/open-client.js';
import { newKey } from '../host/access/key.js';
import { LOOPBACK } from '../host/access/origins.js';
import { runningServer } from '../project/embedded-record.js';
import type { Project } from '../project/project.js';
import { type Listening, listen } from './listen.js';
import { Site } from './site.js';

export interface ServeOptions {
  project: Project;
  taskQueue: string;
  /** The embedded server's. Default: Temporal's usual settings. */
  address?: string;
  host: string;
  port: number;
}

export interface Served {
  /** Where it listens, and where people reach it. */
  listening: string;
  webUrl: string;
  /** The same with no name to resolve, if it has made up its own. */
  numeric?: { webUrl: string };
  /** With no OpenID Connect, people come in by a link that this signs. */
  apiKey?: string;
  close(): Promise<void>;
}

/** The page and its API, for a team or, with no sign-in configured, for the person at this machine. */
export async function serve({ project, taskQueue, address, host, port }: ServeOptions): Promise<Served> {
  const hostInUrl = isIPv6(host) ? `[${host}]` : host;
  // Its own even on the embedded server, so that its links and its pages' tokens die with it.
  const key = newKey();
  const embedded = () => (address ? runningServer(project.stateDir)?.access : undefined);

  let server: Listening | undefined;
  const origins = () => server?.origins;

  const client = await openClient({ address });
  try {
    const site = await Site.open({ client, taskQueue, project: () => project, key, origins, embedded });
    const { url, oidc, tokens, problems } = site.settings.web;
    if (problems.length > 0)
      throw new Error(`${project.configPath}: ${problems.join('; ').replaceAll("the worker's", 'this')}`);
    if (!oidc && Object.keys(tokens).length === 0 && !isLoopback(hostInUrl))
      throw new Error(`--host: with neither web.oidc nor web.tokens, it listens on loopback only, and not on ${host}`);
    server = await listen(site, port, host === LOOPBACK && !url ? undefined : host);
    const { origins: fresh, close } = server;
    const listening = `http://${hostInUrl}:${server.port}`;
    return {
      listening,
      webUrl: url ?? fresh?.named ?? listening.replace(/\/\/(0\.0\.0\.0|\[::\])/, `//${LOOPBACK}`),
      numeric: fresh && { webUrl: fresh.numeric },
      apiKey: site.key,
      close: () => close().finally(() => client.connection.close()),
    };
  } catch (error) {
    await client.connection.close();
    throw error;
  }
}
