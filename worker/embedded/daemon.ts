// The embedded server's process: Temporal, and the gate in front of it. It may be in a network
// namespace with no way out, so it is handed the sockets of the gate's three ports, already listening.
import { once } from 'node:events';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { createServer as createHttpServer } from 'node:http';
import { createServer, type Server as Listener } from 'node:net';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { serverFile, serverLink } from '../../client/embedded.js';
import { newKey } from '../../host/access/key.js';
import { LOOPBACK, newOrigins, portOf } from '../../host/access/origins.js';
import { tryLock } from '../../host/lock.js';
import {
  databaseFile,
  readServer,
  runningWorkers,
  type ServerRecord,
  serverLock,
  startLock,
} from '../../project/embedded-record.js';
import { messageOf } from '../../text/index.js';
import { grpcGate } from './gate/grpc.js';
import { pageGate } from './gate/page.js';
import { uiGate } from './gate/ui.js';
import { OwnRecord } from './own-record.js';
import { isStillAlive } from './processes.js';
import { type Server, type ServerOptions, startServer } from './server.js';

const LOOK_EVERY_MS = 500;
/** Long enough for a command to replace a worker that died. */
const WITHOUT_WORKER_MS = 5000;

const [, , stateDir = '', cli = '', counts = '', exposed] = process.argv;
/** How many sockets Temporal, its UI and the page have, in the order of their descriptors. */
const socketCounts = counts.split(',').map(Number);
let nextFd = 3;
const stopping = new AbortController();
const options: ServerOptions = { cli, database: databaseFile(stateDir), signal: stopping.signal };
const record = new OwnRecord<ServerRecord>(serverFile(stateDir), {
  format: 2,
  ports: readServer(stateDir).ports,
  exposed,
});
let server: Server | undefined;
let link: string | undefined;
const page = pageGate(stateDir, () => server);

/** Has a server take over each socket of the next group. */
async function takeSockets<S extends Listener>(newServer: () => S): Promise<S[]> {
  const servers = Array.from({ length: socketCounts.shift() ?? 0 }, () => newServer().listen({ fd: nextFd++ }));
  await Promise.all(servers.map((taken) => once(taken, 'listening')));
  return servers;
}

/** Tasks run for hours with nobody watching, so a server that dies is started again. */
async function keepServerUp(): Promise<void> {
  for (;;) {
    const how = await server?.ended;
    if (stopping.signal.aborted) return;
    console.error(JSON.stringify({ time: new Date(), level: 'error', message: how }));
    await delay(200);
    server = await startServer(options);
  }
}

async function untilUnwanted(): Promise<void> {
  let worker: string | undefined;
  for (let lastWorkerAt = performance.now(); !record.isRemoved; await delay(LOOK_EVERY_MS)) {
    if (!worker || !isStillAlive(worker)) worker = runningWorkers(stateDir)[0]?.identity;
    if (worker) lastWorkerAt = performance.now();
    // A command that has the lock may be about to start one.
    if (performance.now() - lastWorkerAt > WITHOUT_WORKER_MS && (await tryLock(startLock(stateDir)))) return;
    await record.mend();
  }
}

async function linkFromPort(port: number): Promise<void> {
  const path = serverLink(port);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await rm(path, { force: true });
  await symlink(stateDir, path);
  link = path;
}

async function serve(): Promise<void> {
  await record.write();
  server = await startServer(options);
  const apiKey = newKey();
  const port = portOf(await takeSockets(() => grpcGate(apiKey, () => server?.port ?? 0)));
  const uiServers = await takeSockets(() => createHttpServer());
  const ui = newOrigins(uiServers);
  const onUiRequest = uiGate(apiKey, ui, () => server?.uiPort);
  for (const uiServer of uiServers) uiServer.on('request', onUiRequest);
  const webServers = await takeSockets(() => createServer({ noDelay: true }, page.onVisitor));
  const web = newOrigins(webServers);
  // With no home to write in, clients need LASTWORD_STATE_DIR.
  await linkFromPort(port).catch(() => {});
  const ready = {
    address: `${LOOPBACK}:${port}`,
    uiUrl: ui.named,
    webUrl: web.named,
    numeric: { uiUrl: ui.numeric, webUrl: web.numeric },
    apiKey,
  };
  await record.write({ ports: { port, uiPort: portOf(uiServers), webPort: portOf(webServers) }, ready });
  await Promise.race([keepServerUp(), untilUnwanted()]);
}

if (!(await tryLock(serverLock(stateDir)))) throw new Error(`Another server has ${stateDir}`);
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());

let error: string | undefined;
try {
  await serve();
} catch (failure) {
  if (!stopping.signal.aborted) {
    console.error(failure);
    error = messageOf(failure);
  }
}
if (!record.isRemoved) await record.write({ ready: undefined, error }).catch(console.error);
stopping.abort();
await Promise.all([server?.ended, page.ended(), link && rm(link, { force: true })]);
process.exit(error ? 1 : 0);
