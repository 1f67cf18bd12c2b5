import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { type NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createActivities } from '../activities/index.js';
import { connectionSettings } from '../client/connection.js';
import { upgradeState } from '../client/upgrade.js';
import { durationMs, quickQueueOf } from '../contract/index.js';
import { startSpawner } from '../host/process/errands.js';
import { endOrphans, recordOwnMark } from '../host/process/orphans.js';
import { inFile, parseConfig, readConfig, requireTaskQueue } from '../project/config/read.js';
import type { Config, ConfigInput } from '../project/config/schema.js';
import { type SettingsSource, watchSettings, workerSettings } from '../project/config/source.js';
import { tidyStateDir } from '../project/janitor.js';
import { findProject, type Project, projectAt } from '../project/project.js';
import type { AgentFunction } from '../project/settings.js';
import { claimStateDir } from '../project/state-claim.js';
import { makeStateDir } from '../project/state-directory.js';
import { withFormat1Calls } from '../workflows/migrations/format-1/activities.js';
import { connectWorker } from './connection.js';
import { cutShortBy } from './cut-short.js';
import { keepPollerRunning } from './poller.js';
import { ensureSearchAttributes } from './search-attributes.js';
import { taskEndsIn } from './task-ends.js';
import { wakeOldTasks } from './wake.js';

export interface WorkerOptions {
  /** The path of a configuration file, or its contents. Default: the nearest `lastword.yaml`. */
  config?: string | ConfigInput;
  /** Agents as functions, by name. An entry of that name in the configuration may set its timeout, attempts and fallback. */
  agents?: Record<string, AgentFunction>;
  /** Default: a connection of its own, from Temporal's usual environment variables and profiles. */
  connection?: NativeConnection;
  /** Default: from the environment or profile, else `default`. */
  namespace?: string;
  /** Default: the configuration's. */
  taskQueue?: string;
  /** For checkouts and logs. Default: a folder in the user's state directory, or in `LASTWORD_STATE_DIR`. */
  stateDir?: string;
  /** How long running agents get to finish after `shutdown`. Default: the configuration's `drainTime`. */
  drainMs?: number;
  /** The most time between heartbeats, and so before a closed task's agent is told to stop. Default and most: 5000. */
  heartbeatMs?: number;
}

export interface LastwordWorker {
  readonly taskQueue: string;
  /** Takes steps until `shutdown`, or until the process gets SIGINT or SIGTERM. */
  run(): Promise<void>;
  /** Takes no new step, and lets `run` return once the running ones have ended. `now` leaves those to another worker. */
  shutdown(options?: { now?: boolean }): void;
}

interface Configuration {
  project: Project;
  config: Config;
  source: SettingsSource;
}

const HEARTBEAT_MS = 5000;
const TIDY_EVERY_MS = 3600 * 1000;

export async function createWorker(options: WorkerOptions = {}): Promise<LastwordWorker> {
  const { project, config, source } = loadConfiguration(options);
  const activities = withFormat1Calls(
    createActivities(source, Math.min(options.heartbeatMs ?? HEARTBEAT_MS, HEARTBEAT_MS)),
    upgradeState,
  );
  const taskQueue = options.taskQueue ?? requireTaskQueue(config, project.configPath);
  makeStateDir(project.stateDir);
  if (!options.stateDir) await claimStateDir(project, source().settings.repo);
  await startSpawner();
  await Promise.all([recordOwnMark(project.stateDir), endOrphans(project.stateDir)]);

  const { namespace } = connectionSettings({ namespace: options.namespace });
  const { connection, close: disconnect } = options.connection
    ? { connection: options.connection, close: async () => {} }
    : await connectWorker();
  await ensureSearchAttributes(connection, namespace).catch(async (error: unknown) => {
    await disconnect();
    throw error;
  });

  const cuttingShort = new AbortController();
  const common = {
    connection,
    namespace,
    interceptors: { activity: [cutShortBy(cuttingShort.signal)] },
    // Cancellation reaches an activity only with a heartbeat.
    maxHeartbeatThrottleInterval: 1000,
    shutdownGraceTime: options.drainMs ?? durationMs(config.drainTime),
  };
  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue,
      activities: activities.slow,
      maxConcurrentActivityTaskExecutions: config.concurrency,
      // A poll holds a slot. With one to spare, the server can hand an activity straight back with the workflow task.
      maxConcurrentActivityTaskPolls: Math.min(Math.ceil(config.concurrency / 2), 5),
      workflowBundle: { codePath: createRequire(import.meta.url).resolve('#workflow-bundle') },
      // A held task needs no memory: it is replayed when a decision comes.
      maxCachedWorkflows: 200,
      // How long a task waits for the worker that last had it, which may be dead.
      stickyQueueScheduleToStartTimeout: '2s',
    }),
    Worker.create({
      ...common,
      taskQueue: quickQueueOf(taskQueue),
      activities: activities.quick,
      maxConcurrentActivityTaskExecutions: 500,
    }),
  ]);

  const stopping = new AbortController();
  const shutdown = ({ now = false } = {}): void => {
    stopping.abort();
    if (now) cuttingShort.abort(new Error('The worker is stopping'));
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const tidy = (): void => {
    tidyStateDir(project.stateDir, durationMs(config.keepLogs), taskEndsIn(connection, namespace)).catch(
      (error: unknown) => Runtime.instance().logger.warn('Could not tidy the state directory', { error }),
    );
  };
  return {
    taskQueue,
    shutdown,
    async run() {
      const janitor = setInterval(tidy, TIDY_EVERY_MS);
      const running = workers.map((worker) => worker.run().finally(shutdown));
      tidy();
      const waking = wakeOldTasks(connection, { namespace, taskQueue, signal: stopping.signal }).catch(
        (error: unknown) => Runtime.instance().logger.warn('Could not wake the tasks of lastword 0.1', { error }),
      );
      const polling = keepPollerRunning(connection, source, { namespace, taskQueue, signal: stopping.signal });
      await Promise.allSettled([...running, waking, polling]);
      clearInterval(janitor);
      await disconnect();
      await Promise.all(running);
    },
  };
}

/** `source` follows a file's edits. Contents that are given as an object stay as they are. */
function loadConfiguration({ config: given, agents, stateDir }: WorkerOptions): Configuration {
  const found = typeof given === 'object' ? projectAt('configuration') : findProject(given);
  const project = { ...found, stateDir: resolve(stateDir ?? found.stateDir) };
  if (typeof given !== 'object')
    return { project, config: readConfig(project.configPath), source: watchSettings(project, agents) };
  const config = inFile('config', () => parseConfig(given));
  const settings = workerSettings(config, project, agents);
  return { project, config, source: () => ({ settings }) };
}
