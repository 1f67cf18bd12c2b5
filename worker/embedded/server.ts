import getPort from 'get-port';
import { Tail } from '../../host/process/output.js';
import { describeExit, runProcess } from '../../host/process/run.js';
import { SEARCH_ATTRIBUTES } from '../search-attributes.js';

const HOST = '127.0.0.1';

/** Each commit is still synced to disk. The rest takes out waits that are meant for a large cluster. */
const PRAGMAS = ['journal_mode=WAL', 'synchronous=FULL'];
const DYNAMIC_CONFIG = {
  'history.transferProcessorMaxPollRPS': 1000,
  'history.visibilityProcessorMaxPollRPS': 1000,
  'system.enableActivityEagerExecution': true,
};

export interface Ports {
  port: number;
  uiPort: number;
}

export interface Server extends Ports {
  address: string;
  uiUrl: string;
  /** Resolves with how it ended. */
  ended: Promise<string>;
}

export interface ServerOptions {
  cli: string;
  database: string;
  /** Taken if they are free. */
  preferred: Ports;
  /** Stops the server. */
  signal: AbortSignal;
}

/** Temporal's dev server and UI, on loopback. It never outlives this process. */
export async function startServer(options: ServerOptions): Promise<Server> {
  const free = (port?: number): Promise<number> => getPort({ host: HOST, port });
  const { port, uiPort } = options.preferred;
  // Another program can take a port between our look and the server's start.
  return await startServerOn(options, { port: await free(port), uiPort: await free(uiPort) }).catch(async () =>
    startServerOn(options, { port: await free(), uiPort: await free() }),
  );
}

export function startServerOn({ cli, database, signal }: ServerOptions, { port, uiPort }: Ports): Promise<Server> {
  const command = [
    ...[
      cli,
      'server',
      'start-dev',
      '--ip',
      HOST,
      '--port',
      String(port),
      '--ui-port',
      String(uiPort),
      '--db-filename',
      database,
    ],
    ...['--disable-config-env', '--disable-config-file', '--log-level', 'error'],
    ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => ['--dynamic-config-value', `${key}=${value}`]),
    ...SEARCH_ATTRIBUTES.flatMap(({ name, type }) => ['--search-attribute', `${name}=${type.name}`]),
  ];
  return new Promise((resolve, reject) => {
    const errors = new Tail(1000);
    // Its own banner, and not an answer on the port, which could come from someone else's server.
    const onStdout = (block: string): void => {
      if (block.includes(`:${port}`))
        resolve({ port, uiPort, address: `${HOST}:${port}`, uiUrl: `http://${HOST}:${uiPort}`, ended });
    };
    // Collecting garbage less often trades some memory for much of the server's time.
    const ended = runProcess({
      command,
      cwd: '/',
      env: { GOGC: '400', ...process.env },
      signal,
      onStdout,
      onStderr: (block) => errors.add(block),
    }).then((exit) => `Temporal's server ${describeExit(exit)}: ${errors.toString().trim()}`);
    ended.then((how) => reject(new Error(how)), reject);
  });
}
