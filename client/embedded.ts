// How this user's programs find the key of an embedded server, given its address.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateRoot, USUAL_STATE_ROOT } from './state-root.js';

export interface ServerAccess {
  address: string;
  /** These two are new at each start. */
  uiUrl: string;
  webUrl: string;
  /** The same two with no name to resolve. */
  numeric: { uiUrl: string; webUrl: string };
  /** Each start makes a new one, so a key that is sent to whoever has the port afterwards opens nothing. */
  apiKey: string;
}

export interface EmbeddedServer {
  address: string;
  /** The current one, or an empty one while the server is down. */
  apiKey(): string;
  /** That of its own worker, if that runs. */
  taskQueue(): string | undefined;
}

export const serverFile = (stateDir: string): string => join(stateDir, 'embedded.json');
export const workersDir = (stateDir: string): string => join(stateDir, 'workers');

/** A link to the state directory of the server on a port, for a program that lacks its `LASTWORD_STATE_DIR`. */
export const serverLink = (port: number | string): string => join(USUAL_STATE_ROOT, 'servers', String(port));

/** What a background process has recorded of itself since it became ready, if it still lives. */
function readyIn<T>(file: string): T | undefined {
  try {
    const { identity, ready } = JSON.parse(readFileSync(file, 'utf8'));
    process.kill(Number.parseInt(identity, 10), 0);
    return ready;
  } catch {
    return undefined; // There is none, or it has ended.
  }
}

function pathsIn(dir: string): string[] {
  try {
    return readdirSync(dir).map((name) => join(dir, name));
  } catch {
    return []; // A service's user may have no home.
  }
}

/** This user's live embedded server at that address, if there is one. */
export function embeddedServerAt(given: string): EmbeddedServer | undefined {
  const local = /^(?:localhost|127\.0\.0\.1)(?::(\d+))?$/i.exec(given.trim());
  if (!local) return undefined;
  const port = local[1] ?? '7233';
  // `localhost` may also be ::1, where anyone can listen on the same port.
  const address = `127.0.0.1:${port}`;
  const keyIn = (stateDir: string): string => {
    const server = readyIn<ServerAccess>(serverFile(stateDir));
    return server?.address === address ? server.apiKey : '';
  };
  const stateDir = [...pathsIn(stateRoot()), serverLink(port)].find(keyIn);
  if (!stateDir) return undefined;
  return {
    address,
    apiKey: () => keyIn(stateDir),
    taskQueue: () =>
      pathsIn(workersDir(stateDir))
        .map((file) => readyIn<{ taskQueue: string }>(file)?.taskQueue)
        .find(Boolean),
  };
}
