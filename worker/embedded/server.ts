import getPort from 'get-port';
import pRetry from 'p-retry';
import { Tail } from '../../host/process/output.js';
import { describeExit, runProcess } from '../../host/process/run.js';
import { SEARCH_ATTRIBUTES } from '../search-attributes.js';

const HOST = '127.0.0.1';

/** Each commit is still synced to disk, which on macOS takes `fullfsync`: https://sqlite.org/c3ref/c_sync_dataonly.html */
const PRAGMAS = ['journal_mode=WAL', 'synchronous=FULL', 'fullfsync=ON'];
const DYNAMIC_CONFIG = {
  // These take out waits that are meant for a large cluster.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.visibilityProcessorMaxPollRPS': 1000,
  'system.enableActivityEagerExecution': true,
  // The dev server would read its attributes again for each row of a list, and refuse its own reads past 2,000 a second.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
  // The HTTP API cannot be turned off, and would take a request from any web page.
  'frontend.httpAllowedHosts': ['none.invalid'],
};

/**
 * The UI and the metrics answer whatever `Host` they are asked for, so with no network namespace a web
 * page could reach them by rebinding its name. No browser connects to these, the Fetch standard's "bad ports".
 */
const BARRED_TO_BROWSERS = [6566, 6665, 6666, 6668, 6669, 10080, 3659, 4045, 1719, 1720, 1723, 6697, 6667, 5061, 5060];

export interface Ports {
  port: number;
  /** With none, there is no UI. */
  uiPort?: number;
  metricsPort?: number;
}

export interface Server extends Ports {
  address: string;
  /** Resolves with how it ended. */
  ended: Promise<string>;
}

export interface ServerOptions {
  cli: string;
  database: string;
  /** Stops the server. */
  signal: AbortSignal;
}

async function barredPort(): Promise<number | undefined> {
  const port = await getPort({ host: HOST, port: BARRED_TO_BROWSERS });
  return BARRED_TO_BROWSERS.includes(port) ? port : undefined;
}

/** Temporal's dev server and UI, on loopback and with no key. It never outlives this process. */
export function startServer(options: ServerOptions): Promise<Server> {
  const start = async (): Promise<Server> =>
    startServerOn(options, {
      port: await getPort({ host: HOST }),
      uiPort: await barredPort(),
      metricsPort: await barredPort(),
    });
  // Another program can take a port between our look and the server's start.
  return pRetry(start, { retries: 2, minTimeout: 0, signal: options.signal });
}

export function startServerOn({ cli, database, signal }: ServerOptions, ports: Ports): Promise<Server> {
  const { port, uiPort, metricsPort } = ports;
  const command = [
    ...[cli, 'server', 'start-dev', '--ip', HOST, '--port', String(port), '--db-filename', database],
    ...(uiPort ? ['--ui-port', String(uiPort)] : ['--headless']),
    ...(metricsPort ? ['--metrics-port', String(metricsPort)] : []),
    ...['--disable-config-env', '--disable-config-file', '--log-level', 'error'],
    ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
    ...SEARCH_ATTRIBUTES.flatMap(({ name, type }) => ['--search-attribute', `${name}=${type.name}`]),
  ];
  return new Promise((resolve, reject) => {
    const errors = new Tail(1000);
    // Its own banner, and not an answer on the port, which could come from someone else's server.
    const onStdout = (block: string): void => {
      if (block.includes(`:${port}`)) resolve({ ...ports, address: `${HOST}:${port}`, ended });
    };
    const ended = runProcess({
      command,
      cwd: '/',
      // Collecting garbage less often trades some memory for much of the server's time.
      env: { GOGC: '400', ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: 'true' },
      signal,
      onStdout,
      onStderr: (block) => errors.add(block),
    }).then((exit) => `Temporal's server ${describeExit(exit)}: ${errors.toString().trim()}`);
    ended.then((how) => reject(new Error(how)), reject);
  });
}
