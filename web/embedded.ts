// The embedded server's page, as a process. It stands beside Temporal, behind the gate's socket, and prints its port.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { openClient } from '../client/open-client.js';
import { usedTicketsIn } from '../host/access/tickets.js';
import { runningServer, runningWorkers } from '../project/embedded-record.js';
import type { Project } from '../project/project.js';
import { listen } from './listen.js';
import { PAGE_DIR } from './page-files.js';
import { Site } from './site.js';

const LOOK_EVERY_MS = 1000;

const [, , stateDir = '', address] = process.argv;

/** The worker knows which configuration is in use, and where that has been moved. */
function inUse(): { project: Project; taskQueue: string; tokenDigests: Record<string, string> } | undefined {
  const worker = runningWorkers(stateDir).find(({ ready }) => ready);
  if (!worker?.ready) return undefined;
  const configPath = worker.movedTo ?? worker.configPath;
  const project = { configPath, dir: dirname(configPath), stateDir };
  return { project, taskQueue: worker.ready.taskQueue, tokenDigests: worker.tokenDigests ?? {} };
}

const builtAt = (): number | undefined => statSync(PAGE_DIR, { throwIfNoEntry: false })?.mtimeMs;

const [first, built, access] = [inUse(), builtAt(), runningServer(stateDir)?.access];
if (!first || !access) throw new Error('The page needs the background worker. Start it with: lastword up');
let current = first;

const site = await Site.open({
  client: await openClient({ address, namespace: 'default', apiKey: '', tls: false }),
  taskQueue: first.taskQueue,
  project: () => current.project,
  key: access.apiKey,
  origins: () => ({ named: access.webUrl, numeric: access.numeric.webUrl }),
  usedTickets: usedTicketsIn(join(stateDir, 'used-tickets')),
  embedded: () => access,
  // The address and the sign-in are those of `lastword serve`.
  web: { allow: [], tokens: {}, problems: [] },
  // This process has the variables of the server's start, and a token may have been replaced since.
  tokenDigests: () => (inUse() ?? current).tokenDigests,
});
const server = await listen(site, 0, '127.0.0.1');
console.log(server.port);

// After an upgrade or a change of queue, the next visitor starts a new one.
while (builtAt() === built && current.taskQueue === first.taskQueue) {
  await delay(LOOK_EVERY_MS);
  current = inUse() ?? current;
}
await server.close();
process.exit(0);
