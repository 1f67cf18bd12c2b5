import { rm } from 'node:fs/promises';
import { sendSignal } from '../../host/process/sweep.js';
import { pidOf } from '../../host/process/table.js';
import { watchSettings } from '../../project/config/source.js';
import {
  type Embedded,
  isRunning,
  readServer,
  runningEmbedded,
  runningServer,
  runningWorkers,
  stoppedFile,
} from '../../project/embedded-record.js';
import type { Project } from '../../project/project.js';
import { claimStateDir } from '../../project/state-claim.js';
import { makeStateDir } from '../../project/state-directory.js';
import { messageOf } from '../../text/index.js';
import type { Say } from './control.js';
import { launchServer, launchWorker, serverPrograms } from './launch.js';
import { RETIRE, START_TIMEOUT_MS, until } from './processes.js';
import { endAll, isVacant, withStartLock } from './stop.js';

const RETIRE_TIMEOUT_MS = 10_000;

/** Starts what is missing, and replaces the worker, unless `suitable` finds that another command has. */
export async function start(project: Project, say: Say, suitable: () => Embedded | undefined): Promise<Embedded> {
  const { stateDir } = project;
  try {
    // A configuration that the worker would refuse is reported before anything is fetched, stopped or started.
    const { repo } = watchSettings(project)().settings;
    makeStateDir(stateDir);
    return await withStartLock(stateDir, async () => {
      await claimStateDir(project, repo);
      return suitable() ?? (await startWithLock(project, say));
    });
  } catch (error) {
    const running = runningEmbedded(project);
    if (!running) throw error;
    say(`The background worker stays as it is, since no new one could be started here: ${messageOf(error)}`);
    return running.embedded;
  }
}

async function startWithLock(project: Project, say: Say): Promise<Embedded> {
  const { stateDir } = project;
  await rm(stoppedFile(stateDir), { force: true });
  // One that is starting, ending or mending its record is waited for.
  await until(async () => runningServer(stateDir) ?? (await isVacant(stateDir)), START_TIMEOUT_MS);
  const server = runningServer(stateDir);
  return server ? { ...server.access, ...(await replaceWorker(project, say)) } : await startBoth(project, say);
}

async function startBoth(project: Project, say: Say): Promise<Embedded> {
  const { stateDir } = project;
  const programs = await serverPrograms(stateDir, say);
  const before = readServer(stateDir);
  if (!before.format && isRunning(before))
    say('Stopping the server of lastword 0.1, which has no key. Steps that it is running will be run again.');
  await endAll(stateDir);
  try {
    const server = await launchServer(stateDir, programs);
    // The worker's code loads while the server starts.
    const worker = await launchWorker(project);
    const [access, { taskQueue }] = await Promise.all([server.ready(), worker.ready()]);
    say(`Started Temporal (${access.address}) and a worker in the background. Stop them with: lastword down`);
    return { ...access, taskQueue };
  } catch (error) {
    await endAll(stateDir);
    throw error;
  }
}

async function replaceWorker(project: Project, say: Say): Promise<{ taskQueue: string }> {
  const { stateDir } = project;
  const worker = await launchWorker(project);
  const { taskQueue } = await worker.ready();
  const others = (): string[] =>
    runningWorkers(stateDir).flatMap(({ identity, ready }) => (ready && identity !== worker.identity ? identity : []));
  const retiring = others();
  for (const identity of retiring) sendSignal(pidOf(identity), RETIRE);
  // The work that this command causes must not go to them.
  await until(() => others().length === 0, RETIRE_TIMEOUT_MS);
  say(
    retiring.length > 0
      ? 'Replaced the background worker, to take up what has changed. The old one finishes its running steps.'
      : 'Started the background worker again.',
  );
  return { taskQueue };
}
