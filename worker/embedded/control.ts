import { spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout as delay } from 'node:timers/promises';
import { sendSignal } from '../../host/process/sweep.js';
import { identityOf, isAlive, pidOf } from '../../host/process/table.js';
import {
  daemonLog,
  type Embedded,
  isRunning,
  readRecord,
  runningEmbedded,
  writeRecord,
} from '../../project/embedded-record.js';
import type { Project } from '../../project/project.js';
import { makeStateDir } from '../../project/state-directory.js';

const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 20_000;

/** The project's embedded server and worker, started in the background if they are not running. */
export async function ensureEmbedded(project: Project, say: (message: string) => void): Promise<Embedded> {
  const running = runningEmbedded(project);
  if (running) return running;
  const { stateDir } = project;
  let started = false;
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await delay(20)) {
    const alive = isRunning(readRecord(stateDir));
    const { ready, error } = readRecord(stateDir);
    if (alive && ready) {
      if (started)
        say(
          `Started Temporal (${ready.address}, UI at ${ready.uiUrl}) and a worker in the background. Stop them with: lastword down`,
        );
      return ready;
    }
    if (!alive && started)
      throw new Error(error ?? `The embedded server stopped as it started. See ${daemonLog(stateDir)}`);
    if (!alive) started = await startDaemon(project, say);
  }
  throw new Error(`The embedded server did not start in a minute. See ${daemonLog(stateDir)}`);
}

/** Of two commands that race to start it, one does, and the other finds it started. */
async function startDaemon(project: Project, say: (message: string) => void): Promise<boolean> {
  const { stateDir, configPath } = project;
  const [{ lock }, { ensureTemporalCli }, { watchSettings }] = await Promise.all([
    import('proper-lockfile'),
    import('../../host/temporal-cli.js'),
    import('../../project/config/source.js'),
  ]);
  // A configuration that the worker would refuse is reported before anything is fetched or started.
  watchSettings(project);
  const cli = await ensureTemporalCli(say);
  makeStateDir(stateDir);
  const unlock = await lock(stateDir, {
    lockfilePath: `${stateDir}/start.lock`,
    stale: 5000,
    retries: { retries: 400, factor: 1, minTimeout: 25 },
  });
  try {
    const record = readRecord(stateDir);
    if (isRunning(record)) return false;
    const log = openSync(daemonLog(stateDir), 'w', 0o600);
    const script = createRequire(import.meta.url).resolve('#daemon');
    const daemon = spawn(process.execPath, [script, configPath, stateDir, cli], {
      cwd: stateDir,
      detached: true,
      stdio: ['ignore', log, log],
    });
    daemon.unref();
    writeRecord(stateDir, { identity: identityOf(daemon.pid as number), ports: record.ports });
    return true;
  } finally {
    await unlock();
  }
}

/** Returns whether there was anything to stop. */
export async function stopEmbedded({ stateDir }: Project): Promise<boolean> {
  const { identity } = readRecord(stateDir);
  if (!identity || !isAlive(identity)) return false;
  sendSignal(pidOf(identity), 'SIGTERM');
  for (const deadline = Date.now() + STOP_TIMEOUT_MS; isAlive(identity); await delay(20)) {
    if (Date.now() > deadline) sendSignal(pidOf(identity), 'SIGKILL');
  }
  return true;
}
