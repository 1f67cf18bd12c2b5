import type { Activities, Position, Stuck } from '../contract/index.js';
import type { SettingsSource } from '../project/config/source.js';
import { withRecipe } from '../project/recipes.js';
import type { Job } from '../project/settings.js';
import { finish } from './finish.js';
import { follow } from './follow.js';
import { leaveIfStopping, orStuck, runJob, stuckOn } from './job.js';
import { land } from './land.js';
import { notify } from './notify/notify.js';
import { pollForge } from './poll-forge.js';
import { prepare } from './prepare.js';
import { publish } from './publish.js';
import { readCi } from './read-ci.js';
import { readConfiguration } from './read-configuration.js';
import { recall } from './recall.js';
import { runAgent } from './run-agent.js';
import { runChecks } from './run-checks.js';
import { showOnForge } from './show-on-forge.js';
import { syncBranch } from './sync-branch.js';

export function createActivities(source: SettingsSource, heartbeatMs: number): Activities {
  const now = <T>(work: (job: Job) => Promise<T>): Promise<T> => runJob(source().settings, heartbeatMs, work);

  /** Runs a step under the task's own recipe. */
  async function inTask<T>({ recipe }: Position, work: (job: Job) => Promise<T>): Promise<T | Stuck> {
    const settings = await withRecipe(source().settings, recipe).catch((error: Error) => error);
    if (settings instanceof Error) return { kind: 'stuck', detail: settings.message };
    return await runJob(settings, heartbeatMs, (job) => orStuck(job, () => work(job)));
  }

  return {
    slow: {
      async runAgent(brief) {
        const result = await inTask(brief.position, (job) => runAgent(job, brief));
        if (result.kind === 'failed') leaveIfStopping();
        return result;
      },
      runChecks: (place) => inTask(place.position, (job) => runChecks(job, place)),
    },
    quick: {
      async prepare(start) {
        const { settings, error } = source();
        return await runJob(settings, heartbeatMs, async (job) =>
          error ? stuckOn(job, error) : await orStuck(job, () => prepare(job, start)),
        );
      },
      readConfiguration: () => now(readConfiguration),
      syncBranch: (position) => now((job) => syncBranch(job, position)),
      land: (landing) => inTask(landing.position, (job) => land(job, landing)),
      publish: (proposing, isOptional) => now((job) => publish(job, proposing, isOptional)),
      showOnForge: (showing) => now((job) => showOnForge(job, showing)),
      readCi: (question) => now((job) => readCi(job, question)),
      pollForge: (taskQueue, memory) => now((job) => pollForge(job, taskQueue, memory)),
      follow: (following) => now((job) => follow(job, following)),
      recall: (taskId, decision) => now((job) => recall(job, taskId, decision)),
      finish: (position, fate) => now((job) => finish(job, position, fate)),
      notify: (notification, only) => now((job) => notify(job, notification, only)),
      archiveEvents: async (events) => events.length,
    },
  };
}
